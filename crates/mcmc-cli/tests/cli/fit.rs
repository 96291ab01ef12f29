//! `fit`.

use crate::{Desk, assert_estimate};

const PLANTS: &str = "\
height,soil,water,alive
11.5,clay,1,no
14,sand,2,yes
12.5,clay,3,yes
NA,sand,2,no
17,sand,4,yes
10.5,clay,2,no
15.5,sand,1,no
13.5,clay,4,yes
15.5,sand,3,no
";

fn desk() -> Desk {
    let desk = Desk::new();
    std::fs::write(desk.path("plants.csv"), PLANTS).unwrap();
    desk
}

#[test]
fn text_becomes_indicators_and_missing_rows_are_counted() {
    let (desk, job) = (desk(), "--response height --predictors soil --prior flat --seed 1");
    let result = desk.json(&format!("fit plants.csv {job}"), 0);
    assert_eq!([&result["rows"], &result["rows_dropped"]], [8, 1]);
    assert_estimate(&result, "intercept", 12.0);
    assert_estimate(&result, "soil[sand]", 3.5);
    let saved = format!(
        "Trial 4\r\n\r\n{}",
        PLANTS.replace(',', ";").replace('.', ",").replace('\n', "\r\n")
    );
    std::fs::write(desk.path("saved.csv"), saved).unwrap();
    assert_eq!(desk.json(&format!("fit saved.csv {job}"), 0)["estimates"], result["estimates"]);
}

#[test]
fn every_family_prints_its_prior_and_writes_its_draws() {
    let desk = desk();
    for (job, header) in [
        ("--response height", "intercept,sigma"),
        ("--response height --family student", "intercept,sigma,nu"),
        (
            "--response height --family student --df 4 --predictors water --no-intercept",
            "water,sigma",
        ),
        ("--response alive --family logistic --predictors water", "intercept,water"),
        ("--response water --family poisson --predictors soil", "intercept,soil[sand]"),
    ] {
        let output = desk.run(&format!("fit plants.csv {job} --seed 1 --draws d.csv"), 0);
        assert!(String::from_utf8(output.stdout).unwrap().contains(" ~ normal("), "{job}");
        assert!(desk.read("d.csv").starts_with(&format!(".chain,.iteration,{header}\n")), "{job}");
    }
    let short = desk.json("fit plants.csv --response height --iterations 30 --draws d.csv", 3);
    assert!(short["iterations"] == 30 && desk.read("d.csv").lines().count() == 121);
}

#[test]
fn bad_data_exit_2_with_the_cause() {
    let desk = desk();
    for (job, words) in [
        ("--response weight", "\"height\""),
        ("--response soil", "is text"),
        ("--response height --family poisson", "line 2: height must be a count"),
        (
            "--response soil --family logistic --predictors height --prior flat",
            "separated by height",
        ),
        ("--response height --df 3", "--family student"),
        ("--response height --draws plants.csv", "is the input"),
    ] {
        desk.refuses(&format!("fit plants.csv {job}"), 2, words);
    }
    desk.refuses("fit absent.csv --response y", 1, "cannot read");
}

#[test]
fn a_wide_fit_is_the_same_on_any_threads_and_however_often_it_is_cut() {
    let desk = Desk::new();
    let row = |row: u32| format!("{:.3},{},L{}\n", f64::from(row * row).sin(), row % 7, row % 40);
    std::fs::write(desk.path("w.csv"), format!("y,x,g\n{}", (0..300).map(row).collect::<String>()))
        .unwrap();
    let job = "fit w.csv --response y --predictors x,g --family student --seed 1 --warmup 70";
    let job = format!("{job} --iterations 60 --draws");
    desk.run(&format!("{job} whole.csv --threads 3"), 3);
    // With no time, each process makes one iteration, so the first cuts fall in the warm-up.
    desk.run(&format!("{job} cut.csv --threads 1 --checkpoint c --max-seconds 1e-9"), 3);
    for time in ["1e-9", "0.002", "0.002", "0.004", "1000"] {
        desk.run(&format!("resume c --max-seconds {time}"), 3);
    }
    assert_eq!(desk.read("cut.csv"), desk.read("whole.csv"));
}

#[test]
fn a_dot_takes_the_other_columns_but_not_the_names_of_the_rows() {
    let desk = Desk::new();
    let rows: String = (0..20).map(|row| format!("p{row},{},{row}\n", row * row % 7)).collect();
    std::fs::write(desk.path("t.csv"), format!("id,y,x\n{rows}")).unwrap();
    let result = desk.json("fit t.csv --response Y --predictors . --seed 1", 0);
    assert_eq!(result["predictors"], serde_json::json!(["x"]));
}
