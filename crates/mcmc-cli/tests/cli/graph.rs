//! Graph files, and `mcmc graph`.

use std::fs::File;

use serde_json::{Value, json};

use crate::Desk;

const FRIENDS: &str = "Source,Target\nAda,\"Bo, Jr\"\n\"Bo, Jr\",Ada\nCy,Cy\n";

fn desk_with(name: &str, content: impl AsRef<[u8]>) -> Desk {
    let desk = Desk::new();
    std::fs::write(desk.path(name), content).unwrap();
    desk
}

#[test]
fn it_says_what_was_read() {
    let desk = desk_with("g.csv", FRIENDS);
    let result = desk.json("graph g.csv", 0);
    let sizes =
        json!({"vertices": 3, "edges": 1, "max_degree": 1, "self_loops": 1, "repeated_edges": 1});
    assert_eq!((&result["graph"], &result["components"]), (&sizes, &json!(2)));
    let text = String::from_utf8(desk.run("graph g.csv", 0).stdout).unwrap();
    for words in ["1 repeated edge merged, 1 loop dropped", "with a header", "1 isolated vertex"] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn names_and_isolated_vertices_survive_into_every_output() {
    let desk = desk_with("g.csv", FRIENDS);
    for ending in ["COL", "gr", "graph", "mtx", "graphml", "gml", "dot.gz"] {
        desk.run(&format!("graph g.csv --out h.{ending}"), 0);
        let result = desk.json(&format!("graph h.{ending}"), 0);
        assert_eq!(result["first_names"], json!(["Ada", "Bo, Jr", "Cy"]), "{ending}");
    }
    assert_eq!(desk.json("graph g.csv --out h.g6", 0)["out"]["names_kept"], false);
    desk.run("sample hardcore h.gml --seed 1 --out s.csv", 0);
    assert!(desk.read("s.csv").starts_with("Ada,\"Bo, Jr\",Cy\n"));
    assert_eq!(desk.json("audit hardcore h.mtx", 0)["states"], 6);
}

#[test]
fn standard_input_is_read_in_the_format_given() {
    let desk = Desk::new();
    desk.run("graph petersen --out p --to metis", 0);
    let input = File::open(desk.path("p")).unwrap();
    let output = desk.command("graph - --format METIS --json").stdin(input).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["graph"]["edges"], 15);
}

#[test]
fn a_file_wins_over_a_generator_without_sizes() {
    assert_eq!(desk_with("petersen", "1 2").json("graph petersen", 0)["graph"]["edges"], 1);
}

#[test]
fn the_status_tells_bad_content_from_a_missing_file() {
    Desk::new().refuses("graph none.col", 1, "cannot read none.col");
    Desk::new().refuses("graph tours:4x4", 2, "torus:256x256");
    Desk::new().refuses("graph petersen --format dot", 2, "for reading a file");
    desk_with("g.col", "p edge 2 1\ne 1 3").refuses("graph g.col", 2, "g.col, line 2: there is no");
    desk_with("g.gz", b"\x1f\x8b\x08cut").refuses("graph g.gz", 2, "cannot be unpacked");
    desk_with("g", b"a \xff").refuses("graph g", 2, "UTF-8");
}

#[test]
fn no_output_replaces_the_input() {
    let desk = desk_with("g.csv", FRIENDS);
    desk.refuses("graph g.csv --out ./g.csv", 2, "is the input");
    desk.refuses("sample hardcore g.csv --marginals g.csv", 2, "is the input");
    assert_eq!(desk.read("g.csv"), FRIENDS);
}
