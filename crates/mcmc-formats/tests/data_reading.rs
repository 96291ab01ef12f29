//! Tables of data as other programs and people write them.

use mcmc_formats::{DataFile, ReadError, Separator, Values};
use proptest::prelude::*;

fn read(text: &str, wanted: &str) -> Result<DataFile, ReadError> {
    DataFile::from_bytes("d", text.as_bytes(), &Vec::from_iter(wanted.split(',')), None)
}

/// Each column's values, with levels spelled out.
fn shown(file: &DataFile) -> String {
    let columns = file.columns.iter().map(|column| match &column.values {
        Values::Numbers(numbers) => format!("{numbers:?}"),
        Values::Levels { names, codes } => {
            Vec::from_iter(codes.iter().map(|&code| &*names[code as usize])).join("/")
        }
    });
    Vec::from_iter(columns).join(" ")
}

#[test]
fn every_way_of_saving_gives_the_same_columns() {
    for text in [
        "y,g\n1.5,a\n-2,b\n30,a",
        "\u{feff}Y;G\r\n1,5;a\r\n\r\n;\r\n-2;b\r\n30;a\r\n",
        "y\tnot wanted\tg\n1,5\tinf\ta\n-2\t\tb\n30\t3 kg\ta\n",
        "  y  g\n1.5  a\n -2  b\n 30  a\n",
        "g | y\na | 1.5\nb | −2\na | 3e1\n",
        "y,g\n\"1,5\",a\n\"-2\",\" b\"\n30,a\n",
        "sep=;\ny;g\n1.5;a\n-2;b\n30;a\n",
        "y by g\nSpring, 2020\n\n\"Final\" version\ny;g\n1,5;a\n-2;b\n30;a\n",
        "Table 1,,\n,,\n,y,g\n,1.5,a\n,-2,b\n,30,a\n",
        "y,g\n1.5,a,\n-2,b,\n30,a,\n",
        ",y,g\n0,1.5,a\n1,-2,b\n2,30,a\n",
        "\"y\" \"g\"\n\"7\" 1.5 \"a\"\n\"2\" -2 \"b\"\n\"3\" 30 \"a\"\n",
        "y,g\n1,1.5,a\n2,-2,b\n3,30,a\n",
        "# y g\n1.5 a\n-2 b\n30 a\n",
        "#,y,g\n1,1.5,a\n2,-2,b\n3,30,a\n",
        "# y,g\ny,g\n1.5,a\n-2,b\n30,a\n",
        "y,g\n1.5,a\ny,g\n-2,b\n30,a\n",
        "g,y\na,1.5\nb,-2\na,30\nTotal,29.5\nMean,9.83\nSource: our survey\n",
    ] {
        let file = read(text, "y,g").unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((&*shown(&file), file.incomplete), ("[1.5, -2.0, 30.0] a/b/a", 0), "{text:?}");
    }
}

#[test]
fn what_is_decided_is_right_and_noted() {
    for (text, wanted, values, note) in [
        ("y\n1,5\n7,25\n3\n", "y", "[1.5, 7.25, 3.0]", ""),
        ("y\n4,5\n7,25\n", "y", "[4.5, 7.25]", ""),
        ("Mass, in kg\nbody mass\n4,5\n7,25\n", "Body Mass", "[4.5, 7.25]", "above line 2"),
        ("y\ny,x\n1,2\n3,4\n", "y", "[1.0, 3.0]", "above line 2"),
        ("\"y\"\n\"1\",5\n\"2\",7\n", "y", "[5.0, 7.0]", "row names"),
        ("sky\nlight rain\nheavy snow\n", "sky", "light rain/heavy snow", ""),
        ("rain\ndry\nrain\ndry\n", "rain", "dry/rain/dry", ""),
        ("y;x\n1,234;0,5\n2,500;1\n", "y,x", "[1.234, 2.5] [0.5, 1.0]", ""),
        ("y,Y\n1,2\n", "Y", "[2.0]", ""),
        ("% fat,x\n25%,1\n0,2\n", "% fat", "[0.25, 0.0]", "100% is read as 1"),
        ("g\nAa\naa\nAA\n", "g", "Aa/aa/AA", "are different levels of \"g\""),
        ("g\n4\nf\nr\nf\n", "g", "4/f/r/f", "\"4\" is a level too"),
        ("a,b\n1st,18-24\n3rd,25-64\n2nd,65+\n", "a,b", "1st/3rd/2nd 18-24/25-64/65+", ""),
        ("id,y\na,1\nb,2\nTOTAL:,3\n", "y", "[1.0, 2.0]", "from \"TOTAL:\" on line 4"),
        ("g,y\na,1\nall,2\na,3\nall,4\n", "g", "a/all/a/all", "line 3 is called \"all\""),
        ("y\n1\n2\n3\n4\n5\n15\n", "y", "[1.0, 2.0, 3.0, 4.0, 5.0, 15.0]", "line 7 has the sum"),
        ("id,y\n#1,2\nb,3\n", "y", "[3.0]", "line 2 is taken as a comment"),
    ] {
        let file = read(text, wanted).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        let notes = file.notes.join("\n");
        assert_eq!(shown(&file), values, "{text:?}");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{text:?}: {notes}");
    }
}

