//! The packed engine against its plain twin, bit for bit.

use std::sync::Arc;

use fearless_simd::Level;
use markov_core::{Stream, Streams};
use mcmc_kernels::{Choices, Value};

use super::{Layout, Packed};
use crate::chains::PACK_CHAINS;
use crate::engine::Engine;
use crate::law::variety;
use crate::one_lane::OneLane;
use crate::{Chains, Chance, Coin, Lanes, Lattice, Law, Model, Rule, Scan, Sites, Start, Tiling};

struct Blank {
    sites: Sites,
    pinned: Option<Vec<bool>>,
}

impl Law for Blank {
    fn sites(&self) -> &Sites {
        &self.sites
    }
    fn values(&self) -> usize {
        4
    }
    fn site_log_weight(&self, _: usize, _: Value) -> f64 {
        0.0
    }
    fn edge_log_weight(&self, _: [usize; 2], _: [Value; 2]) -> f64 {
        0.0
    }
}

impl Model for Blank {
    fn quantities(&self) -> Vec<String> {
        Vec::new()
    }
    fn measure(&self, _: &Chains<'_>, _: &mut [f64]) {}
    fn starts(&self) -> Vec<Start> {
        Vec::new()
    }
    fn pinned(&self) -> Option<&[bool]> {
        self.pinned.as_deref()
    }
}

/// Adds one more than each neighbour's value, modulo 2^planes: any wrong neighbour shows.
struct Sum(usize);

impl Rule for Sum {
    fn planes(&self) -> usize {
        self.0
    }
    fn coins(&self) -> &[Coin] {
        &[]
    }
    fn update<L: Lanes>(&self, lanes: &mut L) {
        for index in 0..lanes.degree() {
            let mut carry = lanes.splat(true);
            for plane in 0..self.0 {
                let (a, b) = (lanes.own(plane), lanes.neighbor(index, plane));
                lanes.set(plane, a ^ b ^ carry);
                carry = (a & b) | (carry & (a ^ b));
            }
        }
    }
}

/// Flips a coin wherever the site was 0, and clears the others.
struct Toss(Vec<Coin>);

impl Rule for Toss {
    fn coins(&self) -> &[Coin] {
        &self.0
    }
    fn update<L: Lanes>(&self, lanes: &mut L) {
        let tossed = lanes.coin(0, !lanes.own(0));
        lanes.set(0, tossed);
    }
}

/// `None` chains means sites as lanes.
fn packed<'a>(model: &Blank, rule: impl Rule + 'a, chains: Option<usize>) -> Packed<'a> {
    let layout = match chains {
        None => Layout::sites_as_lanes(
            model.sites.lattice().unwrap(),
            model.sites.classes(),
            rule.planes(),
        ),
        Some(chains) => Layout::chains_as_lanes(model, &rule, chains),
    };
    Packed::new(model, Arc::new(rule), Arc::new(layout), |tile| Streams::new(1).tile(0, tile))
}

fn blank(name: &str) -> Blank {
    Blank { sites: Sites::named(name, 1).unwrap(), pinned: None }
}

