//! A table with a document in each row of one column.

use std::cmp::Reverse;

use super::text::Collector;
use super::{CorpusFile, CorpusFormat};
use crate::data::{Header, misfit};
use crate::read::{Fault, Parsed, Row, Rows, SAMPLE, Stream, excerpt, is_missing, listing, refuse};
use crate::{ReadError, Separator};

/// A column is plainly the text if it has this many times the words of any other, and its cells
/// are longer than titles.
const LEAD: usize = 3;
/// A title of more words may be the first document of a table without a header.
const TITLE_WORDS: usize = 2;
/// How many bytes are looked at to find the header, since rows of prose may be long.
const HEAD: usize = 1 << 20;

pub(super) fn read(
    mut stream: Stream<'_>,
    mut collector: Collector<'_>,
) -> Result<CorpusFile, ReadError> {
    while stream.head().len() < HEAD && stream.advance(0)? {}
    let (file, head) = (stream.name().to_owned(), stream.head().to_owned());
    let in_file = |fault: Fault| fault.in_file(&file);
    let (header, place) = locate(&head, &mut collector).map_err(in_file)?;
    let (mut left, mut line) = header.body.left();
    let mut more = true;
    while more {
        more = stream.advance(stream.head().len() - left)?;
        let rows = Rows::resumed(stream.head(), line, header.body.separator());
        (left, line) = collect(rows, more, &header, place, &mut collector).map_err(in_file)?;
    }
    if collector.corpus.ends.is_empty() {
        let cause = "the corpus is empty: no rows follow the header";
        return Err(in_file(Fault::new(header.row.line, cause)));
    }
    collector.corpus.format = CorpusFormat::Table;
    collector.corpus.notes.extend(header.notes);
    Ok(collector.finish())
}

/// The header, and the place of the text in a row.
fn locate<'a>(head: &'a str, collector: &mut Collector<'_>) -> Parsed<(Header<'a>, usize)> {
    let separator = collector.options.separator;
    let name = match &collector.options.column {
        Some(name) => name.clone(),
        None => {
            let name = text_column(head, separator)?;
            let note = format!("the text is taken from the column {}", excerpt(&name));
            collector.corpus.notes.push(note);
            name
        }
    };
    let header = Header::find(head, &[&name], separator)?;
    let place = header.places(&[&name])?[0];
    Ok((header, place))
}

/// Adds the documents of the whole rows, and gives what is [left](Rows::left).
fn collect(
    mut rows: Rows<'_>,
    more: bool,
    header: &Header<'_>,
    place: usize,
    collector: &mut Collector<'_>,
) -> Parsed<(usize, usize)> {
    let mut row = Row::default();
    loop {
        let left = rows.left();
        match rows.read_prose(&mut row) {
            Ok(true) => {}
            Ok(false) => return Ok(rows.left()),
            // A quote may be closed in the text to come.
            Err(_) if more => return Ok(left),
            Err(fault) => return Err(fault),
        }
        if !header.holds(&row) {
            return Err(misfit(header, &row));
        } else if header.width > 1 && row.cells == header.row.cells {
            continue;
        } else if !is_missing(row.cell(place)) {
            collector.add(row.cell(place), row.line)?;
        }
        collector.end_document(row.line)?;
    }
}

/// The title of the column that plainly has the text.
fn text_column(text: &str, told: Option<Separator>) -> Parsed<String> {
    // Blanks separate the words of a lone column, not cells.
    let lone = Rows::new(text, None).separator() == Separator::Blanks;
    let header = Header::find(text, &[], told.or(lone.then_some(Separator::Tab)))?;
    let words = |cell: &str| {
        cell.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count()
    };
    if let Some(title) = header.row.texts().find(|title| title.eq_ignore_ascii_case("text")) {
        return Ok(title.into());
    }
    // A malformed row is reported when the body is read.
    let sample: Vec<_> =
        header.body.sample(SAMPLE, Rows::read_prose).map_while(Result::ok).collect();
    let lengths = |place| sample.iter().map(move |row| words(row.cell(place))).filter(|&it| it > 0);
    let places = header.row.filled().map(|at| at + header.shift);
    let mut columns: Vec<(usize, _)> = places.map(|at| (lengths(at).sum(), at)).collect();
    columns.sort_by_key(|&(count, _)| Reverse(count));
    let (most, place) = columns[0];
    let (name, short) = (header.name(place), most <= TITLE_WORDS * lengths(place).count());
    if words(name) > TITLE_WORDS {
        refuse!(
            header.row.line,
            "{} could be a title or a document; name the column with --column, add a header, or use --format text",
            excerpt(name)
        );
    } else if columns.get(1).is_some_and(|&(next, _)| short || LEAD * next > most) {
        refuse!(
            header.row.line,
            "no column is plainly the text; choose among {} with --column",
            listing(header.row.texts())
        );
    }
    Ok(name.into())
}
