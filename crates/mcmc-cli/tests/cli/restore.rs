//! `mcmc restore`.

use std::fs;

use mcmc_formats::ImageFile;

use crate::Desk;

/// Black on the left, white on the right.
fn halves() -> Vec<u8> {
    (0..60 * 40).map(|at| if at % 60 < 30 { 0 } else { 255 }).collect()
}

fn write_pgm(desk: &Desk, name: &str, pixels: &[u8]) {
    fs::write(desk.path(name), [b"P5 60 40 255\n", pixels].concat()).unwrap();
}

fn pixels(desk: &Desk, name: &str) -> Vec<u8> {
    ImageFile::open(&desk.path(name)).unwrap().pixels
}

fn speckled() -> Desk {
    let (desk, mut noisy) = (Desk::new(), halves());
    (0..2400)
        .filter(|at| at % 37 == 0 && at % 30 > 3 && at % 30 < 26)
        .for_each(|at| noisy[at] ^= 255);
    write_pgm(&desk, "in.pgm", &noisy);
    desk
}

#[test]
fn specks_are_removed_in_every_format() {
    let desk = speckled();
    for name in ["out.png", "out.pbm", "out.pgm", "out.ppm"] {
        let result = desk.json(&format!("restore in.pgm --out {name} --seed 5"), 0);
        assert_eq!(pixels(&desk, name), halves());
        assert!(result["seed"] == 5 && result["levels"] == 2);
        assert!(
            result["noise"]["flip"].as_f64() > Some(0.01) && result["smoothing"]["sides"].is_f64()
        );
        assert!(result["notes"][0].as_str().unwrap().contains("one mode"));
    }
}

#[test]
fn a_mask_is_filled_and_the_seed_fixes_every_byte() {
    let desk = speckled();
    let mask: Vec<u8> =
        (0..2400).map(|at| if (15..25).contains(&(at / 60)) { 255 } else { 0 }).collect();
    write_pgm(&desk, "mask.pgm", &mask);
    let [one, two] = [1, 2].map(|threads| {
        let files = "in.pgm --mask mask.pgm --out out.png --uncertainty doubt.png";
        let result = desk.json(&format!("restore {files} --seed 1 --threads {threads}"), 0);
        (result, pixels(&desk, "out.png"), pixels(&desk, "doubt.png"))
    });
    assert!(one == two && one.0["masked"] == 600);
    assert!(one.1.iter().zip(halves()).filter(|(a, b)| *a != b).count() < 30);
}

#[test]
fn colour_becomes_grey_with_a_note() {
    let desk = Desk::new();
    fs::write(desk.path("red.ppm"), "P3 1 1 65535 65535 0 0\n").unwrap();
    let result = desk.json("restore red.ppm --out out.png", 0);
    assert_eq!(result["notes"][0], "colour was converted to grey");
    assert_eq!(pixels(&desk, "out.png"), [76]);
}

#[test]
fn bad_input_is_refused() {
    let desk = speckled();
    let files = [
        ("huge.pgm", "P5 9000 9000 255\n"),
        ("cut.pgm", "P5 9 9 255\nab"),
        ("dot.pgm", "P2 1 1 9 0\n"),
        ("a.png", "text"),
    ];
    files.iter().for_each(|(name, content)| fs::write(desk.path(name), content).unwrap());
    desk.refuses("restore huge.pgm --out out.png", 2, "9000 x 9000");
    desk.refuses("restore cut.pgm --out out.png", 2, "cannot be decoded");
    desk.refuses("restore a.png --out out.png", 2, "not a PNG");
    desk.refuses("restore none.png --out out.png", 1, "cannot read");
    desk.refuses("restore in.pgm --out out.jpg", 2, "written as .png");
    desk.refuses("restore in.pgm --out in.pgm", 2, "is the input");
    desk.refuses("restore in.pgm --out out.png --mask dot.pgm", 2, "the mask is 1 x 1");
    desk.refuses("restore in.pgm --out out.png --levels 1", 2, "--levels");
    assert!(!desk.path("out.png").exists());
}
