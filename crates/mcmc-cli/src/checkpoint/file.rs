//! What a checkpoint file holds.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use mcmc_formats::OutputFile;
use mcmc_kernels::stored::{self, Archive, Stored, StoredError};
use mcmc_kernels::stored_fields;

const KIND: &[u8; 8] = b"MCMC.RUN";
const VERSION: u32 = 1;

#[derive(Default)]
pub(super) struct Checkpoint {
    /// The command's arguments, with its seed.
    pub arguments: Vec<String>,
    /// Where the command ran, as seen from the checkpoint's folder.
    pub folder: String,
    pub inputs: Vec<(String, Mark)>,
    /// The states of each point of a range, or of the only one. A second state is of tempering,
    /// which took over from the first.
    pub runs: Vec<Vec<Vec<u8>>>,
    /// The part of the file of draws that the states have made, and the iterations in it.
    pub draws: (Mark, u64),
    /// Whether the command has ended without being cut short.
    pub finished: bool,
}
stored_fields!(Checkpoint: arguments, folder, inputs, runs, draws, finished);

impl Checkpoint {
    pub(super) fn load(path: &Path) -> Result<Self> {
        let bytes = File::open(path)
            .and_then(|file| stored::read(KIND, file))
            .with_context(|| format!("cannot read {}", path.display()))?;
        let mut checkpoint = Self::default();
        Archive::open(KIND, VERSION, &bytes)
            .and_then(|mut archive| checkpoint.store(&mut archive))
            .with_context(|| unusable(path))?;
        Ok(checkpoint)
    }

    pub(super) fn save(&mut self, path: &Path) -> Result<()> {
        let (mut archive, mut file) = (Archive::create(KIND, VERSION), OutputFile::create(path)?);
        self.store(&mut archive)?;
        file.write_all(&archive.seal())?;
        Ok(file.finish()?)
    }
}

pub(super) fn unusable(path: &Path) -> String {
    format!("{} is not a checkpoint that can be resumed", path.display())
}

/// A run's state, as one of [`Checkpoint::runs`].
pub(super) fn write_state(run: &mut dyn Stored) -> Result<Vec<u8>> {
    let mut archive = Archive::create(KIND, VERSION);
    run.store(&mut archive)?;
    Ok(archive.seal())
}

pub(super) fn read_state(run: &mut dyn Stored, state: &[u8]) -> Result<(), StoredError> {
    run.store(&mut Archive::open(KIND, VERSION, state)?)
}

/// The length and CRC-32 of some bytes, by which a change in them shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub bytes: u64,
    checksum: u32,
}
stored_fields!(Mark: bytes, checksum);

impl Mark {
    /// The mark of these bytes followed by those of `more`.
    pub(super) fn extend(mut self, more: impl Read) -> io::Result<Self> {
        let mut more = BufReader::with_capacity(1 << 16, more);
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        while let bytes @ [_, ..] = more.fill_buf()? {
            hasher.update(bytes);
            let length = bytes.len();
            self.bytes += length as u64;
            more.consume(length);
        }
        Ok(Self { checksum: hasher.finalize(), ..self })
    }

    /// Adds a file, or a folder's files with their names. Like the readers, it passes over hidden ones.
    pub(super) fn extend_by_path(self, path: &Path) -> io::Result<Self> {
        if !path.is_dir() {
            return self.extend(File::open(path)?);
        }
        let names = path.read_dir()?.map(|entry| entry.map(|entry| entry.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        names.sort();
        names.iter().try_fold(self, |mark, name| {
            mark.extend(name.as_encoded_bytes())?.extend_by_path(&path.join(name))
        })
    }
}
