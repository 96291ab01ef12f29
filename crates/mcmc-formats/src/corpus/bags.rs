//! What the bags of words share: counts, ids and their words.

use foldhash::HashMap;

use super::words::{stop_list, vocabulary};
use super::{CorpusFile, CorpusFormat, CorpusOptions, StopWords, counted, filter};
use crate::ReadError;
use crate::read::{Parsed, as_number, push, real, refuse, whole};

/// Every id up to the largest gets a name and a row of counts.
pub(super) const MAX_WORDS: u64 = 10_000_000;
/// Larger counts are spelled out last, so that a corpus past the limit is refused before it is built.
const SHORT_RUN: u64 = 64;

/// Whether a byte stands between the numbers of a line.
pub(super) fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'|')
}

pub(super) fn fields(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| u8::try_from(c).is_ok_and(is_gap)).filter(|field| !field.is_empty())
}

/// A whole number, which may be written as `2.0` or `2e0`.
pub(super) fn number(text: &str, what: &str, line: usize) -> Parsed<u64> {
    whole(text, what, line).or_else(|fault| match real(text, what, line) {
        Ok(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as u64),
        _ => Err(fault),
    })
}

/// Collects the entries of a bag of words as tokens.
pub(super) struct Bag {
    pub corpus: CorpusFile,
    /// How many tokens there are so far.
    pub tokens: usize,
    /// Where in `words` a long run has only its first token, and how many more it has.
    long_runs: Vec<(usize, usize)>,
}

impl Bag {
    /// Its vocabulary is that of the file in `options`, or else empty.
    pub(super) fn new(format: CorpusFormat, options: &CorpusOptions) -> Result<Self, ReadError> {
        let mut corpus = CorpusFile::new(format);
        if let Some(path) = &options.vocabulary {
            corpus.vocabulary = vocabulary(path, true)?;
        }
        Ok(Self { corpus, tokens: 0, long_runs: Vec::new() })
    }

    #[inline]
    pub(super) fn push(&mut self, word: u32, count: u64, line: usize) -> Parsed<()> {
        self.tokens = counted(self.tokens, count, line)?;
        let words = &mut self.corpus.words;
        if count > SHORT_RUN {
            push(&mut self.long_runs, (words.len(), count as usize - 1), line)?;
            return push(words, word, line);
        }
        (0..count).try_for_each(|_| push(words, word, line))
    }

    /// The corpus, with all its tokens in the order of the file.
    pub(super) fn spell_out(self) -> Parsed<CorpusFile> {
        let Self { mut corpus, tokens, long_runs } = self;
        let words = &mut corpus.words;
        let (mut end, mut shift) = (words.len(), tokens - words.len());
        if words.try_reserve_exact(shift).is_err() {
            refuse!(None, "its {tokens} tokens do not fit in memory");
        }
        words.resize(tokens, 0);
        for (at, more) in long_runs.into_iter().rev() {
            let word = words[at];
            words.copy_within(at..end, at + shift);
            words[at + shift - more..at + shift].fill(word);
            (end, shift) = (at, shift - more);
        }
        Ok(corpus)
    }
}

/// Settles the words of a corpus whose file has the `ids`.
pub(super) fn name_words(
    mut corpus: CorpusFile,
    ids: std::ops::Range<u64>,
    options: &CorpusOptions,
) -> Result<CorpusFile, ReadError> {
    let unnamed = options.vocabulary.is_none();
    if unnamed {
        corpus.vocabulary = ids.map(|id| id.to_string()).collect();
    }
    if let Some(known) = &options.known {
        let by_place = unnamed && known.iter().any(|word| as_number(word).is_none());
        if by_place {
            corpus.notes.push("the ids are taken to follow the model's vocabulary".into());
        }
        let places: HashMap<&String, u32> = known.iter().zip(0..).collect();
        let id = |(at, word)| {
            let in_place = known.get(at).is_some_and(|known| by_place || known == word);
            if in_place { Some(at as u32) } else { places.get(word).copied().filter(|_| !by_place) }
        };
        let ids: Vec<_> = corpus.vocabulary.iter().enumerate().map(id).collect();
        corpus.dropped.unknown = filter::renumber(&mut corpus, &ids);
        corpus.vocabulary.clone_from(known);
    } else if let StopWords::File(_) = options.stop_words {
        filter::drop_listed(&mut corpus, &stop_list(&options.stop_words)?);
    }
    Ok(corpus)
}
