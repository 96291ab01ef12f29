//! From a path to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Take};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::limits::{MAX_HELD, MAX_LINE, MAX_RATIO};
use super::{Fault, Parsed, ReadError, out_of_memory, refuse};

/// The bytes of a file, unpacked if it has gzip. They are streamed, so as to be held only once.
pub(crate) struct Input<'a> {
    name: String,
    packed: bool,
    /// The first bytes, which `bytes` still gives.
    head: Vec<u8>,
    bytes: Box<dyn Read + 'a>,
}

impl<'a> Input<'a> {
    /// Opens a file, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self, ReadError> {
        if path == Path::new("-") {
            return Self::new("standard input", io::stdin());
        }
        let file = path.display().to_string();
        match File::open(path) {
            Ok(bytes) => Self::new(&file, bytes),
            Err(source) => Err(ReadError::Io { file, source }),
        }
    }

    pub(crate) fn new(name: &str, bytes: impl Read + 'a) -> Result<Self, ReadError> {
        let input = Self::peeking(name, false, Box::new(bytes))?;
        if input.head.starts_with(&[0x1f, 0x8b]) {
            let decoder = MultiGzDecoder::new(input.bytes.take(u64::MAX));
            return Self::peeking(name, true, Box::new(Unpacker { decoder, given: 0 }));
        }
        Ok(input)
    }

    fn peeking(name: &str, packed: bool, mut bytes: Box<dyn Read + 'a>) -> Result<Self, ReadError> {
        let mut head = Vec::new();
        (&mut bytes)
            .take(8)
            .read_to_end(&mut head)
            .map_err(|error| failure(name, packed, error))?;
        let bytes = Box::new(Cursor::new(head.clone()).chain(bytes));
        Ok(Self { name: name.into(), packed, head, bytes })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn head(&self) -> &[u8] {
        &self.head
    }

    /// Unless the first bytes are `known`, `parser` gets only those, as the rest may have no end.
    pub(crate) fn parse_bytes<T>(
        self,
        known: impl FnOnce(&[u8]) -> bool,
        parser: impl FnOnce(&[u8]) -> Parsed<T>,
    ) -> Result<T, ReadError> {
        let most = if known(&self.head) { MAX_HELD + 1 } else { self.head.len() as u64 };
        let mut bytes = Vec::new();
        let read = self.bytes.take(most).read_to_end(&mut bytes);
        read.map_err(|error| failure(&self.name, self.packed, error))?;
        let parsed = check_held(bytes.len(), None).and_then(|()| parser(&bytes));
        parsed.map_err(|fault| fault.in_file(&self.name))
    }

    pub(crate) fn text(self) -> Result<Source, ReadError> {
        let mut stream = Stream::new(self);
        while stream.fill()? {}
        Ok(Source { name: stream.name, text: stream.held.text })
    }
}

/// Unpacks gzip, unless a small file turns out to stand for a vast one.
struct Unpacker<R> {
    /// What is missing from its limit is what it has taken.
    decoder: MultiGzDecoder<Take<R>>,
    given: u64,
}

impl<R: Read> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.given += count as u64;
        let taken = u64::MAX - self.decoder.get_ref().limit();
        if self.given > MAX_LINE as u64 && self.given / MAX_RATIO > taken {
            return Err(io::Error::other(format!(
                "it grows past the limit of {} MiB and {MAX_RATIO} times its size; if that is meant, unpack it first",
                MAX_LINE >> 20
            )));
        }
        Ok(count)
    }
}

fn failure(file: &str, packed: bool, source: io::Error) -> ReadError {
    match source.kind() {
        io::ErrorKind::OutOfMemory => out_of_memory(None).in_file(file),
        _ if packed => Fault::new(None, format!("it cannot be unpacked: {source}")).in_file(file),
        _ => ReadError::Io { file: file.into(), source },
    }
}

fn check_held(bytes: usize, line: Option<usize>) -> Parsed<()> {
    if bytes as u64 > MAX_HELD {
        refuse!(line, "it is longer than the limit of {} GiB", MAX_HELD >> 30);
    }
    Ok(())
}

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
        Input::open(path)?.text()
    }

    pub(crate) fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, ReadError> {
        Input::new(name, bytes)?.text()
    }

    pub(crate) fn parse<T>(&self, parser: impl FnOnce(&str) -> Parsed<T>) -> Result<T, ReadError> {
        parser(&self.text).map_err(|fault| fault.in_file(&self.name))
    }
}

