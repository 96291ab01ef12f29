//! Graph files as other programs and people write them.

use mcmc_formats::{GraphFile, GraphOptions, ReadError};

const PLAIN: GraphOptions =
    GraphOptions { format: None, header: None, separator: None, weights: false };
const WEIGHTED: GraphOptions = GraphOptions { weights: true, ..PLAIN };
const BANNER: &str = "%%MatrixMarket matrix";

fn read(ending: &str, text: &str, options: GraphOptions) -> Result<GraphFile, ReadError> {
    GraphFile::from_bytes(&format!("g.{ending}"), text.replace('§', BANNER).as_bytes(), options)
}

/// Checks (extension, text, the names and then the edges).
#[track_caller]
fn check(options: GraphOptions, cases: &[(&str, &str, &str)]) {
    for (ending, text, expected) in cases {
        let graph = read(ending, text, options).unwrap_or_else(|error| panic!("{text}: {error}"));
        let name = |vertex: u32| graph.names.get(vertex as usize);
        let names: Vec<_> = (0..graph.names.count() as u32).map(name).collect();
        let edge = |(at, &(a, b))| {
            let weight = graph
                .weights
                .as_ref()
                .map(|weights: &Vec<f64>| format!("={}", weights[at as usize]));
            format!(" {}-{}{}", name(a), name(b), weight.unwrap_or_default())
        };
        let edges: String = (0_u32..).zip(&graph.edges).map(edge).collect();
        assert_eq!(format!("{}:{edges}", names.join("/")), *expected, "{text}");
    }
}