#[track_caller]
fn assert_twins(model: &Blank, planes: usize, chains: Option<usize>) {
    let (sites, mut rng) = (&model.sites, Streams::new(2).chain(0));
    let mut random = |count| (0..count).map(|_| rng.index(1 << planes) as Value).collect();
    let by_class = |chain| chain == 1 || sites.vertices() % 7 == 0;
    let start = |chain| {
        if by_class(chain) {
            Start::ByClass(random(sites.classes()))
        } else {
            Start::BySite(random(sites.vertices()))
        }
    };
    let starts: Vec<Start> = (0..chains.unwrap_or(1)).map(start).collect();
    let mut engine = packed(model, Sum(planes), chains);
    starts.iter().enumerate().for_each(|(chain, start)| engine.start(1 << chain, start, sites));
    (0..2).for_each(|_| engine.sweep().unwrap());

    let value = ((1 << planes) - 2).max(1);
    let (mut counts, mut tallies) =
        ([0; PACK_CHAINS], vec![vec![0; engine.slots()]; (1 << planes) - 1]);
    engine.count(value, 0..1, &mut counts);
    engine.count(value, 2..usize::MAX, &mut counts);
    engine.tally(&mut tallies);
    let mut histogram = engine.histogram(1 << planes, 2);
    assert!(planes < 7 || histogram.is_some());
    let crate::Edges::Content(content) = engine.edges() else {
        unreachable!("the engine is packed")
    };
    let varieties = engine.varieties(1 << planes);
    let twin = Scan::Auto.kernel::<Stream, _>(OneLane::new(model, Sum(planes)).unwrap(), sites);
    for (chain, start) in starts.iter().enumerate() {
        let mut expected: Vec<Value> =
            (0..sites.vertices()).map(|site| start.value(sites, site)).collect();
        (0..2).for_each(|_| twin.step(&mut expected, &mut rng).unwrap());
        let mut found = vec![9; sites.vertices()];
        engine.read(chain, &mut found);
        assert!(found == expected, "{:?} with {planes} planes", sites.lattice());
        let counted = (0..found.len())
            .filter(|&site| found[site] == value && sites.class_of(site) != 1)
            .count();
        assert_eq!(counts[chain], counted as u64);
        if let Some(histogram) = &mut histogram {
            let place = value as usize * starts.len() + chain;
            assert_eq!(histogram.of_class(0)[place] + histogram.of_class(2)[place], counted as u64);
        }
        assert_eq!(
            content[chain],
            sites.graph().unwrap().edges().filter(|&(a, b)| found[a] == found[b]).count() as u64
        );
        assert_eq!(varieties[chain], variety(expected.iter().copied()));
        assert_eq!(engine.value(chain, engine.locate(found.len() / 2)), found[found.len() / 2]);
        engine.read_tally(chain, &tallies[value as usize - 1], &mut found);
        assert!(
            found.iter().zip(&expected).all(|(&count, &state)| count == u32::from(state == value))
        );
    }
}

#[test]
fn every_shape_of_lattice_matches_its_twin() {
    let sides = [1, 2, 3, 4, 5, 6, 7, 9, 16, 31, 64, 65, 67, 129, 130];
    let mut shapes: Vec<Vec<usize>> =
        sides.iter().flat_map(|&a| sides.map(|b| vec![a, b])).collect();
    shapes.extend([1, 2, 3, 127, 128, 129, 257, 1001, 70_001, 140_000].map(|side| vec![side]));
    shapes.extend(
        [[3, 3, 3], [2, 5, 4], [1, 7, 2], [17, 16, 15], [33, 34, 35], [4, 3, 1500]].map(Vec::from),
    );
    shapes.extend([[3, 40_001], [1100, 701], [1026, 1023]].map(Vec::from));
    for sides in shapes {
        for tiling in [Tiling::Square, Tiling::King, Tiling::Triangular] {
            for lattice in [Lattice::open(tiling, &sides), Lattice::periodic(tiling, &sides)]
                .into_iter()
                .flatten()
            {
                let planes = 1 + sides.iter().sum::<usize>() % 3;
                assert_twins(&Blank { sites: lattice.into(), pinned: None }, planes, None);
            }
        }
    }
}

#[test]
fn many_values_match_their_twin() {
    for name in ["petersen", "grid:33x47", "torus:7x301"] {
        let model = blank(name);
        for chains in [1, 3, 20, 64] {
            [5, 7, 10].into_iter().for_each(|planes| assert_twins(&model, planes, Some(chains)));
        }
        model.sites.lattice().inspect(|_| assert_twins(&model, 9, None));
    }
}

