//! Gibbs, Metropolis and Kempe-chain updates of one chain.

use mcmc_kernels::{Choices, Fault, OtherValue, SiteKernel, SiteProposal, accept};
use mcmc_sites::{Graph, Law, SitesError};

use crate::lists::Lists;
use crate::model::inverse_colors;
use crate::state::{Census, State};
use crate::{Color, Coloring, Method, Weight, heat_bath};

/// Marks a vertex as part of the Kempe chain being grown. No colour has this bit.
const IN_CHAIN: Color = 1 << 31;

pub(crate) struct Recolor<'a> {
    graph: &'a Graph,
    lists: &'a Lists,
    weighted: bool,
    method: Method,
}

impl<'a> Recolor<'a> {
    pub(crate) fn new<N>(model: &'a Coloring<N>, method: Method) -> Result<Self, SitesError> {
        Ok(Self {
            graph: model.sites().graph()?,
            lists: &model.lists,
            weighted: model.weight == Weight::InverseColors,
            method,
        })
    }

    #[inline(always)]
    fn metropolis<R: Choices + ?Sized>(
        &self,
        state: &mut State,
        vertex: usize,
        rng: &mut R,
    ) -> Result<(), Fault> {
        let (old, new) = (
            state.colors[vertex],
            OtherValue.propose(&state.colors, vertex, self.lists.colors, rng).candidate,
        );
        let clash = self
            .graph
            .neighbors(vertex)
            .iter()
            .fold(false, |clash, &other| clash | (state.colors[other as usize] == new));
        if !clash && self.lists.allows(vertex, new) && self.accepts(state, [old, new], 1, rng)? {
            state.colors[vertex] = new;
        }
        Ok(())
    }

    /// Draws a colour, and swaps it with the vertex's own throughout the connected part that has
    /// those two. From either end of the move the part is the same, so the proposal is symmetric.
    fn kempe<R: Choices + ?Sized>(
        &self,
        state: &mut State,
        vertex: usize,
        rng: &mut R,
    ) -> Result<(), Fault> {
        let pair = [state.colors[vertex], rng.index(self.lists.colors) as Color];
        if pair[0] == pair[1] {
            return Ok(());
        }
        let complete = self.grow(state, vertex, pair, rng);
        let mut net = 0;
        for &member in &state.chain {
            let color = &mut state.colors[member as usize];
            *color &= !IN_CHAIN;
            net += if *color == pair[0] { 1 } else { -1 };
        }
        if complete && self.accepts(state, pair, net, rng)? {
            state
                .chain
                .iter()
                .for_each(|&member| state.colors[member as usize] ^= pair[0] ^ pair[1]);
        }
        Ok(())
    }

    /// Marks the chain. It is dropped if a list forbids the swap, and on a fair coin each time the
    /// sum of its degrees doubles from 4 times the vertex's own, which the reverse move shares.
    /// Then large chains flip as often as small ones, since more vertices propose them, a leaf
    /// seldom searches a hub, and an update takes logarithmic time on average.
    fn grow<R: Choices + ?Sized>(
        &self,
        state: &mut State,
        vertex: usize,
        pair: [Color; 2],
        rng: &mut R,
    ) -> bool {
        let State { colors, chain, .. } = state;
        chain.clear();
        chain.push(vertex as u32);
        colors[vertex] |= IN_CHAIN;
        let (mut done, mut searched) = (0, 0);
        let mut allowed = 4 * self.graph.neighbors(vertex).len().max(1);
        while let Some(&member) = chain.get(done) {
            done += 1;
            let other_color = colors[member as usize] ^ IN_CHAIN ^ pair[0] ^ pair[1];
            if !self.lists.allows(member as usize, other_color) {
                return false;
            }
            let neighbors = self.graph.neighbors(member as usize);
            searched += neighbors.len();
            while searched >= allowed {
                if rng.index(2) == 0 {
                    return false;
                }
                allowed *= 2;
            }
            for &other in neighbors {
                if colors[other as usize] == other_color {
                    colors[other as usize] |= IN_CHAIN;
                    chain.push(other);
                }
            }
        }
        true
    }

    /// Decides by the weight on a move of `net` vertices from one colour to another, and counts it if accepted.
    #[inline(always)]
    fn accepts<R: Choices + ?Sized>(
        &self,
        state: &mut State,
        [from, to]: [Color; 2],
        net: i32,
        rng: &mut R,
    ) -> Result<bool, Fault> {
        if !self.weighted {
            return Ok(true);
        }
        let census =
            state.census.get_or_insert_with(|| Census::new(&state.colors, self.lists.colors));
        let before = census.used;
        let mut shift = |net: i32| {
            census.add(from, -net);
            census.add(to, net);
            census.used
        };
        let after = shift(net);
        let accepted =
            after <= before || accept(inverse_colors(after) - inverse_colors(before), rng)?;
        if !accepted {
            shift(-net);
        }
        Ok(accepted)
    }
}

impl<R: Choices + ?Sized> SiteKernel<R> for Recolor<'_> {
    type State = State;

    fn sites(&self) -> usize {
        self.graph.vertices()
    }

    fn update(&self, state: &mut State, vertex: usize, rng: &mut R) -> Result<(), Fault> {
        self.update_each(state, std::iter::once(vertex), rng)
    }

    fn update_each(
        &self,
        state: &mut State,
        mut vertices: impl Iterator<Item = usize>,
        rng: &mut R,
    ) -> Result<(), Fault> {
        match self.method {
            Method::Metropolis | Method::Tempering => {
                return vertices.try_for_each(|vertex| self.metropolis(state, vertex, rng));
            }
            Method::Kempe => return vertices.try_for_each(|vertex| self.kempe(state, vertex, rng)),
            Method::Gibbs => {
                let colors = self.lists.colors;
                let census = self.weighted.then(|| {
                    state.census.get_or_insert_with(|| Census::new(&state.colors, colors))
                });
                heat_bath::update(self.graph, self.lists, &mut state.colors, census, vertices, rng);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mcmc_kernels::markov_core::Streams;
    use mcmc_sites::Sites;

    use super::*;

    #[test]
    fn the_census_always_equals_a_recount() {
        for (method, colors) in [Method::Gibbs, Method::Metropolis, Method::Kempe]
            .into_iter()
            .flat_map(|method| [(method, 5), (method, 70)])
        {
            let model = Coloring::on(Sites::named("petersen", 0).unwrap(), colors)
                .unwrap()
                .weighted(Weight::InverseColors);
            let (kernel, mut rng) =
                (Recolor::new(&model, method).unwrap(), Streams::new(1).chain(0));
            let mut state = State::from(model.listed(&model.found_starts().unwrap()[0]));
            for step in 0..2000 {
                kernel.update_each(&mut state, step % 10..10, &mut rng).unwrap();
                assert!(
                    step < 50 && state.census.is_none()
                        || state.census == Some(Census::new(&state.colors, colors))
                );
            }
        }
    }
}
