//! Gibbs and Metropolis updates of one chain, for any couplings and fields.

use mcmc_kernels::{Choices, Fault, OtherValue, SiteKernel, SiteProposal, Value};
use mcmc_sites::{Law, SitesError};
use smallvec::{SmallVec, smallvec};

use crate::{Method, Potts};

pub(crate) struct Local<'a, N> {
    model: &'a Potts<N>,
    /// Each site's neighbours, with the log weight gained by agreeing with each. The sites lie class
    /// by class, so that the usual sweep reads straight through.
    neighbors: Vec<u32>,
    gains: Vec<f64>,
    spans: Vec<[u32; 2]>,
    gibbs: bool,
    /// Whether Metropolis passes over a site now and then, so that a sweep cannot cycle.
    lazy: bool,
}

/// Factors come from tables, since the compiler would turn a choice of them into a branch.
static SPINS: [f64; 2] = [-1.0, 1.0];
static CHANGES: [f64; 4] = [0.0, 1.0, -1.0, 0.0];

/// The most that a lazy Metropolis update accepts is e to minus this, about 15/16.
const LAZINESS: f64 = 0.0625;

impl<'a, N> Local<'a, N> {
    pub(crate) fn new(model: &'a Potts<N>, method: Method, lazy: bool) -> Result<Self, SitesError> {
        let graph = model.sites().graph()?;
        let mut order: Vec<usize> = (0..graph.vertices()).collect();
        order.sort_by_cached_key(|&site| model.sites().class_of(site));
        let (mut neighbors, mut gains, mut spans) =
            (Vec::new(), Vec::new(), vec![[0; 2]; order.len()]);
        for site in order {
            spans[site] =
                [gains.len(), gains.len() + graph.neighbors(site).len()].map(|end| end as u32);
            neighbors.extend_from_slice(graph.neighbors(site));
            gains.extend(
                graph
                    .positions(site)
                    .map(|position| model.beta * model.gap() * model.coupling(position)),
            );
        }
        Ok(Self {
            model,
            neighbors,
            gains,
            spans,
            gibbs: method == Method::Gibbs,
            lazy: lazy && model.values() == 2,
        })
    }

    #[inline(always)]
    fn edges(&self, site: usize) -> (&[u32], &[f64]) {
        let [start, end] = self.spans[site].map(|end| end as usize);
        (&self.neighbors[start..end], &self.gains[start..end])
    }

    /// The log weight of value `new` at a site, less that of `old`.
    #[inline(always)]
    pub(crate) fn gain(&self, state: &[Value], site: usize, [old, new]: [Value; 2]) -> f64 {
        let field = self
            .model
            .field(site)
            .map_or(0.0, |field| self.model.beta * (field[new as usize] - field[old as usize]));
        let change =
            |value: Value| CHANGES[usize::from(value == new) + 2 * usize::from(value == old)];
        let (neighbors, gains) = self.edges(site);
        neighbors
            .iter()
            .zip(gains)
            .map(|(&other, gain)| gain * change(state[other as usize]))
            .sum::<f64>()
            + field
    }

    /// The same for two values, from 0 to 1, without the field.
    #[inline(always)]
    fn pull(&self, state: &[Value], site: usize) -> f64 {
        let (neighbors, gains) = self.edges(site);
        let pull = |other: u32, gain: f64| gain * SPINS[state[other as usize] as usize % 2];
        // Sums of three shorten the wait for each addition, and unroll the loop.
        let ((threes, rest), (gains, rest_gains)) =
            (neighbors.as_chunks::<3>(), gains.as_chunks::<3>());
        let mut sum = 0.0;
        for (to, gain) in threes.iter().zip(gains) {
            sum += pull(to[0], gain[0]) + pull(to[1], gain[1]) + pull(to[2], gain[2]);
        }
        for (&other, &gain) in rest.iter().zip(rest_gains) {
            sum += pull(other, gain);
        }
        sum
    }

    fn metropolis<R: Choices + ?Sized>(&self, state: &mut [Value], site: usize, rng: &mut R) {
        let (old, new) =
            (state[site], OtherValue.propose(state, site, self.model.values(), rng).candidate);
        state[site] = if rng.decay(-self.gain(state, site, [old, new])) { new } else { old };
    }

