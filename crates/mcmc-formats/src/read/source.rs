//! From a path to text.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{Fault, Parsed, ReadError, refuse};

/// The whole text of a file, with `\n` for every line end.
///
/// Bytes that are not UTF-8 have become U+FFFD. They do no harm in a comment, so it is for the
/// parser to refuse them in what it keeps.
pub(crate) struct Source {
    name: String,
    text: String,
}

impl Source {
    /// Reads a file, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self, ReadError> {
        let (file, bytes) = if path == Path::new("-") {
            let mut bytes = Vec::new();
            ("standard input".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), std::fs::read(path))
        };
        match bytes {
            Ok(bytes) => Self::from_bytes(&file, &bytes),
            Err(source) => Err(ReadError::Io { file, source }),
        }
    }

    pub(crate) fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, ReadError> {
        let text = decode(bytes).map_err(|fault| fault.in_file(name))?;
        Ok(Self { name: name.into(), text })
    }

    pub(crate) fn parse<T>(&self, parser: impl FnOnce(&str) -> Parsed<T>) -> Result<T, ReadError> {
        parser(&self.text).map_err(|fault| fault.in_file(&self.name))
    }
}

fn decode(bytes: &[u8]) -> Parsed<String> {
    let plain: Box<dyn Read> = match bytes {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(bytes)),
        _ => Box::new(bytes),
    };
    let mut text = String::new();
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(plain)
        .read_to_string(&mut text)
        .map_err(|error| Fault::new(None, format!("it cannot be unpacked: {error}")))?;
    if text.contains('\r') {
        text = text.replace("\r\n", "\n");
        text = text.replace('\r', "\n");
    }
    if let Some(at) = text.find('\0') {
        refuse!(line_at(&text, at), "this is not text; save the file as UTF-8 text or CSV");
    }
    Ok(text)
}

/// Each line with its number, trimmed.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim))
}

/// The line of the byte at `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

pub(crate) fn is_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
}

/// The extension that tells the format: in lower case, and before any `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let inner = if is_gzip_name(path) { &path.with_extension("") } else { path };
    inner.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
