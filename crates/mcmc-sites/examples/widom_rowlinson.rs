//! The Widom-Rowlinson model: a site is empty (0) or holds a particle of kind 1 or 2, each of
//! weight λ, and particles of different kinds may not be neighbours.

#![expect(clippy::print_stdout, reason = "this is a program")]

use mcmc_sites::{Chains, CountMethod, Counting, Law, Model, Scan, Settings, SiteSampler};
use mcmc_sites::{Sites, Start, Value, audit_gibbs, count};

struct WidomRowlinson {
    sites: Sites,
    ln_lambda: f64,
}

impl Law for WidomRowlinson {
    fn sites(&self) -> &Sites {
        &self.sites
    }

    fn values(&self) -> usize {
        3
    }

    fn site_log_weight(&self, _site: usize, value: Value) -> f64 {
        if value == 0 { 0.0 } else { self.ln_lambda }
    }

    fn edge_log_weight(&self, _sites: [usize; 2], [a, b]: [Value; 2]) -> f64 {
        if a + b == 3 { f64::NEG_INFINITY } else { 0.0 }
    }
}

impl Model for WidomRowlinson {
    fn quantities(&self) -> Vec<String> {
        vec!["density".into(), "excess".into()]
    }

    fn measure(&self, chains: &Chains<'_>, draws: &mut [f64]) {
        let shares = |value| chains.totals(value).map(|n| n as f64 / self.sites.vertices() as f64);
        for (draw, (ones, twos)) in draws.chunks_mut(2).zip(shares(1).zip(shares(2))) {
            draw.copy_from_slice(&[ones + twos, ones - twos]);
        }
    }

    fn starts(&self) -> Vec<Start> {
        (0..3).map(|value| Start::uniform(&self.sites, value)).collect()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = |graph, lambda: f64| {
        Sites::named(graph, 0).map(|sites| WidomRowlinson { sites, ln_lambda: lambda.ln() })
    };
    let settings = Settings::seeded(1);

    let audit = audit_gibbs(&model("grid:2x3", 2.0)?, Scan::Auto)?;
    assert!(audit.is_invariant() && audit.is_ergodic());
    println!("audited {} states", audit.matrix().states());

    let warm = model("torus:16x16", 1.0)?;
    let run = SiteSampler::gibbs(&warm)?.run(&settings)?.trusted()?;
    let density = run.report.estimate("density").ok_or("not watched")?;
    println!("density {:.4} ± {:.4}", density.mean, density.mcse?);
    for state in run.into_states()?.take(2) {
        println!("a sample's first row: {:?}", &state?[..16]);
    }

    let cold = model("torus:6x6", 8.0)?;
    let run = SiteSampler::tempered(&cold, Scan::Auto)?.run(&settings)?.trusted()?;
    let excess = run.report.estimate("excess").ok_or("not watched")?;
    println!("excess {:.3} ± {:.3}, sd {:.2}", excess.mean, excess.mcse?, excess.sd);
    // The kinds are alike, so a chain that reaches both phases has a mean of 0.
    assert!(excess.mean.abs() < 5.0 * excess.mcse? && excess.sd > 0.8);

    let small = model("grid:5x5", 1.0)?;
    let exact = count(&small, &Counting::seeded(1))?;
    let rough = count(&small, &Counting { method: CountMethod::Estimate, ..Counting::seeded(1) })?;
    println!("{} states", exact.states().ok_or("not a count")?);
    println!("ln Z {:.3}, or {:.3} ± {:.3}", exact.ln_z(), rough.ln_z(), rough.error());
    assert!((rough.ln_z() - exact.ln_z()).abs() < 5.0 * rough.error());
    Ok(())
}

/// Each comparison is to five standard errors: a false alarm rate below 1e-6.
#[test]
fn it_is_audited_sampled_tempered_and_counted() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
