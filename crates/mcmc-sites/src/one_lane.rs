//! A rule on a single lane: the plain twin of the packed engine.

use mcmc_kernels::{Choices, Fault, SiteKernel, Value};

use crate::{Coin, Graph, Lanes, Model, Rule, SitesError};

/// A [`Rule`] as a site kernel, which any scan can run and the audit can prove.
#[derive(Debug)]
pub(crate) struct OneLane<'a, R> {
    rule: R,
    graph: &'a Graph,
    pinned: Option<&'a [bool]>,
}

impl<'a, R: Rule> OneLane<'a, R> {
    /// Applies `rule` to the sites that `model` leaves free.
    pub(crate) fn new(model: &'a (impl Model + ?Sized), rule: R) -> Result<Self, SitesError> {
        Ok(Self { rule, graph: model.sites().graph()?, pinned: model.pinned() })
    }

    /// As [`OneLane::new`], where the rule alone has to keep the law.
    pub(crate) fn unaided(model: &'a (impl Model + ?Sized), rule: R) -> Result<Self, SitesError> {
        if model.variety_log_weight().is_some() {
            Err(SitesError::VarietyNeedsClasses)
        } else {
            Self::new(model, rule)
        }
    }
}

impl<C: Choices + ?Sized, R: Rule> SiteKernel<C> for OneLane<'_, R> {
    type State = Vec<Value>;

    fn sites(&self) -> usize {
        self.graph.vertices()
    }

    #[inline]
    fn update(&self, state: &mut Vec<Value>, site: usize, rng: &mut C) -> Result<(), Fault> {
        if !self.pinned.is_some_and(|pinned| pinned[site]) {
            let (neighbors, coins) = (self.graph.neighbors(site), self.rule.coins());
            let marks =
                self.rule.marks().map_or(&[][..], |marks| &marks[self.graph.positions(site)]);
            self.rule.update(&mut Lane { state, site, neighbors, marks, coins, rng });
        }
        Ok(())
    }
}

struct Lane<'a, C: ?Sized> {
    state: &'a mut [Value],
    site: usize,
    neighbors: &'a [u32],
    marks: &'a [bool],
    coins: &'a [Coin],
    rng: &'a mut C,
}

impl<C: Choices + ?Sized> Lanes for Lane<'_, C> {
    type Bits = bool;

    fn splat(&self, bit: bool) -> bool {
        bit
    }

    fn degree(&self) -> usize {
        self.neighbors.len()
    }

    fn own(&self, plane: usize) -> bool {
        self.state[self.site] >> plane & 1 == 1
    }

    fn neighbor(&self, index: usize, plane: usize) -> bool {
        self.state[self.neighbors[index] as usize] >> plane & 1 == 1
    }

    fn marked(&self, index: usize) -> bool {
        self.marks.get(index) == Some(&true)
    }

    #[inline]
    fn coin(&mut self, number: usize, wanted: bool) -> bool {
        let chance = match &self.coins[number] {
            Coin::Same(chance) => chance,
            Coin::BySite(chances) => &chances[self.site],
        };
        wanted && self.rng.coin(chance.rare) != chance.inverted
    }

    fn set(&mut self, plane: usize, bit: bool) {
        let value = &mut self.state[self.site];
        *value = *value & !(1 << plane) | Value::from(bit) << plane;
    }
}
