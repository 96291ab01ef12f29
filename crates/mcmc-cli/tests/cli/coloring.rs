//! `sample coloring` and `audit coloring`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Desk, assert_estimate};

#[test]
fn both_weights_give_their_mean_number_of_colors() {
    let (desk, job) = (Desk::new(), "coloring cycle:5 --colors 4 --seed 1");
    assert_estimate(&desk.json(&format!("sample {job}"), 0), "colors_used", 3.5);
    assert_estimate(
        &desk.json(&format!("sample {job} --weight inverse-colors"), 0),
        "colors_used",
        24.0 / 7.0,
    );
    let audit =
        desk.json(&format!("audit {job} --weight inverse-colors --kernel gibbs --scan random"), 0);
    assert_eq!(
        [&audit["states"], &audit["z"], &audit["reversible"]],
        [&json!(240), &json!(70.0), &json!(true)]
    );
}

#[test]
fn a_frozen_graph_gets_kempe_moves_and_colors_from_one() {
    let (desk, job) = (Desk::new(), "sample coloring complete:4 --colors 4 --seed 1");
    let result = desk.json(&format!("{job} --samples 600 --out all.csv --marginals sites.csv"), 0);
    assert_eq!([&result["kernel"], &result["irreducible"]["status"]], ["kempe", "guaranteed"]);
    assert_eq!(result["estimates"]["colors_used"]["rhat"], Value::Null);
    let all = desk.read("all.csv");
    let distinct: HashSet<&str> = all.lines().skip(1).collect();
    assert!(distinct.len() == 24 && distinct.contains("4,3,2,1"));
    assert!(
        desk.read("sites.csv").starts_with("vertex,color_1,color_2,color_3,color_4,color_1_mcse,")
    );
    desk.refuses(&format!("{job} --kernel gibbs"), 2, "none of them can ever change colour");
    assert_eq!(desk.json("audit coloring complete:4 --colors 4 --kernel gibbs", 0)["classes"], 24);
}

#[test]
fn no_guarantee_exits_3_and_no_coloring_exits_2() {
    let desk = Desk::new();
    let result =
        desk.json("sample coloring torus:7x7 --colors 3 --seed 1 --sweeps 2000 --kernel kempe", 3);
    assert_eq!(
        [&result["converged"], &result["irreducible"]["status"]],
        [&json!(false), &json!("unknown")]
    );
    desk.refuses("sample coloring complete:5 --colors 4", 2, "none exists: 5 vertices");
    desk.refuses("sample coloring petersen --colors 0", 2, "from 1 to");
    desk.refuses("sample coloring petersen", 2, "--colors");
    desk.refuses("sample coloring petersen --colors 4 --lambda 2", 2, "--lambda");
    desk.refuses("audit coloring petersen --colors 4", 2, "4096 states");
}
