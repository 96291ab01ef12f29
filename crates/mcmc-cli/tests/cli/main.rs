//! The command as its users run it.

mod chain;
mod checkpoints;
mod coloring;
mod count;
mod diagnose;
mod fit;
mod gpu;
mod graph;
mod hardcore;
#[cfg(unix)]
mod manual;
mod outputs;
mod page;
mod perfect;
mod restore;
mod spins;
mod tempering;
mod topics;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

/// An empty folder to run the command in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcmc"));
        command.args(args.split_whitespace()).current_dir(&self.0);
        command
    }

    #[track_caller]
    fn run(&self, args: &str, status: i32) -> Output {
        let output = self.command(args).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "mcmc {args}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    #[track_caller]
    fn json(&self, args: &str, status: i32) -> Value {
        serde_json::from_slice(&self.run(&format!("{args} --json"), status).stdout).unwrap()
    }

    /// Checks that the command fails with a message that has `words`, and prints no result.
    #[track_caller]
    fn refuses(&self, args: &str, status: i32, words: &str) {
        let output = self.run(args, status);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(words) && output.stdout.is_empty(), "mcmc {args}: {message}");
    }
}

/// Checks an estimate to five standard errors: a false alarm rate below 1e-6.
#[track_caller]
fn assert_estimate(result: &Value, name: &str, exact: f64) {
    let figure = |key: &str| result["estimates"][name][key].as_f64().unwrap();
    assert!((figure("mean") - exact).abs() < 5.0 * figure("mcse"), "{result:#}");
    assert_eq!(result["converged"], true);
}