#[test]
fn every_number_of_chains_matches_its_twin() {
    for name in [
        "path:1",
        "regular:64,0",
        "petersen",
        "complete:40",
        "bipartite:1x700",
        "king:9x31",
        "regular:3000,3",
        "torus:5x7",
    ] {
        for (chains, planes) in [(1, 1), (1, 3), (3, 2), (8, 1), (9, 2), (20, 1), (33, 3), (64, 1)]
        {
            let mut model = blank(name);
            assert_twins(&model, planes, Some(chains));
            model.pinned = Some((0..model.sites.vertices()).map(|site| site % 5 == 0).collect());
            assert_twins(&model, planes, Some(chains));
        }
    }
    assert_twins(&blank("regular:30000,4"), 2, Some(64));
    for planes in [7, 12] {
        assert_twins(&blank("regular:500,4"), planes, Some(5));
        assert_twins(&blank("grid:20x21"), planes, None);
    }
}

fn coins(sites: usize) -> [Coin; 5] {
    let by_site = (0..sites).map(|site| Chance::new([0.0, 0.003, 0.7, 1.0][site % 4])).collect();
    let [a, b, c, d] = [0.5, 0.125, 2.5 / 3.5, 1e-3].map(|p| Coin::Same(Chance::new(p)));
    [a, b, c, d, Coin::BySite(by_site)]
}

#[test]
fn bits_depend_on_neither_instruction_set_nor_threads() {
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    for (name, chains) in [("grid:1001x999", None), ("regular:20002,3", Some(50))] {
        let model = blank(name);
        for coin in
            coins(model.sites.vertices()).into_iter().take(if chains.is_some() { 5 } else { 4 })
        {
            let run = |level: Level, threads: usize| {
                let mut engine = packed(&model, Toss(vec![coin.clone()]), chains);
                assert!(engine.coins.len() > 1);
                engine.level = level;
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| (0..3).for_each(|_| engine.sweep().unwrap()));
                let mut counts = [0; PACK_CHAINS];
                engine.count(1, 0..1, &mut counts);
                (engine.state, counts)
            };
            let expected = run(levels[0], 1);
            assert!(
                levels
                    .iter()
                    .zip([7, 2, 1, 3])
                    .all(|(&level, threads)| run(level, threads) == expected)
            );
        }
    }
}

#[test]
fn coins_have_their_chance_and_are_independent() {
    // Each of 60 counts must lie within 5.5 standard deviations: a false alarm rate below 1e-5.
    let fits = |count: usize, trials: usize, p: f64| {
        (count as f64 - trials as f64 * p).abs() <= 5.5 * (trials as f64 * p * (1.0 - p)).sqrt()
    };
    let model = blank("path:400000");
    let chances = [[0.5; 4], [0.125; 4], [2.5 / 3.5; 4], [1e-3; 4], [0.0, 0.003, 0.7, 1.0]];
    for (coin, chances) in coins(400_000).into_iter().zip(chances) {
        let mut engine = packed(&model, Toss(vec![coin]), Some(64));
        let mut read = || {
            engine.sweep().unwrap();
            let of_chain = |chain| {
                let mut state = vec![0; 400_000];
                engine.read(chain, &mut state);
                state
            };
            (0..64).map(of_chain).collect::<Vec<_>>()
        };
        let (first, second) = (read(), read());
        for (kind, p) in chances.into_iter().enumerate() {
            let ones = |state: &Vec<Value>| {
                state[kind..].iter().step_by(4).filter(|&&value| value == 1).count()
            };
            let both = |pair: &[Vec<Value>]| {
                ones(&pair[0].iter().zip(&pair[1]).map(|(a, b)| a & b).collect())
            };
            let heads = first.iter().map(ones).sum();
            assert!(
                fits(heads, 6_400_000, p)
                    && fits(first.chunks(2).map(both).sum(), 3_200_000, p * p),
                "{p}"
            );
            assert!(fits(second.iter().map(ones).sum(), 6_400_000 - heads, p), "{p}");
            assert!(p == 0.0 || !fits(heads, 6_400_000, 0.88 * p));
        }
    }
}
