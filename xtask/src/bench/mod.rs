//! `cargo xtask bench`: one table of ours, the peer and the ratio, measured in one run.

mod chains;
mod continuous;
mod counting;
mod draws;
mod measure;
mod models;
mod topics;
mod wide;
mod workloads;

use anyhow::{Context, Result, ensure};

pub(crate) use self::continuous::NUTS_MANIFEST;
use self::measure::Bench;
use self::workloads::{Against, Workload};
use crate::shell::{self, cargo};

const MANUAL: &str = "docs/performance.md";
const MARKS: [&str; 2] = ["<!-- begin: cargo xtask bench -->\n", "<!-- end: cargo xtask bench -->"];

pub(crate) fn run(args: &[&str]) -> Result<()> {
    let (flags, words): (Vec<&str>, Vec<&str>) = args.iter().partition(|arg| arg.starts_with('-'));
    ensure!(flags.iter().all(|&flag| flag == "--peers"), "{}", crate::USAGE);
    let install = !flags.is_empty();
    let write = install && words.is_empty();
    let mut workloads = workloads::all();
    workloads.retain(|workload| words.iter().all(|word| workload.name.contains(word)));
    ensure!(!workloads.is_empty(), "no row has those words in its name");

    shell::run(&mut cargo("build --release --quiet"))?;
    shell::run(&mut cargo("build --release --quiet --package mcmc-benches"))?;
    wide::write_inputs()?;
    let bench = Bench { install };
    let mut rows =
        vec![["Workload", "Ours", "Against", "Theirs", "Ratio", "Target"].map(String::from)];
    for workload in &workloads {
        eprintln!("timing {}", workload.name);
        rows.push(row(&bench, workload)?);
    }
    let table = format!("{}\n{}\n", markdown(&rows), measure::machine());
    print!("{table}");
    if rows.iter().any(|row| row[3] == "-") {
        eprintln!(
            "Add --peers to install the missing peers under target/. graph-tool and MALLET need micromamba."
        );
    }
    if write {
        let manual = std::fs::read_to_string(MANUAL)?;
        let (before, rest) =
            manual.split_once(MARKS[0]).context("the manual has no place for the table")?;
        let (_, after) = rest.split_once(MARKS[1]).context("the table in the manual has no end")?;
        std::fs::write(MANUAL, [before, MARKS[0], &table, MARKS[1], after].concat())?;
    }
    Ok(())
}

fn row(bench: &Bench, workload: &Workload) -> Result<[String; 6]> {
    let ours = bench.ours(&workload.ours)?;
    let mut comparable = true;
    let (against, theirs) = match &workload.against {
        Against::Peer(peer) => (peer.name.into(), bench.peer(peer)?),
        Against::Continuous(rival, density) => (rival.name().into(), rival.cost(bench, density)?),
        Against::Topics(rival, fit) => {
            let outcome = rival.against(bench, *fit)?;
            comparable = outcome.comparable;
            (outcome.label, outcome.cost)
        }
        Against::Ours(name, other) => ((*name).into(), Some(bench.ours(other)?)),
        Against::Limit(limit) => ("the limit".into(), Some(*limit)),
    };
    let ratio = theirs.map(|theirs| theirs / ours).filter(|ratio| comparable && !ratio.is_nan());
    let figure = |value: f64| {
        if value.is_nan() { "-".into() } else { format!("{} {}", digits(value), workload.unit) }
    };
    let short = |target| !comparable || ratio.is_some_and(|ratio| ratio < target);
    let missed = |target| if short(target) { ", MISSED" } else { "" };
    Ok([
        workload.name.clone(),
        figure(ours),
        against,
        theirs.map_or("-".into(), figure),
        ratio.map_or(if comparable { "-" } else { "withheld" }.into(), |ratio| {
            format!("{}x", digits(ratio))
        }),
        workload.target.map_or(String::new(), |target| format!("{target}x{}", missed(target))),
    ])
}

/// Three significant digits, or the whole number.
fn digits(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 9.0) as usize)
}

fn markdown(rows: &[[String; 6]]) -> String {
    let widths: [usize; 6] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; 6]| {
        let cells: Vec<String> =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let rule = widths.map(|width| "-".repeat(width));
    rows[..1].iter().chain([&rule]).chain(&rows[1..]).map(line).collect()
}
