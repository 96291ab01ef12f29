//! The manual's Rust runs as it stands.

#![allow(clippy::print_stdout, reason = "the examples print")]

use std::error::Error;
use std::fs::read_to_string;

use mcmc_manual::{DOCS, blocks};

include!(concat!(env!("OUT_DIR"), "/pages.rs"));

#[test]
fn the_tutorial_quotes_its_example() -> Result<(), Box<dyn Error>> {
    let example =
        read_to_string(format!("{DOCS}/../crates/mcmc-sites/examples/widom_rowlinson.rs"))?;
    let page = read_to_string(format!("{DOCS}/extending.md"))?;
    let words = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(example.lines().count() < 100 && blocks(&page).count() > 0);
    for (_, code) in blocks(&page).filter(|block| block.0 == "rust quoted") {
        assert!(words(&example).contains(&words(code)), "{code}");
    }
    Ok(())
}

/// Every name that the page of formulas links is defined in the file that it links.
#[test]
fn each_formula_has_its_function() -> Result<(), Box<dyn Error>> {
    let page = read_to_string(format!("{DOCS}/mathematics.md"))?;
    let links =
        page.split("[`").skip(1).filter_map(|link| link.split_once(')')?.0.split_once("`]("));
    assert!(links.clone().count() > 0);
    for (name, file) in links {
        let (source, last) =
            (read_to_string(format!("{DOCS}/{file}"))?, name.rsplit("::").next().unwrap_or(name));
        let defines = |kind| {
            source.match_indices(&format!("pub {kind} {last}")).any(|(at, found)| {
                !source[at + found.len()..]
                    .starts_with(|next: char| next.is_alphanumeric() || next == '_')
            })
        };
        assert!(
            ["fn", "struct", "enum", "trait"].into_iter().any(defines),
            "{name} is not in {file}"
        );
    }
    Ok(())
}
