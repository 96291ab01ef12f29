//! A record of draws that does not grow with the run.

use mcmc_diagnostics::{Summary, Undefined, mcse_mean, nested_rhat, quantile};
use ndarray::{Array2, Array3, ArrayView3};

use super::{Figure, Formula};
use crate::stored_fields;

/// The fewest draws of a quantity that are kept over all chains, once there are that many.
const KEPT_DRAWS: usize = 1 << 14;
/// The fewest that are kept for each chain.
const KEPT_PER_CHAIN: usize = 32;

/// The fewest draws away from the median that diagnostics are taken from. An error bar from fewer
/// events is a guess.
const MIN_EVENTS: usize = 100;

/// Cuts the draws into batches, and keeps each batch's last draw and its sum. When it is full,
/// neighbouring batches merge. Ranks come from the kept draws, and means from the sums.
pub(super) struct Trace {
    chains: usize,
    quantities: usize,
    capacity: usize,
    draws: u64,
    batch_draws: u64,
    /// A row for each full batch, laid out (chain, quantity).
    kept: Vec<Vec<f64>>,
    sums: Vec<Vec<f64>>,
    /// The sums of the batch that is still open.
    open: Vec<f64>,
    squares: Vec<f64>,
    /// Sums are of distances from the first draw, so that they do not cancel.
    origin: Vec<f64>,
}

stored_fields!(Trace: draws, batch_draws, kept, sums, open, squares, origin);

impl Trace {
    /// Keeps enough draws to show an effective size of `ess`.
    pub(super) fn new(chains: usize, quantities: usize, ess: f64) -> Self {
        let kept = KEPT_DRAWS.max((2.0 * ess) as usize).div_ceil(chains).max(KEPT_PER_CHAIN);
        let zeros = vec![0.0; chains * quantities];
        Self {
            chains,
            quantities,
            capacity: 2 * kept.next_power_of_two(),
            draws: 0,
            batch_draws: 1,
            kept: Vec::new(),
            sums: Vec::new(),
            open: zeros.clone(),
            squares: zeros.clone(),
            origin: zeros,
        }
    }

    pub(super) fn chains(&self) -> usize {
        self.chains
    }

    /// The most draws of a chain that are kept.
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// The draws that each chain has made.
    pub(super) fn draws(&self) -> u64 {
        self.draws
    }

    /// The draws that each kept one stands for.
    pub(super) fn batch_draws(&self) -> u64 {
        self.batch_draws
    }

    /// Adds draws shaped (draw, chain, quantity).
    pub(super) fn extend(&mut self, draws: ArrayView3<'_, f64>) {
        let draws = draws.as_standard_layout();
        let values = draws.as_slice().expect("the layout is standard");
        for draw in values.chunks(self.open.len().max(1)) {
            if self.draws == 0 {
                self.origin = draw[..self.quantities].repeat(self.chains);
            }
            for (((sum, square), x), origin) in
                self.open.iter_mut().zip(&mut self.squares).zip(draw).zip(&self.origin)
            {
                *sum += x - origin;
                *square += (x - origin) * (x - origin);
            }
            self.draws += 1;
            if self.draws & (self.batch_draws - 1) == 0 {
                self.close_batch(draw);
            }
        }
    }

    fn close_batch(&mut self, last: &[f64]) {
        self.kept.push(last.to_vec());
        self.sums.push(std::mem::replace(&mut self.open, vec![0.0; last.len()]));
        if self.kept.len() == self.capacity {
            self.kept = self.kept.drain(..).skip(1).step_by(2).collect();
            let merged =
                |pair: &[Vec<f64>]| pair[0].iter().zip(&pair[1]).map(|(a, b)| a + b).collect();
            self.sums = self.sums.chunks(2).map(merged).collect();
            self.batch_draws *= 2;
        }
    }

    /// The kept draws of a quantity, a row for each chain.
    pub(super) fn kept(&self, quantity: usize) -> Array2<f64> {
        self.by_chain(&self.kept, quantity)
    }

    /// The kept draws of the first so many quantities, shaped (chain, draw, quantity).
    pub(super) fn all_kept(&self, quantities: usize) -> Array3<f64> {
        Array3::from_shape_fn(
            (self.chains, self.kept.len(), quantities),
            |(chain, row, quantity)| self.kept[row][chain * self.quantities + quantity],
        )
    }

    /// The batch sums of a quantity, a row for each chain.
    fn batches(&self, quantity: usize) -> Array2<f64> {
        self.by_chain(&self.sums, quantity)
    }

