//! A model's own mistakes are errors.

use mcmc_sites::{Chains, Law, Model, Scan, Settings, SiteSampler, Sites, Start, Value};
use mcmc_sites::{Chance, Coin, Counting, Lanes, Rule, SitesError, audit_rule, count};

/// Two values, with a table of the edges' log weights.
struct Pairs(Sites, Start, [[f64; 2]; 2]);

impl Law for Pairs {
    fn sites(&self) -> &Sites {
        &self.0
    }
    fn values(&self) -> usize {
        2
    }
    fn site_log_weight(&self, _: usize, _: Value) -> f64 {
        0.0
    }
    fn edge_log_weight(&self, _: [usize; 2], [a, b]: [Value; 2]) -> f64 {
        self.2[a as usize][b as usize]
    }
}

impl Model for Pairs {
    fn quantities(&self) -> Vec<String> {
        vec!["unwritten".into()]
    }
    fn measure(&self, _: &Chains<'_>, _: &mut [f64]) {}
    fn starts(&self) -> Vec<Start> {
        vec![self.1.clone()]
    }
}

#[test]
fn a_start_that_does_not_fit_is_named() {
    for (start, words) in [
        (Start::ByClass(vec![0]), "start 0 has 1 values for 2 classes"),
        (Start::BySite(vec![0; 5]), "5 values for 4 sites"),
        (Start::ByClass(vec![0, 2]), "has the value 2"),
        (Start::ByClass(vec![1, 1]), "must be an allowed state"),
    ] {
        let model =
            Pairs(Sites::named("cycle:4", 0).unwrap(), start, [[0.0; 2], [0.0, f64::NEG_INFINITY]]);
        for sampler in [SiteSampler::gibbs(&model), SiteSampler::tempered(&model, Scan::Auto)] {
            let error = sampler.unwrap().run(&Settings::seeded(1)).err().unwrap();
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}

fn pairs(graph: &str, table: [[f64; 2]; 2]) -> Pairs {
    Pairs(Sites::named(graph, 0).unwrap(), Start::ByClass(vec![0, 0]), table)
}

#[test]
fn an_edge_must_weigh_the_same_from_both_ends_and_be_a_number() {
    for graph in ["cycle:4", "torus:100x100"] {
        let model = pairs(graph, [[0.0, 1.0], [0.0, 0.0]]);
        let tempered = SiteSampler::tempered(&model, Scan::Auto).unwrap().run(&Settings::seeded(1));
        for error in [
            SiteSampler::gibbs(&model).err(),
            tempered.err(),
            count(&model, &Counting::seeded(1)).err(),
        ] {
            assert!(matches!(error, Some(SitesError::Asymmetric { .. })), "{error:?}");
        }
    }
    let error = count(&pairs("cycle:4", [[0.0; 2], [0.0, f64::NAN]]), &Counting::seeded(1));
    assert!(matches!(error, Err(SitesError::LogWeight(_))));
}

#[test]
fn a_quantity_that_is_never_written_fails_the_verdict() {
    let (model, settings) =
        (pairs("cycle:4", [[0.0; 2]; 2]), Settings { sweeps: Some(200), ..Settings::seeded(1) });
    let report = SiteSampler::gibbs(&model).unwrap().run(&settings).unwrap().report;
    assert!(report.verdict.is_err() && report.estimate("unwritten").is_none());
}

/// Its planes, the plane that it sets, and the coin that it tosses.
#[derive(Clone)]
struct Toss([usize; 3], [Coin; 1]);

impl Rule for Toss {
    fn planes(&self) -> usize {
        self.0[0]
    }
    fn coins(&self) -> &[Coin] {
        &self.1
    }
    fn update<L: Lanes>(&self, lanes: &mut L) {
        let bits = lanes.coin(self.0[2], lanes.splat(true));
        lanes.set(self.0[1], bits);
    }
}

#[test]
fn a_rule_must_fit_its_law_and_itself() {
    let model = pairs("cycle:4", [[0.0; 2]; 2]);
    let toss = |numbers| Toss(numbers, [Coin::Same(Chance::new(0.5))]);
    assert!(audit_rule(&model, toss([1, 0, 0]), Scan::Auto).unwrap().is_ergodic());
    for (numbers, words) in
        [([2, 0, 0], "2 values need 1"), ([1, 1, 0], "plane 1"), ([1, 0, 1], "coin 1")]
    {
        let audited = audit_rule(&model, toss(numbers), Scan::Auto).err();
        for error in [audited, SiteSampler::with_rule(&model, toss(numbers), Scan::Auto).err()] {
            assert!(error.unwrap().to_string().contains(words));
        }
    }
}
