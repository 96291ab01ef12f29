//! Exact matrices of the kernels, and the mistakes that the audit must catch.

use mcmc_kernels::markov_core::ndarray::{Array2, array};
use mcmc_kernels::markov_core::rand::TryRng;
use mcmc_kernels::markov_core::{Streams, TransitionMatrix};
use mcmc_kernels::*;

#[track_caller]
fn assert_matrix(found: &TransitionMatrix, expected: &Array2<f64>) {
    let found = found.to_array();
    assert!((&found - expected).iter().all(|error| error.abs() < 1e-14), "{found}");
}

#[track_caller]
fn assert_stationary(matrix: &TransitionMatrix, weights: &[f64]) {
    let (law, total) = (matrix.stationary().unwrap(), weights.iter().sum::<f64>());
    assert!(
        law.probabilities().iter().zip(weights).all(|(p, w)| (p - w / total).abs() < 1e-14),
        "{law:?}"
    );
}

fn path(states: usize) -> StateGraph {
    StateGraph::new(states, (1..states).map(|i| (i - 1, i))).unwrap()
}

#[test]
fn both_proposals_on_a_path_give_the_known_matrices() {
    let target = Weights::new([0.1, 0.2, 0.3, 0.4]).unwrap();
    let gibbs =
        array![[6., 6., 0., 0.], [3., 3., 6., 0.], [0., 4., 0., 8.], [0., 0., 6., 6.]] / 12.0;
    let metropolis =
        array![[0., 24., 0., 0.], [12., 0., 12., 0.], [0., 8., 4., 12.], [0., 0., 9., 15.]] / 24.0;
    let uncorrected = path(4).gibbs_proposal(&target).unwrap();
    assert_stationary(&uncorrected, &[0.05, 0.2, 0.45, 0.3]);
    for (proposal, expected) in [(uncorrected, gibbs), (path(4).metropolis_proposal(), metropolis)]
    {
        assert_matrix(&hastings_matrix(&target, &proposal).unwrap(), &expected);
        let audit = Audit::new(&Hastings::new(&target, proposal), &target, &[0, 1, 2, 3]).unwrap();
        assert_matrix(audit.matrix(), &expected);
        assert!(audit.is_reversible() && audit.is_ergodic());
    }
}

#[test]
fn proposals_alone_have_the_wrong_law() {
    let (flat, rising) = (Weights::new([1.0; 3]).unwrap(), Weights::new([1.0, 2.0, 3.0]).unwrap());
    let triangle = StateGraph::new(3, [(0, 1), (1, 2), (0, 2), (2, 0)]).unwrap();
    let (walk, weighted) =
        (path(3).metropolis_proposal(), triangle.gibbs_proposal(&rising).unwrap());
    assert_stationary(&walk, &[1.0, 2.0, 1.0]);
    assert_stationary(&hastings_matrix(&flat, &walk).unwrap(), &[1.0; 3]);
    assert_stationary(&weighted, &[5.0, 8.0, 9.0]);
    assert_stationary(&hastings_matrix(&rising, &weighted).unwrap(), &[1.0, 2.0, 3.0]);
    // Rejections stay put. Retrying until one is accepted would give (2, 3, 3) / 8.
    let audit =
        Audit::new(&Hastings::new(&rising, triangle.metropolis_proposal()), &rising, &[0, 1, 2])
            .unwrap();
    assert_stationary(audit.matrix(), &[1.0, 2.0, 3.0]);
}

#[test]
fn a_walk_that_never_rejects_stays_periodic() {
    let degrees = Weights::new([0.3, 0.6, 0.6, 0.3]).unwrap();
    assert_eq!(
        hastings_matrix(&degrees, &path(4).metropolis_proposal()).unwrap().classes()[0].period,
        2
    );
}

#[test]
fn a_graph_of_states_must_be_simple_and_connected() {
    assert_eq!(StateGraph::new(2, [(1, 1)]).unwrap_err(), StateGraphError::Loop(1));
    assert_eq!(StateGraph::new(3, [(0, 1)]).unwrap_err(), StateGraphError::Disconnected(2));
    assert!(StateGraph::new(2, [(0, 2)]).is_err() && StateGraph::new(0, []).is_err());
}

/// A generator that repeats given words.
struct Words(std::iter::Cycle<std::vec::IntoIter<u64>>);

fn words(words: &[u64]) -> Words {
    Words(Vec::from(words).into_iter().cycle())
}

impl TryRng for Words {
    type Error = std::convert::Infallible;
    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        self.try_next_u64().map(|word| word as u32)
    }
    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        Ok(self.0.next().unwrap())
    }
    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Self::Error> {
        unreachable!("choices take whole words")
    }
}

