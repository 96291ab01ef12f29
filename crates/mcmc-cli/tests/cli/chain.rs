//! `mcmc chain`.

use serde_json::{Value, json};

use crate::Desk;

fn desk(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    files.iter().for_each(|(name, text)| std::fs::write(desk.path(name), text).unwrap());
    desk
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!(
        (found.as_f64().unwrap() - expected).abs() <= 1e-12 * expected,
        "{found} is not {expected}"
    );
}

const WEATHER: (&str, &str) = ("weather.csv", ",sun,rain\nsun,0.75,0.25\nrain,0.5,0.5\n");

#[test]
fn a_reducible_chain_is_keyed_by_its_names() {
    let desk = desk(&[("split.csv", "from;3;1;2\n3;100%;0%;0%\n1;25%;25%;50%\n")]);
    desk.refuses("chain analyze split.csv", 2, "--absorbing");
    let result = desk.json("chain analyze split.csv --absorbing 2 --hit 3 --steps 1 --start 1", 0);
    assert_eq!(
        [&result["states"], &result["transient"], &result["irreducible"]],
        [&json!(["3", "1", "2"]), &json!(["1"]), &json!(false)]
    );
    assert_eq!(result["closed_classes"][1]["stationary"], json!({"2": 1.0}));
    assert_close(&result["closed_classes"][0]["absorption_from"]["1"], 1.0 / 3.0);
    assert_close(&result["mean_steps_to_absorption"]["1"], 4.0 / 3.0);
    assert_eq!(result["hitting_times"], json!({"3": 0.0, "1": null, "2": null}));
    assert_eq!(result["distribution"], json!({"3": 0.25, "1": 0.25, "2": 0.5}));
    assert_close(&result["distance_to_stationarity"], 0.25);
    desk.refuses("chain analyze split.csv --absorbing 2 --hit 4", 2, "the states are 3, 1, 2");
    desk.refuses("chain analyze split.csv --absorbing 2 --out split.csv", 2, "is the input");
}

#[test]
fn pictures_and_the_reversed_chain_are_written() {
    let desk = desk(&[WEATHER]);
    let result =
        desk.json("chain analyze weather.csv --diagram d.svg --plot p.svg --reversed back.mtx", 0);
    assert_close(&result["closed_classes"][0]["stationary"]["sun"], 2.0 / 3.0);
    assert_close(&result["spectral_gap"], 0.75);
    assert_eq!([&result["reversible"], &result["mixing_time"]], [&json!(true), &json!(1)]);
    assert!(desk.read("d.svg").contains("rain") && desk.read("p.svg").contains("from sun"));
    assert_eq!(desk.json("chain analyze back.mtx", 0)["states"], result["states"]);
}

#[test]
fn an_answer_beyond_a_double_exits_3() {
    let desk = desk(&[("deep.csv", "1,1e-200,0\n1,0,1e-200\n0,0,1\n")]);
    let result = desk.json("chain analyze deep.csv", 3);
    assert_eq!(
        [&result["converged"], &result["mean_steps_to_absorption"]],
        [&json!(false), &Value::Null]
    );
}

#[test]
fn simulated_paths_fit_back_and_do_not_depend_on_how_they_are_made() {
    let (desk, job) = (
        desk(&[WEATHER]),
        "chain simulate weather.csv --seed 1 --start RAIN --steps 20000 --paths 11",
    );
    let result = desk.json(&format!("{job} --out paths.csv"), 0);
    assert_eq!(result, desk.json(&format!("{job} --threads 3"), 0));
    // Both bounds are over six standard errors.
    assert!((result["frequencies"]["sun"].as_f64().unwrap() - 2.0 / 3.0).abs() < 0.01);
    let fit = desk.json("chain fit paths.csv", 0);
    assert!((fit["matrix"]["sun"]["rain"].as_f64().unwrap() - 0.25).abs() < 0.01);
    assert_eq!([&fit["sequences"], &fit["steps"]], [11, 220_000]);
}

#[test]
fn a_state_that_is_never_left_gets_no_row() {
    let desk = desk(&[("seen.txt", "a\nb\na\nc\n")]);
    let result = desk.json("chain fit seen.txt", 0);
    assert_eq!(
        [&result["never_left"], &result["matrix"]["c"], &result["closed_classes"]],
        [&json!(["c"]), &Value::Null, &Value::Null]
    );
    assert_eq!(result["counts"]["a"], json!({"a": 0, "b": 1, "c": 1}));
    desk.refuses("chain fit seen.txt --out matrix.csv", 2, "never leave c");
    assert_close(
        &desk.json("chain fit seen.txt --absorbing c --out matrix.csv", 0)["mean_steps_to_absorption"]
            ["a"],
        3.0,
    );
    assert_eq!(desk.json("chain analyze matrix.csv", 0)["transient"], json!(["a", "b"]));
}

#[test]
fn hastings_matches_weights_by_name() {
    let desk = desk(&[("plain.txt", "1\n2\n3\n4\n"), ("named.csv", "rain,1\nsun,9\n"), WEATHER]);
    let result = desk.json("chain hastings plain.txt --graph path:4 --kernel metropolis", 0);
    assert_close(&result["matrix"]["4"]["3"], 0.375);
    assert_close(
        &desk.json("chain hastings plain.txt --graph path:4 --kernel gibbs", 0)["matrix"]["3"]["4"],
        2.0 / 3.0,
    );
    assert_close(
        &desk.json("chain hastings named.csv --proposal weather.csv", 0)["closed_classes"][0]["stationary"]
            ["sun"],
        0.9,
    );
    desk.refuses("chain hastings plain.txt --proposal weather.csv", 2, "4 weights for 2 states");
    desk.refuses("chain hastings plain.txt --graph bipartite:4x0 --kernel gibbs", 2, "connected");
}

#[test]
fn rates_give_their_law_and_their_matrix_at_a_time() {
    let desk = desk(&[("rates.csv", ",up,down\nup,-1,1\ndown,3,-3\n")]);
    desk.refuses("chain analyze rates.csv", 2, "--rates");
    let result =
        desk.json("chain analyze rates.csv --rates --time 0.5 --out p.csv --plot p.svg", 0);
    assert_close(&result["distribution"]["down"], 0.25 * (1.0 - (-2.0_f64).exp()));
    assert_close(&desk.json("chain analyze p.csv", 0)["spectral_gap"], 1.0 - (-2.0_f64).exp());
    // Ten standard errors.
    let simulated =
        desk.json("chain simulate rates.csv --rates --time 100000 --seed 1 --out path.csv", 0);
    assert!((simulated["frequencies"]["up"].as_f64().unwrap() - 0.75).abs() < 0.01);
    assert!(desk.read("path.csv").starts_with("state,time\nup,0"));
}
