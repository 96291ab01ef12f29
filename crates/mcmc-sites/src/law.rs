//! A model's law, as local log weights.

use mcmc_kernels::{AuditError, MAX_AUDIT_STATES, SiteTarget, Target, Value};

use crate::error::ensure_at_most;
use crate::{Graph, Sites, SitesError};

/// The most sites whose states are listed for an audit.
pub const MAX_AUDIT_SITES: usize = 256;

/// The most values that are tried while listing states. Constraints can make a search long.
const MAX_TRIES: u64 = 1 << 24;

/// A distribution on E^Λ whose weight is a product over sites and edges. -∞ means forbidden.
pub trait Law {
    /// The sites Λ.
    fn sites(&self) -> &Sites;

    /// The number of values, |E|.
    fn values(&self) -> usize;

    /// The log weight of `value` at `site`.
    fn site_log_weight(&self, site: usize, value: Value) -> f64;

    /// The log weight of an edge whose ends have these values. The order of the ends must not matter.
    fn edge_log_weight(&self, sites: [usize; 2], values: [Value; 2]) -> f64;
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
    /// Fails if the sites are a lattice too large to list.
    pub fn new(law: &'a L) -> Result<Self, SitesError> {
        Ok(Self { law, graph: law.sites().graph()? })
    }

    /// Every state of positive weight, in lexicographic order.
    ///
    /// # Errors
    /// Fails past [`MAX_AUDIT_SITES`] sites or [`MAX_AUDIT_STATES`] states.
    pub fn states(law: &'a L) -> Result<Vec<Vec<Value>>, SitesError> {
        ensure_at_most(
            law.sites().vertices() as f64,
            MAX_AUDIT_SITES as u64,
            "vertices for an audit",
        )?;
        let mut states = Vec::new();
        Self::new(law)?.extend(&mut Vec::new(), &mut states, &mut 0)?;
        Ok(states)
    }

    fn extend(
        &self,
        prefix: &mut Vec<Value>,
        states: &mut Vec<Vec<Value>>,
        tries: &mut u64,
    ) -> Result<(), SitesError> {
        if prefix.len() == self.graph.vertices() {
            states.push(prefix.clone());
            return if states.len() > MAX_AUDIT_STATES {
                Err(AuditError::TooManyStates.into())
            } else {
                Ok(())
            };
        }
        for value in 0..self.law.values() as Value {
            *tries += 1;
            ensure_at_most(*tries as f64, MAX_TRIES, "tries at listing the states")?;
            if self.log_weight_given(prefix, prefix.len(), value) != f64::NEG_INFINITY {
                prefix.push(value);
                self.extend(prefix, states, tries)?;
                prefix.pop();
            }
        }
        Ok(())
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
        state
            .iter()
            .enumerate()
            .map(|(site, &value)| self.log_weight_given(&state[..site], site, value))
            .sum()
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
        self.log_weight_given(state, site, value)
    }
}
