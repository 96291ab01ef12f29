//! The site set Λ.

use std::sync::{Arc, OnceLock};

use crate::{Graph, Lattice, SitesError};

/// The sites of a model and which of them are neighbours. Clones share their data.
#[derive(Clone, Debug)]
pub struct Sites(Arc<Kind>);

#[derive(Debug)]
enum Kind {
    Lattice { lattice: Lattice, listed: OnceLock<Result<Graph, SitesError>> },
    Graph { graph: Graph, classes: OnceLock<(Vec<u32>, usize)> },
}

impl From<Lattice> for Sites {
    fn from(lattice: Lattice) -> Self {
        Self(Arc::new(Kind::Lattice { lattice, listed: OnceLock::new() }))
    }
}

impl From<Graph> for Sites {
    fn from(graph: Graph) -> Self {
        Self(Arc::new(Kind::Graph { graph, classes: OnceLock::new() }))
    }
}

impl Sites {
    /// The number of sites.
    #[must_use]
    pub fn vertices(&self) -> usize {
        match &*self.0 {
            Kind::Lattice { lattice, .. } => lattice.vertices(),
            Kind::Graph { graph, .. } => graph.vertices(),
        }
    }

    /// The number of pairs of neighbours.
    #[must_use]
    pub fn edges(&self) -> usize {
        match &*self.0 {
            Kind::Lattice { lattice, .. } => lattice.edge_count(),
            Kind::Graph { graph, .. } => graph.edge_count(),
        }
    }

    /// The most neighbours that a site has.
    #[must_use]
    pub fn max_degree(&self) -> usize {
        match &*self.0 {
            Kind::Lattice { lattice, .. } => lattice.max_degree(),
            Kind::Graph { graph, .. } => graph.max_degree(),
        }
    }

    /// The lattice, if the sites were made from one.
    #[must_use]
    pub fn lattice(&self) -> Option<&Lattice> {
        match &*self.0 {
            Kind::Lattice { lattice, .. } => Some(lattice),
            Kind::Graph { .. } => None,
        }
    }

    /// The neighbour lists. A lattice's are built on first use.
    ///
    /// # Errors
    /// Fails if a lattice is too large to list.
    pub fn graph(&self) -> Result<&Graph, SitesError> {
        match &*self.0 {
            Kind::Lattice { lattice, listed } => {
                listed.get_or_init(|| lattice.graph()).as_ref().map_err(Clone::clone)
            }
            Kind::Graph { graph, .. } => Ok(graph),
        }
    }

    /// The class of a site. No two neighbours share one, so a class can be updated at once.
    ///
    /// # Panics
    /// May panic if the site is out of range.
    #[must_use]
    pub fn class_of(&self, site: usize) -> usize {
        match &*self.0 {
            Kind::Lattice { lattice, .. } => lattice.class(lattice.point(site)),
            Kind::Graph { graph, classes } => {
                classes.get_or_init(|| counted(graph.classes())).0[site] as usize
            }
        }
    }

    /// One more than the highest class. A bipartite graph has at most 2.
    #[must_use]
    pub fn classes(&self) -> usize {
        match &*self.0 {
            Kind::Lattice { lattice, .. } => {
                lattice.phases()
                    * (1 + (0..3)
                        .map(|axis| usize::from(lattice.has_seam(axis)) << axis)
                        .sum::<usize>())
            }
            Kind::Graph { graph, classes } => classes.get_or_init(|| counted(graph.classes())).1,
        }
    }

    /// How many of the first classes, from 2 to 4, are *phases*: the sublattices or sides on which
    /// an ordered state might settle.
    #[must_use]
    pub fn phases(&self) -> usize {
        self.lattice().map_or_else(|| self.classes().clamp(2, 3), Lattice::phases)
    }
}

fn counted(classes: Vec<u32>) -> (Vec<u32>, usize) {
    let count = classes.iter().max().map_or(0, |&last| last as usize + 1);
    (classes, count)
}
