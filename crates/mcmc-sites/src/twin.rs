//! When an unpacked kernel beats the packed engine.

use std::collections::HashMap;

use crate::Sites;
use crate::chains::PACK_CHAINS;

/// Reading this many neighbours costs about as much as one update from counts.
const DENSE_DEGREE: usize = 14;
/// A default run has 64 packed chains or 4 longer unpacked ones, so its word saves only this factor.
const DEFAULT_SHARING: usize = 7;
/// With fewer lanes in use, a vector's operations cost more than those of each lane alone.
const FEW_LANES: usize = 24;
/// The most sites in a vector, when lanes are chains.
const VECTOR_SITES: usize = 32;

/// How the [unpacked twin](crate::SiteSampler::or_unpacked) of a rule learns of a site's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twin {
    /// It reads them at every update. That wins if few chains leave most lanes empty.
    Reading,
    /// It keeps counts, so that only a change visits them. That wins on any graph that is dense enough.
    Counting,
}

impl Twin {
    /// Whether it is the quicker, for so many chains or the default.
    pub(crate) fn wins(self, sites: &Sites, chains: Option<usize>) -> bool {
        let has_degree = |degree: usize| 2 * sites.edges() >= degree * sites.vertices();
        match (self, chains) {
            (Self::Counting, None) => has_degree(DENSE_DEGREE * DEFAULT_SHARING),
            (Self::Counting, Some(chains)) => {
                // A vector costs as much as its four words, however few of them are in use.
                let degree = DENSE_DEGREE * chains.min(PACK_CHAINS);
                has_degree(degree)
                    || has_degree(DENSE_DEGREE)
                        && 4 * vector_reads(sites) >= degree * sites.vertices()
            }
            (Self::Reading, None) => false,
            (Self::Reading, Some(chains)) => {
                sites.max_degree() >= DENSE_DEGREE
                    && chains < FEW_LANES
                    && chains * 2 * sites.edges() < FEW_LANES * vector_reads(sites)
            }
        }
    }
}

/// The neighbours that a sweep of a few packed chains reads, a vector at a time. Only sites of one
/// class and degree can share a vector.
fn vector_reads(sites: &Sites) -> usize {
    let (Ok(graph), mut kinds) = (sites.graph(), HashMap::new()) else { return 0 };
    for site in 0..graph.vertices() {
        *kinds.entry((sites.class_of(site), graph.neighbors(site).len())).or_insert(0_usize) += 1;
    }
    kinds.into_iter().map(|((_, degree), count)| degree * count.div_ceil(VECTOR_SITES)).sum()
}