#[test]
fn choices_are_exact_at_the_ends_of_the_unit_interval() {
    let tiny = 0.5_f64.powi(65);
    assert!(words(&[0, (1 << 63) - 1]).coin(tiny) && !words(&[0, 1 << 63]).coin(tiny));
    assert!(!words(&[0]).coin(0.0) && words(&[u64::MAX]).coin(1.0));
    assert_eq!([0, u64::MAX].map(|word| words(&[word]).pick(&[0.0, 1.0, 0.0, 3.0, 0.0])), [1, 3]);
    // No power of 2 is a multiple of 3, so some words have to be rejected.
    assert_eq!([3, 3 << 28].map(|count| words(&[0, u64::MAX]).index(count)), [2, (3 << 28) - 1]);
}

struct Logs(Vec<f64>);

impl Target for Logs {
    type State = usize;
    fn log_weight(&self, &state: &usize) -> f64 {
        self.0[state]
    }
}

#[test]
fn impossible_and_broken_states_are_never_entered() {
    let step = |logs: [f64; 2]| {
        let mut state = 0;
        let result = Hastings::new(Logs(logs.into()), path(2).metropolis_proposal())
            .step(&mut state, &mut words(&[0]));
        assert_eq!(state, 0);
        result
    };
    assert_eq!(step([0.0, f64::NEG_INFINITY]), Ok(()));
    assert_eq!(step([0.0, f64::NAN]).unwrap_err().to_string(), "the log weight of 1 is NaN");
    assert!(matches!(step([0.0, f64::INFINITY]), Err(Fault::LogWeight { .. })));
    assert!(matches!(step([f64::NEG_INFINITY, 0.0]), Err(Fault::Forbidden(_))));
    assert_eq!(accept(f64::NAN, &mut words(&[0])), Err(Fault::Ratio));
}

/// Two sites, with a log weight for each pair of values.
struct Pair(Array2<f64>);

impl Pair {
    fn audit(&self, kernel: &impl Kernel<Branches, State = Vec<Value>>) -> Audit {
        let allowed = self.0.indexed_iter().filter(|(_, log)| log.is_finite());
        let states: Vec<_> = allowed.map(|((a, b), _)| vec![a as Value, b as Value]).collect();
        Audit::new(kernel, self, &states).unwrap()
    }
}

impl Target for Pair {
    type State = Vec<Value>;
    fn log_weight(&self, state: &Vec<Value>) -> f64 {
        self.0[[state[0] as usize, state[1] as usize]]
    }
}

impl SiteTarget for Pair {
    fn sites(&self) -> usize {
        2
    }
    fn values(&self) -> usize {
        self.0.nrows()
    }
    fn log_weight_at(&self, state: &[Value], site: usize, value: Value) -> f64 {
        let mut state = state.to_vec();
        state[site] = value;
        self.log_weight(&state)
    }
}

/// Steps up with 3/4 and down with 1/4, round a circle of three. Perhaps it admits to the bias.
struct Lopsided(bool);

impl<R: Choices> SiteProposal<R> for Lopsided {
    fn propose(&self, state: &[Value], site: usize, _: usize, rng: &mut R) -> Proposed<Value> {
        let (step, odds) = if rng.coin(0.75) { (1, 1.0_f64 / 3.0) } else { (2, 3.0) };
        Proposed {
            candidate: (state[site] + step) % 3,
            log_ratio: if self.0 { odds.ln() } else { 0.0 },
        }
    }
}

fn rugged() -> Pair {
    Pair(array![[0.0, 1.0, f64::NEG_INFINITY], [-0.5, 0.3, 2.0], [1.5, -1.0, 0.7]] + 1000.0)
}

#[test]
fn site_kernels_are_reversible_under_random_scan() {
    let pair = rugged();
    for audit in [
        pair.audit(&RandomScan(SiteGibbs(&pair))),
        pair.audit(&RandomScan(SiteHastings::metropolis(&pair))),
        pair.audit(&RandomScan(SiteHastings::new(&pair, Lopsided(true)))),
    ] {
        assert!(audit.is_reversible() && audit.is_ergodic());
    }
    assert!(!pair.audit(&RandomScan(SiteHastings::new(&pair, Lopsided(false)))).is_invariant());
}

#[test]
fn a_sweep_is_invariant_but_not_reversible() {
    let edge = Pair(array![[3.0, 1.0], [1.0, 3.0]].ln());
    let audit = edge.audit(&SystematicScan::new(SiteGibbs(&edge)));
    assert_stationary(audit.matrix(), &[3.0, 1.0, 1.0, 3.0]);
    assert!(audit.is_ergodic() && !audit.is_reversible());
    assert!((audit.ln_z() - 8.0_f64.ln()).abs() < 1e-14);
}