/// Checks (extension, text, part of the message).
#[track_caller]
fn refuses(options: GraphOptions, cases: &[(&str, &str, &str)]) {
    for (ending, text, words) in cases {
        let message = read(ending, text, options).expect_err(text).to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn edge_lists_keep_their_labels() {
    check(
        PLAIN,
        &[
            ("txt", "1 01\nx#1 x#2 # why\n", "1/01/x#1/x#2: 1-01 x#1-x#2"),
            ("txt", "% ids\n5000000000\t5\n5 7\t0.5", "5/7/5000000000: 5-7 5-5000000000"),
            ("csv", "\"a,b\",c d\nc d,e\nf,\n", "a,b/c d/e/f: a,b-c d c d-e"),
            (
                "csv",
                "Doe, J;Roe, R\nRoe, R;Poe, E",
                "Doe, J/Roe, R/Poe, E: Doe, J-Roe, R Roe, R-Poe, E",
            ),
            ("txt", "(0,0) (0,1)", "(0,0)/(0,1): (0,0)-(0,1)"),
            ("txt", "a b 0,5", "a/b: a-b"),
            ("csv", "v1,v2\nv2,v3", "v1/v2/v3: v1-v2 v2-v3"),
        ],
    );
}

#[test]
fn headers_and_titles_are_not_edges() {
    check(
        PLAIN,
        &[
            ("csv", "Id,Target,Source\n0,b,a\n", "a/b: a-b"),
            ("csv", "sep=;\nMy graph;;\n;;\n;u;v\n;1;2\n;2;3", "1/2/3: 1-2 2-3"),
            ("csv", ",u,v\n0,1,2\n1,2,3", "1/2/3: 1-2 2-3"),
            ("csv", "person,friend,since\na,b,2001", "a/b: a-b"),
            ("csv", "id,u,v\n7,1,2", "1/2: 1-2"),
            ("txt", "Edge list of my graph\n1 2\n2 3", "1/2/3: 1-2 2-3"),
            ("csv", "Edge list\na,b\nb,c", "a/b/c: a-b b-c"),
            ("txt", "gene1 gene2\na b", "a/b: a-b"),
            ("csv", "from,to\na,b\nfrom,to\nb,c", "a/b/c: a-b b-c"),
        ],
    );
    let unclear = "person,friend\na,b\nb,c";
    refuses(
        PLAIN,
        &[
            ("csv", unclear, "line 1: \"person\" and \"friend\" could be a header or an edge"),
            ("txt", "start end\nstart a", "--header"),
            ("txt", "My best friends\na b\nb c", "--header"),
            ("csv", "Friends,\na,b\nb,c", "could be a title or a vertex"),
            ("csv", "from,to,w\na,b,1\nTotal,,1", "line 3: an edge needs two vertices"),
        ],
    );
    check(GraphOptions { header: Some(true), ..PLAIN }, &[("csv", unclear, "a/b/c: a-b b-c")]);
    check(
        GraphOptions { header: Some(false), ..PLAIN },
        &[("csv", "u,v\n1,2", "u/v/1/2: u-v 1-2")],
    );
}

#[test]
fn a_row_like_the_header_is_an_edge_if_it_can_be() {
    let path = "0/1/2/3: 0-1 1-2 2-3";
    check(
        GraphOptions { header: Some(true), ..PLAIN },
        &[
            ("csv", ",0,1\n0,0,1\n1,1,2\n2,2,3\n", path),
            ("csv", "0,1\n0,1\n1,2\n2,3", path),
            ("csv", "u,v\nu,v\nv,w", "u/v/w: u-v v-w"),
            ("csv", "u,v\na,b\nu,v\nb,c", "a/b/c: a-b b-c"),
        ],
    );
}

#[test]
fn data_frames_are_read_with_their_default_titles() {
    let (numbers, words) = ("0/1/2/3: 0-1 1-2 2-3", "a/b/c: a-b b-c");
    check(
        PLAIN,
        &[
            ("csv", ",0,1\n0,0,1\n1,1,2\n2,2,3\n", numbers),
            ("csv", ",0,1\n0,0,1\n,0,1\n0,1,2\n1,2,3\n", numbers),
            ("csv", ",u,v\n0,a,b\n1,b,c", words),
            ("csv", ",u,v\n0,u,v\n1,v,w", "u/v/w: u-v v-w"),
            ("csv", "\"\",\"V1\",\"V2\"\n\"1\",\"a\",\"b\"\n\"2\",\"b\",\"c\"", words),
            ("csv", "0,1\na,b\nb,c", words),
            ("csv", "0,1\n1,2\n2,3", numbers),
        ],
    );
    refuses(
        PLAIN,
        &[
            ("csv", ",u,v\nx,a,b\ny,b,c", "line 1: the first cell is empty"),
            ("csv", "0,1\na,b\nb,1", "--header"),
            ("csv", ",0,1,2\n0,0,4,5\n1,4,0,2\n2,5,2,0", "adjacency matrix"),
        ],
    );
}

#[test]
fn what_may_be_a_misreading_is_noted() {
    for (text, words) in [
        ("Ada,Zoé\nZoe\u{301},Ada", "are different vertices"),
        ("1,2\n2.0e0,3", "\"2\" and \"2.0e0\" are different vertices"),
        ("Ada,Bo\nBO,Ada", "\"Bo\" and \"BO\" are different vertices"),
        ("from,to\na,b\n#rust,a", "line 3 is taken as a comment"),
        ("from,to\na,b\nc,", "a vertex and no edge"),
        ("\"from\",\"to\"\n\"a\",NA", "\"NA\" is taken as a vertex"),
        ("a b\nc d\nd e", "line 1 is taken as an edge"),
    ] {
        let notes = read("txt", text, PLAIN).unwrap().notes;
        assert!(matches!(&notes[..], [note] if note.contains(words)), "{text}: {notes:?}");
    }
}

#[test]
fn each_format_is_read_with_its_quirks() {
    check(
        PLAIN,
        &[
            ("COL", "c hi\np edge 3 2\nn 1 5\ne 1 2\ne 2 1\n", "1/2/3: 1-2"),
            ("col", "p col 3 4\ne 1 2\ne 2 3", "1/2/3: 1-2 2-3"),
            ("gr", "p tw 3 1\nc late\n3 1", "1/2/3: 1-3"),
            ("graph", "% hi\n3 1\n3\n\n1\n", "1/2/3: 1-3"),
            ("graph", "2 1 111 2\n9 8 7 2 5\n% hi\n9 8 7 1 5", "1/2: 1-2"),
            ("mtx", "§ array real symmetric\n3 3\n0\n0\n1\n0\n2\n0", "1/2/3: 1-3 2-3"),
            ("mtx", "§ array integer skew-symmetric\n3 3\n1\n0\n2", "1/2/3: 1-2 2-3"),
            // The examples of McKay's description of the formats.
            ("g6", ">>graph6<<DQc\nD??", "1/2/3/4/5: 1-3 1-5 2-4 4-5"),
            ("s6", ":Fa@x^", "1/2/3/4/5/6/7: 1-2 1-3 2-3 6-7"),
            (
                "gml",
                "Creator \"x\" graph [ edge [ source 1 target 0 ] node [ id 0 label \"&#233;\" graphics [ id 7 ] ] node [ id 1 label \"]\" ] ]",
                "]/é: ]-é",
            ),
            ("gml", "graph [ node [ id 4 label \"a\" ] node [ id 2 label \"a\" ] ]", "2/4:"),
            (
                "dot",
                "strict digraph { rankdir=LR; node [a=<<b>>] a:p:n -> {b \"c\" + \"d\"} /* x */ -> e; f }",
                "a/b/cd/e/f: a-b a-cd b-e cd-e",
            ),
            (
                "gv",
                "graph { subgraph s { a } subgraph s { b } -- -1.5 }",
                "a/b/-1.5: a--1.5 b--1.5",
            ),
            (
                "graphml",
                "<graphml><key id='k' for='node' attr.name='name'/><graph><node id='n0'><data key='k'>A&amp;B</data></node></graph></graphml>",
                "A&B:",
            ),
        ],
    );
}

#[test]
fn weights_are_kept_on_request() {
    let expected = "1/2: 1-2=-2.5";
    check(
        WEIGHTED,
        &[
            ("txt", "1 2 -2.5\n2 1 -25e-1\n1 1", expected),
            ("txt", "1 2 {'a': 1, 'weight': -2.5}", expected),
            ("csv", "source,target,year,Weight\n1,2,1999,-2.5", expected),
            ("col", "p edge 2 1\ne 1 2 -2.5", expected),
            ("metis", "2 1 1\n2 -2.5\n1 -2.5", expected),
            ("mtx", "§ coordinate real symmetric\n2 2 1\n2 1 -2.5", expected),
            (
                "gml",
                "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight -2.5 ] ]",
                expected,
            ),
            ("dot", "graph { edge [weight=-2.5] { edge [weight=1] } 1 -- 2 }", expected),
            (
                "graphml",
                "<graphml><key id='w' attr.name='weight'><default>-2.5</default></key><graph><node id='1'/><node id='2'/><edge source='1' target='2'/></graph></graphml>",
                expected,
            ),
        ],
    );
    refuses(
        WEIGHTED,
        &[
            (
                "txt",
                "1 2 1\n2 3 1\n2 1 4",
                "line 3: the edge from \"1\" to \"2\" weighs 4, but 1 on line 1",
            ),
            ("txt", "1 2 1\n2 3", "line 2: the edge's weight is missing"),
            ("txt", "1 2 NaN", "must be a number"),
            ("txt", "1 2 1e-400", "out of range"),
        ],
    );
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    refuses(
        PLAIN,
        &[
            ("txt", " \n", "g.txt: the file is empty"),
            ("txt", "1 2\r\n\r\n3\r\n", "g.txt, line 3: an edge needs two vertices"),
            ("csv", "a,b\n\"c,d\n", "line 2: a quote is opened"),
            (
                "txt",
                "c hi\np edge 2 1\ne 1 2",
                "line 2: this looks like DIMACS; use --format dimacs",
            ),
            ("csv", "0,1,1,0\n1,0,0,0\n1,0,0,1\n0,0,1,0", "adjacency matrix"),
            ("txt", &"0.0e+00 1.0e+00 1.0e+00 0.0e+00\n".repeat(4), "adjacency matrix"),
            ("txt", "a b {}\nAda King b {'weight': 2}", "line 2: there are 3 words before"),
            ("gexf", "<?xml version='1.0'?>\n<gexf version='1.2'/>", "GEXF, which is not read"),
            ("graphml", "<gexf><graph/></gexf>", "GEXF, which is not read"),
            ("txt", "0 2 3\n2 0 5\n3 5 0", "adjacency matrix"),
            ("csv", "1,2.5,3,0\n2.5,1,5,1\n3,5,1,0\n0,1,0,1", "adjacency matrix"),
            ("txt", "Rome Oslo\nNew York Rome\nOslo Bern", "line 2: this row has more words"),
            ("txt", "a -> b", "a sign between"),
            ("txt", "(0, 0) (0, 1) {}", "brackets"),
            ("txt", "1: 2 3\n2: 1", "all its neighbours"),
            ("col", "p edge 3 3\ne 1 2", "line 1: the header promises 3 edges, but 1 are listed"),
            ("col", "p edge 3 1\ne 0 2", "line 2: there is no vertex 0"),
            ("graph", "3 2\n2\n1 3\n", "cut short"),
            ("graph", "3 1\n2\n3\n\n", "line 2: vertex 1 lists 2"),
            ("mtx", "§ coordinate pattern general\n2 3 0", "line 2: a graph's matrix is square"),
            ("mtx", "§ coordinate pattern general\n2 2 2\n1 2", "promises 2 entries"),
            ("g6", "DQ", "need 2 characters"),
            (
                "gml",
                "graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]",
                "line 2: an edge ends at \"2\"",
            ),
            ("dot", "graph {\na -- ;\n}", "line 2: expected a name"),
            ("graphml", "<graphml>\n<graph>\n</graphml>", "line 3"),
            ("graphml", "<graphml><graph>\n<node id='a'/>", "line 2: the file ends"),
        ],
    );
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let side: String = (0..5000).map(|vertex| format!("{vertex} ")).collect();
    refuses(
        PLAIN,
        &[
            ("col", "p edge 1000000000000 0", "line 1: that is more than the limit"),
            ("graph", "1000000000000 0", "limit"),
            ("mtx", "§ array real general\n1000000000000 1000000000000", "limit"),
            ("g6", "~~~~~~~~", "limit"),
            ("dot", &format!("graph {}", "{".repeat(100_000)), "limit"),
            ("dot", &format!("graph {{ {{{side}}} -- {{{side}}} }}"), "limit"),
        ],
    );
}

#[test]
fn another_encoding_matters_only_in_a_name() {
    assert!(GraphFile::from_bytes("g", b"# Zo\xeb\n1 2", PLAIN).is_ok());
    let error = GraphFile::from_bytes("g", b"a b\nb Zo\xeb", PLAIN).unwrap_err().to_string();
    assert!(error.contains("line 2") && error.contains("UTF-8"), "{error}");
}
