//! Gibbs sampling of the normal model, from sufficient statistics.
//!
//! In coordinates w round the mode, both the sum of squares and the prior are sums over the
//! coordinates. So given σ these are independent normals, and a step never looks at a row.

use std::ops::Range;

use mcmc_kernels::markov_core::{Stream, Streams};
use mcmc_kernels::rand::RngExt;
use mcmc_kernels::real::rand_distr::ChiSquared;
use mcmc_kernels::real::{dot, normal};
use mcmc_kernels::run::{Pack, Sampler};
use mcmc_kernels::stored::{Archive, StoredError};
use mcmc_kernels::{Fault, accept};
use ndarray::Array2;

use crate::design::{Design, PriorRow};
use crate::eigen::eigen;
use crate::mode::Mode;

/// Chains start with σ at these multiples of its estimate.
const STARTS: [f64; 4] = [1.0, 0.3, 3.0, 10.0];

/// What the sum of squares over the mode's σ², and twice the prior's negative logarithm, each gain
/// from one coordinate: `curvature` · w² - 2 `slope` · w.
#[derive(Clone, Copy, Debug)]
struct Parabola {
    curvature: f64,
    slope: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Conjugate<'a> {
    design: &'a Design,
    mode: &'a Mode,
    /// The data's and the prior's, for each coordinate.
    parabolas: Vec<[Parabola; 2]>,
    /// The sum of squares at the mode, over its σ².
    squares: f64,
    /// The coefficients at the mode, and for each what the coordinates add to it.
    center: Vec<f64>,
    loadings: Vec<Vec<f64>>,
}

impl<'a> Conjugate<'a> {
    pub(crate) fn new(design: &'a Design, mode: &'a Mode) -> Self {
        let (size, variance) = (mode.theta.len(), mode.sigma * mode.sigma);
        // The precision at the mode becomes the identity, and then the prior's share of it diagonal.
        let whitened = |PriorRow { first, factors, .. }: &PriorRow| {
            let mut row = vec![0.0; size];
            row[*first..][..factors.len()].copy_from_slice(factors);
            mode.precision.solve(&mut row);
            row
        };
        let rows: Vec<_> = design.prior_rows.iter().map(whitened).collect();
        let share = |(a, b): (usize, usize)| rows.iter().map(|row| row[a] * row[b]).sum();
        let (shares, vectors) = eigen(Array2::from_shape_fn((size, size), share));

        let predictions = design.predictions(&mode.theta);
        let residuals: Vec<f64> =
            design.response.iter().zip(predictions).map(|(y, eta)| y - eta).collect();
        let (data_slopes, prior_slopes) =
            (design.projections(&residuals), design.prior_gradient(&mode.theta));
        let (mut center, mut changes) = (vec![0.0; size], vec![0.0; size]);
        design.coefficients(&mode.theta, &mut center);
        let (mut parabolas, mut loadings) = (Vec::new(), vec![Vec::new(); size]);
        for (share, vector) in shares.into_iter().zip(vectors.rows()) {
            let (mut direction, share) = (vector.to_vec(), share.clamp(0.0, 1.0));
            mode.precision.solve_transposed(&mut direction);
            parabolas.push([
                Parabola {
                    curvature: 1.0 - share,
                    slope: dot(&direction, &data_slopes) / variance,
                },
                Parabola { curvature: share, slope: dot(&direction, &prior_slopes) },
            ]);
            design.changes(&direction, &mut changes);
            loadings.iter_mut().zip(&changes).for_each(|(loadings, &change)| loadings.push(change));
        }
        Self {
            design,
            mode,
            parabolas,
            squares: dot(&residuals, &residuals) / variance,
            center,
            loadings,
        }
    }
}

impl<'a> Sampler for &'a Conjugate<'a> {
    type Pack = Chain<'a>;

    fn quantities(&self) -> Vec<String> {
        self.design.names.clone()
    }

    fn starts(&self) -> usize {
        STARTS.len()
    }

    fn starts_are_typical(&self) -> bool {
        false
    }

    fn packs(&self, chains: Range<usize>, streams: Streams) -> Vec<Chain<'a>> {
        let (unit, prior) =
            (self.mode.sigma * self.design.response_units.scale, self.design.sigma_prior);
        let chain = |number: usize| {
            let sigma = STARTS[number % STARTS.len()];
            Chain {
                model: self,
                squares: ChiSquared::new(self.design.rows() as f64 - 1.0)
                    .expect("there are two rows"),
                unit,
                coordinates: vec![0.0; self.parabolas.len()],
                sigma,
                log_prior: prior.log_density(sigma * unit),
                rng: streams.chain(number),
            }
        };
        chains.map(chain).collect()
    }
}

pub(crate) struct Chain<'a> {
    model: &'a Conjugate<'a>,
    /// The law of the sum of squares over σ², were σ's prior flat.
    squares: ChiSquared<f64>,
    /// The mode's σ in the data's units. The chain's σ is a multiple of that.
    unit: f64,
    coordinates: Vec<f64>,
    sigma: f64,
    log_prior: f64,
    rng: Stream,
}

impl Pack for Chain<'_> {
    fn chains(&self) -> usize {
        1
    }

    fn sweep(&mut self) -> Result<(), Fault> {
        let (weight, mut squares) = (1.0 / (self.sigma * self.sigma), self.model.squares);
        for (w, [data, prior]) in self.coordinates.iter_mut().zip(&self.model.parabolas) {
            let variance = 1.0 / (weight * data.curvature + prior.curvature);
            *w = (weight * data.slope + prior.slope) * variance
                + variance.sqrt() * normal(&mut self.rng);
            squares += *w * (data.curvature * *w - 2.0 * data.slope);
        }
        // σ is drawn as under a flat prior, and accepted by its own.
        let sigma = (squares / self.rng.sample(self.squares)).sqrt();
        let log_prior = self.model.design.sigma_prior.log_density(sigma * self.unit);
        if sigma.is_normal() && accept(log_prior - self.log_prior, &mut self.rng)? {
            (self.sigma, self.log_prior) = (sigma, log_prior);
        }
        Ok(())
    }

    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.all([&mut self.coordinates, &mut self.sigma, &mut self.log_prior, &mut self.rng])
    }

    fn measure(&self, draws: &mut [f64]) {
        let coefficients = self.model.center.iter().zip(&self.model.loadings);
        for (draw, (center, loadings)) in draws.iter_mut().zip(coefficients) {
            *draw = center + dot(loadings, &self.coordinates);
        }
        draws[self.coordinates.len()] = self.sigma * self.unit;
    }
}
