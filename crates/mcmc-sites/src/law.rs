//! A model's law, as local log weights.

use mcmc_kernels::{AuditError, MAX_AUDIT_STATES, SiteTarget, Target, Value};

use crate::checks::check_symmetry;
use crate::error::ensure_at_most;
use crate::{Graph, Sites, SitesError};

/// The most sites whose states are listed for an audit.
pub const MAX_AUDIT_SITES: usize = 256;

/// The most values that are tried while listing states. Constraints can make a search long.
const MAX_TRIES: u64 = 1 << 24;

/// A distribution on E^Λ whose weight is a product over sites and edges. A log weight of -∞ means forbidden.
pub trait Law {
    /// The sites Λ.
    fn sites(&self) -> &Sites;

    /// The number of values, |E|.
    fn values(&self) -> usize;

    /// The log weight of `value` at `site`.
    fn site_log_weight(&self, site: usize, value: Value) -> f64;

    /// The log weight of an edge whose ends have these values. The order of the ends must not matter.
    fn edge_log_weight(&self, sites: [usize; 2], values: [Value; 2]) -> f64;

    /// Whether an edge weighs only whether its ends agree, as in colourings and Potts models. An
    /// exact sum then reads just the first two values, so there may be very many.
    fn weighs_agreement(&self) -> bool {
        false
    }

    /// A further log weight that depends on how many distinct values a state has, and never grows
    /// with that number. A [`Rule`](crate::Rule) ignores it: the engine takes the rule's update of
    /// a class as a proposal, and accepts it by this weight.
    fn variety_log_weight(&self) -> Option<fn(usize) -> f64> {
        None
    }
}

/// The number of distinct values.
pub(crate) fn variety(values: impl IntoIterator<Item = Value>) -> usize {
    let mut values: Vec<Value> = values.into_iter().collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).count()
}

/// A [`Law`] as a target for the generic kernels and the audit.
#[derive(Debug)]
pub struct Field<'a, L: ?Sized> {
    law: &'a L,
    graph: &'a Graph,
}

impl<'a, L: Law + ?Sized> Field<'a, L> {
    /// Joins a law to its neighbour lists.
    ///
    /// # Errors
    /// Fails if the sites are a lattice too large to list, or the order of an edge's ends is seen to matter.
    pub fn new(law: &'a L) -> Result<Self, SitesError> {
        let graph = law.sites().graph()?;
        check_symmetry(law, graph).map(|()| Self { law, graph })
    }

    /// Every state of positive weight, in lexicographic order.
    ///
    /// # Errors
    /// Fails past [`MAX_AUDIT_SITES`] sites or [`MAX_AUDIT_STATES`] states.
    pub fn states(law: &'a L) -> Result<Vec<Vec<Value>>, SitesError> {
        let states = Self::first_states(law, MAX_AUDIT_STATES + 1)?;
        if states.len() > MAX_AUDIT_STATES {
            Err(AuditError::TooManyStates.into())
        } else {
            Ok(states)
        }
    }

    /// The first `count` states of positive weight, or all if there are fewer.
    ///
    /// # Errors
    /// Fails past [`MAX_AUDIT_SITES`] sites, or if the search is too long.
    pub fn first_states(law: &'a L, count: usize) -> Result<Vec<Vec<Value>>, SitesError> {
        ensure_at_most(
            law.sites().vertices() as f64,
            MAX_AUDIT_SITES as u64,
            "vertices for an audit",
        )?;
        let mut states = Vec::new();
        Self::new(law)?.extend(&mut Vec::new(), &mut states, count, &mut 0)?;
        Ok(states)
    }

    fn extend(
        &self,
        prefix: &mut Vec<Value>,
        states: &mut Vec<Vec<Value>>,
        count: usize,
        tries: &mut u64,
    ) -> Result<(), SitesError> {
        if prefix.len() == self.graph.vertices() {
            states.push(prefix.clone());
            return Ok(());
        }
        for value in 0..self.law.values() as Value {
            if states.len() >= count {
                break;
            }
            *tries += 1;
            ensure_at_most(*tries as f64, MAX_TRIES, "tries at listing the states")?;
            if self.log_weight_given(prefix, prefix.len(), value) != f64::NEG_INFINITY {
                prefix.push(value);
                self.extend(prefix, states, count, tries)?;
                prefix.pop();
            }
        }
        Ok(())
    }

    fn variety_log_weight(&self, values: impl Iterator<Item = Value>) -> f64 {
        self.law.variety_log_weight().map_or(0.0, |log_weight| log_weight(variety(values)))
    }

    /// The weight of a value and of its edges to the sites that `prefix` covers.
    fn log_weight_given(&self, prefix: &[Value], site: usize, value: Value) -> f64 {
        let known = self
            .graph
            .neighbors(site)
            .iter()
            .map(|&other| other as usize)
            .take_while(|&other| other < prefix.len());
        let edges =
            known.map(|other| self.law.edge_log_weight([site, other], [value, prefix[other]]));
        self.law.site_log_weight(site, value) + edges.sum::<f64>()
    }
}

impl<L: Law + ?Sized> Target for Field<'_, L> {
    type State = Vec<Value>;

    fn log_weight(&self, state: &Vec<Value>) -> f64 {
        let local = state
            .iter()
            .enumerate()
            .map(|(site, &value)| self.log_weight_given(&state[..site], site, value));
        local.sum::<f64>() + self.variety_log_weight(state.iter().copied())
    }
}

impl<L: Law + ?Sized> SiteTarget for Field<'_, L> {
    fn sites(&self) -> usize {
        self.graph.vertices()
    }

    fn values(&self) -> usize {
        self.law.values()
    }

    fn log_weight_at(&self, state: &[Value], site: usize, value: Value) -> f64 {
        let changed =
            state.iter().enumerate().map(|(at, &old)| if at == site { value } else { old });
        self.log_weight_given(state, site, value) + self.variety_log_weight(changed)
    }
}
