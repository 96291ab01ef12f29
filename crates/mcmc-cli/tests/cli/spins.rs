//! `sample` and `audit` for `ising` and `potts`, and curves.

use serde_json::json;

use crate::{Desk, assert_estimate};

#[test]
fn one_weighted_edge_follows_each_convention() {
    let desk = Desk::new();
    std::fs::write(desk.path("edge.csv"), "from,to,weight\na,b,-2\n").unwrap();
    let ising = desk
        .json("sample ising edge.csv --weighted --beta 0.25 --seed 1 --samples 50 --out s.csv", 0);
    assert_estimate(&ising, "energy", -0.462_117);
    assert!(desk.read("s.csv").starts_with("a,b\n") && desk.read("s.csv").contains("-1,1\n"));
    assert_estimate(
        &desk.json("sample potts edge.csv --colors 2 --beta 0.5 --seed 1", 0),
        "energy",
        -(1.0 + 0.244_919) / 4.0,
    );
    assert_estimate(
        &desk.json("sample ising path:1 --beta 0.5 --field -1 --seed 1", 0),
        "magnetization",
        -0.462_117,
    );
}

#[test]
fn the_audit_shows_where_plain_metropolis_fails() {
    let (desk, job) = (Desk::new(), "ising torus:3x3 --beta 0.4 --kernel metropolis");
    assert_eq!(desk.json(&format!("audit {job}"), 0)["irreducible"], true);
    assert_eq!(desk.json(&format!("audit {job} --scan systematic"), 0)["irreducible"], false);
    desk.refuses(&format!("sample {job} --scan systematic"), 2, "costs nothing");
}

#[test]
fn a_range_gives_a_table_and_a_plot_for_every_model() {
    let desk = Desk::new();
    for (job, key, values) in [
        ("ising cycle:8 --glass --graph-seed 3 --beta 0.1:0.3:3", "beta", json!([0.1, 0.2, 0.3])),
        ("potts petersen --colors 3 --beta -1:1:2", "beta", json!([-1.0, 1.0])),
        ("hardcore petersen --lambda 0.5:1:2", "lambda", json!([0.5, 1.0])),
        ("coloring petersen --colors 5:7", "colors", json!([5, 6, 7])),
    ] {
        let result =
            desk.json(&format!("sample {job} --seed 1 --out table.csv --plot curve.svg"), 0);
        let points = result["points"].as_array().unwrap();
        assert_eq!(
            points.iter().map(|point| point[key].clone()).collect::<serde_json::Value>(),
            values
        );
        assert!(
            desk.read("table.csv").lines().count() == points.len() + 1
                && desk.read("curve.svg").contains(key)
        );
    }
}

#[test]
fn bad_numbers_and_options_exit_2() {
    let desk = Desk::new();
    std::fs::write(desk.path("bad.txt"), "1 2 0.5\n2 3 inf\n").unwrap();
    for (args, cause) in [
        ("sample ising petersen --beta NaN", "finite"),
        ("sample ising petersen --beta 1 --field inf", "finite"),
        ("sample ising bad.txt --weighted --beta 1", "line 2"),
        ("sample ising petersen --weighted --beta 1", "a file"),
        ("sample ising petersen --beta 0:1:1", "FROM:TO:POINTS"),
        ("sample ising petersen --beta 0:1:3 --draws d.csv", "one value"),
        ("sample ising petersen --beta 0:1:3 --plot p.svg --quantity heat", "specific_heat"),
        ("audit ising petersen --beta 0:1:3", "for `sample`"),
        ("sample potts petersen --beta 1 --colors 1", "from 2"),
        ("sample potts petersen --beta -1 --colors 3 --kernel sw", "βJ ≥ 0"),
    ] {
        desk.refuses(args, 2, cause);
    }
}
