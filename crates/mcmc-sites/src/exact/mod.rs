//! The partition function Z of any [`Law`], exactly.
//!
//! Pinned vertices are folded into their neighbours, and trees are summed from their leaves. The
//! rest is taken vertex by vertex, with a table of the weight so far for each state of the
//! [frontier].

mod candidates;
mod census;
mod cost;
mod counts;
mod frontier;
mod net;
mod number;
mod orbits;
mod order;
mod part;
mod sorted;
mod table;
#[cfg(test)]
mod tests;
mod trees;
mod weights;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use self::counts::Counts;
use self::number::{Number, Reals, Tally, product};
use self::part::{Part, Planner};
use self::trees::{Leaf, Loads};
use self::weights::{FORBIDDEN, Weights};
use crate::checks::check_symmetry;
use crate::error::ensure_at_most;
use crate::{Law, Sites, SitesError, ensure_memory};

/// The most memory for the tables of an exact sum.
pub const MAX_EXACT_BYTES: u64 = 2_000_000_000;

/// The longest predicted time of an exact sum.
pub const MAX_EXACT_SECONDS: f64 = 3600.0;

/// The most vertices, and the most edges, of an exact sum.
pub const MAX_EXACT_SIZE: u64 = 1 << 24;

/// A lattice with more sites than this across is refused unread, if it is also large.
const WIDE_LATTICE: usize = 256;
const LARGE_LATTICE: usize = 500_000;

/// The predicted seconds between two reports of progress.
const REPORT_EVERY: f64 = 1e-4;

/// A partition function: the sum of the weights of all states.
#[derive(Clone, Debug, PartialEq)]
pub struct Exact {
    /// ln Z, which is -∞ if no state is allowed.
    pub ln_z: f64,
    /// Z itself, if it is a count: every site and edge weighs 0 or 1, and variety is not weighed.
    pub count: Option<BigUint>,
}

/// How to find a law's partition function exactly, and what that will cost.
///
/// Plans and results depend on the law alone, never on a clock or on threads.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use mcmc_sites::{ExactPlan, Law, Sites, mcmc_kernels::Value};
///
/// struct IndependentSets(Sites);
///
/// impl Law for IndependentSets {
///     fn sites(&self) -> &Sites { &self.0 }
///     fn values(&self) -> usize { 2 }
///     fn site_log_weight(&self, _: usize, _: Value) -> f64 { 0.0 }
///     fn edge_log_weight(&self, _: [usize; 2], values: [Value; 2]) -> f64 {
///         if values == [1, 1] { f64::NEG_INFINITY } else { 0.0 }
///     }
/// }
///
/// let plan = ExactPlan::new(&IndependentSets(Sites::named("grid:8x8", 0)?))?;
/// let exact = plan.run(&mut |_| ControlFlow::Continue(()))?.expect("nothing stopped it");
/// assert_eq!(exact.count, Some(660_647_962_955_u64.into()));
/// # Ok::<(), mcmc_sites::SitesError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ExactPlan {
    weights: Weights,
    leaves: Vec<(Leaf, f32)>,
    parts: Vec<Part>,
    seconds: f64,
}

impl ExactPlan {
    /// Reads the law's weights, searches for a good order of the vertices, and predicts the cost.
    ///
    /// With q values this reads q² / 2 weights of each edge, unless the law
    /// [weighs agreement](Law::weighs_agreement).
    ///
    /// # Errors
    /// [`SitesError::TooWide`] past [`MAX_EXACT_BYTES`] or [`MAX_EXACT_SECONDS`].
    /// [`SitesError::TooLarge`] past [`MAX_EXACT_SIZE`], or with too many weights to read.
    /// [`SitesError::LogWeight`] if one is NaN or +∞.
    pub fn new(law: &dyn Law) -> Result<Self, SitesError> {
        ensure_in_reach(law.sites())?;
        let (mut weights, net) = Weights::read(law)?;
        check_symmetry(law, law.sites().graph()?)?;
        let mut free = weights.fold_pins(&net);
        if weights.constant == FORBIDDEN {
            return Ok(Self { weights, leaves: Vec::new(), parts: Vec::new(), seconds: 0.0 });
        }
        let mut limbs: Vec<f64> =
            (0..net.vertices() as u32).map(|site| cost::own_limbs(&weights, site)).collect();
        let mut seconds = cost::product_seconds(limbs.iter().sum());
        let leaves = trees::peel(&weights, &net, &mut free);
        let leaf_seconds = cost::leaf_seconds(&weights, &leaves, &mut limbs);
        seconds += leaf_seconds.iter().copied().map(f64::from).sum::<f64>();
        let parts = Planner::new(&weights, &net, &limbs).parts(&free, law.sites().lattice())?;
        seconds += parts.iter().map(|part| part.forecast.total()).sum::<f64>();
        ensure_at_most(seconds, MAX_EXACT_SECONDS as u64, "seconds for an exact sum")?;
        Ok(Self { weights, leaves: leaves.into_iter().zip(leaf_seconds).collect(), parts, seconds })
    }

