//! Matrices, sequences and weights as other programs and people write them.

use std::fmt::Debug;

use mcmc_formats::{
    Entries, MatrixFile, MatrixOptions, Names, ReadError, Separator, SequenceFile, SequenceOptions,
    WeightFile,
};

const BANNER: &str = "%%MatrixMarket matrix";

fn listed(names: &Names) -> String {
    (0..names.count()).map(|state| names.get(state)).collect::<Vec<_>>().join("/")
}

fn matrix_file(bytes: &[u8], flags: &str) -> Result<MatrixFile, ReadError> {
    let options = MatrixOptions {
        normalize: flags == "normalize",
        rates: flags == "rates",
        absorbing: flags.strip_prefix("absorbing ").map(String::from).into_iter().collect(),
        ..MatrixOptions::default()
    };
    MatrixFile::from_bytes("m", bytes, &options)
}

fn matrix(text: &str, flags: &str) -> Result<String, ReadError> {
    let file = matrix_file(text.replace('§', BANNER).as_bytes(), flags)?;
    Ok(match file.entries {
        Entries::Dense(array) => {
            format!("{} {:?}", listed(&file.names), array.iter().collect::<Vec<_>>())
        }
        Entries::Sparse(list) => format!("{} {list:?}", listed(&file.names)),
    })
}

fn sequences(text: &str, flags: &str) -> Result<String, ReadError> {
    let flag =
        |key: &str| flags.split(' ').find_map(|flag| flag.strip_prefix(key)).map(String::from);
    let options = SequenceOptions {
        column: flag("column="),
        group: flag("group="),
        header: flag("header=").map(|word| word == "yes"),
        separator: flag("tab").map(|_| Separator::Tab),
    };
    let file = SequenceFile::from_bytes("s", text.as_bytes(), &options)?;
    Ok(format!("{} {:?}", listed(&file.names), file.sequences))
}

fn weights(text: &str, _: &str) -> Result<String, ReadError> {
    let file = WeightFile::from_bytes("w", text.as_bytes(), None)?;
    Ok(format!("{} {:?}", file.names.unwrap_or_default().join("/"), file.weights))
}

