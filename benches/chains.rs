//! Times `markov-core` on one workload of `cargo xtask bench`, and prints the cost as JSON.
//!
//!     chains TASK INPUT      TASK: simulate, stationary, hitting, classes or fit
//!                            INPUT: dense10, dense1000, …, sparse100000, …
//!     chains write INPUT FILE.mtx

#![expect(clippy::print_stdout, reason = "this is a command")]

use std::hint::black_box;
use std::time::{Duration, Instant};

use markov_core::{Counts, Distribution, Streams, TransitionMatrix};
use mcmc_benches::chain;
use mcmc_formats::{MatrixFormat, Names, OutputFile, write_matrix};

const STEPS: usize = 10_000_000;

/// The median seconds of `task`, each time on a copy that has nothing cached.
fn seconds<T>(chain: &TransitionMatrix, task: impl Fn(&TransitionMatrix) -> T) -> f64 {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || began.elapsed() < Duration::from_secs(1) {
        let (fresh, start) = (chain.clone(), Instant::now());
        black_box(task(&fresh));
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn simulate(chain: &TransitionMatrix, steps: usize) -> Vec<u32> {
    let (start, mut states) = (Distribution::point(chain.states(), 0).unwrap(), vec![0; steps]);
    chain.path(&start, Streams::new(1).chain(0)).unwrap().fill(&mut states);
    states
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let chain = chain(&args[2]);
    let cost = match args[1].as_str() {
        "simulate" => seconds(&chain, |chain| simulate(chain, STEPS)) * 1e9 / STEPS as f64,
        "stationary" => seconds(&chain, |chain| chain.stationary().unwrap()) * 1e3,
        "hitting" => seconds(&chain, |chain| chain.hitting_times(&[0]).unwrap()) * 1e3,
        "classes" => seconds(&chain, |chain| chain.classes()[0].period) * 1e3,
        "fit" => {
            let sequence = [simulate(&chain, 1_000_000)];
            seconds(&chain, |chain| {
                Counts::new(chain.states(), &sequence).unwrap().maximum_likelihood(&[]).unwrap()
            }) * 1e3
        }
        "write" => {
            let (mut file, names) =
                (OutputFile::create(args[3].as_ref()).unwrap(), Names::Numbered(chain.states()));
            write_matrix(&mut file, MatrixFormat::MatrixMarket, &names, |from| {
                chain.row(from).collect()
            })
            .unwrap();
            return file.finish().unwrap();
        }
        other => panic!("there is no task {other}"),
    };
    println!("{{\"cost\": {cost}}}");
}