    fn by_chain(&self, rows: &[Vec<f64>], quantity: usize) -> Array2<f64> {
        let of_chain =
            |chain: usize| rows.iter().map(move |row| row[chain * self.quantities + quantity]);
        let values = (0..self.chains).fold(Vec::new(), |mut all, chain| {
            all.extend(of_chain(chain));
            all
        });
        Array2::from_shape_vec((self.chains, rows.len()), values).expect("every chain has each row")
    }

    /// A function of the means. Near them it is linear, so its error is that of one sum of the batches.
    pub(super) fn figure(&self, name: &str, formula: &Formula<'_>) -> Figure {
        let batches: Vec<Array2<f64>> = (0..self.quantities)
            .map(|quantity| self.batches(quantity) / self.batch_draws as f64)
            .collect();
        let mean =
            |(batches, origin): (&Array2<f64>, &f64)| origin + batches.mean().unwrap_or(f64::NAN);
        let means: Vec<f64> = batches.iter().zip(&self.origin).map(mean).collect();
        let mut linear = Array2::zeros((self.chains, self.sums.len()));
        for (quantity, batches) in
            batches.iter().enumerate().filter(|(_, batches)| !batches.is_empty())
        {
            let step = 1e-3 * batches.std(0.0);
            let at = |step: f64| {
                let mut moved = means.clone();
                moved[quantity] += step;
                formula(&moved)
            };
            if step > 0.0 {
                linear.scaled_add((at(step) - at(-step)) / (2.0 * step), batches);
            }
        }
        Figure { name: name.to_owned(), value: formula(&means), mcse: mcse_mean(linear.view()) }
    }

    /// Whether a quantity changed often enough for its diagnostics to mean something.
    pub(super) fn varies(&self, quantity: usize) -> bool {
        is_eventful(&self.kept(quantity)) || is_eventful(&self.batches(quantity))
    }

    /// Whether a quantity would hardly [vary](Trace::varies) even in a run `longer` times as long.
    pub(super) fn stays_frozen(&self, quantity: usize, longer: f64) -> bool {
        // The root of a Poisson count has a standard deviation of a half.
        let most = |seen: usize| ((seen as f64).sqrt() + 2.0).powi(2) * longer;
        most(0) < MIN_EVENTS as f64 && most(events(&self.batches(quantity))) < MIN_EVENTS as f64
    }

    /// Rank diagnostics of the kept draws, with the mean, sd and standard error of all draws.
    /// R-hat is nested if there are `groups`.
    pub(super) fn summary(
        &self,
        quantity: usize,
        groups: Option<usize>,
    ) -> Result<Summary, Undefined> {
        let summarise = |draws: &Array2<f64>| {
            let summary = Summary::new(draws.view())?;
            Ok(Summary {
                rhat: groups.map_or(summary.rhat, |groups| nested_rhat(draws.view(), groups)),
                ..summary
            })
        };
        let kept = self.kept(quantity);
        let mut summary = summarise(&kept)?;
        if self.batch_draws == 1 {
            return Ok(summary);
        }
        let batches = self.batches(quantity);
        // Thinning loses rare events, but the batches have counted them all.
        if !is_eventful(&kept) && is_eventful(&batches) {
            let Summary { rhat, ess_bulk, .. } = summarise(&batches)?;
            summary = Summary { rhat, ess_bulk, ..summary };
        }
        let total = |row: &[f64]| row[quantity..].iter().step_by(self.quantities).sum::<f64>();
        let count = self.draws as f64 * self.chains as f64;
        let offset = (batches.sum() + total(&self.open)) / count;
        let batched = (batches.len() as u64 * self.batch_draws) as f64;
        let mcse = mcse_mean(batches.view());
        if let Err(why @ Undefined::NotFinite { .. }) = mcse {
            return Err(why);
        }
        Ok(Summary {
            mean: self.origin[quantity] + offset,
            sd: ((total(&self.squares) - count * offset * offset).max(0.0) / (count - 1.0)).sqrt(),
            mcse: mcse.map(|error| error / self.batch_draws as f64 * (batched / count).sqrt()),
            ..summary
        })
    }
}

fn is_eventful(draws: &Array2<f64>) -> bool {
    // Each draw away from the median explains at most two changes, so the first few may settle it.
    let first = draws.iter().take(8 * MIN_EVENTS);
    first.clone().zip(first.skip(1)).filter(|(before, after)| before != after).count()
        >= 2 * MIN_EVENTS
        || events(draws) >= MIN_EVENTS
}

/// How many draws are away from their median.
fn events(draws: &Array2<f64>) -> usize {
    quantile(draws.view(), 0.5).map_or(0, |median| draws.iter().filter(|&&x| x != median).count())
}