/// Checks (text, flags, the result or else `!` and part of the message).
#[track_caller]
fn check<E: ToString + Debug>(
    read: fn(&str, &str) -> Result<String, E>,
    cases: &[(&str, &str, &str)],
) {
    let wrong = |&(text, flags, expected): &(&str, &str, &str)| match (
        read(text, flags),
        expected.strip_prefix('!'),
    ) {
        (Ok(found), None) if found == expected => None,
        (Err(error), Some(words)) if error.to_string().contains(words) => None,
        (found, _) => Some(format!("{text:?} gave {found:?}, not {expected}\n")),
    };
    let faults: String = cases.iter().filter_map(wrong).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_matrix_is_the_same_in_any_layout() {
    let texts = [
        "a,b\n0.75,0.25\n0.5,0.5",
        ",a,b\na,0.75,0.25\nb,0.5,0.5\n",
        "a,0.75,0.25\nb,0.5,0.5\n",
        "\u{feff}from;a;b\r\nB;0,5;0,5\r\n\r\nA;0,75;0,25\r\n",
        "Moves,,,,\n,to,a,,b\n,Yearly,,,\n,a,75%,,25%\n,b,50%,,50%\nSource: us,,,,\n",
        "a b\na 75 25\nb 50 50\n",
        "\ta\tb\na\t3/4\t1/4\nb\t1/2\t1/2\n",
        ",a,b\n0,0.75,0.25\n1,0.5,0.5\n",
        ",a,b\na,0.75,0.25\nb,0.5,0.5\nSum,1.25,0.75\n",
        ",a,b,Total\na,0.75,0.25,1\nb,0.5,0.5,1\n",
        "§ array real general\n% vertex 1 \"a\"\n% vertex 2 \"b\"\n2 2\n.75\n.5\n.25\n.5\n",
    ];
    check(matrix, &texts.map(|text| (text, "", "a/b [0.75, 0.25, 0.5, 0.5]")));
}

#[test]
fn labels_are_text() {
    check(
        matrix,
        &[
            ("0,1\n1,0\n", "", "1/2 [0.0, 1.0, 1.0, 0.0]"),
            ("1\n", "", "1 [1.0]"),
            ("0,1\n0,1\n1,0\n", "", "0/1 [0.0, 1.0, 1.0, 0.0]"),
            (",3,1\n1,1,0\n3,0.5,0.5\n", "", "3/1 [0.5, 0.5, 1.0, 0.0]"),
            (",1,01\n1,1,0\n01,0,1\n", "", "1/01 [1.0, 0.0, 0.0, 1.0]"),
            ("a,a\n1,0\n0,1\n", "", "!line 1: the state \"a\" is named twice"),
            (",a,b\na,1,0\nc,0,1\n", "", "!line 3: the row \"c\" has no column"),
        ],
    );
}

#[test]
fn only_rounding_is_forgiven() -> Result<(), ReadError> {
    let file = matrix_file(b"0.33,0.33,0.33\n0.1,0.2,0.7\n1e-17,0,1\n", "")?;
    assert!(file.notes[0].contains("sums to 0.99"));
    let Entries::Dense(array) = file.entries else { panic!("a table is dense") };
    assert!((array[[0, 0]] - 1.0 / 3.0).abs() < 1e-15);
    assert_eq!([array[[1, 2]], array[[2, 0]], array[[2, 2]]], [0.7, 1e-17, 1.0]);
    check(
        matrix,
        &[
            ("0.5,0.4\n0,1\n", "", "!line 1: the row of state \"1\" sums to 0.9"),
            ("0.5001,0.49\n0,1\n", "", "!more than rounding explains"),
            ("§ coordinate real general\n1 1 1\n1 1 0.995\n", "", "!more than rounding explains"),
            ("3,1\n2,2\n", "", "!counts, use --normalize"),
            ("3,1\n2,2\n", "normalize", "1/2 [0.75, 0.25, 0.5, 0.5]"),
            ("1,250;2\n2;2\n", "normalize", "!decimals or thousands"),
            ("0.9,0.5\n0.1,0.5\n", "", "!transpose"),
        ],
    );
    Ok(())
}

#[test]
fn float32_is_forgiven_as_text() -> Result<(), ReadError> {
    let third = f64::from(1.0_f32 / 3.0);
    for cell in [format!("{third:.18e}"), format!("{third}"), "0.33333334".into()] {
        let file = matrix_file(format!("{cell},{cell},{cell}\n").repeat(3).as_bytes(), "")?;
        assert!(file.notes[0].contains("rescaled"), "{cell}");
    }
    let double = "0.333333343333,0.333333343333,0.333333343333\n".repeat(3);
    check(matrix, &[(&double, "", "!more than rounding explains")]);
    Ok(())
}

#[test]
fn a_series_has_the_title_0() -> Result<(), ReadError> {
    let file = SequenceFile::from_bytes("s", b"0\na\nb\na\na\n", &SequenceOptions::default())?;
    assert_eq!((listed(&file.names), file.sequences), ("a/b".into(), vec![vec![0, 1, 0, 0]]));
    assert!(file.notes[0].contains("\"0\" is taken as a header"));
    check(
        sequences,
        &[
            ("0\na\nb\n", "header=no", "0/a/b [[0, 1, 2]]"),
            ("0\na\n0\n", "", "0/a [[0, 1, 0]]"),
            ("0\n1\n0\n1\n", "header=yes", "0/1 [[1, 0, 1]]"),
            ("0,1\n0,1\n0,2\n", "header=yes column=1", "1/2 [[0, 1]]"),
        ],
    );
    check(
        weights,
        &[
            (",0\na,1.0\nb,2.0\n", "", "a/b [1.0, 2.0]"),
            (",0\n0,1.0\n1,2.0\n", "", "0/1 [1.0, 2.0]"),
            ("\"\",\"x\"\n\"a\",1\n", "", "a [1.0]"),
            (",3\na,1\nb,2\n", "", "!expected a weight"),
        ],
    );
    Ok(())
}

#[test]
fn a_bad_entry_is_placed() {
    for cell in ["NaN", "1e999", "1e-400", "-0.2", "x", ""] {
        check(matrix, &[(&format!("0.5,0,0.5\n1,{cell},0\n0,0,1\n"), "", "!line 2: in column 2")]);
    }
    check(
        matrix,
        &[
            ("0.5,x,0.5\n1,0,0\n0,0,1\n", "", "!line 1: in column 2"),
            (",a,b\na,n/a,2\nb,1,1\n", "normalize", "!line 2: in column 2"),
            ("1,0,0\n0,1\n0,0,1\n", "", "!line 2: the row has 2 cells"),
            ("1,0,0\n0,1,0,0\n0,0,1\n", "", "!line 2: the row has 4 cells"),
            ("§ coordinate real general\n1 1 1\n1 1 NaN\n", "", "!row 1, column 1"),
            ("§ coordinate real general\n1 1 2\n1 1 .5\n1 1 .5\n", "", "!given twice"),
            ("§ coordinate real general\n1000000000000 1000000000000 1\n1 1 1\n", "", "!too short"),
            ("§ array real general\n60000 60000\n1\n", "", "!too short"),
        ],
    );
}

#[test]
fn absorbing_rows_and_rates_are_asked_for() {
    let (sparse, rates) = ("§ coordinate real general\n2 2 1\n2 1 1\n", "1/2 [0.0, 2.0, 0.5, 0.0]");
    check(
        matrix,
        &[
            (",a,D\na,0.5,0.5\n", "", "!use --absorbing D"),
            (",a,D\na,0.5,0.5\n", "absorbing D", "a/D [0.5, 0.5, 0.0, 1.0]"),
            (",a,D\na,0.5,0.5\n", "absorbing E", "!the states are \"a\", \"D\""),
            ("0.5,0.5\n0.3,0.3\n", "absorbing 2", "1/2 [0.5, 0.5, 0.0, 1.0]"),
            (sparse, "", "!use --absorbing 1"),
            (sparse, "absorbing 1", "1/2 [(0, 0, 1.0), (1, 0, 1.0)]"),
            ("-2,2\n0.5,-0.5\n", "", "!use --rates"),
            ("-2,2\n0.5,-0.5\n", "rates", rates),
            ("0,2\n0.5,0\n", "rates", rates),
            (",2\n0.5,\n", "rates", rates),
            (",a,b\na,,2\nb,0.5,\n", "rates", "a/b [0.0, 2.0, 0.5, 0.0]"),
            ("a,b\n,2\n0.5,\n", "rates", "a/b [0.0, 2.0, 0.5, 0.0]"),
            (",1,2\n3,,4\n5,6,\n", "rates", "1/2/3 [0.0, 1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0]"),
            (
                ",1,2,3\n1,,1,2\n2,3,,4\n3,5,6,\n",
                "rates",
                "1/2/3 [0.0, 1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0]",
            ),
            ("-2,3\n0.5,-0.5\n", "rates", "!sums to 1, not 0"),
        ],
    );
}

#[test]
fn npy_is_read_in_either_order_and_checked_for_size() -> Result<(), ReadError> {
    let npy = |shape: &str| {
        let header = format!("{{'descr': '>i2', 'fortran_order': True, 'shape': ({shape})}}\n");
        [
            b"\x93NUMPY\x01\0",
            &[header.len() as u8, 0][..],
            header.as_bytes(),
            &[0, 3, 0, 2, 0, 1, 0, 2],
        ]
        .concat()
    };
    let expected = Entries::Dense(mcmc_formats::ndarray::array![[0.75, 0.25], [0.5, 0.5]]);
    assert_eq!(matrix_file(&npy("2, 2"), "normalize")?.entries, expected);
    assert!(matrix_file(&npy("1000000000000, 1000000000000"), "").is_err());
    Ok(())
}

#[test]
fn sequences_never_gain_a_transition() {
    let table = "Visits\nid,Mood\nx,b\ny,a\nx,a\ny,\nx,a\ny,b\n";
    check(
        sequences,
        &[
            ("10\n9\n\n-1\n9\n", "", "-1/9/10 [[2, 1, 0, 1]]"),
            ("6+\n1-5\n0\n", "", "0/1-5/6+ [[2, 1, 0]]"),
            ("level\n2\n1\n", "", "1/2 [[1, 0]]"),
            ("a b a\nb b\n", "", "a/b [[0, 1, 0], [1, 1]]"),
            ("a,b,a\nb,b,\n", "", "a/b [[0, 1, 0], [1, 1]]"),
            ("a,b,,a\n", "", "a/b [[0, 1], [0]]"),
            ("a\nb\nNA\na\n\"\"\nb\n", "", "a/b [[0, 1], [0], [1]]"),
            (table, "column=mood group=ID", "a/b [[1, 0, 0], [0], [1]]"),
            (table, "column=day", "!one of \"id\", \"Mood\""),
            (table, "", "!--column"),
            ("1 a\n2 b\n3 a\n", "", "!--header no"),
            ("Daily weather\nsky\na\nb\na\n", "", "a/b [[0, 1, 0]]"),
            ("1,a\n2,b\n3,a\n", "", "!--header no"),
            ("1,a\n2,b\n3,a\n", "header=no column=2", "a/b [[0, 1, 0]]"),
            ("id,x\n1,a\n2,b,c\n", "column=x", "!line 3: the row has 3 cells"),
            ("sun\nlight rain\nsun\n", "", "!--separator tab"),
            ("light rain\nsun\nsun\nlight rain\n", "", "!--separator tab"),
            ("sun\nlight rain\nsun\n", "tab", "light rain/sun [[1, 0, 1]]"),
            ("\n", "", "!empty"),
        ],
    );
}

#[test]
fn weights_come_in_four_layouts() {
    check(
        weights,
        &[
            ("1\n2.5\n", "", " [1.0, 2.5]"),
            ("weight\n1\n2.5\n", "", " [1.0, 2.5]"),
            ("1,2.5,3\n", "", " [1.0, 2.5, 3.0]"),
            ("a,1\nb,2.5\n", "", "a/b [1.0, 2.5]"),
            ("name;weight\na;1\nb;2,5\n", "", "a/b [1.0, 2.5]"),
            ("a,b\n1,2.5\n", "", "a/b [1.0, 2.5]"),
            ("3,1,2\n1,1,2\n", "", "3/1/2 [1.0, 1.0, 2.0]"),
            ("1,2\n3,4\n", "", "!first row or the first column"),
            ("a,1\na,2\n", "", "!named twice"),
            ("a,1x\nb,2\nc,2\n", "", "!line 1"),
            ("name,weight\na,#DIV/0!\nb,2\nc,2\n", "", "!line 2"),
            ("name,weight\na,about 1\nb,2\nc,2\n", "", "!line 2"),
            ("a,\nb,2\nc,2\n", "", "!line 1"),
            ("1\n-2\n", "", "!line 2"),
        ],
    );
}
