//! Bytes that outlive a process: checkpoints and saved models.
//!
//! A file is eight bytes that name its kind, a version, its length, the content, and a CRC-32 of
//! all that. Numbers are little-endian, and a list follows its length.

use std::io::{self, Read};

use markov_core::Stream;
use rand::SeedableRng;

/// The kind, the version and the length.
const HEAD: usize = 8 + 4 + 8;

/// Why stored bytes cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoredError {
    /// They are of another kind.
    #[error("it is some other kind of file")]
    Foreign,
    /// They end too soon.
    #[error("it is cut short")]
    Truncated,
    /// They are not as they were written.
    #[error("it is damaged: its checksum does not match")]
    Checksum,
    /// A later release wrote them.
    #[error("its format has version {0}, which needs a later release")]
    Version(u32),
    /// Their content is not what it should be.
    #[error("its content does not fit: {0}")]
    Misfit(&'static str),
    /// A run with the present settings would not have come to this checkpoint.
    #[error("it is from a run with other settings")]
    Outdated,
    /// The run has made more sweeps than the present settings ask for.
    #[error("it has made {0} sweeps already, which is more than are asked for")]
    Past(u64),
    /// The chains cannot be read from where they run.
    #[error("the device that holds the chains has failed")]
    Device,
    /// A kind of chain does not say how it is stored.
    #[error("these chains cannot be stored")]
    Unsupported,
}

/// Reads what [`Archive::open`] needs to judge a file: only the head if it is of another kind, and
/// otherwise up to a byte past the length that it states. So a device with no end does no harm.
///
/// # Errors
/// Fails if `file` does.
pub fn read(kind: &[u8; 8], mut file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (&mut file).take(HEAD as u64).read_to_end(&mut bytes)?;
    if let Some(&length) = bytes.last_chunk().filter(|_| bytes.starts_with(kind)) {
        let rest = u64::from_le_bytes(length).saturating_sub(HEAD as u64).max(4);
        file.take(rest + 1).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Either writes values or reads them, so that one list of a type's fields serves for both.
#[derive(Debug)]
pub struct Archive<'a> {
    written: Vec<u8>,
    /// What is left to read, unless it writes.
    unread: Option<&'a [u8]>,
    version: u32,
}

/// What an [`Archive`] can hold.
pub trait Stored {
    /// Writes this value, or overwrites it with what is read.
    ///
    /// # Errors
    /// Fails on bytes that do not fit.
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError>;
}

/// Implements [`Stored`] for a struct by the listed fields. Their order is part of the format.
#[macro_export]
macro_rules! stored_fields {
    ($type:ty: $($field:ident),+) => {
        impl $crate::stored::Stored for $type {
            #[inline]
            fn store(
                &mut self,
                archive: &mut $crate::stored::Archive<'_>,
            ) -> Result<(), $crate::stored::StoredError> {
                $($crate::stored::Stored::store(&mut self.$field, archive)?;)+
                Ok(())
            }
        }
    };
}

impl<'a> Archive<'a> {
    /// Begins to write.
    #[must_use]
    pub fn create(kind: &[u8; 8], version: u32) -> Self {
        Self {
            written: [&kind[..], &version.to_le_bytes(), &[0; 8]].concat(),
            unread: None,
            version,
        }
    }

    /// Gives all that was written.
    #[must_use]
    pub fn seal(mut self) -> Vec<u8> {
        let length = self.written.len() as u64 + 4;
        self.written[12..HEAD].copy_from_slice(&length.to_le_bytes());
        let checksum = crc32fast::hash(&self.written);
        self.written.extend(checksum.to_le_bytes());
        self.written
    }

    /// Begins to read.
    ///
    /// # Errors
    /// Fails unless the bytes are whole, of this kind, and of a version up to `latest`.
    pub fn open(kind: &[u8; 8], latest: u32, bytes: &'a [u8]) -> Result<Self, StoredError> {
        if bytes.is_empty() || !bytes.starts_with(kind) && !kind.starts_with(bytes) {
            return Err(StoredError::Foreign);
        }
        let (sealed, checksum) = bytes.split_last_chunk().ok_or(StoredError::Truncated)?;
        let mut archive =
            Self { written: Vec::new(), unread: sealed.get(8..).or(Some(&[])), version: 0 };
        let mut head = (0_u32, 0_u64);
        head.store(&mut archive)?;
        match head {
            (_, length) if length > bytes.len() as u64 => Err(StoredError::Truncated),
            _ if crc32fast::hash(sealed) != u32::from_le_bytes(*checksum) => {
                Err(StoredError::Checksum)
            }
            (version, _) if version > latest => Err(StoredError::Version(version)),
            (version, _) => Ok(Self { version, ..archive }),
        }
    }

    /// The version of the format.
    #[must_use]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Whether values are being overwritten.
    #[must_use]
    pub fn is_reading(&self) -> bool {
        self.unread.is_some()
    }

    /// Stores each of some values.
    ///
    /// # Errors
    /// As [`Stored::store`].
    pub fn all<const N: usize>(&mut self, values: [&mut dyn Stored; N]) -> Result<(), StoredError> {
        values.into_iter().try_for_each(|value| value.store(self))
    }

    /// Stores a number that the reader knows already.
    ///
    /// # Errors
    /// Fails if another is read.
    pub fn expect(&mut self, number: usize, what: &'static str) -> Result<(), StoredError> {
        let mut stored = number;
        stored.store(self)?;
        if stored == number { Ok(()) } else { Err(StoredError::Misfit(what)) }
    }

    #[inline]
    fn bytes<const N: usize>(&mut self, bytes: [u8; N]) -> Result<[u8; N], StoredError> {
        let Some(unread) = &mut self.unread else {
            self.written.extend(bytes);
            return Ok(bytes);
        };
        let first;
        (first, *unread) = unread.split_first_chunk().ok_or(StoredError::Truncated)?;
        Ok(*first)
    }
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Stored for $number {
            #[inline]
            fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
                archive.bytes(self.to_le_bytes()).map(|bytes| *self = Self::from_le_bytes(bytes))
            }
        }
    )*};
}
numbers!(u8 u16 u32 u64 u128 i32 f64);

