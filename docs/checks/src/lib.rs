//! Finds the code and commands in the manual, so that the tests can run them.

use std::path::{Path, PathBuf};

/// The `docs` folder.
pub const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Every page of the manual, and the README.
pub fn pages() -> Vec<PathBuf> {
    let files =
        std::fs::read_dir(DOCS).expect("docs is a folder").flatten().map(|file| file.path());
    let pages = files.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([Path::new(DOCS).join("../README.md")]).collect()
}

/// The fenced blocks of a page, each with the words after its opening fence.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}
