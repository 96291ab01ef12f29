//! Log likelihoods that need every row, and their gradients, eight rows at a time.
//!
//! A logarithm is taken of a product of many rows, and the exponential is a polynomial that the
//! compiler can vectorise. Each lane's sums run in a fixed order on any instruction set.

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use mcmc_kernels::real::dot;

use crate::Family;
use crate::design::Design;
use crate::student::digamma_gap;

const LANES: usize = 8;
/// The rows whose η is held at once. A product of so many factors up to 2 stays finite.
pub(crate) const STRETCH: usize = 512;

/// eˣ to about two units in the last place, for x from -708 to 708. Beyond, it is as at the ends.
#[inline(always)]
fn exp(x: f64) -> f64 {
    // Adding this rounds to a whole number, which the low bits then hold.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const LN_2: [f64; 2] = [6.931_471_803_691_238e-1, 1.908_214_929_270_587_7e-10];
    const TERMS: [f64; 14] = {
        let (mut terms, mut at) = ([1.0; 14], 1);
        while at < terms.len() {
            terms[at] = terms[at - 1] / at as f64;
            at += 1;
        }
        terms
    };
    let x = if x < -708.0 { -708.0 } else { x };
    let x = if x > 708.0 { 708.0 } else { x };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let rest = (x - (rounded - ROUNDER) * LN_2[0]) - (rounded - ROUNDER) * LN_2[1];
    // Pairs of terms halve the chain of operations that wait for one another.
    let (square, mut sum) = (rest * rest, 0.0);
    for pair in TERMS.as_chunks::<2>().0.iter().rev() {
        sum = sum * square + (pair[0] + pair[1] * rest);
    }
    sum * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

/// Where to write the slopes of a log density, if they are wanted.
pub(crate) type Gradient<'a> = Option<&'a mut [f64]>;

/// Adds the dense columns' part of η, for the rows from `first` on. Several columns at once save
/// loads and stores of η, and leave the order of its sum alone.
#[inline(always)]
fn add_dense(design: &Design, theta: &[f64], first: usize, etas: &mut [f64]) {
    let (groups, rest) = design.sparse.dense.as_chunks::<4>();
    let column = |at: usize| &design.columns[at][first..];
    for &[a, b, c, d] in groups {
        let [ta, tb, tc, td] = [theta[a], theta[b], theta[c], theta[d]];
        let rows = column(a).iter().zip(column(b)).zip(column(c)).zip(column(d));
        for (eta, (((a, b), c), d)) in etas.iter_mut().zip(rows) {
            *eta = *eta + ta * a + tb * b + tc * c + td * d;
        }
    }
    for &at in rest {
        let theta = theta[at];
        for (eta, x) in etas.iter_mut().zip(column(at)) {
            *eta += theta * x;
        }
    }
}

/// As `dot`, with sums enough to keep wide vectors busy.
#[inline(always)]
fn long_dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<{ 2 * LANES }>();
    let (b, b_rest) = b.split_at(a.len() * 2 * LANES);
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for (a, b) in a.iter().zip(b.as_chunks::<{ 2 * LANES }>().0) {
        for (sum, lanes) in sums.iter_mut().zip([0..LANES, LANES..2 * LANES]) {
            *sum += f64x8::from_slice(simd, &a[lanes.clone()]) * f64x8::from_slice(simd, &b[lanes]);
        }
    }
    dot((sums[0] + sums[1]).as_slice(), &[1.0; LANES]) + dot(a_rest, b_rest)
}

