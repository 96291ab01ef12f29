//! Criterion benchmarks of the libraries, on one thread: `cargo bench -p mcmc-benches`.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use markov_core::{Distribution, Path, Streams};
use mcmc_diagnostics::Summary;
use mcmc_kernels::Choices;
use models_coloring::{Coloring, Method};
use models_hardcore::{Fugacity, HardCore, Scan, Settings, Sites, Update};
use ndarray::Array2;

fn hardcore(criterion: &mut Criterion) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut group = criterion.benchmark_group("hardcore");
    for (name, scan, chains, sweeps) in [
        ("torus:1024x1024", Scan::Auto, 2, 500),
        ("regular:10000,3", Scan::Auto, 256, 500),
        ("regular:10000,3", Scan::Auto, 4, 2000),
        ("regular:10000,3", Scan::Systematic, 4, 100),
        ("regular:10000,3", Scan::Random, 4, 100),
    ] {
        let sites = Sites::named(name, 0).unwrap();
        let settings = Settings {
            chains: Some(chains),
            warmup: Some(0),
            sweeps: Some(sweeps),
            thin: 10,
            ..Settings::seeded(1)
        };
        group.throughput(Throughput::Elements((sites.vertices() * chains) as u64 * sweeps));
        for lambda in [1.0, 2.5] {
            let model = HardCore::on(sites.clone(), Fugacity::new(lambda).unwrap());
            let run = || model.sampler(Update::Gibbs, scan).unwrap().run(&settings).unwrap().report;
            group
                .bench_function(format!("{name}/{scan:?}/{chains} chains/λ={lambda}"), |bencher| {
                    bencher.iter(|| pool.install(run))
                });
        }
    }
}

fn random(shape: (usize, usize)) -> Array2<f64> {
    let mut rng = Streams::new(1).chain(0);
    Array2::from_shape_simple_fn(shape, || rng.index(1 << 30) as f64)
}

fn coloring(criterion: &mut Criterion) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let model = Coloring::on(Sites::named("regular:10000,6", 0).unwrap(), 13).unwrap();
    let mut group = criterion.benchmark_group("coloring");
    for (method, chains, sweeps) in
        [(Method::Metropolis, 64, 200), (Method::Gibbs, 4, 100), (Method::Kempe, 4, 20)]
    {
        let settings = Settings {
            chains: Some(chains),
            warmup: Some(0),
            sweeps: Some(sweeps),
            thin: 10,
            ..Settings::seeded(1)
        };
        let run = || {
            model
                .sampler(models_coloring::Update::Only(method), Scan::Auto)
                .unwrap()
                .0
                .run(&settings)
                .unwrap()
                .report
        };
        group.throughput(Throughput::Elements(10_000 * chains as u64 * sweeps));
        group.bench_function(format!("{method:?}"), |bencher| bencher.iter(|| pool.install(run)));
    }
}

fn finite_chains(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("path");
    group.throughput(Throughput::Elements(1 << 20));
    for name in ["dense10", "dense1000", "sparse100000"] {
        let (chain, mut states) = (mcmc_benches::chain(name), vec![0; 1 << 20]);
        let start = Distribution::point(chain.states(), 0).unwrap();
        let mut paths: Vec<_> = (0..8)
            .map(|number| chain.path(&start, Streams::new(1).chain(number)).unwrap())
            .collect();
        group.bench_function(format!("{name}/one"), |bencher| {
            bencher.iter(|| paths[0].fill(&mut states))
        });
        group.bench_function(format!("{name}/eight"), |bencher| {
            bencher.iter(|| Path::fill_together(&mut paths, &mut states))
        });
    }
}

fn diagnostics(criterion: &mut Criterion) {
    let draws = random((4, 10_000));
    criterion
        .bench_function("summary/4x10000", |bencher| bencher.iter(|| Summary::new(draws.view())));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = hardcore, coloring, finite_chains, diagnostics
}
criterion_main!(benches);
