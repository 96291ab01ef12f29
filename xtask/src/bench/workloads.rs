//! The rows of the table, with their targets.

use crate::python::Environment;

pub(super) struct Workload {
    pub name: String,
    pub unit: &'static str,
    pub ours: Ours,
    pub against: Against,
    /// The least ratio of their cost to ours.
    pub target: Option<f64>,
}

/// What is measured, with the arguments of `mcmc`.
pub(super) enum Ours {
    /// Nanoseconds for each site update.
    PerUpdate(String),
    /// Microseconds for each effective sample of the slowest watched quantity.
    PerEffectiveSample(String),
    Milliseconds(String),
    Megabytes(String),
}

pub(super) enum Against {
    Peer(Peer),
    Ours(&'static str, Ours),
    Limit(f64),
}

pub(super) struct Peer {
    pub name: &'static str,
    pub environment: Environment,
    /// The driver in `benches/peers`, and its arguments.
    pub args: String,
}

pub(super) fn all() -> Vec<Workload> {
    hardcore()
}

/// The arguments for a run of fixed length, measured at every tenth sweep.
fn sweeps(model: &str, chains: usize, sweeps: u64, threads: usize) -> String {
    format!(
        "sample {model} --chains {chains} --sweeps {sweeps} --warmup 0 --thin 10 --threads {threads}"
    )
}

fn hardcore() -> Vec<Workload> {
    let model = |graph: &str, lambda: f64| format!("hardcore {graph} --lambda {lambda}");
    let name =
        |graph: &str, lambda: f64, more: &str| format!("hardcore {graph} λ={lambda}, {more}");
    let chains_of =
        |chains: usize| if chains == 1 { "1 chain".to_owned() } else { format!("{chains} chains") };
    let mut rows = Vec::new();
    for (graph, lambda, chains, length, target) in [
        ("torus:1024x1024", 1.0, 1, 20_000, 150.0),
        ("torus:1024x1024", 2.5, 1, 10_000, 50.0),
        ("grid:1001x999", 1.0, 1, 20_000, 150.0),
        ("torus:100x100x100", 1.0, 1, 10_000, 150.0),
        ("regular:10000,3", 1.0, 256, 6000, 100.0),
        ("regular:10000,3", 2.5, 256, 3000, 50.0),
        ("regular:10000,3", 1.0, 1, 60_000, 5.0),
        ("regular:10000,3", 2.5, 1, 60_000, 5.0),
    ] {
        let args = format!("samplers.py dwave-gibbs {graph} {lambda}");
        rows.push(Workload {
            name: name(graph, lambda, &chains_of(chains)),
            unit: "ns",
            ours: Ours::PerUpdate(sweeps(&model(graph, lambda), chains, length, 1)),
            against: Against::Peer(Peer {
                name: "dwave-samplers",
                environment: Environment("samplers"),
                args,
            }),
            target: Some(target),
        });
    }
    for (graph, chains, length) in [
        ("torus:1024x1024", 1, 40_000),
        ("torus:4096x4096", 1, 3000),
        ("regular:10000,3", 256, 12_000),
    ] {
        let on = |threads| Ours::PerUpdate(sweeps(&model(graph, 1.0), chains, length, threads));
        let name = name(graph, 1.0, &format!("{}, 2 threads", chains_of(chains)));
        rows.push(Workload {
            name,
            unit: "ns",
            ours: on(2),
            against: Against::Ours("1 thread", on(1)),
            target: Some(1.8),
        });
    }
    for lambda in [1.0, 2.5] {
        let model = model("torus:256x256", lambda);
        let with = |kernel| {
            Ours::PerEffectiveSample(format!(
                "sample {model} --kernel {kernel} --sweeps 30000 --thin 2 --threads 1"
            ))
        };
        let (name, against) = (
            name("torus:256x256", lambda, "an effective sample"),
            Against::Ours("metropolis", with("metropolis")),
        );
        rows.push(Workload { name, unit: "µs", ours: with("gibbs"), against, target: None });
    }
    rows.push(Workload {
        name: name("torus:256x256", 1.0, "until converged"),
        unit: "ms",
        ours: Ours::Milliseconds(format!("sample {}", model("torus:256x256", 1.0))),
        against: Against::Limit(1000.0),
        target: Some(1.0),
    });
    rows.push(Workload {
        name: name("torus:32768x32768", 1.0, "1 chain, memory"),
        unit: "MB",
        ours: Ours::Megabytes(sweeps(&model("torus:32768x32768", 1.0), 1, 20, 2)),
        against: Against::Limit(200.0),
        target: Some(1.0),
    });
    rows
}
