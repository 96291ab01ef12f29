//! What is written of a chain reads back the same, and no input makes a reader or picture panic.

use mcmc_formats::{
    Entries, MatrixFile, MatrixFormat, MatrixOptions, Names, PathFormat, PathWriter, Plot,
    SequenceFile, SequenceOptions, Series, WeightFile, write_chain_diagram, write_matrix,
};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn names() -> impl Strategy<Value = Names> {
    let name = "[ab01 ,;|\"'=#%<é\t\n-]{1,4}|[0-3]|0\\.5|NA|state|from|total|sun|rain|a very long name indeed";
    prop_oneof![
        (1..5_usize).prop_map(Names::Numbered),
        btree_set(name, 1..5).prop_map(Vec::from_iter).prop_shuffle().prop_map(Names::Listed),
    ]
}

fn listed(names: &Names, states: impl Iterator<Item = usize>) -> Vec<String> {
    states.map(|state| names.get(state).into()).collect()
}

fn well_formed(svg: &[u8]) -> bool {
    let text = String::from_utf8_lossy(svg);
    let mut reader = quick_xml::Reader::from_str(&text);
    let mut events = std::iter::repeat_with(|| reader.read_event());
    let end = events.find(|event| matches!(event, Err(_) | Ok(quick_xml::events::Event::Eof)));
    end.is_some_and(|event| event.is_ok()) && !text.contains("NaN") && !text.contains("inf")
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matrices_read_back(names in names(), counts in vec(0..3_u8, 16)) {
        let states = names.count();
        let row = |from: usize| {
            let weight = |to: usize| f64::from(counts[4 * from + to].max(u8::from(to == from)));
            let sum: f64 = (0..states).map(weight).sum();
            (0..states).map(|to| (to, weight(to) / sum)).collect::<Vec<_>>()
        };
        for format in [MatrixFormat::Csv, MatrixFormat::MatrixMarket, MatrixFormat::Npy] {
            let mut bytes = Vec::new();
            write_matrix(&mut bytes, format, &names, row)?;
            let file = MatrixFile::from_bytes("m", &bytes, &MatrixOptions::default())?;
            let found: Vec<_> = match file.entries {
                Entries::Dense(array) => array.indexed_iter().map(|(at, &x)| (at.1, x)).collect(),
                Entries::Sparse(list) => list.iter().map(|&(_, to, x)| (to as usize, x)).collect(),
            };
            let stored = |&(_, x): &(usize, f64)| x > 0.0 || format != MatrixFormat::MatrixMarket;
            prop_assert_eq!(found, (0..states).flat_map(row).filter(stored).collect::<Vec<_>>());
            if format != MatrixFormat::Npy {
                prop_assert_eq!(listed(&file.names, 0..states), listed(&names, 0..states));
            }
        }
    }

    #[test]
    fn paths_read_back(
        names in names(),
        paths in (1..7_usize).prop_flat_map(|length| vec(vec(0..12_u32, length), 1..5)),
        format in prop_oneof![Just(PathFormat::Text), Just(PathFormat::Csv)],
        timed: bool,
    ) {
        let (mut bytes, mut expected) = (Vec::new(), Vec::new());
        let (count, length) = (paths.len() as u64, paths[0].len() as u64);
        let mut writer = PathWriter::new(&mut bytes, format, &names, count, length, timed)?;
        for (number, path) in (0..).zip(&paths) {
            let path: Vec<u32> = path.iter().map(|state| state % names.count() as u32).collect();
            for part in path.chunks(2) {
                writer.write(number, part, &vec![0.5; if timed { part.len() } else { 0 }])?;
            }
            expected.push(listed(&names, path.iter().map(|&state| state as usize)));
        }
        let file = SequenceFile::from_bytes("s", &bytes, &SequenceOptions::default())?;
        let named = |path: &Vec<u32>| listed(&file.names, path.iter().map(|&state| state as usize));
        prop_assert_eq!(file.sequences.iter().map(named).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn no_table_makes_a_reader_panic(
        text in "((0|1|2|0\\.5|-1|50%|1e308|a|b|total|NA|\"\"|é|)[,,,,; \n\n]){0,16}",
        header: Option<bool>,
        normalize: bool,
        rates: bool,
        column in proptest::option::of("[a12]"),
    ) {
        let absorbing = column.clone().into_iter().collect();
        let options = MatrixOptions { header, normalize, rates, absorbing, ..Default::default() };
        let file = MatrixFile::from_bytes("m", text.as_bytes(), &options);
        if let (Ok(MatrixFile { entries: Entries::Dense(array), .. }), false) = (file, rates) {
            prop_assert!(array.outer_iter().all(|row| (row.sum() - 1.0).abs() <= 1e-12));
        }
        let options = SequenceOptions { header, column, ..Default::default() };
        let _ = SequenceFile::from_bytes("s", text.as_bytes(), &options);
        let _ = WeightFile::from_bytes("w", text.as_bytes(), None);
    }

    #[test]
    fn pictures_hold_any_numbers(
        names in names(),
        values in vec(prop_oneof![Just(0.0), Just(1.0), proptest::num::f64::ANY], 0..4),
        log_x: bool,
        log_y: bool,
    ) {
        let points = values.iter().copied().zip(values.iter().copied().rev()).collect();
        let name = names.get(0).to_string();
        let series = vec![Series { name: name.clone(), points, errors: values.clone() }];
        let mut svg = Vec::new();
        Plot { title: name, log_x, log_y, series, ..Plot::default() }.write_svg(&mut svg)?;
        prop_assert!(well_formed(&svg));
        let arrows: Vec<_> = (0..names.count()).zip(&values).map(|(to, &x)| (0, to, x)).collect();
        svg.clear();
        write_chain_diagram(&mut svg, &names, &arrows, &[1.0])?;
        prop_assert!(well_formed(&svg));
    }
}

#[test]
fn paths_in_npy_are_numbers_from_zero() -> std::io::Result<()> {
    let (mut bytes, names) = (Vec::new(), Names::Numbered(300));
    PathWriter::new(&mut bytes, PathFormat::Npy, &names, 1, 2, false)?.write(0, &[0, 299], &[])?;
    assert!(bytes[10..].starts_with(b"{'descr': '<i2', 'fortran_order': False, 'shape': (1, 2)"));
    assert_eq!(bytes[128..], [0, 0, 43, 1]);
    assert!(PathWriter::new(Vec::new(), PathFormat::Npy, &names, 1, 2, true).is_err());
    Ok(())
}

#[test]
fn paths_that_look_like_something_else_read_back() -> Result<(), Box<dyn std::error::Error>> {
    for (words, paths) in [
        ("\u{feff}a b", 1),
        ("<?xml b", 1),
        ("0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8", 1),
        ("a b c d e f g h i j k l", 3),
    ] {
        let names = Names::Listed(words.split(' ').map(String::from).collect());
        let (states, mut bytes) = (Vec::from_iter(0..names.count() as u32), Vec::new());
        let length = states.len() / paths;
        let mut writer = PathWriter::new(
            &mut bytes,
            PathFormat::Text,
            &names,
            paths as u64,
            length as u64,
            false,
        )?;
        (0..).zip(states.chunks(length)).try_for_each(|(at, path)| writer.write(at, path, &[]))?;
        let file = SequenceFile::from_bytes("s", &bytes, &SequenceOptions::default())?;
        let read = listed(&file.names, file.sequences.iter().flatten().map(|&at| at as usize));
        assert_eq!((read.join(" ").as_str(), file.sequences.len()), (words, paths));
    }
    Ok(())
}
