//! The law and its watched quantities.

use std::fmt::Debug;
use std::hash::Hash;
use std::sync::OnceLock;

use mcmc_sites::{Chains, Law, Model, NodeIds, RulePath, Sites, Start};
use petgraph::visit::{IntoEdgeReferences, IntoNodeIdentifiers};

use crate::lists::Lists;
use crate::path::Softening;
use crate::{Color, ColoringError, search};

/// The most colours.
pub const MAX_COLORS: usize = 1 << 20;

const QUANTITIES: [&str; 4] =
    ["colors_used", "first_color_share", "first_color_imbalance", "hub_color"];

/// How proper colourings are weighted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weight {
    /// All alike.
    #[default]
    Uniform,
    /// π(s) ∝ 1 / n(s), where n(s) is the number of distinct colours in s.
    InverseColors,
}

/// Proper colourings of a graph whose nodes have ids of type `N`.
///
/// Chains start with different colours, and a run watches:
/// - `colors_used`: the number of distinct colours. It is often constant, even in a stuck chain.
/// - `first_color_share`: the share of vertices that have the first colour.
/// - `first_color_imbalance`: that share in the first [phase](Sites::phases), less the second.
/// - `hub_color`: the colour, counted from 1, of the vertex that is hardest to recolour: the first
///   free one of the highest degree.
#[derive(Clone, Debug)]
pub struct Coloring<N = usize> {
    sites: Sites,
    pub(crate) ids: NodeIds<N>,
    pub(crate) lists: Lists,
    pub(crate) weight: Weight,
    starts: OnceLock<Result<Vec<Start>, ColoringError>>,
}

impl Coloring {
    /// Uniform colourings of sites such as [`Sites::named`] gives. Their numbers serve as node ids.
    ///
    /// # Errors
    /// Fails unless there are from 1 to [`MAX_COLORS`] colours.
    pub fn on(sites: Sites, colors: usize) -> Result<Self, ColoringError> {
        Self::with_ids(NodeIds::numbers(&sites), sites, colors)
    }
}

impl<N: Copy + Debug + Eq + Hash> Coloring<N> {
    /// Uniform colourings of any petgraph graph. Directions and weights are ignored.
    ///
    /// # Errors
    /// Fails on a loop, an empty graph, or a number of colours out of range.
    pub fn new<G>(graph: G, colors: usize) -> Result<Self, ColoringError>
    where
        G: IntoNodeIdentifiers<NodeId = N> + IntoEdgeReferences,
    {
        let (sites, ids) = Sites::from_petgraph(graph)?;
        Self::with_ids(ids, sites, colors)
    }

    /// Allows a node only the colours in `list`. This replaces any earlier list or pin of that node.
    ///
    /// # Errors
    /// Fails on an unknown node or colour, an empty list, or a lattice too large to list.
    pub fn restrict(
        &mut self,
        node: N,
        list: impl IntoIterator<Item = Color>,
    ) -> Result<(), ColoringError> {
        let (site, colors) = (self.ids.site(node)?, self.lists.colors);
        let mut list: Vec<Color> = list.into_iter().collect();
        list.sort_unstable();
        list.dedup();
        match list.last() {
            None => return Err(ColoringError::EmptyList(format!("{node:?}"))),
            Some(&color) if color as usize >= colors => {
                return Err(ColoringError::NoSuchColor { color, colors });
            }
            Some(_) => self.lists.set(self.sites.graph()?.vertices(), site, list),
        }
        self.starts.take();
        Ok(())
    }

    /// Conditions on a node's colour.
    ///
    /// # Errors
    /// As [`Coloring::restrict`].
    pub fn pin(&mut self, node: N, color: Color) -> Result<(), ColoringError> {
        self.restrict(node, [color])
    }

    /// Some proper colouring, found by DSATUR and then local search. It is not a random one.
    ///
    /// # Errors
    /// [`ColoringError::NoneExists`] comes with a proof; otherwise it is [`ColoringError::NoneFound`].
    pub fn find(&self) -> Result<Vec<(N, Color)>, ColoringError> {
        Ok(self.ids.keyed(self.listed(&self.found_starts()?[0])))
    }

