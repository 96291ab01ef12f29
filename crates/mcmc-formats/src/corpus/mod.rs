//! Corpora: documents as text, or as bags of words.

mod bags;
mod filter;
mod folder;
mod format;
mod lda_c;
mod table;
mod text;
mod uci;
mod words;

use std::path::{Path, PathBuf};

pub use self::format::CorpusFormat;
use self::text::Collector;
use crate::read::{Fault, Parsed, Stream, push, refuse};
use crate::{Names, ReadError, Separator};

/// Each document takes memory, even if it is empty.
const MAX_DOCUMENTS: u64 = 100_000_000;

/// Documents as numbered words.
///
/// There is at least one document, and at least one token unless [`CorpusOptions::known`] is given.
#[derive(Clone, Debug, PartialEq)]
pub struct CorpusFile {
    /// The format that was read.
    pub format: CorpusFormat,
    /// The word that each id stands for.
    pub vocabulary: Vec<String>,
    /// The id of every token, document after document. There are fewer than 2^31.
    pub words: Vec<u32>,
    /// Where each document ends in `words`. Empty documents keep their place.
    pub ends: Vec<usize>,
    /// The documents: the paths within a folder, or else numbers from 1.
    pub names: Names,
    /// The tokens that were left out.
    pub dropped: Dropped,
    /// What the reader decided or passed over, for the user to see.
    pub notes: Vec<String>,
}

/// How many tokens were left out, for each reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dropped {
    /// On the stop list.
    pub stop_words: u64,
    /// Without a letter.
    pub numbers: u64,
    /// In too few documents.
    pub rare: u64,
    /// In too many documents.
    pub common: u64,
    /// Not in a fixed vocabulary.
    pub unknown: u64,
}

/// The words that say nothing of a topic.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum StopWords {
    /// English function words and single letters. They are dropped from text alone, and only if a
    /// word of two letters or more is left.
    #[default]
    English,
    /// No word.
    None,
    /// The words of a file, in which `#` opens a comment.
    File(PathBuf),
}

/// What a corpus does not say of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CorpusOptions {
    /// By default it follows from the name and the first lines.
    pub format: Option<CorpusFormat>,
    /// The column of a table that has the text. By default, the one that plainly does.
    pub column: Option<String>,
    /// What separates the cells of a table.
    pub separator: Option<Separator>,
    /// A file with a word a line: what the ids of a bag of words stand for, or the only words to
    /// take from text.
    pub vocabulary: Option<PathBuf>,
    /// The vocabulary of a fitted model. Ids follow it, other words are dropped, and no stop list
    /// or cut-off removes any of its words.
    pub known: Option<Vec<String>>,
    /// The words to drop.
    pub stop_words: StopWords,
    /// Drops the words that are in fewer documents. The default for text is 2 to 5, growing with
    /// the corpus; a small corpus and a bag of words have none.
    pub min_documents: Option<usize>,
    /// Drops the words that are in a larger share of the documents that have words. The default
    /// for text is a half; a small corpus and a bag of words have none.
    pub max_share: Option<f64>,
}

impl CorpusFile {
    /// Reads a folder, a file, which may be compressed with gzip, or standard input for `-`.
    ///
    /// # Errors
    /// Fails if a file cannot be read, if it is malformed, ambiguous, empty or past a limit, if an
    /// option does not apply to it, or if no word is left.
    pub fn read(path: &Path, options: &CorpusOptions) -> Result<Self, ReadError> {
        let stdin = path == Path::new("-");
        let name = if stdin { "standard input".into() } else { path.display().to_string() };
        let in_file = |fault: Fault| fault.in_file(&name);
        let folder = !stdin && path.is_dir();
        let told = format::told(path, folder, options).map_err(in_file)?;
        let mut corpus = if folder {
            folder::read(path, Collector::new(options)?)?
        } else {
            let stream = Stream::open(path)?;
            match told.unwrap_or_else(|| format::sniff(path, stream.head())) {
                CorpusFormat::LdaC => lda_c::read(stream, options)?,
                CorpusFormat::Uci => uci::read(stream, options)?,
                CorpusFormat::Table => table::read(stream, Collector::new(options)?)?,
                CorpusFormat::Text => text::read(stream, Collector::new(options)?)?,
            }
        };
        corpus.finish(options).map_err(in_file)?;
        Ok(corpus)
    }

    fn new(format: CorpusFormat) -> Self {
        Self {
            format,
            vocabulary: Vec::new(),
            words: Vec::new(),
            ends: Vec::new(),
            names: Names::Numbered(0),
            dropped: Dropped::default(),
            notes: Vec::new(),
        }
    }

    fn end_document(&mut self, end: usize, line: Option<usize>) -> Parsed<()> {
        if self.ends.len() as u64 == MAX_DOCUMENTS {
            refuse!(line, "the corpus has more than the limit of {MAX_DOCUMENTS} documents");
        }
        push(&mut self.ends, end, line)
    }

    fn documents(&self) -> impl Iterator<Item = &[u32]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.words[start..end])
    }

    fn finish(&mut self, options: &CorpusOptions) -> Parsed<()> {
        if self.ends.is_empty() {
            refuse!(1, "the corpus is empty: it has no documents");
        }
        if options.known.is_none() {
            filter::cut_off(self, options);
            if self.words.is_empty() {
                return Err(self.wordless());
            }
        }
        if let Names::Numbered(count) = &mut self.names {
            *count = self.ends.len();
        }
        let empty = self.documents().filter(|document| document.is_empty()).count();
        if empty > 0 {
            let all = self.ends.len();
            self.notes.push(format!("no word is left in {empty} of the {all} documents"));
        }
        self.words.shrink_to_fit();
        Ok(())
    }

    fn wordless(&self) -> Fault {
        let Dropped { stop_words, numbers, rare, common, unknown } = self.dropped;
        let reasons = [
            (stop_words, "as stop words"),
            (numbers, "as numbers"),
            (rare, "as too rare"),
            (common, "as too common"),
            (unknown, "as not in the vocabulary"),
        ];
        let reasons = reasons.iter().filter(|(tokens, _)| *tokens > 0);
        let reasons: Vec<_> = reasons.map(|(tokens, why)| format!("{tokens} {why}")).collect();
        if reasons.is_empty() {
            return Fault::new(1, "the corpus is empty: no document has a word");
        }
        Fault::new(None, format!("every token is dropped: {}", reasons.join(", ")))
    }
}

/// The number of tokens after `more` of them, if a sampler's counters can hold it.
fn counted(tokens: usize, more: u64, line: usize) -> Parsed<usize> {
    match i32::try_from(more.saturating_add(tokens as u64)) {
        Ok(tokens) => Ok(tokens as usize),
        Err(_) => refuse!(line, "the corpus has more than the limit of {} tokens", i32::MAX),
    }
}
