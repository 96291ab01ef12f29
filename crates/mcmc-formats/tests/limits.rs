//! Files that are endless, cut short, or far larger in what they claim than in what they hold.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use mcmc_formats::{
    DrawFiles, DrawOptions, GraphFile, GraphOptions, MatrixFile, MatrixOptions, ReadError,
};

/// The line and cause of a refusal that blames the content.
fn refusal<T>(result: Result<T, ReadError>) -> (Option<usize>, String) {
    match result.err().expect("it was accepted") {
        ReadError::Invalid { line, cause, .. } => (line, cause),
        ReadError::Io { source, .. } => panic!("{source}"),
    }
}

fn graph(name: &str, bytes: impl AsRef<[u8]>) -> Result<GraphFile, ReadError> {
    GraphFile::from_bytes(name, bytes.as_ref(), GraphOptions::default())
}

#[cfg(unix)]
#[test]
fn a_device_with_no_end_is_refused_by_its_first_bytes() {
    let zeros = std::path::Path::new("/dev/zero");
    let (line, cause) = refusal(GraphFile::read(zeros, GraphOptions::default()));
    assert!(line == Some(1) && cause.contains("not text"), "{cause}");
    assert_eq!(refusal(mcmc_formats::CorpusFile::read(zeros, &Default::default())).1, cause);
    let format = Some(mcmc_formats::MatrixFormat::Npy);
    let options = MatrixOptions { format, ..MatrixOptions::default() };
    assert!(refusal(MatrixFile::read(zeros, &options)).1.contains(".npy"));
    #[cfg(feature = "images")]
    assert!(refusal(mcmc_formats::ImageFile::open(zeros)).1.contains("not a PNG"));
}

#[test]
fn gzip_that_grows_without_measure_is_refused() {
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(&b" ".repeat(1 << 20)).unwrap();
    packer.write_all(b"\n").unwrap();
    let member = packer.finish().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, member.repeat(513)).unwrap();
    // The lines of a corpus are not held, which spares this test the memory.
    let (_, cause) = refusal(mcmc_formats::CorpusFile::read(file.path(), &Default::default()));
    assert!(cause.contains("limit of 512 MiB and 200 times its size"), "{cause}");
}

#[test]
fn a_file_that_ends_within_a_character_is_judged_by_its_content() {
    for length in 0..70 {
        let comment = [b"1 2\n# ", &b"x".repeat(length)[..], b"\xf3"].concat();
        assert_eq!(graph("g", comment).unwrap().edges, [(0, 1)]);
        let (line, cause) =
            refusal(graph("g", [b"1 2\n2 ", &b"x".repeat(length)[..], b"\xf3"].concat()));
        assert!(line == Some(2) && cause.contains("not UTF-8"), "{cause}");
    }
}

#[test]
fn a_line_end_counts_once_wherever_the_reading_divides_it() {
    for padding in 0..5 {
        let text = format!("{}{}1\0", " ".repeat(padding), "1 2\r\n".repeat(5000));
        assert_eq!(refusal(graph("g", text)).0, Some(5001));
    }
}

#[test]
fn graphml_nests_up_to_its_limit() {
    let nested = |depth: usize| {
        let (open, close) = ("<a>".repeat(depth - 3), "</a>".repeat(depth - 3));
        graph(
            "g.graphml",
            format!("<graphml><graph><node id='x'>{open}{close}</node></graph></graphml>"),
        )
    };
    assert_eq!(nested(1000).unwrap().names.count(), 1);
    assert!(refusal(nested(1001)).1.contains("limit of 1000"));
}

#[test]
fn one_long_row_does_not_make_a_vast_matrix() {
    let text = format!("{}\n{}", "0,".repeat(200_000), "1,0\n".repeat(199_999));
    let options = MatrixOptions { header: Some(false), ..MatrixOptions::default() };
    let found = refusal(MatrixFile::from_bytes("m", text.as_bytes(), &options));
    assert_eq!(found, (Some(2), "the row has 2 cells, but there are 200000 states".into()));
}

#[test]
fn many_columns_are_matched_by_name() {
    let (folder, columns) = (tempfile::tempdir().unwrap(), 100_000);
    let write = |name: &str, order: Vec<usize>, draw: usize| {
        let titles: Vec<_> = order.iter().map(|at| format!("x{at}")).collect();
        let values: Vec<_> = order.iter().map(|at| format!("{at}.{draw}")).collect();
        let path = folder.path().join(name);
        std::fs::write(&path, format!("{}\n{}\n", titles.join(","), values.join(","))).unwrap();
        path
    };
    let paths =
        [write("a", (0..columns).collect(), 0), write("b", (0..columns).rev().collect(), 5)];
    let draws = DrawFiles::read(&paths, DrawOptions::default()).unwrap().draws;
    assert_eq!((draws.dim(), draws[[0, 0, 7]], draws[[1, 0, 7]]), ((2, 1, columns), 7.0, 7.5));
}

#[test]
fn xml_entities_are_refused_and_not_expanded() {
    let text = "<!DOCTYPE g [<!ENTITY a 'x'>]>\n<graphml><graph><node id='&a;'/></graph></graphml>";
    let (line, cause) = refusal(graph("g.graphml", text));
    assert!(line == Some(2) && cause.contains("entity `a`"), "{cause}");
}

#[test]
fn a_message_is_short_and_cannot_steer_a_terminal() {
    let (_, cause) = refusal(graph("g.graphml", "<\u{1b}c>"));
    assert_eq!(cause, "expected <graphml>, but found <\\u{1b}c>");
    let (_, cause) = refusal(graph("g.col", format!("p edge 2 1\ne 1 {}", "9".repeat(9999))));
    assert!(cause.len() < 300 && cause.ends_with("allows 1 to 2"), "{cause}");
}
