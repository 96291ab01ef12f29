//! The rows for sampling the models on graphs, and for restoring pictures.

use super::workloads::{Against, Ours, Peer, Workload};
use crate::python::Environment;

fn chains_of(chains: usize) -> String {
    if chains == 1 { "1 chain".to_owned() } else { format!("{chains} chains") }
}

/// The arguments for a run of fixed length, measured at every tenth sweep.
fn sweeps(model: &str, chains: usize, sweeps: u64, threads: usize) -> String {
    format!(
        "sample {model} --chains {chains} --sweeps {sweeps} --warmup 0 --thin 10 --threads {threads}"
    )
}

pub(super) fn hardcore() -> Vec<Workload> {
    let model = |graph: &str, lambda: f64| format!("hardcore {graph} --lambda {lambda}");
    let name =
        |graph: &str, lambda: f64, more: &str| format!("hardcore {graph} λ={lambda}, {more}");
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
                environment: Environment::Pip("samplers"),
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
        ours: Ours::Megabytes(sweeps(&model("torus:32768x32768", 1.0), 1, 20, 2), None),
        against: Against::Limit(200.0),
        target: Some(1.0),
    });
    rows
}

pub(super) fn coloring() -> Vec<Workload> {
    let model = |graph: &str, colors: usize, kernel: &str| {
        format!("coloring {graph} --colors {colors} --kernel {kernel}")
    };
    let mut rows = Vec::new();
    for (graph, colors, kernel, chains, length, target) in [
        ("torus:256x256", 7, "metropolis", 1, 80_000, 200.0),
        ("regular:10000,6", 13, "metropolis", 64, 4000, 150.0),
        ("regular:10000,6", 13, "gibbs", 1, 12_000, 25.0),
    ] {
        let name = format!("coloring {graph} q={colors}, {kernel}, {}", chains_of(chains));
        let with = |weight| {
            Ours::PerUpdate(sweeps(
                &format!("{} --weight {weight}", model(graph, colors, kernel)),
                chains,
                length,
                1,
            ))
        };
        let args = format!("samplers.py graph-tool-{kernel} {graph} {colors}");
        let peer = Against::Peer(Peer {
            name: "graph-tool",
            environment: Environment::Conda("graph-tool"),
            args,
        });
        rows.push(Workload {
            name: name.clone(),
            unit: "ns",
            ours: with("uniform"),
            against: peer,
            target: Some(target),
        });
        let against = Against::Ours("uniform", with("uniform"));
        rows.push(Workload {
            name: name + ", 1/n(s)",
            unit: "ns",
            ours: with("inverse-colors"),
            against,
            target: Some(0.667),
        });
    }
    for (graph, colors, rival) in [
        ("regular:1000,6", 13, "gibbs"),
        ("regular:1000,6", 13, "kempe"),
        ("complete:30", 32, "metropolis"),
        ("bipartite:2x30", 5, "metropolis"),
    ] {
        let with = |kernel| {
            Ours::PerEffectiveSample(format!(
                "sample {} --ess 5000 --threads 1",
                model(graph, colors, kernel)
            ))
        };
        let name = format!("coloring {graph} q={colors}, auto, an effective sample");
        rows.push(Workload {
            name,
            unit: "µs",
            ours: with("auto"),
            against: Against::Ours(rival, with(rival)),
            target: Some(1.0),
        });
    }
    rows
}

pub(super) fn spins() -> Vec<Workload> {
    let peer = |name, environment, args: String| Against::Peer(Peer { name, environment, args });
    let (pip, conda) = (Environment::Pip("samplers"), Environment::Conda("graph-tool"));
    let metropolis = |model: &str, chains, length| {
        sweeps(&format!("{model} --kernel metropolis"), chains, length, 1)
    };
    let mut rows = Vec::new();
    for (name, ours, rival, environment, args, target) in [
        (
            "ising torus:1024x1024 β=0.44, 1 chain",
            Ours::PerUpdate(metropolis("ising torus:1024x1024 --beta 0.44", 1, 3000)),
            "mcising",
            pip,
            "mcising torus:1024x1024 0.44",
            10.0,
        ),
        (
            "ising regular:10000,6 ±J, 256 chains",
            Ours::PerUpdate(metropolis("ising regular:10000,6 --glass --beta 0.3", 256, 800)),
            "dwave-samplers",
            pip,
            "dwave-glass regular:10000,6 0.3",
            30.0,
        ),
        (
            "ising regular:10000,6 real J, 1 chain",
            Ours::Weighted {
                graph: "regular:10000,6",
                args: metropolis("ising {} --weighted --beta 0.3", 1, 10_000),
            },
            "dwave-samplers",
            pip,
            "dwave-real regular:10000,6 0.3",
            3.0,
        ),
        (
            "potts torus:256x256 q=8, 1 chain",
            Ours::PerUpdate(metropolis("potts torus:256x256 --colors 8 --beta 1", 1, 30_000)),
            "graph-tool",
            conda,
            "graph-tool-potts8 torus:256x256 1",
            80.0,
        ),
    ] {
        let against = peer(rival, environment, format!("samplers.py {args}"));
        rows.push(Workload { name: name.into(), unit: "ns", ours, against, target: Some(target) });
    }
    let critical =
        "sample ising torus:256x256 --beta 0.4406867935 --chains 1 --sweeps 4000 --threads 1";
    for (rival, method) in
        [("mcising, Wolff", "mcising wolff"), ("peapods, Wolff", "peapods wolff")]
    {
        let (name, against) = (
            "ising torus:256x256 critical, an effective energy".into(),
            peer(rival, pip, format!("clusters.py {method} 256")),
        );
        rows.push(Workload {
            name,
            unit: "µs",
            ours: Ours::PerEffectiveEnergy(critical.into()),
            against,
            target: Some(2.0),
        });
    }
    rows
}

pub(super) fn pictures() -> Vec<Workload> {
    let driver = |name, task: &str| Peer {
        name,
        environment: Environment::Pip("pictures"),
        args: format!("pictures.py {task}"),
    };
    [
        (
            "wrong pixels",
            "%",
            "wrong",
            Against::Peer(driver("max-flow, told the noise", "maxflow")),
        ),
        ("wrong pixels", "%", "wrong", Against::Limit(0.47)),
        ("time", "ms", "time", Against::Limit(200.0)),
    ]
    .map(|(what, unit, task, against)| {
        let name = format!("restore the horse, 20% flipped, {what}");
        Workload {
            name,
            unit,
            ours: Ours::Driven(driver("mcmc", task)),
            against,
            target: Some(1.0),
        }
    })
    .into()
}
