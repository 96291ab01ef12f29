//! Makes a test of each page's Rust blocks, which run in order as the body of one function.

#[expect(unreachable_pub, reason = "it is also the library")]
#[path = "src/lib.rs"]
mod manual;

use std::error::Error;
use std::fmt::Write;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={0}\ncargo::rerun-if-changed={0}/../README.md", manual::DOCS);
    let mut tests = String::new();
    for path in manual::pages() {
        let page = std::fs::read_to_string(&path)?;
        let name = path.file_stem().ok_or("a page has a name")?.to_string_lossy().to_lowercase();
        let blocks: Vec<_> =
            manual::blocks(&page).filter(|(kind, _)| kind.starts_with("rust")).collect();
        if blocks.iter().any(|&(kind, _)| kind == "rust gpu") {
            tests += "#[ignore = \"needs a GPU or lavapipe\"]";
        }
        if !blocks.is_empty() {
            writeln!(
                tests,
                "#[test] fn {}() -> Result<(), Box<dyn Error>> {{",
                name.replace('-', "_")
            )?;
            tests.extend(blocks.iter().flat_map(|(_, code)| [code, "\n"]));
            tests += "Ok(()) }\n";
        }
    }
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/pages.rs", tests)?)
}
