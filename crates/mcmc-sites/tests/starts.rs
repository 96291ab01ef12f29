//! A model's own mistakes are errors.

use mcmc_sites::{Chains, Law, Model, Scan, Settings, SiteSampler, Sites, Start, Value};

struct Free(Sites, Start);

impl Law for Free {
    fn sites(&self) -> &Sites {
        &self.0
    }
    fn values(&self) -> usize {
        2
    }
    fn site_log_weight(&self, _: usize, _: Value) -> f64 {
        0.0
    }
    fn edge_log_weight(&self, _: [usize; 2], _: [Value; 2]) -> f64 {
        0.0
    }
}

impl Model for Free {
    fn quantities(&self) -> Vec<String> {
        Vec::new()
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
    ] {
        let model = Free(Sites::named("cycle:4", 0).unwrap(), start);
        for sampler in [SiteSampler::gibbs(&model), SiteSampler::tempered(&model, Scan::Auto)] {
            let error = sampler.unwrap().run(&Settings::seeded(1)).err().unwrap();
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}
