//! A file that is given to the wrong reader is refused, and an option says that it is meant.

use std::fmt::Debug;

use mcmc_formats::{
    CorpusFile, CorpusFormat, CorpusOptions, DrawFiles, DrawOptions, GraphFile, GraphFormat,
    GraphOptions, ReadError, SequenceFile, SequenceOptions,
};
use tempfile::NamedTempFile;

const MATRIX: &str = ",a,b,c\na,0.1,0.2,0.7\nb,0.15,0.25,0.6\nc,0.05,0.4,0.55\n";
const MARKET: &str = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n2 1 1\n";

fn assert_refused<T: Debug>(result: Result<T, ReadError>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

fn saved(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

#[test]
fn measurements_and_lists_of_neighbours_are_no_edges() {
    let read = |text: &str, format| {
        GraphFile::from_bytes("g", text.as_bytes(), GraphOptions { format, ..Default::default() })
    };
    let measurements = "y,x\n1,0.5\n2,1.5\n3,2.5\n";
    for (text, cause, edges) in [
        (measurements, "line 2: \"0.5\" and others look like measurements", 3),
        ("1 2 3 4 5\n2 3 4 5\n3 4 5\n4 5\n", "line 1: this row has 5 cells", 4),
    ] {
        assert_refused(read(text, None), cause);
        assert_eq!(read(text, Some(GraphFormat::Edges)).unwrap().edges.len(), edges);
    }
    assert_eq!(read(&measurements.replace("y,x", "From,To"), None).unwrap().edges.len(), 3);
    assert_eq!(read("1 2 0.5\n2 3 1.5\n3 4 2.5\n", None).unwrap().edges.len(), 3);
}

#[test]
fn a_matrix_or_a_graph_is_no_sequence() {
    let read = |text: &str, header| {
        let options = SequenceOptions { header, ..SequenceOptions::default() };
        SequenceFile::from_bytes("s", text.as_bytes(), &options)
    };
    let column: String = (0..9).map(|whole| format!("{whole}.5\n")).collect();
    for (text, cause) in [
        (MATRIX, "line 2: \"0.1\" and others look like measurements or a matrix"),
        (&column, "line 1: \"0.5\" and others"),
        (MARKET, "line 1: this looks like Matrix Market"),
        ("p edge 3 2\ne 1 2\ne 2 3\n", "line 1: this looks like DIMACS"),
    ] {
        assert_refused(read(text, None), cause);
        assert!(!read(text, Some(false)).unwrap().sequences.is_empty());
    }
    assert_eq!(read(&column.repeat(4), None).unwrap().names.count(), 9);
    assert_eq!(read(&format!("state\n{column}"), None).unwrap().names.count(), 9);
}

#[test]
fn a_sparse_matrix_is_no_table_of_draws() {
    let file = saved(MARKET);
    let read = |header| DrawFiles::read(&[&file], DrawOptions { header, ..Default::default() });
    assert_refused(read(None), "line 1: this looks like Matrix Market");
    assert_eq!(read(Some(false)).unwrap().draws.dim(), (1, 3, 3));
}

#[test]
fn a_file_of_numbers_is_no_prose() {
    let file = saved(&format!("p edge 2 12\n{}", "e 1 2\n".repeat(12)));
    let read =
        |format| CorpusFile::read(file.path(), &CorpusOptions { format, ..Default::default() });
    assert_refused(read(None), "26 of its 40 tokens are numbers");
    assert_eq!(read(Some(CorpusFormat::Text)).unwrap().vocabulary, ["edge"]);
}
