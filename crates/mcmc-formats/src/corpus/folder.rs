//! A folder with a document in each file.

use std::path::{Path, PathBuf};

use super::CorpusFile;
use super::text::Collector;
use crate::read::{Fault, Stream};
use crate::{Names, ReadError};

/// Reads the files in and below `folder`, in the order of their paths.
pub(super) fn read(folder: &Path, mut collector: Collector<'_>) -> Result<CorpusFile, ReadError> {
    let mut files = Vec::new();
    gather(folder, &mut files)?;
    if files.is_empty() {
        let fault = Fault::new(None, "the corpus is empty: the folder has no files");
        return Err(fault.in_file(&folder.display().to_string()));
    }
    files.sort();
    for file in &files {
        Stream::open(file)?.parse_lines(|text, line| collector.add(text, line))?;
        collector.end_document(None).map_err(|fault| fault.in_file(&file.display().to_string()))?;
    }
    let name = |file: &PathBuf| {
        let parts = file.strip_prefix(folder).unwrap_or(file).iter();
        Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
    };
    collector.corpus.names = Names::Listed(files.iter().map(name).collect());
    Ok(collector.finish())
}

/// Passes over hidden files, and links to folders, which may lead in a circle.
fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    let failure = |source| ReadError::Io { file: folder.display().to_string(), source };
    for entry in folder.read_dir().map_err(failure)? {
        let entry = entry.map_err(failure)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || matches!(&*name, "thumbs.db" | "desktop.ini") {
            continue;
        } else if entry.file_type().map_err(failure)?.is_dir() {
            gather(&entry.path(), files)?;
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(())
}
