//! The files that `sample` writes.

use crate::Desk;

fn rows(text: &str) -> Vec<Vec<f64>> {
    text.lines()
        .skip(1)
        .map(|line| line.split(',').map(|field| field.parse().unwrap()).collect())
        .collect()
}

#[test]
fn csv_and_npy_hold_the_same_independent_sets() {
    let (desk, job) = (Desk::new(), "sample hardcore cycle:5 --seed 1 --samples 300 --out");
    for name in ["sets.csv", "sets.NPY"] {
        desk.run(&format!("{job} {name}"), 0);
    }
    assert!(desk.read("sets.csv").starts_with("1,2,3,4,5\n"));
    let sets = rows(&desk.read("sets.csv"));
    assert!(
        sets.len() == 300
            && sets.iter().all(|set| (0..5).all(|site| set[site] * set[(site + 1) % 5] == 0.0))
    );
    assert!(
        std::fs::read(desk.path("sets.NPY")).unwrap()[128..]
            .iter()
            .map(|&byte| f64::from(byte))
            .eq(sets.concat())
    );
}

#[test]
fn draws_and_marginals_agree_with_the_estimate_and_do_not_change_it() {
    let (desk, job) =
        (Desk::new(), "sample hardcore grid:3x4 --seed 1 --chains 4 --sweeps 9002 --thin 4");
    let result =
        desk.json(&format!("{job} --draws draws.csv --marginals sites.csv --out state.svg"), 0);
    assert_eq!(result, desk.json(job, 0));
    assert!(
        desk.read("draws.csv")
            .starts_with(".chain,.iteration,density,imbalance,abs_imbalance\n1,1,")
    );
    assert!(desk.read("sites.csv").starts_with("vertex,occupied,occupied_mcse\n1,"));
    let (draws, sites) = (rows(&desk.read("draws.csv")), rows(&desk.read("sites.csv")));
    assert_eq!((draws.len(), &draws[8999][..2], sites.len()), (9000, &[4.0, 2250.0][..], 12));
    for (table, column) in [(draws, 2), (sites, 1)] {
        let mean = table.iter().map(|row| row[column]).sum::<f64>() / table.len() as f64;
        assert!((mean - result["estimates"]["density"]["mean"].as_f64().unwrap()).abs() < 1e-12);
    }
}

#[test]
fn every_kind_of_graph_can_be_drawn() {
    let desk = Desk::new();
    for graph in [
        "grid:5x7",
        "torus:3x4x5",
        "triangular:6x6",
        "path:1",
        "path:999",
        "petersen",
        "regular:600,3",
    ] {
        for (name, magic) in [("state.png", &b"\x89PNG"[..]), ("state.svg", b"<svg")] {
            desk.run(&format!("sample hardcore {graph} --seed 1 --out {name}"), 0);
            assert!(std::fs::read(desk.path(name)).unwrap().starts_with(magic));
        }
    }
}

#[test]
fn a_refused_run_leaves_earlier_files_alone() {
    let desk = Desk::new();
    std::fs::write(desk.path("old.csv"), "precious").unwrap();
    desk.refuses(
        "sample hardcore petersen --out old.csv --draws missing/draws.csv",
        1,
        "cannot write missing/draws.csv",
    );
    desk.refuses("sample hardcore petersen --out old.csv --draws ./old.csv", 2, "two outputs");
    desk.refuses("sample hardcore petersen --out old.xlsx", 2, ".csv, .npy, .png or .svg");
    assert_eq!(
        (desk.read("old.csv").as_str(), desk.0.path().read_dir().unwrap().count()),
        ("precious", 1)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_and_a_closed_pipe_does_not() {
    let desk = Desk::new();
    desk.refuses("sample hardcore petersen --draws /dev/full", 1, "cannot write /dev/full");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk.command("sample hardcore petersen --seed 1").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