    /// Translates between node ids and site numbers.
    #[must_use]
    pub fn node_ids(&self) -> &NodeIds<N> {
        &self.ids
    }
}

impl<N> Coloring<N> {
    fn with_ids(ids: NodeIds<N>, sites: Sites, colors: usize) -> Result<Self, ColoringError> {
        if !(1..=MAX_COLORS).contains(&colors) {
            return Err(ColoringError::Colors(colors));
        }
        Ok(Self {
            sites,
            ids,
            lists: Lists::new(colors),
            weight: Weight::Uniform,
            starts: OnceLock::new(),
        })
    }

    /// The same colourings under another weight.
    #[must_use]
    pub fn weighted(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    pub(crate) fn found_starts(&self) -> Result<&[Start], ColoringError> {
        self.starts
            .get_or_init(|| search::starts(&self.sites, &self.lists))
            .as_deref()
            .map_err(Clone::clone)
    }

    pub(crate) fn listed(&self, start: &Start) -> Vec<Color> {
        (0..self.sites.vertices()).map(|site| start.value(&self.sites, site)).collect()
    }
}

impl<N> Law for Coloring<N> {
    fn sites(&self) -> &Sites {
        &self.sites
    }

    fn values(&self) -> usize {
        self.lists.colors
    }

    fn site_log_weight(&self, site: usize, color: Color) -> f64 {
        if self.lists.allows(site, color) { 0.0 } else { f64::NEG_INFINITY }
    }

    fn edge_log_weight(&self, _: [usize; 2], [a, b]: [Color; 2]) -> f64 {
        if a == b { f64::NEG_INFINITY } else { 0.0 }
    }

    fn weighs_agreement(&self) -> bool {
        true
    }

    fn variety_log_weight(&self) -> Option<fn(usize) -> f64> {
        (self.weight == Weight::InverseColors).then_some(inverse_colors)
    }
}

/// The log weight of a colouring with so many distinct colours.
pub(crate) fn inverse_colors(used: usize) -> f64 {
    -libm::log(used as f64)
}

impl<N: Sync> Model for Coloring<N> {
    fn quantities(&self) -> Vec<String> {
        QUANTITIES.map(String::from).into()
    }

    fn measure(&self, chains: &Chains<'_>, draws: &mut [f64]) {
        let (first, vertices) = (chains.count(0), self.sites.vertices() as f64);
        for (chain, (draw, used)) in
            draws.as_chunks_mut().0.iter_mut().zip(chains.varieties()).enumerate()
        {
            let imbalance = first.imbalance(chain) as f64;
            let hub = chains.watched_value(chain).map_or(0, |color| color + 1);
            *draw = [
                used as f64,
                first.total(chain) as f64 / vertices,
                imbalance / vertices,
                hub.into(),
            ];
        }
    }

    fn starts(&self) -> Vec<Start> {
        self.found_starts().map(<[Start]>::to_vec).unwrap_or_default()
    }

    fn pinned(&self) -> Option<&[bool]> {
        self.lists.pinned()
    }

    fn watched_site(&self) -> Option<usize> {
        // A lattice has no hubs, and need not be listed for that.
        if self.sites.lattice().is_some() && self.lists.are_full() {
            return Some(0);
        }
        let graph = self.sites.graph().ok()?;
        (0..graph.vertices())
            .rev()
            .max_by_key(|&site| (self.lists.size(site) > 1, graph.neighbors(site).len()))
    }

    fn has_one_state(&self) -> bool {
        crate::reach::has_one_coloring(self)
    }

    fn has_no_state(&self) -> bool {
        matches!(self.found_starts(), Err(ColoringError::NoneExists(_)))
    }

    fn path(&self) -> Option<Box<dyn RulePath + '_>> {
        self.lists.are_only_pins().then(|| Box::new(Softening(self)) as _)
    }

    /// Single-site moves mix quickly while the neighbours take less than half the colours' weight.
    fn easy_place(&self) -> f64 {
        let fewest = match self.lists.are_only_pins() {
            true => self.values(),
            false => 2,
        };
        fewest as f64 / (2 * self.sites.max_degree() + 1) as f64
    }
}
