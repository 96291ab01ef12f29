//! The names of vertices, and keeping them text in what we write.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::read::{as_number, excerpt};

/// How many names are compared for slips, which are the fault of small lists.
const LOOKALIKES: usize = 100_000;

/// What the vertices `0..n` are called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Names {
    /// So many vertices, numbered from 1.
    Numbered(usize),
    /// A name for each.
    Listed(Vec<String>),
}

impl Names {
    /// Names that only count from 1 need no list.
    pub(crate) fn from_list(names: Vec<String>) -> Self {
        let counting = names.iter().zip(1..).all(|(name, number)| as_number(name) == Some(number));
        if counting { Self::Numbered(names.len()) } else { Self::Listed(names) }
    }

    /// Names are kept as typed, so a slip makes a name too many. This points at the first.
    pub(crate) fn lookalikes(&self, things: &str) -> Option<String> {
        let Self::Listed(names) = self else { return None };
        let look = |name: &str| {
            let name = name.trim().trim_end_matches(".0").trim_end_matches('.');
            match name.parse::<f64>() {
                Ok(number) if name.contains('.') => number.to_string(),
                _ => {
                    String::from_iter(name.nfkc()).to_lowercase().replace(char::is_whitespace, " ")
                }
            }
        };
        let mut seen = HashMap::default();
        let (a, b) = names
            .iter()
            .take(LOOKALIKES)
            .find_map(|name| Some((seen.insert(look(name), name)?, name)))?;
        Some(format!("{} and {} are different {things}", excerpt(a), excerpt(b)))
    }

    /// The number of vertices.
    #[must_use]
    pub fn count(&self) -> usize {
        match self {
            Self::Numbered(count) => *count,
            Self::Listed(names) => names.len(),
        }
    }

    /// The name of a vertex.
    ///
    /// # Panics
    /// May panic if the vertex is out of range.
    #[must_use]
    pub fn get(&self, vertex: usize) -> Cow<'_, str> {
        match self {
            Self::Numbered(_) => (vertex + 1).to_string().into(),
            Self::Listed(names) => names[vertex].as_str().into(),
        }
    }
}

/// Whether a spreadsheet would run the text, once any apostrophes before it are gone.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Gives what begins like a formula the apostrophe which marks it as text in a spreadsheet.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guarded`].
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(text)
}

/// Text in CSV's quotes.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// Text as a CSV field.
pub(crate) fn csv_field(text: &str) -> Cow<'_, str> {
    let text = guarded(text);
    if text.is_empty() || text.contains([',', ';', '"', '\t', '\n', '\r']) {
        quoted(&text).into()
    } else {
        text
    }
}

/// Whether a spreadsheet would show the word as another: as a number, a date, a time or a truth.
fn is_converted(word: &str) -> bool {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let word = word.trim().to_ascii_lowercase();
    let numeric = |letters: &str| {
        matches!(letters, "" | "e" | "am" | "pm")
            || letters.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(letters))
    };
    // Longer whole numbers are shown with an exponent.
    let unharmed = word.len() < 12 && as_number(&word).is_some();
    matches!(&*word, "true" | "false")
        || word.contains(|c: char| c.is_ascii_digit())
            && !unharmed
            && word.split(|c: char| !c.is_alphabetic()).all(numeric)
}

/// A word as a CSV field that a spreadsheet neither runs nor converts.
pub(crate) fn word_field(word: &str) -> Cow<'_, str> {
    if is_converted(word) && !is_formula(word) {
        csv_field(&format!("'{word}")).into_owned().into()
    } else {
        csv_field(word)
    }
}

/// A name as a cell that no reader would split, trim, or take for a comment or a byte-order mark.
pub(crate) fn table_cell(name: &str, blanks: bool) -> String {
    let special = |c: char| ",;|\"{".contains(c) || c.is_whitespace() && (blanks || c != ' ');
    let plain = !name.contains(special)
        && !name.starts_with(['#', '%', '/', '\u{feff}'])
        && name.trim() == name;
    if plain { name.into() } else { quoted(name) }
}

/// Text as the content or attribute of an XML element.
pub(crate) fn xml_text(text: &str) -> String {
    let escape = |c: char| match c {
        '<' | '>' | '&' | '"' | '\'' | '\t' | '\n' | '\r' => format!("&#{};", u32::from(c)),
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.to_string(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Undoes [`xml_text`]. Text with an ampersand that begins no known entity is taken as it stands.
pub(crate) fn from_xml_text(text: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(text).unwrap_or(text.into())
}

/// Why the text cannot be a name, which every format must be able to hold.
pub(crate) fn flaw(name: &str) -> Option<&'static str> {
    name.chars().find_map(|c| match c {
        '\t' | '\n' => None,
        char::REPLACEMENT_CHARACTER => Some("is not UTF-8; save the file as UTF-8"),
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => Some("has a control character"),
        _ => None,
    })
}
