//! The law, its starts and its watched quantities.

use std::fmt::Debug;
use std::hash::Hash;

use mcmc_kernels::Value;
use mcmc_sites::{Chains, Chance, Coin, Law, Model, NodeIds, RulePath, Sites, Start};
use petgraph::visit::{IntoEdgeReferences, IntoNodeIdentifiers};

use crate::path::Thinning;
use crate::{Fugacity, HardCoreError};

const QUANTITIES: [&str; 3] = ["density", "imbalance", "abs_imbalance"];

/// The hard-core model on a graph whose nodes have ids of type `N`.
///
/// Value 1 means occupied. A run watches three shares of the vertices:
/// - `density`: those occupied.
/// - `imbalance`: those occupied in the first [phase](Sites::phases), less those in the second.
///   At large λ it is stuck long after the density looks settled.
/// - `abs_imbalance`: the fullest phase less the emptiest, which lattice shifts do not disguise.
#[derive(Clone, Debug)]
pub struct HardCore<N = usize> {
    sites: Sites,
    pub(crate) ids: NodeIds<N>,
    fugacity: Fugacity,
    /// Empty until a vertex gets a fugacity of its own.
    fugacities: Vec<Fugacity>,
    /// Both empty until a vertex is pinned.
    pinned: Vec<bool>,
    pinned_occupied: Vec<bool>,
}

impl HardCore {
    /// The model on sites such as [`Sites::named`] gives. Their numbers serve as node ids.
    #[must_use]
    pub fn on(sites: Sites, fugacity: Fugacity) -> Self {
        Self::with_ids(NodeIds::numbers(&sites), sites, fugacity)
    }
}

impl<N: Copy + Debug + Eq + Hash> HardCore<N> {
    /// The model on any petgraph graph. Directions and weights are ignored.
    ///
    /// # Errors
    /// Fails on a loop or an empty graph.
    pub fn new<G>(graph: G, fugacity: Fugacity) -> Result<Self, HardCoreError>
    where
        G: IntoNodeIdentifiers<NodeId = N> + IntoEdgeReferences,
    {
        let (sites, ids) = Sites::from_petgraph(graph)?;
        Ok(Self::with_ids(ids, sites, fugacity))
    }

    /// Gives one node a fugacity of its own.
    ///
    /// # Errors
    /// Fails if there is no such node, or a lattice is too large to list.
    pub fn set_fugacity(&mut self, node: N, fugacity: Fugacity) -> Result<(), HardCoreError> {
        let site = self.ids.site(node)?;
        self.fugacities.resize(self.sites.graph()?.vertices(), self.fugacity);
        self.fugacities[site] = fugacity;
        Ok(())
    }

    /// Conditions on a node being occupied, or empty. This replaces any earlier pin of that node.
    ///
    /// # Errors
    /// Fails if there is no such node, a neighbour is already pinned as occupied too, or a lattice
    /// is too large to list.
    pub fn pin(&mut self, node: N, occupied: bool) -> Result<(), HardCoreError> {
        let (site, vertices) = (self.ids.site(node)?, self.sites.graph()?.vertices());
        if let Some(other) = self.occupied_neighbor(site).filter(|_| occupied) {
            return Err(HardCoreError::AdjacentPins(
                format!("{:?}", self.ids.id(other)),
                format!("{node:?}"),
            ));
        }
        self.pinned.resize(vertices, false);
        self.pinned_occupied.resize(vertices, false);
        (self.pinned[site], self.pinned_occupied[site]) = (true, occupied);
        Ok(())
    }
}

impl<N> HardCore<N> {
    fn with_ids(ids: NodeIds<N>, sites: Sites, fugacity: Fugacity) -> Self {
        Self {
            sites,
            ids,
            fugacity,
            fugacities: Vec::new(),
            pinned: Vec::new(),
            pinned_occupied: Vec::new(),
        }
    }

    pub(crate) fn lambda(&self, site: usize) -> f64 {
        self.fugacities.get(site).unwrap_or(&self.fugacity).get()
    }

