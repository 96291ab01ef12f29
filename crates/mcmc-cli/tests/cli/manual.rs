//! The manual's commands run as they stand, and print what it shows.
//!
//! Each page has a folder with the files of `docs/data`. `UPDATE_MANUAL=1` rewrites the outputs.

use std::path::Path;
use std::process::Command;

use mcmc_manual::{DOCS, blocks, pages};
use rayon::prelude::*;

use crate::Desk;

/// Stand-ins: building is tested elsewhere, and four ranks need no MPI.
const PRELUDE: &str = r#"
exec 2>&1
cargo() { :; }
mpirun() { shift 2; for rank in 0 1 2 3; do OMPI_COMM_WORLD_RANK=$rank "$@"; done; }
export SLURM_ARRAY_TASK_ID=0 SLURM_CPUS_PER_TASK=1
"#;

/// Whether a script succeeds, and what it prints.
fn shell(desk: &Desk, script: &str) -> (bool, String) {
    let folder = Path::new(env!("CARGO_BIN_EXE_mcmc")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-ec", &format!("{PRELUDE}{script}")])
        .env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
        .current_dir(&desk.0)
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

/// The block with the present output under each of its commands.
fn replayed(desk: &Desk, block: &str) -> String {
    let replay = |command: &str| format!("$ {command}\n{}", shell(desk, command).1);
    let all: Vec<String> =
        block.lines().filter_map(|line| line.strip_prefix("$ ")).map(replay).collect();
    all.concat().trim_end().to_owned()
}

#[test]
fn every_page_runs() {
    pages().par_iter().for_each(|path| {
        let (desk, page) = (Desk::new(), std::fs::read_to_string(path).unwrap());
        for file in std::fs::read_dir(Path::new(DOCS).join("data")).unwrap().flatten() {
            std::fs::copy(file.path(), desk.0.path().join(file.file_name())).unwrap();
        }
        let mut updated = page.clone();
        for (kind, block) in blocks(&page) {
            if kind == "sh" {
                let (succeeded, output) = shell(&desk, block);
                assert!(succeeded, "{}:\n{block}\n{output}", path.display());
            } else if kind == "console" {
                let found = replayed(&desk, block);
                assert!(
                    found == block || std::env::var_os("UPDATE_MANUAL").is_some(),
                    "{} should have:\n{found}",
                    path.display()
                );
                updated = updated.replacen(block, &found, 1);
            }
        }
        if updated != page {
            std::fs::write(path, updated).unwrap();
        }
    });
}

#[test]
fn completions_are_a_script_that_knows_the_options() {
    let (succeeded, output) =
        shell(&Desk::new(), "mcmc completions bash > script; bash -n script; cat script");
    assert!(succeeded && output.contains("--marginals") && output.contains("swendsen-wang"));
}
