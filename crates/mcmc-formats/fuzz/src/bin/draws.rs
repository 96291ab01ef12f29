//! Draws. `w` drops a warm-up, `t` truncates, and with `2` a second file follows the first `@`.
#![no_main]

use mcmc_formats::ndarray::Axis;
use mcmc_formats::{DrawFiles, DrawOptions, DrawWriter};
use mcmc_fuzz::{Case, accepted, on_disk};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(case) = Case::new(input) else { return };
    let options = DrawOptions {
        header: case.header(),
        separator: case.separator(),
        warmup: case.has('w').into(),
        truncate: case.has('t'),
    };
    let parts = case.bytes.splitn(1 + usize::from(case.has('2')), |&byte| byte == b'@');
    let files: Vec<_> = [case.name, "_second"].into_iter().zip(parts).collect();
    let Some(file) = accepted(on_disk(&files, |paths| DrawFiles::read(paths, options))) else {
        return;
    };
    assert!(!file.draws.is_empty() && file.draws.len_of(Axis(2)) == file.names.len());

    let names: Vec<_> = (0..file.names.len()).map(|at| format!("x{at}")).collect();
    let mut bytes = Vec::new();
    let mut writer = DrawWriter::new(&mut bytes, &names).unwrap();
    writer.write(file.draws.view().permuted_axes([1, 0, 2])).unwrap();
    let read = on_disk(&[("_back", &bytes)], |paths| DrawFiles::read(paths, Default::default()));
    let bits = |file: DrawFiles| file.draws.map(|x| (!x.is_nan()).then_some(x.to_bits()));
    assert_eq!(bits(read.unwrap()), bits(file));
});
