//! The limits that all readers share, and growing a list without running out of memory.

use super::{Fault, Parsed};

/// The bytes of a line. The longest that we write, in graph6, has 358 MB.
pub(super) const MAX_LINE: usize = 1 << 29;
/// The bytes that are held at once, which is room for 2^30 edges.
pub(super) const MAX_HELD: u64 = 1 << 34;
/// The cells of a row, which may be a whole sequence.
pub(super) const MAX_CELLS: usize = 1 << 26;
/// The rows of a table that is held cell by cell.
pub(super) const MAX_ROWS: usize = 1 << 25;
/// Past [`MAX_LINE`] bytes, how many times its own size gzip may give. Data seldom reach 20.
pub(super) const MAX_RATIO: u64 = 200;

pub(crate) fn out_of_memory(line: impl Into<Option<usize>>) -> Fault {
    Fault::new(line, "reading it needs more memory than there is")
}

/// Adds to a list that grows with the file.
#[inline]
pub(crate) fn push<T>(list: &mut Vec<T>, item: T, line: impl Into<Option<usize>>) -> Parsed<()> {
    if list.len() == list.capacity() && list.try_reserve(1).is_err() {
        return Err(out_of_memory(line));
    }
    list.push(item);
    Ok(())
}
