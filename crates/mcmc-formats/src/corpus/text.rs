//! From the text of documents to numbered words.

use foldhash::{HashMap, HashSet};

use super::words::{check_encoding, normal, split, stop_list, vocabulary};
use super::{CorpusFile, CorpusFormat, CorpusOptions, StopWords, counted, filter, format};
use crate::ReadError;
use crate::read::{Fault, Interner, Parsed, Stream, push};

/// Fewer numbers than this say nothing of what a file is.
const FEW_NUMBERS: u64 = 20;

/// What becomes of a spelling.
#[derive(Clone, Copy)]
enum Fate {
    Word(u32),
    /// On the English list, which may yet be waived.
    Doubtful(u32),
    Stop,
    Number,
    Unknown,
}

/// Takes documents piece by piece, and holds only their ids.
pub(super) struct Collector<'a> {
    pub options: &'a CorpusOptions,
    pub corpus: CorpusFile,
    /// Each spelling is judged once, so that a token costs one look-up.
    spellings: Interner,
    fates: Vec<Fate>,
    ids: HashMap<String, u32>,
    stop_list: HashSet<String>,
    fixed: bool,
    /// Whether a word has come that makes the corpus more than `a a b` or `to be or not to be`.
    wordy: bool,
}

/// Reads a document a line.
pub(super) fn read(
    stream: Stream<'_>,
    mut collector: Collector<'_>,
) -> Result<CorpusFile, ReadError> {
    if collector.options.format.is_none() {
        collector.corpus.notes.extend(format::table_note(stream.head()));
    }
    let (name, told) = (stream.name().to_owned(), collector.options.format.is_some());
    stream.parse_lines(|text, line| {
        collector.add(text, line).and_then(|()| collector.end_document(line))
    })?;
    let CorpusFile { words, dropped, .. } = &collector.corpus;
    let others = words.len() as u64 + dropped.stop_words + dropped.unknown;
    // Files of graphs and of figures have a few words too, in their comments and exponents.
    if !told && others >= 1 && dropped.numbers >= others.max(FEW_NUMBERS) {
        let cause = format!(
            "{} of its {} tokens are numbers, so it seems not to be prose; if it is, use --format text",
            dropped.numbers,
            dropped.numbers + others
        );
        return Err(Fault::new(None, cause).in_file(&name));
    }
    Ok(collector.finish())
}

impl<'a> Collector<'a> {
    pub(super) fn new(options: &'a CorpusOptions) -> Result<Self, ReadError> {
        let mut collector = Self {
            options,
            corpus: CorpusFile::new(CorpusFormat::Text),
            spellings: Interner::default(),
            fates: Vec::new(),
            ids: HashMap::default(),
            stop_list: stop_list(&options.stop_words)?,
            fixed: options.known.is_some() || options.vocabulary.is_some(),
            wordy: false,
        };
        if let Some(known) = &options.known {
            collector.corpus.vocabulary.clone_from(known);
            collector.ids.extend(known.iter().cloned().zip(0..));
            for (word, id) in known.iter().zip(0..) {
                collector.ids.entry(normal(word)).or_insert(id);
            }
        } else if let Some(path) = &options.vocabulary {
            for word in vocabulary(path, false)? {
                collector.id(normal(&word));
            }
        }
        Ok(collector)
    }

    /// Adds text that begins on `line` to the present document.
    pub(super) fn add(&mut self, text: &str, line: usize) -> Parsed<()> {
        check_encoding(text, line)?;
        split(text, |spelling| {
            let number = self.spellings.number(spelling, line)? as usize;
            if number == self.fates.len() {
                let fate = self.judge(normal(spelling));
                self.fates.push(fate);
            }
            match self.fates[number] {
                Fate::Word(id) => push(&mut self.corpus.words, id, line)?,
                Fate::Doubtful(id) if !self.wordy => push(&mut self.corpus.words, id, line)?,
                Fate::Doubtful(_) | Fate::Stop => self.corpus.dropped.stop_words += 1,
                Fate::Number => self.corpus.dropped.numbers += 1,
                Fate::Unknown => self.corpus.dropped.unknown += 1,
            }
            Ok(())
        })?;
        counted(self.corpus.words.len(), 0, line).map(drop)
    }

    pub(super) fn end_document(&mut self, line: impl Into<Option<usize>>) -> Parsed<()> {
        self.corpus.end_document(self.corpus.words.len(), line.into())
    }

    pub(super) fn finish(mut self) -> CorpusFile {
        if self.wordy {
            filter::drop_listed(&mut self.corpus, &self.stop_list);
        } else if self.fates.iter().any(|fate| matches!(fate, Fate::Doubtful(_))) {
            self.corpus.notes.push("stop words are kept, since there are hardly any others".into());
        }
        self.corpus
    }

    fn judge(&mut self, word: String) -> Fate {
        if let Some(&id) = self.ids.get(&word).filter(|_| self.fixed) {
            Fate::Word(id)
        } else if !word.contains(char::is_alphabetic) {
            Fate::Number
        } else if self.stop_list.contains(&word) {
            let waivable = !self.fixed && self.options.stop_words == StopWords::English;
            if waivable { Fate::Doubtful(self.id(word)) } else { Fate::Stop }
        } else if self.fixed {
            Fate::Unknown
        } else {
            self.wordy |= word.chars().count() > 1;
            Fate::Word(self.id(word))
        }
    }

    fn id(&mut self, word: String) -> u32 {
        *self.ids.entry(word).or_insert_with_key(|word| {
            self.corpus.vocabulary.push(word.clone());
            self.corpus.vocabulary.len() as u32 - 1
        })
    }
}
