//! NumPy's `.npy` files.

use std::io::{self, Write};

use ndarray::{Array, Dimension, IxDyn, ShapeBuilder};

use crate::read::{Parsed, excerpt, out_of_memory, refuse};

const MAGIC: &[u8] = b"\x93NUMPY";

pub(crate) fn is_npy(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

/// The bytes of the narrowest signed type that holds the numbers.
pub(crate) fn narrowest(numbers: &[i32]) -> usize {
    let fits =
        |bytes: &usize| numbers.iter().all(|&number| (number >> (8 * bytes - 1)) == number >> 31);
    [1, 2].into_iter().find(fits).unwrap_or(4)
}

pub(crate) fn write_header(
    writer: &mut impl Write,
    kind: &str,
    [rows, columns]: [u64; 2],
) -> io::Result<()> {
    // Format 1.0: magic, version, header length, and a header padded to end on a multiple of 64.
    let header =
        format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    writer.write_all(MAGIC)?;
    writer.write_all(b"\x01\x00\x76\x00")?;
    writeln!(writer, "{header:117}")
}

/// The header's dictionary, without blanks, and the data.
fn split(bytes: &[u8]) -> Option<(String, &[u8])> {
    let (length, rest) = match bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => ([*a, *b, 0, 0], rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => ([*a, *b, *c, *d], rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
    Some((str::from_utf8(header).ok()?.replace(' ', "").replace('"', "'"), data))
}

/// The array, and the relative rounding error of its type. The shape is checked against the data
/// before anything is allocated. `axes` says what shape is expected.
pub(crate) fn read<D: Dimension>(bytes: &[u8], axes: &str) -> Parsed<(Array<f64, D>, f64)> {
    let Some((header, data)) = split(bytes) else {
        refuse!(None, "this does not begin as an .npy file does");
    };
    let field = |key: &str, end: char| {
        header.split_once(key).and_then(|(_, rest)| rest.split(end).next()).unwrap_or("")
    };
    let (kind, shape) = (field("'descr':'", '\''), field("'shape':(", ')'));
    let sides: Result<Vec<usize>, _> = shape.split_terminator(',').map(str::parse).collect();
    let Some(sides) = sides.ok().and_then(|sides| D::from_dimension(&IxDyn(&sides))) else {
        refuse!(None, "{axes}, but the shape is {}", excerpt(shape));
    };
    let (size, convert, error): (usize, fn(u64) -> f64, f64) = match kind.get(1..).unwrap_or("") {
        "f8" => (8, f64::from_bits, f64::EPSILON),
        "f4" => (4, |bits| f32::from_bits(bits as u32).into(), f32::EPSILON.into()),
        "i1" => (1, |bits| (bits as i8).into(), 0.0),
        "i2" => (2, |bits| (bits as i16).into(), 0.0),
        "i4" => (4, |bits| (bits as i32).into(), 0.0),
        "i8" => (8, |bits| bits as i64 as f64, 0.0),
        "u1" | "b1" => (1, |bits| bits as f64, 0.0),
        "u2" => (2, |bits| bits as f64, 0.0),
        "u4" => (4, |bits| bits as f64, 0.0),
        "u8" => (8, |bits| bits as f64, 0.0),
        _ => refuse!(
            None,
            "the type must be float32, float64 or an integer, but it is {}",
            excerpt(kind)
        ),
    };
    let promised = sides.size_checked().and_then(|cells| cells.checked_mul(size));
    if promised != Some(data.len()) || data.is_empty() {
        refuse!(
            None,
            "the header promises {} numbers, but {} bytes follow",
            shape.replace(',', " by "),
            data.len()
        );
    }
    let (big, by_column) = (kind.starts_with('>'), header.contains("'fortran_order':True"));
    let number = |bytes: &[u8]| {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        convert(if big { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) })
    };
    let mut numbers = Vec::new();
    numbers.try_reserve_exact(data.len() / size).map_err(|_| out_of_memory(None))?;
    numbers.extend(data.chunks(size).map(number));
    let array = Array::from_shape_vec(sides.set_f(by_column), numbers);
    Ok((array.expect("the shape was checked against the data"), error))
}
