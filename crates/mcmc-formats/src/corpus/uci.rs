//! The UCI bag of words: the numbers of documents, words and entries, then `document word count`.

use super::bags::{Bag, MAX_WORDS, fields, name_words, number};
use super::{CorpusFile, CorpusFormat, CorpusOptions, MAX_DOCUMENTS};
use crate::ReadError;
use crate::read::{
    MAX_TITLES, Parsed, Stream, index, is_comment, is_number, push, refuse, title_note,
};

const HEADER: [(&str, u64); 3] = [
    ("number of documents", MAX_DOCUMENTS),
    ("number of words", MAX_WORDS),
    ("number of entries", u64::MAX),
];

/// Tokens that follow each other in the file and belong to one document.
struct Run {
    document: u32,
    tokens: u32,
}

struct Reader {
    bag: Bag,
    header: Vec<u64>,
    header_line: usize,
    titled: bool,
    entries: u64,
    runs: Vec<Run>,
}

pub(super) fn read(stream: Stream<'_>, options: &CorpusOptions) -> Result<CorpusFile, ReadError> {
    let (name, bag) = (stream.name().to_owned(), Bag::new(CorpusFormat::Uci, options)?);
    let mut reader = Reader {
        bag,
        header: Vec::new(),
        header_line: 1,
        titled: false,
        entries: 0,
        runs: Vec::new(),
    };
    stream.parse_lines(|text, line| reader.line(text, line))?;
    let (corpus, words) = reader.finish().map_err(|fault| fault.in_file(&name))?;
    name_words(corpus, 1..words + 1, options)
}

impl Reader {
    fn line(&mut self, text: &str, line: usize) -> Parsed<()> {
        let mut cells = fields(text);
        let Some(first) = cells.next().filter(|first| !is_comment(first)) else { return Ok(()) };
        let [documents, words, _] = self.header[..] else { return self.heading(text, line) };
        let (Some(word), Some(count), None) = (cells.next(), cells.next(), cells.next()) else {
            refuse!(line, "an entry must be three whole numbers: document, word and count");
        };
        let document = index(first, "document", documents, line)? as u32;
        let (word, count) = (index(word, "word id", words, line)?, number(count, "count", line)?);
        self.bag.push(word as u32, count, line)?;
        self.entries += 1;
        match self.runs.last_mut() {
            Some(run) if run.document == document => run.tokens += count as u32,
            _ => push(&mut self.runs, Run { document, tokens: count as u32 }, line)?,
        }
        Ok(())
    }

    /// The header has three lines, or one as in Matrix Market.
    fn heading(&mut self, text: &str, line: usize) -> Parsed<()> {
        if self.header.is_empty() && line <= MAX_TITLES && !fields(text).take(1).all(is_number) {
            self.titled = true;
            return Ok(());
        } else if std::mem::take(&mut self.titled) {
            self.bag.corpus.notes.push(title_note(line));
        }
        for field in fields(text) {
            let Some(&(what, limit)) = HEADER.get(self.header.len()) else {
                refuse!(line, "the header must be three numbers: of documents, words and entries");
            };
            let value = number(field, what, line)?;
            if value > limit {
                refuse!(line, "the {what} is {field}, past the limit of {limit}");
            }
            self.header.push(value);
            if self.header.len() == 2 {
                self.fit_vocabulary(value as usize, line)?;
            }
        }
        self.header_line = line;
        Ok(())
    }

    fn fit_vocabulary(&mut self, words: usize, line: usize) -> Parsed<()> {
        let CorpusFile { vocabulary, notes, .. } = &mut self.bag.corpus;
        let listed = vocabulary.len();
        if (1..words).contains(&listed) {
            refuse!(line, "the header announces {words} words, but the vocabulary has {listed}");
        } else if listed > words {
            notes.push(format!(
                "the vocabulary has {listed} lines, of which the first {words} are used"
            ));
            vocabulary.truncate(words);
        }
        Ok(())
    }

    /// The corpus, and how many words it has.
    fn finish(self) -> Parsed<(CorpusFile, u64)> {
        let (line, found) = (self.header_line, self.entries);
        let [documents, words, entries] = self.header[..] else {
            refuse!(
                line,
                "the corpus is empty: it lacks the numbers of documents, words and entries"
            );
        };
        if found != entries {
            refuse!(line, "the header announces {entries} entries, but the file has {found}");
        }
        let mut corpus = self.bag.spell_out()?;
        corpus.ends = vec![0; documents as usize];
        self.runs.iter().for_each(|run| corpus.ends[run.document as usize] += run.tokens as usize);
        (1..corpus.ends.len()).for_each(|at| corpus.ends[at] += corpus.ends[at - 1]);
        if !self.runs.is_sorted_by_key(|run| run.document) {
            corpus.words = by_document(&corpus, &self.runs);
        }
        Ok((corpus, words))
    }
}

/// The tokens of a file whose entries are in some other order.
fn by_document(corpus: &CorpusFile, runs: &[Run]) -> Vec<u32> {
    let (mut sorted, mut ends) = (vec![0; corpus.words.len()], corpus.ends.clone());
    let mut rest = &corpus.words[..];
    for run in runs.iter().rev() {
        let (end, tokens) = (&mut ends[run.document as usize], run.tokens as usize);
        let (before, last) = rest.split_at(rest.len() - tokens);
        sorted[*end - tokens..*end].copy_from_slice(last);
        (*end, rest) = (*end - tokens, before);
    }
    sorted
}