/// Folds each row's (y, η) into a sum and a product, and gives the sum and the product's logarithm.
/// A row's third number is a slope in its η, which is carried over to θ.
#[inline(always)]
fn fold<S: Simd>(
    simd: S,
    design: &Design,
    theta: &[f64],
    mut gradient: Gradient<'_>,
    of_row: impl Fn(f64, f64) -> (f64, f64, f64),
) -> (f64, f64) {
    let (sparse, usual) = (&design.sparse, design.sparse.usual(theta));
    let (mut total, mut log, mut slope) = (0.0, 0.0, 0.0);
    let [mut etas, mut terms, mut factors] = [[0.0; STRETCH]; 3];
    gradient.iter_mut().for_each(|gradient| gradient.fill(0.0));
    for (stretch, ys) in design.response.chunks(STRETCH).enumerate() {
        let (first, etas) = (stretch * STRETCH, &mut etas[..ys.len()]);
        etas.fill(usual);
        add_dense(design, theta, first, etas);
        sparse.add_rare(stretch, theta, etas);
        let rows = terms.iter_mut().zip(&mut factors).zip(ys).zip(&mut *etas);
        if let Some(gradient) = &mut gradient {
            for (((term, factor), &y), eta) in rows {
                (*term, *factor, *eta) = of_row(y, *eta);
            }
            let slopes = &*etas;
            // The last columns are the likeliest to be in the cache still.
            for &at in sparse.dense.iter().rev() {
                gradient[at] += long_dot(simd, slopes, &design.columns[at][first..]);
            }
            sparse.project_rare(stretch, slopes, gradient);
            slope += long_dot(simd, slopes, &[1.0; STRETCH]);
        } else {
            for (((term, factor), &y), eta) in rows {
                (*term, *factor, _) = of_row(y, *eta);
            }
        }
        let padded = ys.len().next_multiple_of(LANES);
        terms[ys.len()..padded].fill(0.0);
        factors[ys.len()..padded].fill(1.0);
        let (mut sums, mut products) = ([0.0; LANES], [1.0; LANES]);
        for (terms, factors) in
            terms[..padded].as_chunks::<LANES>().0.iter().zip(factors.as_chunks::<LANES>().0)
        {
            for lane in 0..LANES {
                sums[lane] += terms[lane];
                products[lane] *= factors[lane];
            }
        }
        total += sums.iter().sum::<f64>();
        let product: f64 = products.iter().product();
        log += match product.is_finite() {
            true => libm::log(product),
            false => factors[..ys.len()].iter().map(|&factor| libm::log(factor)).sum(),
        };
    }
    if let Some(gradient) = gradient {
        sparse.project_usual(slope, gradient);
    }
    (total, log)
}

/// For the logistic and Poisson families, up to a constant.
pub(crate) fn of_counts(design: &Design, theta: &[f64], gradient: Gradient<'_>) -> f64 {
    let (sum, log) = dispatch!(Level::new(), simd => match design.family {
        Family::Poisson => fold(simd, design, theta, gradient, #[inline(always)] |y, eta| {
            let mean = exp(eta);
            (y * eta - mean, 1.0, y - mean)
        }),
        _ => fold(simd, design, theta, gradient, #[inline(always)] |y, eta| {
            let odds = exp(-eta.abs());
            let (positive, share) = if eta > 0.0 { (eta, 1.0) } else { (0.0, odds) };
            (y * eta - positive, 1.0 + odds, y - share / (1.0 + odds))
        }),
    });
    or_forbidden(sum - log)
}

/// For Student's t. A gradient goes on to σ, and to the degrees of freedom if it has room.
pub(crate) fn of_student(
    design: &Design,
    theta: &[f64],
    sigma: f64,
    freedom: f64,
    mut gradient: Gradient<'_>,
) -> f64 {
    let (precision, rows) = (1.0 / (freedom * sigma * sigma), design.rows() as f64);
    let (shares, log) = dispatch!(Level::new(), simd => match gradient.as_deref_mut() {
        // Only the slopes need a division.
        None => fold(simd, design, theta, None, #[inline(always)] |y, eta| {
            (0.0, 1.0 + precision * (y - eta) * (y - eta), 0.0)
        }),
        gradient => fold(simd, design, theta, gradient, #[inline(always)] |y, eta| {
            let factor = 1.0 + precision * (y - eta) * (y - eta);
            let pull = precision * (y - eta) / factor;
            (pull * (y - eta), factor, (freedom + 1.0) * pull)
        }),
    });
    if let Some(gradient) = gradient {
        let excess = (freedom + 1.0) * shares - rows;
        let of_freedom = (rows * digamma_gap(freedom / 2.0) - log + excess / freedom) / 2.0;
        let further = gradient[theta.len()..].iter_mut().zip([excess / sigma, of_freedom]);
        further.for_each(|(slope, found)| *slope = found);
    }
    let peak = libm::lgamma((freedom + 1.0) / 2.0) - libm::lgamma(freedom / 2.0)
        + libm::log(precision) / 2.0;
    or_forbidden(rows * peak - (freedom + 1.0) / 2.0 * log)
}

/// The data are finite, so only a proposal that is absurdly far out can overflow.
fn or_forbidden(log: f64) -> f64 {
    if log.is_finite() { log } else { f64::NEG_INFINITY }
}

#[test]
fn the_exponential_is_the_librarys() {
    for x in (-7000..7000).map(|step| f64::from(step) * 0.101_11) {
        assert!((exp(x) / libm::exp(x) - 1.0).abs() < 5e-16, "{x}");
    }
}