impl Stored for usize {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        let wide = u64::from_le_bytes(archive.bytes((*self as u64).to_le_bytes())?);
        wide.try_into().map(|read| *self = read).or(Err(StoredError::Misfit("a size")))
    }
}

impl Stored for bool {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.bytes([u8::from(*self)]).map(|[byte]| *self = byte != 0)
    }
}

impl<T: Stored + ?Sized> Stored for &mut T {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        (**self).store(archive)
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        self.0.store(archive).and_then(|()| self.1.store(archive))
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    #[inline]
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        self.iter_mut().try_for_each(|item| item.store(archive))
    }
}

/// Reading needs a slice of the length that was written.
impl<T: Stored> Stored for [T] {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.expect(self.len(), "the length of a list")?;
        self.iter_mut().try_for_each(|item| item.store(archive))
    }
}

impl<T: Stored + Default> Stored for Vec<T> {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        let mut length = self.len();
        length.store(archive)?;
        self.truncate(length);
        // It grows as it is read, so that a false length cannot fill the memory.
        (0..length).try_for_each(|at| {
            self.extend((at == self.len()).then(T::default));
            self[at].store(archive)
        })
    }
}

impl<T: Stored + Default> Stored for Option<T> {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        let mut present = self.is_some();
        present.store(archive)?;
        self.take_if(|_| !present);
        if present { self.get_or_insert_default().store(archive) } else { Ok(()) }
    }
}

impl Stored for String {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        let mut bytes = std::mem::take(self).into_bytes();
        bytes.store(archive)?;
        Self::from_utf8(bytes).map(|text| *self = text).or(Err(StoredError::Misfit("a text")))
    }
}

impl Stored for Stream {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        let (mut key, mut branch, mut position) =
            (self.get_seed(), self.get_stream(), self.get_word_pos());
        archive.all([&mut key, &mut branch, &mut position])?;
        if archive.is_reading() {
            *self = Self::from_seed(key);
            self.set_stream(branch);
            self.set_word_pos(position);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_even_if_the_file_does_not() {
        let (kind, endless) = (b"ANY KIND", || io::repeat(0));
        let mut archive = Archive::create(kind, 1);
        7_u32.store(&mut archive).unwrap();
        let whole = archive.seal();
        let judged = |file: &mut dyn Read| Archive::open(kind, 1, &read(kind, file).unwrap()).err();
        assert_eq!(read(kind, &whole[..]).unwrap(), whole);
        assert_eq!(judged(&mut endless()), Some(StoredError::Foreign));
        assert_eq!(judged(&mut whole.chain(endless())), Some(StoredError::Checksum));
        for end in 1..whole.len() {
            assert_eq!(judged(&mut &whole[..end]), Some(StoredError::Truncated));
        }
    }
}
