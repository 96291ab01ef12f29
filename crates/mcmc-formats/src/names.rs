//! The names of vertices, and keeping them text in what we write.

use std::borrow::Cow;

/// What the vertices `0..n` are called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Names {
    /// So many vertices, numbered from 1.
    Numbered(usize),
    /// A name for each.
    Listed(Vec<String>),
}

impl Names {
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

/// Text as a CSV field. A spreadsheet would run text that begins like a formula, so that gets the
/// apostrophe which marks it as text.
pub(crate) fn csv_field(text: &str) -> Cow<'_, str> {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse::<f64>().is_ok_and(f64::is_finite);
    let text: Cow<'_, str> = if formula { format!("'{text}").into() } else { text.into() };
    if text.is_empty() || text.contains([',', ';', '"', '\t', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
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
