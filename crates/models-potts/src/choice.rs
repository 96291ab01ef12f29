//! Which kernel `auto` takes, and which are refused.

use mcmc_sites::{Law, Scan, Tiling};

use crate::kernels::Local;
use crate::{Method, Potts, PottsError};

/// On a lattice, clusters pay for their slower sweeps only this close to the critical coupling.
const CRITICAL_WINDOW: f64 = 0.06;
/// Elsewhere they are taken from this share of the coupling at which a tree of such degrees orders.
const ORDERING: f64 = 0.8;
/// On so few vertices, a word of chains beats clusters at any coupling that it can cope with.
const FEW_VERTICES: usize = 12;
/// From this many values, a Gibbs sweep after the clusters is worth its cost, except at the transition.
const HYBRID_FROM: usize = 8;
/// From this many values, Metropolis needs too many tries to find that of a vertex's neighbours.
const MANY_VALUES: usize = 24;
/// That matters once agreeing with all of them gains this log weight.
const STRONG_PULL: f64 = 5.0;
/// The rule for two values has a coin for each sum of a vertex's neighbours, and each tile stocks them all.
const MAX_PACKED_DEGREE: usize = 8192;

impl<N> Potts<N> {
    /// Whether the packed engine has a rule for this kernel.
    pub(crate) fn is_packed(&self, method: Method, scan: Scan) -> bool {
        let fields_fit = self.fields.len() <= if self.values() == 2 { 2 } else { 0 };
        let has_rule =
            method == Method::Metropolis || method == Method::Gibbs && self.values() == 2;
        let coins_fit = self.values() > 2 || self.sites().max_degree() <= MAX_PACKED_DEGREE;
        scan == Scan::Auto && has_rule && coins_fit && fields_fit && self.common_size().is_some()
    }

    pub(crate) fn automatic(&self, scan: Scan) -> Result<Method, PottsError> {
        Ok(if scan == Scan::Auto && self.wants_clusters()? {
            let past = |critical| self.beta >= (1.0 + CRITICAL_WINDOW) * critical;
            let hybrid = self.values() >= HYBRID_FROM && self.critical_gain().is_none_or(past);
            if hybrid { Method::Hybrid } else { Method::SwendsenWang }
        } else if scan == Scan::Auto
            && (self.values() == 2 || self.is_packed(Method::Metropolis, scan))
            && !self.stalls_metropolis()
        {
            Method::Metropolis
        } else {
            Method::Gibbs
        })
    }

    /// Whether single proposals of a value would seldom move a chain. Tempering makes only those.
    pub(crate) fn stalls_metropolis(&self) -> bool {
        let degree = 2.0 * self.sites().edges() as f64 / self.sites().vertices() as f64;
        self.values() >= MANY_VALUES && self.beta * self.coupling(0) * degree > STRONG_PULL
    }

    /// The log weight that an edge gains by being content at the transition, on a lattice where that is known.
    fn critical_gain(&self) -> Option<f64> {
        let lattice = self.sites().lattice().filter(|lattice| {
            lattice.sides().iter().all(|&side| side >= 16) && self.couplings.is_empty()
        })?;
        match (lattice.tiling(), lattice.sides().len(), self.values()) {
            (Tiling::Square, 2, values) => Some(libm::log1p((values as f64).sqrt())),
            (Tiling::Square, 3, 2) => Some(0.443_309),
            (Tiling::Triangular, _, 2) => Some(libm::log(3.0) / 2.0),
            (Tiling::King, _, 2) => Some(0.380_385),
            _ => None,
        }
    }

    /// Whether a lattice is known to be well inside its ordered phases, and those are alike. Then
    /// chains start in them, and single sites will do.
    pub(crate) fn is_ordered(&self) -> bool {
        let mirrored = self.values() == 2 && self.sites().classes() == 2;
        // An open border lacks edges, which puts off a transition of the first order.
        let sites = self.sites();
        let kept = 2.0 * sites.edges() as f64 / (sites.vertices() * sites.max_degree()) as f64;
        let gain = self.gap()
            * if mirrored { self.beta.abs() } else { self.beta }
            * if self.values() > 2 { kept } else { 1.0 };
        self.critical_gain().is_some_and(|critical| gain >= (1.0 + CRITICAL_WINDOW) * critical)
            && self.is_symmetric()
            && self.sites().lattice().is_some_and(crate::observables::is_compact)
    }

    fn wants_clusters(&self) -> Result<bool, PottsError> {
        let (sites, values) = (self.sites(), self.values() as f64);
        let gains = || {
            (0..self.couplings.len().max(1))
                .map(|position| self.beta * self.gap() * self.coupling(position))
        };
        let unfrustrated = gains().all(|gain| gain >= 0.0)
            || values == 2.0 && sites.classes() == 2 && gains().all(|gain| gain <= 0.0);
        if !unfrustrated || sites.vertices() <= FEW_VERTICES || sites.edges() == 0 {
            return Ok(false);
        }
        let gain = gains().map(f64::abs).sum::<f64>() / gains().len() as f64;
        if let Some(critical) = self.critical_gain() {
            return Ok(gain > (1.0 - CRITICAL_WINDOW) * critical && !self.is_ordered());
        }
        let graph = sites.graph()?;
        let squares: f64 =
            (0..graph.vertices()).map(|site| (graph.neighbors(site).len() as f64).powi(2)).sum();
        let branching = (squares / (2 * graph.edge_count()) as f64 - 1.0).max(1.0);
        let correlation = 1.0 / (1.0 + values / libm::expm1(gain));
        Ok(correlation * branching >= ORDERING * (2.0 / values).sqrt())
    }

    /// Refuses plain Metropolis on two values where a flip can cost nothing: it is then always made.
    pub(crate) fn check_metropolis(&self, scan: Scan) -> Result<(), PottsError> {
        let (graph, kernel) = (self.sites().graph()?, Local::new(self, Method::Metropolis, false)?);
        let mut state = vec![0; graph.vertices()];
        // Whether some, and whether all, of the neighbours' values make a flip free.
        let mut ties = |site: usize| {
            let neighbors = graph.neighbors(site);
            let (exhaustive, degree) =
                (neighbors.len() <= 10 && self.common_size().is_none(), neighbors.len());
            let (mut some, mut all) = (false, true);
            for pattern in 0..if exhaustive { 1 << degree } else { degree + 1 } {
                for (index, (&other, position)) in
                    neighbors.iter().zip(graph.positions(site)).enumerate()
                {
                    let one = if exhaustive {
                        pattern >> index & 1 == 1
                    } else {
                        (index < pattern) != (self.coupling(position) < 0.0)
                    };
                    state[other as usize] = one.into();
                }
                let free = kernel.gain(&state, site, [0, 1]).abs() < 1e-9;
                (some, all) = (some || free, all && free);
            }
            (some, all)
        };
        let mut sites = 0..graph.vertices();
        let cycles = match scan {
            Scan::Random => sites.all(|site| !self.is_pinned(site) && ties(site).1),
            _ => sites.any(|site| !self.is_pinned(site) && ties(site).0),
        };
        let reason = "Metropolis always makes a flip that costs nothing, so under this scan the chain can cycle and miss states";
        if cycles { Err(PottsError::Unsuitable(reason)) } else { Ok(()) }
    }
}