    /// The predicted time of [`ExactPlan::run`] on one ordinary core.
    #[must_use]
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The most vertices on a frontier.
    #[must_use]
    pub fn width(&self) -> usize {
        self.parts.iter().map(|part| part.width).max().unwrap_or(0)
    }

    /// Does the sum. `keep_going` is told the share done now and then; if it breaks, this gives `None`.
    ///
    /// # Errors
    /// Fails if a table outgrows [`MAX_EXACT_BYTES`] against the prediction, or the system's memory.
    pub fn run(
        &self,
        keep_going: &mut dyn FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Option<Exact>, SitesError> {
        let mut progress = Progress { keep_going, total: self.seconds, done: 0.0, due: 0.0 };
        Ok(if self.weights.is_count {
            let z = self.sum(|part| Counts::new(part.forecast.narrow), &mut progress)?;
            z.map(|z| Exact { ln_z: z.ln(), count: Some(z) })
        } else {
            self.sum(|_| Reals::new(), &mut progress)?.map(|z| Exact { ln_z: z.ln(), count: None })
        })
    }

    fn sum<T: Tally>(
        &self,
        tally: impl Fn(&Part) -> T,
        progress: &mut Progress<'_>,
    ) -> Result<Option<T::Number>, SitesError> {
        let mut loads = Loads::new(&self.weights);
        let mut factors = vec![T::Number::from_ln(self.weights.constant)];
        for &(leaf, seconds) in &self.leaves {
            factors.extend(loads.fold(leaf));
            if progress.advance(seconds).is_break() {
                return Ok(None);
            }
        }
        for part in &self.parts {
            match part.sum(&mut loads, tally(part), progress)? {
                Some(z) if !z.is_zero() => factors.push(z),
                zero_or_stopped => return Ok(zero_or_stopped),
            }
        }
        Ok(Some(product(factors)))
    }
}

/// Refuses what would take long even to read.
fn ensure_in_reach(sites: &Sites) -> Result<(), SitesError> {
    let (vertices, edges) = (sites.vertices(), sites.edges());
    let width = sites.lattice().and_then(|lattice| Some(vertices / lattice.sides().iter().max()?));
    if let Some(width) = width.filter(|&width| width > WIDE_LATTICE && vertices > LARGE_LATTICE) {
        return Err(SitesError::TooWide { width });
    }
    ensure_at_most(vertices as f64, MAX_EXACT_SIZE, "vertices for an exact sum")?;
    ensure_at_most(edges as f64, MAX_EXACT_SIZE, "edges for an exact sum")?;
    ensure_memory(150.0 * vertices as f64 + 64.0 * edges as f64)
}

/// The work done, in predicted seconds.
struct Progress<'a> {
    keep_going: &'a mut dyn FnMut(f64) -> ControlFlow<()>,
    total: f64,
    done: f64,
    due: f64,
}

impl Progress<'_> {
    fn advance(&mut self, seconds: f32) -> ControlFlow<()> {
        self.done += f64::from(seconds);
        if self.done < self.due {
            return ControlFlow::Continue(());
        }
        self.due = self.done + REPORT_EVERY;
        (self.keep_going)((self.done / self.total).min(1.0))
    }
}
