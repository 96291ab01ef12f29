//! The rows that guard against cliffs: small jobs, awkward inputs, and ten times the usual size.

use std::fmt::Write;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::workloads::{Against, Ours, Peer, Workload};
use crate::python::Environment;
use crate::shell::target;

const POWER_LAW: &str = "bench-power-law.txt";
const TABLE: &str = "bench-wide.csv";
const PREDICTORS: usize = 100;

pub(super) fn rows() -> Vec<Workload> {
    [whole_jobs(), awkward_graphs(), measuring(), tenfold()].into_iter().flatten().collect()
}

/// Writes a graph of 10,000 vertices by preferential attachment, and a table of 3,000 rows.
pub(super) fn write_inputs() -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut edges, mut ends) = (String::new(), vec![0]);
    for vertex in 1..10_000 {
        for other in [(); 3].map(|()| ends[rng.random_range(0..ends.len())]) {
            writeln!(edges, "{vertex} {other}")?;
            ends.extend([vertex, other]);
        }
    }
    let mut table: String = (0..PREDICTORS).map(|column| format!("x{column},")).collect();
    table += "y\n";
    for _ in 0..3000 {
        let row = [(); PREDICTORS].map(|()| rng.random_range(-1.0..1.0_f64));
        let odds = (row.iter().sum::<f64>() / 5.0).exp();
        table.extend(row.map(|x| format!("{x:.4},")));
        writeln!(table, "{}", u8::from(rng.random_bool(odds / (1.0 + odds))))?;
    }
    std::fs::write(target().join(POWER_LAW), edges)?;
    Ok(std::fs::write(target().join(TABLE), table)?)
}

fn shown(args: &str) -> String {
    let words = [
        ("sample ", ""),
        ("--colors ", "q="),
        ("--beta ", "β="),
        ("--lambda ", "λ="),
        (POWER_LAW, "power law"),
    ];
    words.into_iter().fold(args.into(), |name: String, (from, to)| name.replace(from, to))
}

/// Default settings, until converged.
fn whole_jobs() -> Vec<Workload> {
    let row = |name: String, args: &str, limit| Workload {
        name,
        unit: "ms",
        ours: Ours::Milliseconds(format!("{args} --threads 1")),
        against: Against::Limit(limit),
        target: Some(1.0),
    };
    let small = [
        "sample hardcore grid:20x20",
        "sample coloring petersen --colors 300",
        "sample ising torus:16x16 --beta 0.3",
        "count hardcore grid:8x8",
        "audit coloring cycle:5 --colors 4",
    ];
    let awkward = [
        "sample hardcore petersen --lambda 1e-6",
        "sample hardcore grid:31x33 --lambda 50",
        "sample hardcore torus:256x256 --samples 2000 --out bench-samples.npy",
        "sample coloring regular:1000,3 --colors 3",
        "sample coloring bipartite:1x100000 --colors 300",
        &format!("sample coloring {POWER_LAW} --colors 100"),
        &format!("sample potts {POWER_LAW} --colors 300 --beta 5"),
        "sample potts torus:64x64 --colors 20 --beta 2.2",
    ];
    let fit = format!("fit {TABLE} --response y --family logistic --predictors .");
    let name = |args: &str| shown(args.trim_end_matches(" --out bench-samples.npy"));
    let small = small.map(|args| row(format!("small job: {}", name(args)), args, 50.0));
    let awkward = awkward.map(|args| row(format!("whole job: {}", name(args)), args, 5000.0));
    let fit = row(format!("whole job: logistic fit, 3,000 rows x {PREDICTORS}"), &fit, 5000.0);
    small.into_iter().chain(awkward).chain([fit]).collect()
}

fn per_update(model: &str, sweeps: u64, thin: u64) -> Ours {
    Ours::PerUpdate(format!(
        "sample {model} --sweeps {sweeps} --warmup 0 --thin {thin} --threads 1"
    ))
}

fn awkward_graphs() -> Vec<Workload> {
    let row = |(graph, chains, sweeps): (&str, usize, u64)| Workload {
        name: format!("hardcore {graph} λ=1, --chains {chains}"),
        unit: "ns",
        ours: per_update(&format!("hardcore {graph} --chains {chains}"), sweeps, 10),
        against: Against::Peer(Peer {
            name: "dwave-samplers",
            environment: Environment::Pip("samplers"),
            args: format!("samplers.py dwave-gibbs {graph} 1"),
        }),
        target: Some(2.0),
    };
    [
        ("torus:101x99", 3, 100_000),
        ("grid:3x3001", 65, 5000),
        ("bipartite:1x10000", 1, 50_000),
        ("complete:300", 1, 2_000_000),
        ("complete:300", 64, 30_000),
    ]
    .map(row)
    .into()
}

/// Measuring is to cost no more than the sweep.
fn measuring() -> Vec<Workload> {
    let row = |(model, sweeps): (&str, u64)| Workload {
        name: format!("{}, measuring every sweep", shown(model)),
        unit: "ns",
        ours: per_update(model, sweeps, 1),
        against: Against::Ours("every 100th", per_update(model, sweeps, 100)),
        target: Some(0.5),
    };
    [
        ("hardcore torus:256x256", 20_000),
        ("coloring regular:1000,4 --colors 300", 4000),
        ("potts torus:256x256 --colors 300 --beta 0.3", 1000),
    ]
    .map(row)
    .into()
}

fn tenfold() -> Vec<Workload> {
    let row = |(model, graphs, sweeps): (&str, [&'static str; 2], u64)| {
        let on = |graph: &str, sweeps| per_update(&model.replace("{}", graph), sweeps, 10);
        Workload {
            name: format!("{}, ten times the size", shown(&model.replace("{}", graphs[1]))),
            unit: "ns",
            ours: on(graphs[1], sweeps / 10),
            against: Against::Ours(graphs[0], on(graphs[0], sweeps)),
            target: Some(0.5),
        }
    };
    [
        ("hardcore {}", ["torus:1001x999", "torus:3163x3161"], 5000),
        ("hardcore {}", ["regular:10000,3", "regular:100000,3"], 20_000),
        ("coloring {} --colors 13", ["regular:10000,6", "regular:100000,6"], 4000),
    ]
    .map(row)
    .into()
}
