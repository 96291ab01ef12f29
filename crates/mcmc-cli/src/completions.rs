//! `mcmc completions`: a shell's script for completing our arguments.

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::args::Cli;
use crate::outcome::Outcome;

#[derive(Args)]
pub(crate) struct CompletionsArgs {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl CompletionsArgs {
    pub(crate) fn run(&self) -> Result<Outcome> {
        let (mut script, mut outcome) = (Vec::new(), Outcome::default());
        clap_complete::generate(self.shell, &mut Cli::command(), "mcmc", &mut script);
        let script = String::from_utf8(script)?;
        outcome.line(script.trim_end());
        outcome.field("script", script);
        Ok(outcome)
    }
}
