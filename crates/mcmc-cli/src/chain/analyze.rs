//! `mcmc chain analyze`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use markov_core::{Continuous, Discrete};

use super::matrix::{self, MatrixArgs};
use super::questions::Questions;
use crate::outcome::Outcome;

#[derive(Args)]
pub(crate) struct AnalyzeArgs {
    #[command(flatten)]
    input: MatrixArgs,

    /// Write the matrix as it was understood; with --time, write P(t) instead
    #[arg(long, value_name = "MATRIX")]
    out: Option<PathBuf>,

    #[command(flatten)]
    questions: Questions,
}

pub(crate) fn run(args: &AnalyzeArgs, json: bool) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let (input, out) = (args.input.matrix.as_path(), args.out.as_deref());
    if args.input.rates {
        let named = args.input.reading.read::<Continuous>(input, &mut outcome)?;
        let (asked, out) = args.questions.check::<Continuous>(&named.names, out, [input])?;
        asked.answer(&named, json, &mut outcome)?;
        match args.questions.time.filter(|_| out.is_some()) {
            Some(time) => matrix::write(
                out,
                &named.chain.transition_matrix(time)?,
                &named.names,
                &format!("P({time})"),
                &mut outcome,
            )?,
            None => matrix::write(out, &named.chain, &named.names, "the rates", &mut outcome)?,
        }
    } else {
        let named = args.input.reading.read::<Discrete>(input, &mut outcome)?;
        let (asked, out) = args.questions.check::<Discrete>(&named.names, out, [input])?;
        asked.answer(&named, json, &mut outcome)?;
        matrix::write(out, &named.chain, &named.names, "the matrix", &mut outcome)?;
    }
    Ok(outcome)
}
