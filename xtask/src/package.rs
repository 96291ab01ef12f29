//! `cargo xtask package`: the two ways of installing, tried outside the checkout.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::shell::{cargo, command, json, root, run, target};

pub(crate) fn check() -> Result<()> {
    run(&mut cargo("package --workspace --allow-dirty"))?;
    let outside = tempfile::tempdir()?;
    let (outside, version) = (outside.path(), env!("CARGO_PKG_VERSION"));

    // Until the crates are published, a patch stands in for the registry.
    let mut patch = String::from("[patch.crates-io]\n");
    for name in fs::read_dir(root().join("crates"))? {
        let name = name?.file_name().display().to_string();
        let archive = target().join(format!("package/{name}-{version}.crate"));
        run(command("tar", "-xzf").arg(archive).current_dir(outside))?;
        if name != "mcmc-cli" {
            writeln!(patch, "{name}.path = \"{name}-{version}\"")?;
        }
    }
    fs::create_dir(outside.join(".cargo"))?;
    fs::write(outside.join(".cargo/config.toml"), patch)?;
    install(outside, &["--path", &format!("mcmc-cli-{version}")])?;

    fs::remove_dir_all(outside.join(".cargo"))?;
    install(outside, &["--locked", "--git", &format!("file://{}", root().display()), "mcmc-cli"])
}

fn install(outside: &Path, source: &[&str]) -> Result<()> {
    run(cargo("install --force --root . --target-dir build").args(source).current_dir(outside))?;
    let main_job = "sample hardcore torus:256x256 --lambda 1 --seed 1 --json";
    let result = json(&mut command(outside.join("bin/mcmc"), main_job))?;
    ensure!(result["converged"] == true, "the installed command printed {result}");
    println!("Installed with {}, and ran the main job.", source.join(" "));
    Ok(())
}
