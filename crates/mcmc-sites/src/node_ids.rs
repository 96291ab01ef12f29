//! The user's own names for sites.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoNodeIdentifiers};

use crate::{Graph, Sites, SitesError};

/// Translates between a graph's node ids and site numbers, which have no gaps.
#[derive(Clone, Debug)]
pub struct NodeIds<N>(Table<N>);

#[derive(Clone, Debug)]
enum Table<N> {
    /// Ids are the site numbers, so a huge lattice needs no table.
    Numbers {
        sites: usize,
        id: fn(usize) -> N,
        site: fn(N) -> usize,
    },
    Listed {
        ids: Vec<N>,
        sites: HashMap<N, usize>,
    },
}

impl NodeIds<usize> {
    /// Calls each site by its number.
    #[must_use]
    pub fn numbers(sites: &Sites) -> Self {
        Self(Table::Numbers { sites: sites.vertices(), id: |site| site, site: |id| id })
    }
}

impl<N: Copy + Debug + Eq + Hash> NodeIds<N> {
    /// The id of a site.
    ///
    /// # Panics
    /// May panic if the site is out of range.
    #[must_use]
    pub fn id(&self, site: usize) -> N {
        match &self.0 {
            Table::Numbers { id, .. } => id(site),
            Table::Listed { ids, .. } => ids[site],
        }
    }

    /// Pairs each of the sites' figures, in order, with its id.
    pub fn keyed<T>(&self, figures: impl IntoIterator<Item = T>) -> Vec<(N, T)> {
        figures.into_iter().enumerate().map(|(site, figure)| (self.id(site), figure)).collect()
    }

    /// The site with an id.
    ///
    /// # Errors
    /// Fails if the graph has no such node.
    pub fn site(&self, id: N) -> Result<usize, SitesError> {
        let site = match &self.0 {
            Table::Numbers { sites, site, .. } => Some(site(id)).filter(|site| site < sites),
            Table::Listed { sites, .. } => sites.get(&id).copied(),
        };
        site.ok_or_else(|| SitesError::NoSuchNode(format!("{id:?}")))
    }
}

impl Sites {
    /// The sites of any petgraph graph, in the order of its nodes. Directions and weights are
    /// ignored, and repeated edges count once.
    ///
    /// # Errors
    /// Fails on a loop, an empty graph, or a size past the limits.
    pub fn from_petgraph<G>(graph: G) -> Result<(Self, NodeIds<G::NodeId>), SitesError>
    where
        G: IntoNodeIdentifiers<NodeId: Eq + Hash> + IntoEdgeReferences,
    {
        let ids: Vec<G::NodeId> = graph.node_identifiers().collect();
        let sites: HashMap<G::NodeId, usize> = ids.iter().copied().zip(0..).collect();
        let edges: Vec<_> = graph
            .edge_references()
            .map(|edge| (sites[&edge.source()], sites[&edge.target()]))
            .collect();
        Ok((
            Graph::from_edges(ids.len(), edges.iter().copied())?.into(),
            NodeIds(Table::Listed { ids, sites }),
        ))
    }
}