    pub(crate) fn largest_lambda(&self) -> f64 {
        let lambdas = self.fugacities.iter().map(|fugacity| fugacity.get());
        lambdas.reduce(f64::max).unwrap_or(self.fugacity.get())
    }

    /// Whether all vertices are treated alike.
    pub(crate) fn is_homogeneous(&self) -> bool {
        self.fugacities.is_empty() && self.pinned.is_empty()
    }

    /// A coin whose chance at each vertex follows from its λ.
    pub(crate) fn coin(&self, chance: impl Fn(f64) -> Chance) -> Coin {
        if self.fugacities.is_empty() {
            Coin::Same(chance(self.fugacity.get()))
        } else {
            Coin::BySite(self.fugacities.iter().map(|fugacity| chance(fugacity.get())).collect())
        }
    }

    fn occupied_neighbor(&self, site: usize) -> Option<usize> {
        // Without pins there is no need to list a lattice's neighbours.
        self.pinned.first()?;
        let neighbors = self.sites.graph().ok()?.neighbors(site);
        neighbors.iter().map(|&other| other as usize).find(|&other| self.pinned_occupied[other])
    }

    /// Whether the pins leave a vertex both values.
    pub(crate) fn is_free(&self, site: usize) -> bool {
        self.pinned.get(site) != Some(&true) && self.occupied_neighbor(site).is_none()
    }
}

impl<N> Law for HardCore<N> {
    fn sites(&self) -> &Sites {
        &self.sites
    }

    fn values(&self) -> usize {
        2
    }

    fn site_log_weight(&self, site: usize, value: Value) -> f64 {
        if self.pinned.get(site) == Some(&true) && self.pinned_occupied[site] != (value == 1) {
            f64::NEG_INFINITY
        } else {
            f64::from(value) * libm::log(self.lambda(site))
        }
    }

    fn edge_log_weight(&self, _: [usize; 2], values: [Value; 2]) -> f64 {
        if values == [1, 1] { f64::NEG_INFINITY } else { 0.0 }
    }
}

impl<N: Sync> Model for HardCore<N> {
    fn quantities(&self) -> Vec<String> {
        QUANTITIES.map(String::from).into()
    }

    fn measure(&self, chains: &Chains<'_>, draws: &mut [f64]) {
        let (occupied, vertices) = (chains.count(1), self.sites.vertices() as f64);
        for (chain, draw) in draws.as_chunks_mut().0.iter_mut().enumerate() {
            *draw = [
                occupied.total(chain) as i64,
                occupied.imbalance(chain),
                occupied.spread(chain) as i64,
            ]
            .map(|count| count as f64 / vertices);
        }
    }

    /// Each phase full. On a bipartite graph these two bound every other start; any other graph
    /// also starts empty, and fills at random.
    fn starts(&self) -> Vec<Start> {
        let (phases, classes) = (self.sites.phases(), self.sites.classes());
        let start = |phase: usize| {
            let full = |class: usize| class == phase && phase < phases;
            if self.pinned.is_empty() {
                return Start::ByClass((0..classes).map(|class| full(class).into()).collect());
            }
            let occupied = |site| {
                self.pinned_occupied[site] || self.is_free(site) && full(self.sites.class_of(site))
            };
            Start::BySite((0..self.pinned.len()).map(|site| occupied(site).into()).collect())
        };
        (0..(phases
            + usize::from(classes > phases || self.sites.lattice().is_none() && phases > 2))
        .min(4))
            .map(start)
            .collect()
    }

    fn pinned(&self) -> Option<&[bool]> {
        (!self.pinned.is_empty()).then_some(&self.pinned)
    }

    fn has_one_state(&self) -> bool {
        !(0..self.sites.vertices()).any(|site| self.is_free(site))
    }

    fn path(&self) -> Option<Box<dyn RulePath + '_>> {
        Some(Box::new(Thinning::new(self)))
    }

    fn easy_place(&self) -> f64 {
        Thinning::new(self).easy_place()
    }
}
