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
    /// None may be the `input`.
    pub(crate) fn create_all<const N: usize>(
        paths: [Option<&Path>; N],
        input: Option<&Path>,
    ) -> Result<[Option<Self>; N]> {
        let mut outputs: [Option<Self>; N] = [const { None }; N];
        let input = input.and_then(|input| input.canonicalize().ok());
        for (slot, path) in paths.into_iter().enumerate() {
            let Some(path) = path else { continue };
            ensure!(
                path != Path::new("-"),
                "standard output carries the result, so '-' cannot be an output file"
            );
            let is_input = input.is_some() && path.is_file() && path.canonicalize().ok() == input;
            ensure!(!is_input, "{} is the input, so it cannot be an output", path.display());
            let file = OutputFile::create(path).with_context(|| cannot_write(path))?;
            let taken = outputs.iter().flatten().any(|other| other.file.target() == file.target());
            ensure!(!taken, "{} is named for two outputs", path.display());
            outputs[slot] = Some(Self { path: path.to_owned(), file });
        }
        Ok(outputs)
    }

    /// Writes the rest of the file, and puts it in place.
    pub(crate) fn complete(
        self,
        write: impl FnOnce(&mut OutputFile) -> io::Result<()>,
    ) -> Result<()> {
        self.try_complete(|file| Ok(write(file)?))
    }

    /// As [`Output::complete`], for a writer that may also refuse what it is given.
    pub(crate) fn try_complete(
        mut self,
        write: impl FnOnce(&mut OutputFile) -> Result<()>,
    ) -> Result<()> {
        write(&mut self.file)
            .and_then(|()| Ok(self.file.finish()?))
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
