//! Tables of data. `x`, `y` and `1` ask for the columns of those names.
#![no_main]

use mcmc_formats::{DataFile, Values};
use mcmc_fuzz::{Case, accepted};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(case) = Case::new(input) else { return };
    let wanted: Vec<_> = "yx1".matches(|name| case.has(name)).collect();
    let read = DataFile::from_bytes(case.name, case.bytes, &wanted, case.separator());
    let Some(file) = accepted(read) else { return };
    assert!(!file.lines.is_empty() && file.lines.is_sorted_by(|one, other| one < other));
    assert_eq!(file.columns.len(), wanted.len());
    for column in file.columns {
        match column.values {
            Values::Numbers(numbers) => {
                assert_eq!(numbers.len(), file.lines.len());
                assert!(numbers.iter().all(|number| number.is_finite()));
            }
            Values::Levels { names, codes } => {
                assert_eq!(codes.len(), file.lines.len());
                assert!(names.is_sorted_by(|one, other| one < other));
                assert!(codes.iter().all(|&code| (code as usize) < names.len()));
            }
        }
    }
});