#[test]
fn incomplete_rows_are_counted_and_leave_no_level() -> Result<(), ReadError> {
    let file = read("Y,g,other\n1,z,NA\nNA,gone,1\n\n3,,1\n4,b,\n", "g,y")?;
    let levels = Values::Levels { names: vec!["b".into(), "z".into()], codes: vec![1, 0] };
    assert_eq!((&file.columns[0].values, &*file.columns[1].name), (&levels, "Y"));
    assert_eq!((file.lines, file.incomplete), (vec![2, 6], 2));
    assert_eq!(read("y\n1\n\"\"\n\nNA\n2\n", "y")?.incomplete, 2);
    Ok(())
}

#[test]
fn a_separator_settles_row_numbers_against_decimals() -> Result<(), ReadError> {
    for (separator, values) in [(Separator::Tab, "[1.5, 2.7]"), (Separator::Comma, "[5.0, 7.0]")] {
        let file = DataFile::from_bytes("d", b"y\n1,5\n2,7\n", &["y"], Some(separator))?;
        assert_eq!(shown(&file), values);
    }
    Ok(())
}

#[test]
fn a_refusal_names_the_place_and_the_cause() {
    for (text, wanted, message) in [
        ("", "y", "the file is empty"),
        ("y,x\n", "y", "line 1: no rows follow"),
        ("y,x\n1,\n2,NA\n", "y,x", "\"x\" is missing in at least 2 of 2"),
        (
            "About z\ny;x\n1,5;2,5\n3,5;4,5\n",
            "z",
            "line 2: there is no column \"z\"; the columns are \"y\", \"x\"",
        ),
        ("y by z\ny,x\n1,2\n3,4\n", "y,z", "line 2: there is no column \"z\""),
        ("y\n4,5\n7,5\n", "z", "the columns are \"y\""),
        ("sex,y\nmale,1\nfemale,2\n", "male", "the columns are \"sex\", \"y\""),
        ("1,2\n3,4\n", "y", "needs a header"),
        ("ab,AB\n1,2\n", "Ab", "any of the columns \"ab\", \"AB\""),
        ("y,y\n1,2\n", "y", "two columns are called \"y\""),
        ("y,x\n1,2\n", "y,Y", "\"y\" is asked for twice"),
        ("y,x\n1,2\n3\n4,5\n", "y", "line 3: the table has 2 columns, but the row has 1"),
        ("y,x\n1,2\n3,4,5\n", "y", "line 3: the table has 2 columns, but the row has 3"),
        ("y,x\n7,5,2\n3,4,5\n", "y", "line 2: the table has 2 columns"),
        ("y\n1\n2\nabc\n", "y", "line 4: in column \"y\", \"abc\" stands among numbers"),
        ("y\nND\nND\nND\n1\n2\n", "y", "line 2: in column \"y\", \"ND\""),
        ("y\n1\ninf\n", "y", "line 3: in column \"y\", \"inf\" is out of range"),
        ("y\n1\n1e-400\n", "y", "out of range"),
        ("y\n12 kg\n13 kg\n", "y", "line 2: in column \"y\", \"12 kg\" is not a plain number"),
        ("y\n$5\n$7\n", "y", "not a plain number"),
        ("y\n\"1,234.5\"\n7\n", "y", "not a plain number"),
        ("y;x\n12;1\n-123,456;2\n", "y", "line 3: in column \"y\", the comma in \"-123,456\""),
        ("y;x\n1.234;0,5\n", "y,x", "the point in \"1.234\" could mark decimals or thousands"),
        ("y;x\n1,5;1\n2.5;2\n", "y", "line 3: in column \"y\", \"2.5\" is written unlike \"1,5\""),
        ("y\n5%\n7\n", "y", "written unlike"),
        ("y\n1,5\n2,7\n", "y", "decimals or follow row numbers"),
        ("y,x\n1,2\n\"3,4\n", "y", "line 3: a quote is opened"),
    ] {
        let error = read(text, wanted).expect_err(text).to_string();
        assert!(error.contains(message), "{text:?}: {error}");
    }
}

proptest! {
    #[test]
    fn any_text_gives_an_error_or_even_columns(text in "(y[,; ]x\n)?([yx0-2,;\t\n\"#%. é]|NA|Total|\n){0,40}") {
        for file in ["y", "x,y"].into_iter().flat_map(|wanted| read(&text, wanted)) {
            prop_assert!(!file.lines.is_empty());
            for column in file.columns {
                let length = match column.values {
                    Values::Numbers(numbers) => numbers.len(),
                    Values::Levels { codes, .. } => codes.len(),
                };
                prop_assert_eq!(length, file.lines.len());
            }
        }
    }
}

#[test]
fn a_dot_stands_for_the_other_titled_columns() {
    let file =
        DataFile::from_bytes("t.csv", b",a,Y,b\n0,1,2,3\n1,4,5,7\n", &["y", "."], None).unwrap();
    assert_eq!(
        file.columns.iter().map(|column| &*column.name).collect::<Vec<_>>(),
        ["Y", "a", "b"]
    );
    assert_eq!(file.columns[2].values, Values::Numbers(vec![3.0, 7.0]));
}
