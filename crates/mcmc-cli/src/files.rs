//! The files that a command writes.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcmc_formats::OutputFile;

/// An output, with the name that the user gave it.
pub(crate) struct Output {
    pub path: PathBuf,
    pub file: OutputFile,
}

impl Output {
    /// Begins each file that was asked for, so that a bad path fails before the work.
    pub(crate) fn create_all<const N: usize>(
        paths: [Option<&Path>; N],
    ) -> Result<[Option<Self>; N]> {
        let mut outputs: [Option<Self>; N] = [const { None }; N];
        for (slot, path) in paths.into_iter().enumerate() {
            let Some(path) = path else { continue };
            ensure!(
                path != Path::new("-"),
                "standard output carries the result, so '-' cannot be an output file"
            );
            let file = OutputFile::create(path).with_context(|| cannot_write(path))?;
            let taken = outputs.iter().flatten().any(|other| other.file.target() == file.target());
            ensure!(!taken, "{} is named for two outputs", path.display());
            outputs[slot] = Some(Self { path: path.to_owned(), file });
        }
        Ok(outputs)
    }

    /// Writes the rest of the file, and puts it in place.
    pub(crate) fn complete(
        mut self,
        write: impl FnOnce(&mut OutputFile) -> io::Result<()>,
    ) -> Result<()> {
        write(&mut self.file)
            .and_then(|()| self.file.finish())
            .with_context(|| cannot_write(&self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The extension, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
