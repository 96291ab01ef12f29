//! Choosing a chain, and getting samples and marginals from it.

use std::fmt::Debug;
use std::hash::Hash;

use mcmc_kernels::Audit;
use mcmc_kernels::run::Settings;
use mcmc_sites::{
    Law, MAX_AUTO_TEMPERED, Marginal, Samples, Scan, SiteSampler, SitesError, Twin, audit_kernel,
    audit_rule,
};

use crate::kernels::Recolor;
use crate::rule::BitMetropolis;
use crate::search::peel;
use crate::{Answer, Coloring, ColoringError, Ergodicity};

/// Single-site moves are left to a graph only if its busiest vertex can expect this many free
/// colours. With fewer it waits so long that Kempe moves are quicker, slow as their sweeps are.
const MIN_FREE_COLORS: f64 = 0.3;
/// Metropolis beats Gibbs only if its proposals succeed this often in the densest part of the graph,
/// and half as often at its busiest vertex.
const MIN_ACCEPTANCE: f64 = 0.2;

/// A way of recolouring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Draws a vertex's colour afresh, given all the others.
    Gibbs,
    /// Proposes another colour for a vertex.
    Metropolis,
    /// Swaps two colours throughout a connected part that has only those.
    Kempe,
    /// Metropolis on a ladder of softer constraints, at whose top the colourings are proper. It has no scan.
    Tempering,
}

/// Which kernel to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// The fastest that is guaranteed to be ergodic, and tempering if there is none or the chains
    /// disagree. Past [`MAX_AUTO_TEMPERED`] vertices or under another scan, Kempe moves stand in for a guarantee.
    #[default]
    Auto,
    /// This one.
    Only(Method),
}

impl<N> Coloring<N> {
    /// The kernel that `update` stands for on this graph, and what is known of it.
    ///
    /// # Errors
    /// Fails if there is no colouring, or none was found.
    pub fn ergodicity(&self, update: Update, scan: Scan) -> Result<Ergodicity, ColoringError> {
        let known = Ergodicity::new(self, self.method(update, scan)?, scan)?;
        let can_temper = scan == Scan::Auto && self.sites().vertices() <= MAX_AUTO_TEMPERED;
        if update == Update::Auto && can_temper && !known.is_guaranteed() {
            return Ergodicity::new(self, Method::Tempering, scan);
        }
        Ok(known)
    }

    fn method(&self, update: Update, scan: Scan) -> Result<Method, ColoringError> {
        if let Update::Only(method) = update {
            return Ok(method);
        }
        let (others, degree) = (self.values() as f64 - 1.0, self.sites().max_degree());
        let roomy = self.lists.are_full() && self.values() >= degree + 2;
        // The classes are about as many as the vertices of the largest clique.
        let spare = self.values().saturating_sub(self.sites().classes().min(degree + 1)) + 1;
        let free = others * libm::pow(1.0 - 1.0 / others, degree as f64);
        let acceptance = (spare as f64).min(2.0 * free) / self.values().next_power_of_two() as f64;
        let stuck = |vertex: &u32| self.lists.size(*vertex as usize) > 1;
        let connected = roomy || !peel(self.sites().graph()?, &self.lists, 2).1.iter().any(stuck);
        Ok(if !connected || degree > 0 && free < MIN_FREE_COLORS {
            Method::Kempe
        } else if self.is_packed(Method::Metropolis, scan) && acceptance >= MIN_ACCEPTANCE {
            Method::Metropolis
        } else {
            Method::Gibbs
        })
    }

    /// Whether a kernel runs on the packed engine, which knows pins but not lists.
    pub(crate) fn is_packed(&self, method: Method, scan: Scan) -> bool {
        method == Method::Metropolis && scan == Scan::Auto && self.lists.are_only_pins()
    }
}

impl<N: Copy + Debug + Eq + Hash + Sync> Coloring<N> {
    /// Runs chains until they converge, and then yields practically independent colourings without end.
    ///
    /// # Errors
    /// Fails if no colouring is found, no kernel is guaranteed to reach them all, or the chains do
    /// not converge.
    pub fn sample(&self, settings: &Settings) -> Result<Samples<'_, N>, ColoringError> {
        self.sampler(Update::Auto, Scan::Auto)?.0.trusted_samples(settings, &self.ids)
    }

    /// The probability of each colour at each node, in the graph's order.
    ///
    /// # Errors
    /// As [`Coloring::sample`].
    pub fn marginals(&self, settings: &Settings) -> Result<Vec<(N, Vec<Marginal>)>, ColoringError> {
        self.sampler(Update::Auto, Scan::Auto)?.0.trusted_marginals(settings, &self.ids)
    }

    /// A sampler with the chosen moves, and what is known of them. Unless they are guaranteed, no
    /// run counts as converged. Its results are by site number; see [`Coloring::node_ids`].
    ///
    /// # Errors
    /// Fails if no colouring is found, and refuses a named kernel that is known not to be ergodic.
    pub fn sampler(
        &self,
        update: Update,
        scan: Scan,
    ) -> Result<(SiteSampler<'_>, Ergodicity), ColoringError> {
        let known = self.ergodicity(update, scan)?;
        let mut sampler = match self.is_packed(known.method, scan) {
            _ if known.method == Method::Tempering => SiteSampler::tempered(self, scan)?,
            // With two colours only the packed rule is sure to be aperiodic.
            true if self.values() == 2 => {
                SiteSampler::with_rule(self, BitMetropolis::new(2), scan)?
            }
            true => SiteSampler::with_rule(self, BitMetropolis::new(self.values()), scan)?
                .or_unpacked(Twin::Reading, move || Recolor::new(self, known.method)),
            false => SiteSampler::with_kernel(self, Recolor::new(self, known.method)?, scan),
        };
        if update == Update::Auto && scan == Scan::Auto && known.is_guaranteed() {
            sampler = sampler.or_tempered();
        }
        for (answer, property) in
            [(&known.aperiodic, "aperiodic"), (&known.irreducible, "irreducible")]
        {
            sampler = match answer {
                Answer::Guaranteed(_) => sampler,
                Answer::Disproved(reason) if update != Update::Auto => {
                    return Err(ColoringError::NotErgodic(reason.clone()));
                }
                Answer::Disproved(reason) => {
                    sampler.with_doubt(format!("the chain is not {property}: {reason}"))
                }
                Answer::Unknown(reason) => {
                    sampler.with_doubt(format!("the chain is not known to be {property}: {reason}"))
                }
            };
        }
        Ok((sampler, known))
    }

    /// The exact matrix of what [`Coloring::sampler`] runs short of tempering, checked against the
    /// law, and which kernel that is.
    ///
    /// # Errors
    /// Fails if there are no colourings, or more than the audit's limit.
    pub fn audit(&self, update: Update, scan: Scan) -> Result<(Audit, Method), ColoringError> {
        if mcmc_sites::Field::first_states(self, 1)?.is_empty() {
            return Err(self.found_starts().err().unwrap_or(ColoringError::NoneFound));
        }
        let method = self.method(update, scan)?;
        let audit = match self.is_packed(method, scan) {
            _ if method == Method::Tempering => Err(SitesError::Tempering),
            true => audit_rule(self, BitMetropolis::new(self.values()), scan),
            false => audit_kernel(self, || Recolor::new(self, method), scan),
        };
        Ok((audit?, method))
    }
}
