//! Python environments under `target/`.

use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{command, run, target};

/// An environment with the packages of `benches/peers/NAME.txt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Environment {
    Pip(&'static str),
    /// Needs `micromamba`.
    Conda(&'static str),
}

impl Environment {
    fn name(self) -> &'static str {
        let (Self::Pip(name) | Self::Conda(name)) = self;
        name
    }

    /// Whether the installer is there.
    pub(crate) fn can_install(self) -> bool {
        matches!(self, Self::Pip(_)) || command("micromamba", "--version").output().is_ok()
    }

    fn folder(self) -> PathBuf {
        target().join("python").join(self.name())
    }

    fn requirements(self) -> String {
        format!("benches/peers/{}.txt", self.name())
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
            if let Self::Conda(_) = self {
                let create = format!(
                    "create --quiet --yes --channel conda-forge --file {} --prefix",
                    self.requirements()
                );
                run(command("micromamba", &create).arg(self.folder()))?;
            } else {
                run(command("python3", "-m venv --clear").arg(self.folder()))?;
                run(command(self.interpreter(), "-m pip install --quiet --requirement")
                    .arg(self.requirements()))?;
            }
            std::fs::copy(self.requirements(), self.folder().join("installed.txt"))?;
        }
        Ok(self.interpreter())
    }
}

pub(crate) fn lint() -> Result<()> {
    let python = Environment::Pip("lint").install()?;
    ["ruff check", "ruff format --check", "mypy"].into_iter().try_for_each(|tool| {
        run(command(&python, &format!("-m {tool} .")).current_dir("benches/peers"))
    })
}
