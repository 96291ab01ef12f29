//! The path that any law has: log weights scaled down, and forbidden edges merely unlikely.
//!
//! At place 0 each site is uniform on the values that it allows.

use mcmc_kernels::path::Energy;
use mcmc_kernels::{Choices, Fault, Kernel, Value, accept};

use crate::checks::check_symmetry;
use crate::law::variety;
use crate::{Graph, Model, SitesError};

/// The most log weights in a table. Past that, the law is asked each time.
const MAX_TABLE: usize = 1 << 22;

/// Values, and the place whose law they follow.
#[derive(Clone)]
pub(crate) struct Placed {
    pub values: Vec<Value>,
    pub place: f64,
}

impl From<Vec<Value>> for Placed {
    fn from(values: Vec<Value>) -> Self {
        Self { values, place: 1.0 }
    }
}

impl AsRef<[Value]> for Placed {
    fn as_ref(&self) -> &[Value] {
        &self.values
    }
}

/// A sweep in vertex order: the heat bath for two values, and otherwise Metropolis.
pub(crate) struct Softened<'a> {
    model: &'a dyn Model,
    graph: &'a Graph,
    values: usize,
    /// The values of each site that forbids some.
    lists: Vec<Option<Box<[Value]>>>,
    /// By site and value.
    site_table: Vec<f64>,
    /// By position, the neighbour's value, and the site's own.
    edge_table: Vec<f64>,
}

/// Splits a log weight into its finite part and its violations.
#[inline(always)]
fn add(energy: &mut Energy, sign: f64, log_weight: f64) {
    let forbidden = log_weight == f64::NEG_INFINITY;
    energy.linear += if forbidden { 0.0 } else { sign * log_weight };
    energy.violations += if forbidden { sign } else { 0.0 };
}

impl<'a> Softened<'a> {
    pub(super) fn new(model: &'a dyn Model) -> Result<Self, SitesError> {
        let (graph, values) = (model.sites().graph()?, model.values());
        check_symmetry(model, graph)?;
        let (all, sites) = (0..values as Value, 0..graph.vertices());
        let list = |site: usize| {
            let allows = |&value: &Value| model.site_log_weight(site, value) != f64::NEG_INFINITY;
            (!all.clone().all(|value| allows(&value))).then(|| all.clone().filter(allows).collect())
        };
        let (mut site_table, mut edge_table) = (Vec::new(), Vec::new());
        let fits = |rows: usize, columns: usize| rows.saturating_mul(columns) <= MAX_TABLE;
        for site in sites.clone().filter(|_| fits(graph.vertices(), values)) {
            site_table.extend(all.clone().map(|value| model.site_log_weight(site, value)));
        }
        for site in sites.clone().filter(|_| fits(2 * graph.edge_count(), values * values)) {
            for &other in graph.neighbors(site) {
                for theirs in all.clone() {
                    let edge = |own| model.edge_log_weight([site, other as usize], [own, theirs]);
                    edge_table.extend(all.clone().map(edge));
                }
            }
        }
        Ok(Self { model, graph, values, lists: sites.map(list).collect(), site_table, edge_table })
    }

    fn choices(&self, site: usize) -> usize {
        self.lists[site].as_ref().map_or(self.values, |list| list.len())
    }

    /// ln Z at place 0.
    pub(super) fn ln_z(&self) -> f64 {
        (0..self.lists.len()).map(|site| libm::log(self.choices(site) as f64)).sum()
    }

    #[inline(always)]
    fn site(&self, site: usize, value: Value) -> f64 {
        let tabled = self.site_table.get(site * self.values + value as usize);
        tabled.copied().unwrap_or_else(|| self.model.site_log_weight(site, value))
    }

    #[inline(always)]
    fn edge(&self, position: usize, sites: [usize; 2], values: [Value; 2]) -> f64 {
        if self.edge_table.is_empty() {
            return self.model.edge_log_weight(sites, values);
        }
        let [own, theirs] = values.map(|value| value as usize);
        self.edge_table[(position * self.values + theirs) * self.values + own]
    }

    /// Each edge of a site, as its position and its other end.
    #[inline(always)]
    fn edges(&self, site: usize) -> impl Iterator<Item = (usize, usize)> {
        let others = self.graph.neighbors(site).iter().map(|&other| other as usize);
        self.graph.positions(site).zip(others)
    }

    /// The energy of a state, but for its variety.
    pub(super) fn energy(&self, state: &[Value]) -> Energy {
        let mut energy = Energy::default();
        for (site, &value) in state.iter().enumerate() {
            energy.linear += self.site(site, value);
            for (position, other) in self.edges(site).take_while(|&(_, other)| other < site) {
                add(&mut energy, 1.0, self.edge(position, [site, other], [value, state[other]]));
            }
        }
        energy
    }

    /// What the energy gains if a site takes the value `new`, but for its variety.
    #[inline(always)]
    fn change(&self, state: &[Value], site: usize, new: Value) -> Energy {
        let old = state[site];
        let mut change =
            Energy { linear: self.site(site, new) - self.site(site, old), violations: 0.0 };
        for (position, other) in self.edges(site) {
            add(&mut change, 1.0, self.edge(position, [site, other], [new, state[other]]));
            add(&mut change, -1.0, self.edge(position, [site, other], [old, state[other]]));
        }
        change
    }
}

impl<R: Choices + ?Sized> Kernel<R> for Softened<'_> {
    type State = Placed;

    fn step(&self, Placed { values: state, place }: &mut Placed, rng: &mut R) -> Result<(), Fault> {
        let violation = libm::log1p(-*place);
        let mut census = self.model.variety_log_weight().map(|log_weight| {
            let mut counts = vec![0_u32; self.values];
            state.iter().for_each(|&value| counts[value as usize] += 1);
            (log_weight, counts, variety(state.iter().copied()))
        });
        for site in 0..state.len() {
            let (old, choices) = (state[site], self.choices(site));
            let new = match &self.lists[site] {
                _ if choices < 2 => continue,
                None if choices == 2 => 1 - old,
                None => rng.index(choices) as Value,
                Some(list) => list[rng.index(choices)],
            };
            if new == old {
                continue;
            }
            let Energy { mut linear, violations } = self.change(state, site, new);
            let used = census.as_ref().map(|(log_weight, counts, used)| {
                let after = used + usize::from(counts[new as usize] == 0)
                    - usize::from(counts[old as usize] == 1);
                linear += if after == *used { 0.0 } else { log_weight(after) - log_weight(*used) };
                after
            });
            let log_ratio =
                *place * linear + if violations == 0.0 { 0.0 } else { violations * violation };
            let moves = if self.values == 2 && !log_ratio.is_nan() {
                rng.logistic(log_ratio.abs()) != (log_ratio > 0.0)
            } else {
                accept(log_ratio, rng)?
            };
            state[site] = if moves { new } else { old };
            if let (true, Some((_, counts, before)), Some(after)) = (moves, &mut census, used) {
                counts[old as usize] -= 1;
                counts[new as usize] += 1;
                *before = after;
            }
        }
        Ok(())
    }
}
