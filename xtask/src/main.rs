//! Development tasks: `cargo xtask bench | ci | doc | gpu | mpi | package | report`.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "this is a command")]

mod bench;
mod mpi;
mod package;
mod python;
mod report;
mod shell;

use anyhow::{Result, bail};

use crate::shell::{cargo, run};

const FUZZ_MANIFEST: &str = "crates/mcmc-formats/fuzz/Cargo.toml";

const USAGE: &str = "\
usage: cargo xtask TASK

  bench [--peers] [WORD...]
        Time the product beside its peers, in the rows whose names have every WORD.
        --peers installs the peers under target/; once there, they always run.
        With --peers and no WORD, the table also replaces that of docs/performance.md.
  ci    Check the formatting, lints and docs, and run the tests.
  doc   Build the API docs in target/doc.
  gpu   Run the tests that need a GPU, for which lavapipe will do.
  mpi   Run four shards under Open MPI's mpirun, and merge them.
  package
        Package every crate, and run the main job from the packages and from the last commit.
  lint-python
        Run ruff and mypy on the peer drivers, installing them under target/.
  report [PAGE...]
        Write pages of --report to target/report, and check and photograph them in Chromium.";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    std::env::set_current_dir(shell::root())?;
    match args.as_slice() {
        ["bench", rest @ ..] => bench::run(rest),
        ["ci"] => ci(),
        ["doc"] => doc(),
        ["gpu"] => run(&mut cargo(
            "test --workspace --features mcmc-cli/gpu --test gpu --test cli --test code -- --ignored",
        )),
        ["mpi"] => mpi::check(),
        ["package"] => package::check(),
        ["lint-python"] => python::lint(),
        ["report", pages @ ..] => report::run(pages),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("{USAGE}"),
    }
}

fn ci() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(cargo("fmt --check --manifest-path").arg(bench::NUTS_MANIFEST))?;
    run(&mut cargo("clippy --workspace --all-targets --all-features --locked -- -D warnings"))?;
    run(cargo("fmt --check --manifest-path").arg(FUZZ_MANIFEST))?;
    let lint_fuzz = format!("clippy --locked --manifest-path {FUZZ_MANIFEST} -- -D warnings");
    run(cargo(&lint_fuzz).env("CARGO_TARGET_DIR", shell::target()))?;
    doc()?;
    run(&mut cargo("test --workspace"))
}

fn doc() -> Result<()> {
    run(cargo("doc --workspace --lib --no-deps --all-features --exclude mcmc-benches --exclude mcmc-manual")
        .env("RUSTDOCFLAGS", "-D warnings"))
}
