//! `topics`.

use crate::Desk;

/// The numbers of each row of a table.
fn numbers(table: &str) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split(',').skip(1).map(|cell| cell.parse().unwrap()).collect();
    table.lines().skip(1).map(row).collect()
}

#[test]
fn every_document_gets_a_row_and_the_saved_model_finds_the_same_topics() {
    let desk = Desk::new();
    let text =
        "The cat chased a mouse and a cat.\n\nStocks fell as the bank sold stocks.\n".repeat(8);
    std::fs::write(desk.path("news.txt"), text).unwrap();
    let job = "topics news.txt --topics 2 --alpha 0.5 --sweeps 100 --seed 1";
    let result = desk.json(&format!("{job} --chains 3 --out found --held-out news.txt"), 0);
    assert_eq!([&result["documents"], &result["tokens"], &result["chains"]], [24, 72, 3]);
    assert!(
        result["topics"][0]["words"][0] == "stocks" && result["topics"][1]["words"][0] == "cat"
    );
    assert!(result["topics"][0]["chains"] == 3 && result["perplexity"].as_f64().unwrap() < 6.0);
    let documents = numbers(&desk.read("found/documents.csv"));
    assert!(documents.len() == 24 && documents[1] == [0.5, 0.5] && documents[0][1] > 0.8);
    let words = numbers(&desk.read("found/words.csv"));
    assert!((words.iter().map(|row| row[0]).sum::<f64>() - 1.0).abs() < 1e-12);

    std::fs::write(desk.path("new.txt"), "A mouse! A cat!\nzebra\n").unwrap();
    desk.json("topics new.txt --model found/model.lda --out new --seed 1", 0);
    let documents = numbers(&desk.read("new/documents.csv"));
    assert!(documents[0][1] > 0.7 && documents[1] == [0.5, 0.5]);
    std::fs::write(desk.path("other.txt"), "zebra\n").unwrap();
    desk.refuses("topics other.txt --model found/model.lda", 2, "none of its words");
    assert!(String::from_utf8(desk.run(job, 0).stdout).unwrap().contains("one mode"));
    assert!(
        String::from_utf8(desk.run(&format!("{job} --split 2"), 0).stdout)
            .unwrap()
            .contains("APPROXIMATE")
    );
}

#[test]
fn bad_corpora_and_models_exit_2_with_the_place() {
    let desk = Desk::new();
    for (name, text) in [
        ("empty.txt", ""),
        ("half.ldac", "1 0:1\n1 1:0.5\n"),
        ("wide.ldac", "1 0:1\n1 7:2\n"),
        ("words.txt", "=x\ny\n"),
    ] {
        std::fs::write(desk.path(name), text).unwrap();
    }
    desk.refuses("topics empty.txt --topics 2", 2, "empty");
    desk.refuses("topics half.ldac --topics 2", 2, "line 2");
    desk.refuses("topics wide.ldac --topics 2 --vocabulary words.txt", 2, "line 2");
    desk.refuses("topics wide.ldac --topics 0", 2, "from 1 to");
    desk.refuses("topics wide.ldac --topics 2 --alpha -1", 2, "α must be");
    desk.refuses("topics wide.ldac --model words.txt", 2, "words.txt: not a usable topic model");
    desk.refuses("topics wide.ldac", 2, "--topics");
}
