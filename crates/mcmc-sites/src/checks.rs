//! Catching a model's own mistakes before they give wrong numbers.

use mcmc_kernels::{Target, Value};

use crate::{Field, Graph, Lanes, Law, Model, Rule, SitesError, Start, planes_for};

/// Starts are weighed on a graph of up to this many vertices and edges, where that takes no time.
const WEIGHED_SIZE: usize = 4096;
/// The symmetry of edges is tried on so many of them, and so many values.
const TRIED: usize = 16;

/// A model's starts, once each is known to have one of the law's values for every site.
pub(crate) fn checked_starts(model: &dyn Model) -> Result<Vec<Start>, SitesError> {
    let (starts, sites, count) = (model.starts(), model.sites(), model.values());
    let small = sites.vertices().max(sites.edges()) <= WEIGHED_SIZE;
    let field = small.then(|| Field::new(model)).transpose()?;
    for (number, start) in starts.iter().enumerate() {
        let (values, wanted, what) = match start {
            Start::ByClass(values) => (values, sites.classes(), "classes"),
            Start::BySite(values) => (values, sites.vertices(), "sites"),
        };
        let state = || (0..sites.vertices()).map(|site| start.value(sites, site)).collect();
        let cause = match values.iter().find(|&&value| value as usize >= count) {
            Some(value) => format!("has the value {value}, but values lie below {count}"),
            None if values.len() != wanted => {
                format!("has {} values for {wanted} {what}", values.len())
            }
            None => match field.as_ref().map(|field| field.log_weight(&state())) {
                Some(log) if !log.is_finite() => {
                    format!("has the log weight {log}, but must be an allowed state")
                }
                _ => continue,
            },
        };
        return Err(SitesError::BadStart { number, cause });
    }
    Ok(starts)
}

/// Fails if one of the first edges weighs differently from its two ends.
pub(crate) fn check_symmetry(law: &(impl Law + ?Sized), graph: &Graph) -> Result<(), SitesError> {
    let values = 0..law.values().min(TRIED) as Value;
    for (from, to) in graph.edges().take(TRIED) {
        for (a, b) in values.clone().flat_map(|a| values.clone().map(move |b| (a, b))) {
            let (forth, back) =
                (law.edge_log_weight([from, to], [a, b]), law.edge_log_weight([to, from], [b, a]));
            if (forth - back).abs() > 1e-9 * forth.abs().min(back.abs()).max(1.0) {
                return Err(SitesError::Asymmetric { sites: [from, to], values: [a, b] });
            }
        }
    }
    Ok(())
}

/// Fails unless a rule has just the planes that the values need, and uses only those and its coins.
pub(crate) fn check_rule(law: &(impl Law + ?Sized), rule: &impl Rule) -> Result<(), SitesError> {
    let (values, planes, coins) = (law.values(), rule.planes(), rule.coins().len());
    let needed = planes_for(values);
    if planes != needed {
        return Err(SitesError::BadRule(format!(
            "has {planes} planes, but {values} values need {needed}"
        )));
    }
    let mut probe = Probe { degree: law.sites().max_degree(), planes: 0, coins: 0 };
    rule.update(&mut probe);
    match [("plane", probe.planes, planes), ("coin", probe.coins, coins)]
        .into_iter()
        .find(|(_, used, has)| used > has)
    {
        Some((what, used, has)) => {
            Err(SitesError::BadRule(format!("uses {what} {}, but has {has}", used - 1)))
        }
        None => Ok(()),
    }
}

/// Lanes that note how many planes a rule writes, and how many coins it tosses. A rule does not
/// branch on its bits, so one update shows that.
struct Probe {
    degree: usize,
    planes: usize,
    coins: usize,
}

impl Lanes for Probe {
    type Bits = bool;

    fn splat(&self, bit: bool) -> bool {
        bit
    }

    fn degree(&self) -> usize {
        self.degree
    }

    fn own(&self, _: usize) -> bool {
        false
    }

    fn neighbor(&self, _: usize, _: usize) -> bool {
        false
    }

    fn marked(&self, _: usize) -> bool {
        false
    }

    fn coin(&mut self, number: usize, _: bool) -> bool {
        self.coins = self.coins.max(number + 1);
        false
    }

    fn set(&mut self, plane: usize, _: bool) {
        self.planes = self.planes.max(plane + 1);
    }
}