    /// The heat bath without a field, in a time that does not grow with the values: those that no
    /// neighbour has all weigh 1, and so are one outcome.
    fn sparse_heat_bath<R: Choices + ?Sized>(&self, state: &mut [Value], site: usize, rng: &mut R) {
        let (neighbors, gains) = self.edges(site);
        let (mut near, mut logs) = (SmallVec::<[Value; 16]>::new(), SmallVec::<[f64; 16]>::new());
        for (&other, &gain) in neighbors.iter().zip(gains) {
            match near.iter().position(|&value| value == state[other as usize]) {
                Some(place) => logs[place] += gain,
                None => {
                    near.push(state[other as usize]);
                    logs.push(gain);
                }
            }
        }
        let others = self.model.values() - near.len();
        logs.push(libm::log(others as f64));
        state[site] =
            near.get(pick_by_logs(&mut logs, rng) as usize).copied().unwrap_or_else(|| {
                near.sort_unstable();
                let skip = |value: Value, &taken: &Value| value + Value::from(value >= taken);
                near.iter().fold(rng.index(others) as Value, skip)
            });
    }

    fn heat_bath<R: Choices + ?Sized>(&self, state: &mut [Value], site: usize, rng: &mut R) {
        let (degree, values) = (self.edges(site).0.len(), self.model.values());
        if self.model.fields.is_empty() && degree * degree.max(16) < 4 * values {
            return self.sparse_heat_bath(state, site, rng);
        }
        let mut weights: SmallVec<[f64; 32]> = match self.model.field(site) {
            Some(field) => field.iter().map(|part| self.model.beta * part).collect(),
            None => smallvec![0.0; self.model.values()],
        };
        let (neighbors, gains) = self.edges(site);
        neighbors
            .iter()
            .zip(gains)
            .for_each(|(&other, gain)| weights[state[other as usize] as usize] += gain);
        state[site] = pick_by_logs(&mut weights, rng);
    }
}

/// An index in proportion to the exponential of its number. Most numbers are usually 0.
pub(crate) fn pick_by_logs<R: Choices + ?Sized>(logs: &mut [f64], rng: &mut R) -> Value {
    let largest = logs.iter().copied().fold(f64::MIN, f64::max);
    let plain = libm::exp(-largest);
    logs.iter_mut()
        .for_each(|log| *log = if *log == 0.0 { plain } else { libm::exp(*log - largest) });
    rng.pick(logs) as Value
}

impl<N, R: Choices + ?Sized> SiteKernel<R> for Local<'_, N> {
    type State = Vec<Value>;

    fn sites(&self) -> usize {
        self.spans.len()
    }

    fn update(&self, state: &mut Vec<Value>, site: usize, rng: &mut R) -> Result<(), Fault> {
        self.update_each(state, std::iter::once(site), rng)
    }

    #[inline]
    fn update_each(
        &self,
        state: &mut Vec<Value>,
        sites: impl Iterator<Item = usize>,
        rng: &mut R,
    ) -> Result<(), Fault> {
        let (state, values, toll) =
            (state.as_mut_slice(), self.model.values(), if self.lazy { LAZINESS } else { 0.0 });
        let (pinned, has_field, gibbs) =
            (self.model.pinned.as_slice(), !self.model.fields.is_empty(), self.gibbs);
        let sites = sites.filter(|&site| pinned.get(site) != Some(&true));
        if values > 2 {
            sites.for_each(|site| {
                if gibbs {
                    self.heat_bath(state, site, rng)
                } else {
                    self.metropolis(state, site, rng)
                }
            });
            return Ok(());
        }
        for site in sites {
            let mut lead = self.pull(state, site);
            if has_field {
                lead += self
                    .model
                    .field(site)
                    .map_or(0.0, |field| self.model.beta * (field[1] - field[0]));
            }
            if gibbs {
                state[site] = Value::from(rng.logistic(lead.abs()) != (lead > 0.0));
            } else {
                let loss = lead * SPINS[state[site] as usize % 2];
                state[site] ^= Value::from(rng.decay(if loss > 0.0 { loss } else { 0.0 } + toll));
            }
        }
        Ok(())
    }
}
