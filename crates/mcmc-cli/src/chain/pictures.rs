//! A chain's diagram, and the plot of its convergence.

use anyhow::Result;
use markov_core::{Chain, Distribution, Time};
use mcmc_formats::{Plot, Series, write_chain_diagram};

use super::analysis::Analysis;
use super::matrix::Named;
use super::questions::Evolving;
use crate::files::Output;
use crate::outcome::Outcome;

/// The most starts that are plotted.
const STARTS: usize = 6;
/// A curve ends at this distance.
const CLOSE: f64 = 1e-8;
/// Up to this many states, any span of time is cheap. A larger chain is followed for so many entries.
const SMALL: usize = 300;
const WORK: f64 = 1e9;

pub(crate) fn diagram<T: Time>(
    output: Option<Output>,
    named: &Named<T>,
    analysis: &Analysis,
    outcome: &mut Outcome,
) -> Result<()> {
    let Some(output) = output else { return Ok(()) };
    let chain = &named.chain;
    let mut masses = vec![0.0; chain.states()];
    for (class, law) in chain.closed_classes().zip(analysis.laws.iter().flatten()) {
        class
            .states
            .iter()
            .zip(law.probabilities())
            .for_each(|(&state, &mass)| masses[state] = mass);
    }
    let moves: Vec<_> = (0..chain.states())
        .flat_map(|from| chain.row(from).map(move |(to, value)| (from, to, value)))
        .collect();
    outcome.line(format!("Drew the chain in {}.", output.path.display()));
    output.complete(|file| write_chain_diagram(file, &named.names, &moves, &masses))
}

pub(crate) fn convergence<T: Time>(
    output: Option<Output>,
    named: &Named<T>,
    analysis: &Analysis,
    start: Option<usize>,
    outcome: &mut Outcome,
) -> Result<()>
where
    Chain<T>: Evolving,
{
    let Some(output) = output else { return Ok(()) };
    let (chain, states) = (&named.chain, named.chain.states());
    let count = states.min(STARTS);
    let starts = start.map_or_else(
        || (0..count).map(|number| number * (states - 1) / (count - 1).max(1)).collect(),
        |start| vec![start],
    );
    let entries: usize = (0..states).map(|from| chain.row(from).len()).sum();
    let last_tick = match chain.closed_classes().all(|class| class.period == 1) {
        false => 64.0,
        true if states <= SMALL => 1e18,
        true => (WORK / entries as f64).max(64.0),
    };
    let (tick, growth) = (chain.tick(), if states <= 100 { 0.125 } else { 1.0 });
    let mut series = Vec::new();
    for start in starts {
        let Some(limit) = analysis.limit(named, start) else { return Ok(()) };
        let (mut law, mut ticks, mut points) =
            (Distribution::point(states, start)?, 0.0, Vec::new());
        while ticks <= last_tick && points.last().is_none_or(|&(_, distance)| distance > CLOSE) {
            points.push((ticks * tick, law.distance(&limit)?));
            let more = if ticks < 64.0 { 1.0 } else { f64::floor(ticks * growth) };
            (law, ticks) = (chain.law_after(&law, more * tick)?, ticks + more);
        }
        // A start that is its own limit has no curve.
        series.extend((points.len() > 1).then(|| Series {
            name: format!("from {}", named.names.get(start)),
            points,
            errors: Vec::new(),
        }));
    }
    let plot = Plot {
        title: "Distance from stationarity".into(),
        x_label: if T::CONTINUOUS { "time" } else { "steps" }.into(),
        y_label: "total variation".into(),
        log_x: series
            .iter()
            .flat_map(|series| series.points.last())
            .any(|&(time, _)| time > 3000.0 * tick),
        log_y: true,
        series,
    };
    outcome.line(format!("Plotted its convergence in {}.", output.path.display()));
    output.complete(|file| plot.write_svg(file))
}
