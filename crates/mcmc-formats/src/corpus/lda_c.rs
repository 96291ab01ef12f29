//! Blei's LDA-C: a document a line, as the number of its entries and then `id:count` for each.

use super::bags::{Bag, MAX_WORDS, fields, is_gap, name_words, number};
use super::{CorpusFile, CorpusFormat, CorpusOptions};
use crate::ReadError;
use crate::read::{MAX_TITLES, Parsed, Stream, excerpt, is_comment, refuse, title_note};

pub(super) fn read(stream: Stream<'_>, options: &CorpusOptions) -> Result<CorpusFile, ReadError> {
    let (name, mut bag) = (stream.name().to_owned(), Bag::new(CorpusFormat::LdaC, options)?);
    let (mut size, mut titled, mut blank, mut doubtful) = (0, false, None, None);
    stream.parse_lines(|text, line| {
        let first = bag.corpus.ends.is_empty();
        let Some(opening) = fields(text).next() else {
            blank.get_or_insert(line);
            return Ok(());
        };
        if is_comment(opening) {
            return Ok(());
        } else if first && line <= MAX_TITLES && is_title(text) {
            titled = true;
            return Ok(());
        } else if first && titled {
            bag.corpus.notes.push(title_note(line));
        }
        doubtful = doubtful.or(blank.take().filter(|_| !(first && titled)));
        size = size.max(document(text, opening, line, &mut bag)?);
        bag.corpus.end_document(bag.tokens, Some(line))
    })?;
    let note =
        |line| format!("empty lines, such as line {line}, are passed over; an empty document is 0");
    bag.corpus.notes.extend(doubtful.map(note));
    name_words(bag.spell_out().map_err(|fault| fault.in_file(&name))?, 0..size, options)
}

fn is_title(text: &str) -> bool {
    let entry =
        |field: &str| field.contains(':') && field.starts_with(|c: char| c.is_ascii_digit());
    text.starts_with(char::is_alphabetic) && !fields(text).nth(1).is_some_and(entry)
}

/// Adds the entries of a line, and gives how many words their ids call for.
fn document(text: &str, opening: &str, line: usize, bag: &mut Bag) -> Parsed<u64> {
    let declared = number(opening, "number of entries that opens a line", line)?;
    let listed = bag.corpus.vocabulary.len() as u64;
    let limit = if listed == 0 { MAX_WORDS } else { listed };
    let skip_gaps =
        |at: usize| at + text.as_bytes()[at..].iter().take_while(|&&byte| is_gap(byte)).count();
    let (mut at, mut entries, mut size) = (skip_gaps(skip_gaps(0) + opening.len()), 0, 0);
    while at < text.len() {
        let (id, count, length) = match plain_entry(&text.as_bytes()[at..]) {
            Some(entry) => entry,
            None => any_entry(&text[at..], line)?,
        };
        if id >= limit {
            let (id, last) = (text[at..].split(':').next().unwrap_or(""), limit - 1);
            let bound = if listed == 0 { "past the limit" } else { "outside the vocabulary" };
            refuse!(line, "the word id {id} is {bound}: ids run from 0 to {last}");
        }
        bag.push(id as u32, count, line)?;
        (at, entries, size) = (skip_gaps(at + length), entries + 1, size.max(id + 1));
    }
    if entries != declared {
        refuse!(line, "the line announces {opening} entries, but has {entries}");
    }
    Ok(size)
}

/// The id, count and length of the entry that `text` opens with.
fn any_entry(text: &str, line: usize) -> Parsed<(u64, u64, usize)> {
    let entry = fields(text).next().unwrap_or("");
    let Some((id, count)) = entry.split_once(':') else {
        refuse!(line, "an entry must be id:count with whole numbers, but it is {}", excerpt(entry));
    };
    Ok((number(id, "word id", line)?, number(count, "count", line)?, entry.len()))
}

/// As [`any_entry`] in one pass, if both numbers are a few digits.
#[inline]
fn plain_entry(bytes: &[u8]) -> Option<(u64, u64, usize)> {
    let digits = |start: usize| {
        let (mut value, mut at) = (0_u64, start);
        while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
            (value, at) = (value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')), at + 1);
        }
        (1..19).contains(&(at - start)).then_some((value, at))
    };
    let (id, colon) = digits(0).filter(|&(_, at)| bytes.get(at) == Some(&b':'))?;
    let (count, end) = digits(colon + 1)?;
    bytes.get(end).is_none_or(|&byte| is_gap(byte)).then_some((id, count, end))
}