/// The text of a [`Source`], held only a block of whole lines at a time.
pub(crate) struct Stream<'a> {
    name: String,
    packed: bool,
    /// The decoder gives whole characters to a buffer of some size, but may cut the last for a tiny one.
    bytes: BufReader<Box<dyn Read + 'a>>,
    held: Held,
}

impl<'a> Stream<'a> {
    const BLOCK: usize = 1 << 16;

    fn new(Input { name, packed, bytes, .. }: Input<'a>) -> Self {
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(bytes);
        Self { name, packed, bytes: BufReader::new(Box::new(decoder)), held: Held::default() }
    }

    /// Opens a file, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self, ReadError> {
        let mut stream = Self::new(Input::open(path)?);
        stream.advance(0)?;
        Ok(stream)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The lines that are held: at first, those that the file opens with.
    pub(crate) fn head(&self) -> &str {
        &self.held.text[..self.held.whole]
    }

    /// Gives `parser` each line and its number.
    pub(crate) fn parse_lines(
        mut self,
        mut parser: impl FnMut(&str, usize) -> Parsed<()>,
    ) -> Result<(), ReadError> {
        let mut line = 0;
        while !self.head().is_empty() {
            for text in self.head().lines() {
                line += 1;
                parser(text, line).map_err(|fault| fault.in_file(&self.name))?;
            }
            self.advance(self.held.whole)?;
        }
        Ok(())
    }

    /// Lets go of the first `used` bytes that are held, and reads on. False at the end of the file.
    pub(crate) fn advance(&mut self, used: usize) -> Result<bool, ReadError> {
        self.held.text.drain(..used);
        self.held.whole -= used;
        // Doubling keeps the time linear for a parser that tries again with more.
        let kept = self.held.whole;
        while self.held.whole < kept + Self::BLOCK.max(kept) && self.fill()? {}
        Ok(self.held.whole > kept)
    }

    /// Reads a little more. False at the end of the file.
    fn fill(&mut self) -> Result<bool, ReadError> {
        let bytes = match self.bytes.fill_buf() {
            Ok([]) => {
                self.held.whole = self.held.text.len();
                return Ok(false);
            }
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            Err(error) => return Err(failure(&self.name, self.packed, error)),
        };
        let (count, text) = (bytes.len(), str::from_utf8(bytes));
        let text = text.map_err(|error| Fault::new(None, error));
        text.and_then(|text| self.held.add(text)).map_err(|fault| fault.in_file(&self.name))?;
        self.bytes.consume(count);
        Ok(true)
    }
}

/// Text that is checked as it comes, so that an endless file is refused early.
#[derive(Default)]
struct Held {
    text: String,
    /// Where the last whole line ends.
    whole: usize,
    lines_ended: usize,
    /// Whether the last piece ended in `\r`, which may be half of a line end.
    after_return: bool,
}

impl Held {
    fn add(&mut self, piece: &str) -> Parsed<()> {
        let halved = std::mem::replace(&mut self.after_return, piece.ends_with('\r'));
        let mut piece = Cow::from(piece.strip_prefix('\n').filter(|_| halved).unwrap_or(piece));
        if piece.contains('\r') {
            piece = piece.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        if let Some(at) = piece.find('\0') {
            refuse!(
                self.lines_ended + line_at(&piece, at),
                "this is not text; save the file as UTF-8 text or CSV"
            );
        }
        let (line, start) = (self.lines_ended + 1, self.text.len());
        if start - self.whole + piece.find('\n').unwrap_or(piece.len()) > MAX_LINE {
            refuse!(line, "the line is longer than the limit of {} MiB", MAX_LINE >> 20);
        }
        check_held(start + piece.len(), Some(line))?;
        self.text.try_reserve(piece.len()).map_err(|_| out_of_memory(line))?;
        self.text.push_str(&piece);
        self.whole = piece.rfind('\n').map_or(self.whole, |at| start + at + 1);
        self.lines_ended += line_at(&piece, piece.len()) - 1;
        Ok(())
    }
}

/// Each line with its number, trimmed.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim))
}

/// The line of the byte at `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    // Counting in bytes, a chunk at a time, is vectorised far better.
    let ends = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
    let before = &text.as_bytes()[..offset.min(text.len())];
    1 + before.chunks(128).map(|chunk| usize::from(ends(chunk))).sum::<usize>()
}

pub(crate) fn is_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
}

/// The extension that tells the format: in lower case, and before any `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let inner = if is_gzip_name(path) { &path.with_extension("") } else { path };
    inner.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
