//! The formats, and how they are told apart.

use std::fmt;
use std::path::Path;

use super::CorpusOptions;
use super::bags::fields;
use crate::read::{Parsed, extension, is_comment, is_number, refuse};

/// How many lines are looked at.
const WITNESSES: usize = 30;

/// A way to keep a corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CorpusFormat {
    /// A document a line, or a document a file in a folder.
    Text,
    /// A document a row, in one column of a table with a header.
    Table,
    /// A document a line: the number of its entries, then `id:count` for each, with ids from 0.
    LdaC,
    /// The numbers of documents, words and entries, then `document word count`, with ids from 1.
    Uci,
}

impl CorpusFormat {
    /// Every format.
    pub const ALL: [Self; 4] = [Self::Text, Self::Table, Self::LdaC, Self::Uci];

    /// The words for the format: its name, then its other extensions.
    #[must_use]
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Text => &["text", "txt"],
            Self::Table => &["table", "csv", "tsv"],
            Self::LdaC => &["lda-c", "ldac"],
            Self::Uci => &["uci"],
        }
    }

    /// The format that has this among its [`words`](Self::words), in any letter case.
    fn from_word(word: &str) -> Option<Self> {
        let named = |format: &Self| format.words().iter().any(|it| it.eq_ignore_ascii_case(word));
        Self::ALL.into_iter().find(named)
    }
}

impl fmt::Display for CorpusFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.words()[0])
    }
}

/// The format that the options or the extension settle, if the options make sense.
pub(super) fn told(
    path: &Path,
    folder: bool,
    options: &CorpusOptions,
) -> Parsed<Option<CorpusFormat>> {
    let tabular = options.column.is_some() || options.separator.is_some();
    // Bags of words are often called `.txt`.
    let named = CorpusFormat::from_word(&extension(path)).filter(|&it| it != CorpusFormat::Text);
    let named = if folder { Some(CorpusFormat::Text) } else { named };
    let format = options.format.or(named).or(tabular.then_some(CorpusFormat::Table));
    if let Some(share) = options.max_share.filter(|&share| !(share > 0.0 && share <= 1.0)) {
        refuse!(
            None,
            "the largest share of documents must be above 0 and at most 1, but it is {share}"
        );
    }
    match format {
        Some(format) if folder && format != CorpusFormat::Text => {
            refuse!(None, "a folder is read as text, a document a file, and not as {format}")
        }
        Some(format) if tabular && format != CorpusFormat::Table => {
            refuse!(None, "only a table has a column or a separator, and this is read as {format}")
        }
        _ => Ok(format),
    }
}

/// What most of the first lines look like. A flaw in a few is then reported, not read as text.
pub(super) fn sniff(path: &Path, head: &str) -> CorpusFormat {
    // An empty document of LDA-C is `0`.
    let lines = || sample(head).filter(|&line| line != "0" && !is_comment(line));
    let most =
        |test: fn(&str) -> bool| 2 * lines().filter(|line| test(line)).count() > lines().count();
    let pairs = |line: &str| {
        let pair =
            |field: &str| field.split_once(':').is_some_and(|(a, b)| is_number(a) && is_number(b));
        line.contains(':') && fields(line).all(|field| pair(field) || is_number(field))
    };
    let numbers = |line: &str| fields(line).all(is_number) && fields(line).count() <= 3;
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if most(pairs) {
        CorpusFormat::LdaC
    } else if name.starts_with("docword.")
        || most(numbers) && lines().any(|line| fields(line).count() == 3)
    {
        CorpusFormat::Uci
    } else {
        CorpusFormat::Text
    }
}

/// Points out text that may well be a table.
pub(super) fn table_note(head: &str) -> Option<String> {
    let first = sample(head).next()?;
    let marked = |mark: char| {
        let titles = mark == '\t' || !first.contains(&format!("{mark} "));
        titles && sample(head).all(|line| line.contains(mark))
    };
    (sample(head).count() > 1 && ['\t', ',', ';', '|'].into_iter().any(marked)).then(|| {
        "each whole line is taken as a document; if this is a table, use --column NAME".into()
    })
}

fn sample(head: &str) -> impl Iterator<Item = &str> {
    head.lines().map(str::trim).filter(|line| !line.is_empty()).take(WITNESSES)
}
