//! Matrices, sequences if the name begins with `s`, and weights if it begins with `w`.
#![no_main]

use mcmc_formats::{
    Entries, MatrixFile, MatrixFormat, MatrixOptions, Names, PathFormat, PathWriter, SequenceFile,
    SequenceOptions, WeightFile, write_matrix,
};
use mcmc_fuzz::{Case, accepted};

/// The positive entries of each row.
fn rows(file: &MatrixFile) -> Vec<Vec<(usize, f64)>> {
    let mut rows = vec![Vec::new(); file.names.count()];
    let mut add = |from: usize, to, value: f64| {
        assert!(value.is_finite() && value >= 0.0);
        rows[from].extend((value > 0.0).then_some((to, value)));
    };
    match &file.entries {
        Entries::Dense(all) => all.indexed_iter().for_each(|((a, b), &x)| add(a, b, x)),
        Entries::Sparse(list) => list.iter().for_each(|&(a, b, x)| add(a as usize, b as usize, x)),
    }
    rows
}

fn listed(names: &Names, states: impl Iterator<Item = usize>) -> Vec<String> {
    states.map(|state| names.get(state).into()).collect()
}

/// `n` normalises, `r` is for rates, and `a` and `1` name absorbing states.
fn matrix(case: &Case<'_>) -> Option<()> {
    let options = MatrixOptions {
        format: None,
        separator: case.separator(),
        header: case.header(),
        normalize: case.has('n'),
        absorbing: "a1".chars().filter(|&name| case.has(name)).map(String::from).collect(),
        rates: case.has('r'),
    };
    let file = accepted(MatrixFile::from_bytes(case.name, case.bytes, &options))?;
    let (entries, states) = (rows(&file), file.names.count());
    if options.rates || states > 30 {
        return None;
    }
    let sum = |row: &Vec<(usize, f64)>| row.iter().map(|entry| entry.1).sum::<f64>();
    assert!(entries.iter().all(|row| (sum(row) - 1.0).abs() <= 1e-12));
    for format in [MatrixFormat::Csv, MatrixFormat::MatrixMarket, MatrixFormat::Npy] {
        let mut bytes = Vec::new();
        write_matrix(&mut bytes, format, &file.names, |from| entries[from].clone()).unwrap();
        let read = MatrixFile::from_bytes("m", &bytes, &MatrixOptions::default()).unwrap();
        assert_eq!(rows(&read), entries, "{format:?}");
        if format != MatrixFormat::Npy {
            assert_eq!(listed(&read.names, 0..states), listed(&file.names, 0..states));
        }
    }
    Some(())
}

/// `a` and `1` name the column, and `g` the group.
fn sequences(case: &Case<'_>) -> Option<()> {
    let options = SequenceOptions {
        column: "a1".chars().find(|&name| case.has(name)).map(String::from),
        group: case.has('g').then(|| "g".into()),
        separator: case.separator(),
        header: case.header(),
    };
    let file = accepted(SequenceFile::from_bytes(case.name, case.bytes, &options))?;
    let length = file.sequences.iter().map(Vec::len).min().unwrap();
    assert!(length > 0);
    let named = |file: &SequenceFile, length| {
        let states = |path: &Vec<u32>| {
            listed(&file.names, path.iter().take(length).map(|&state| state as usize))
        };
        file.sequences.iter().map(states).collect::<Vec<_>>()
    };
    for format in [PathFormat::Text, PathFormat::Csv] {
        let (mut bytes, paths) = (Vec::new(), file.sequences.len() as u64);
        let mut writer =
            PathWriter::new(&mut bytes, format, &file.names, paths, length as u64, false).unwrap();
        for (number, path) in (0..).zip(&file.sequences) {
            writer.write(number, &path[..length], &[]).unwrap();
        }
        let read = SequenceFile::from_bytes("s", &bytes, &SequenceOptions::default()).unwrap();
        assert_eq!(named(&read, usize::MAX), named(&file, length), "{format:?}");
    }
    Some(())
}

fn weights(case: &Case<'_>) -> Option<()> {
    let file = accepted(WeightFile::from_bytes(case.name, case.bytes, case.separator()))?;
    assert!(file.weights.iter().all(|weight| weight.is_finite() && *weight >= 0.0));
    assert!(file.names.is_none_or(|names| names.len() == file.weights.len()));
    Some(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    Case::new(input).and_then(|case| match case.name.as_bytes()[0] {
        b's' => sequences(&case),
        b'w' => weights(&case),
        _ => matrix(&case),
    });
});
