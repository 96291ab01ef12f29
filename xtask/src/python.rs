//! Python environments under `target/`.

use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{command, run, target};

/// A virtual environment with the packages of `benches/peers/NAME.txt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Environment(pub &'static str);

impl Environment {
    fn folder(self) -> PathBuf {
        target().join("python").join(self.0)
    }

    fn requirements(self) -> String {
        format!("benches/peers/{}.txt", self.0)
    }

    fn interpreter(self) -> PathBuf {
        self.folder().join(if cfg!(windows) { "Scripts/python" } else { "bin/python" })
    }

    /// The interpreter, if the present requirements are installed.
    pub(crate) fn installed(self) -> Option<PathBuf> {
        let done = std::fs::read(self.folder().join("installed.txt")).ok()?;
        (done == std::fs::read(self.requirements()).ok()?).then(|| self.interpreter())
    }

    pub(crate) fn install(self) -> Result<PathBuf> {
        if self.installed().is_none() {
            eprintln!("installing {}", self.requirements());
            run(command("python3", "-m venv --clear").arg(self.folder()))?;
            run(command(self.interpreter(), "-m pip install --quiet --requirement")
                .arg(self.requirements()))?;
            std::fs::copy(self.requirements(), self.folder().join("installed.txt"))?;
        }
        Ok(self.interpreter())
    }
}

pub(crate) fn lint() -> Result<()> {
    let python = Environment("lint").install()?;
    ["ruff check", "ruff format --check", "mypy"].into_iter().try_for_each(|tool| {
        run(command(&python, &format!("-m {tool} .")).current_dir("benches/peers"))
    })
}
