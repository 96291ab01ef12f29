//! The rows for finite chains, and for reading graphs.

use super::workloads::{Against, Ours, Peer, Workload};
use crate::python::Environment;

pub(super) fn graph_files() -> Vec<Workload> {
    let read = |vertices: usize| Ours::Reading {
        graph: format!("regular:{vertices},10"),
        extension: "txt",
    };
    let name = "graph from an edge list of 10^7 edges, an edge";
    [(Against::Limit(500.0), Some(1.0)), (Against::Ours("10^6 edges", read(200_000)), None)]
        .map(|(against, target)| Workload {
            name: name.into(),
            unit: "ns",
            ours: read(2_000_000),
            against,
            target,
        })
        .into()
}

pub(super) fn finite_chains() -> Vec<Workload> {
    let peer = |name: &'static str, task: &str, input: &str| {
        let args = format!("chains.py {} {task} {input}", name.to_lowercase());
        Against::Peer(Peer { name, environment: Environment::Pip("chains"), args })
    };
    let mut rows = Vec::new();
    for (input, steps, target) in [
        ("dense10", 200_000_000, 4.0),
        ("dense1000", 50_000_000, 2.0),
        ("sparse100000", 50_000_000, 2.0),
    ] {
        for (through, ours) in [
            ("", Ours::Library(format!("simulate {input}"))),
            (", command", Ours::PerStep { input, steps }),
        ] {
            let name = format!("chain {input}, a step{through}");
            rows.push(Workload {
                name,
                unit: "ns",
                ours,
                against: peer("QuantEcon", "simulate", input),
                target: Some(target),
            });
        }
    }
    for (task, words, input, rival, target) in [
        ("stationary", "stationary law", "dense2000", "QuantEcon", Some(6.0)),
        ("stationary", "stationary law, against LU", "dense2000", "SciPy", None),
        ("stationary", "stationary law", "sparse100000", "SciPy", Some(2.0)),
        ("hitting", "hitting times", "sparse100000", "SciPy", Some(2.0)),
        ("classes", "classes and period", "sparse100000", "QuantEcon", Some(5.0)),
        ("fit", "fit to 10^6 steps", "dense100", "deeptime", Some(2.0)),
    ] {
        let (name, ours) =
            (format!("chain {input}, {words}"), Ours::Library(format!("{task} {input}")));
        rows.push(Workload { name, unit: "ms", ours, against: peer(rival, task, input), target });
    }
    rows.push(Workload {
        name: "chain sparse1000000, analyze, command, memory".into(),
        unit: "MB",
        ours: Ours::Megabytes(
            "chain analyze bench-sparse1000000.mtx".into(),
            Some("sparse1000000"),
        ),
        against: Against::Limit(1000.0),
        target: Some(1.0),
    });
    rows
}