#[test]
fn flipping_two_fair_coins_in_order_is_invariant_but_not_ergodic() {
    let coins = Pair(Array2::zeros((2, 2)));
    let audit = coins.audit(&SystematicScan::new(SiteHastings::metropolis(&coins)));
    assert!(audit.is_invariant() && !audit.is_ergodic());
    assert_eq!((audit.classes().len(), audit.classes()[0].period), (2, 2));
}

/// Hides a kernel's parts, so that the audit walks its whole `step`.
struct Whole<K>(K);

impl<R, K: Kernel<R>> Kernel<R> for Whole<K> {
    type State = K::State;
    fn step(&self, state: &mut K::State, rng: &mut R) -> Result<(), Fault> {
        self.0.step(state, rng)
    }
}

#[test]
fn combined_kernels_multiply_and_average_their_matrices() {
    let pair = rugged();
    let sweep = SystematicScan::in_order(SiteGibbs(&pair), vec![1, 0]);
    let random = RandomScan(SiteHastings::metropolis(&pair));
    let (a, b) = (pair.audit(&sweep).matrix().to_array(), pair.audit(&random).matrix().to_array());
    let composed = Compose(Repeat(sweep.clone(), 2), random.clone());
    assert_matrix(pair.audit(&composed).matrix(), &a.dot(&a).dot(&b));
    assert_matrix(pair.audit(&Whole(composed)).matrix(), &a.dot(&a).dot(&b));
    assert_matrix(
        pair.audit(&Mix::new(sweep, random, [1.0, 3.0]).unwrap()).matrix(),
        &(a / 4.0 + b * 0.75),
    );
}

struct Retry;

impl<R: Choices> Kernel<R> for Retry {
    type State = usize;
    fn step(&self, _: &mut usize, rng: &mut R) -> Result<(), Fault> {
        while !rng.coin(0.5) {}
        Ok(())
    }
}

#[test]
fn the_audit_reports_what_it_cannot_list() {
    let target = Weights::new([1.0; 3]).unwrap();
    let kernel = Hastings::new(&target, path(3).metropolis_proposal());
    assert!(matches!(Audit::new(&kernel, &target, &[0, 1]), Err(AuditError::Escapes { .. })));
    assert!(matches!(Audit::new(&kernel, &target, &[0, 0]), Err(AuditError::Repeated(_))));
    assert!(matches!(Audit::new(&kernel, &target, &[0; 5000]), Err(AuditError::TooManyStates)));
    assert!(matches!(Audit::new(&Retry, &target, &[0]), Err(AuditError::TooManyBranches)));
}

#[test]
fn seeded_steps_are_pinned() {
    let pair = rugged();
    let kernel = Compose(RandomScan(SiteGibbs(&pair)), RandomScan(SiteHastings::metropolis(&pair)));
    let (mut state, mut rng) = (vec![0, 0], Streams::new(1).chain(0));
    let visited: Vec<Value> = (0..12)
        .map(|_| kernel.step(&mut state, &mut rng).map(|()| 3 * state[0] + state[1]).unwrap())
        .collect();
    assert_eq!(visited, [1, 0, 4, 1, 4, 5, 5, 6, 6, 7, 6, 8]);
}

#[test]
fn the_quick_coins_have_exactly_their_chances() {
    // Going through every cell, with a second uniform just inside or just outside what is left.
    for x in [-1.0, 0.0, 0.3, 5.0, 20.0_f64] {
        type Toss = fn(&mut Words, f64) -> bool;
        for (toss, chance) in
            [(Words::decay as Toss, (-x).exp().min(1.0)), (Words::logistic, 1.0 / (1.0 + x.exp()))]
        {
            let (whole, rest) = ((1024.0 * chance) as usize, (1024.0 * chance).fract());
            let heads = |second: f64| {
                (0..1024)
                    .filter(|&cell| {
                        toss(&mut words(&[cell, (second * 2.0_f64.powi(64)) as u64]), x)
                    })
                    .count()
            };
            assert_eq!(
                [heads(rest * 0.999_999), heads(rest * 1.000_001)],
                [whole + usize::from(rest > 0.0), whole],
                "{x}"
            );
        }
    }
    // 0.625 is 0.101 in binary, and the lanes stop at its first, second, third and no digit.
    assert_eq!(words(&[0b1_0001, 0b0010, 0b0100]).coins(0.625, 0b1111), 0b0101);
}
