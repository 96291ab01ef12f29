//! What the targets share.

use std::path::PathBuf;
use std::sync::LazyLock;

use mcmc_formats::{ReadError, Separator};
use tempfile::TempDir;

/// A file and how to read it.
pub struct Case<'a> {
    /// The file's name, whose extension may tell its format.
    pub name: &'a str,
    /// Its content.
    pub bytes: &'a [u8],
    letters: &'a str,
}

impl<'a> Case<'a> {
    /// Splits off a first line such as `g.csv h,`.
    pub fn new(input: &'a [u8]) -> Option<Self> {
        let end = input.iter().take(40).position(|&byte| byte == b'\n')?;
        let (name, letters) = str::from_utf8(&input[..end]).ok()?.split_once(' ')?;
        let plain = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
        plain.then_some(Self { name, bytes: &input[end + 1..], letters })
    }

    /// Whether an option is on.
    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    /// `H` is for a header, and `h` for none.
    pub fn header(&self) -> Option<bool> {
        (self.has('H') || self.has('h')).then_some(self.has('H'))
    }

    /// A separator stands for itself.
    pub fn separator(&self) -> Option<Separator> {
        use Separator::{Blanks, Comma, Pipe, Semicolon, Tab};
        let all = [(' ', Blanks), ('\t', Tab), (',', Comma), (';', Semicolon), ('|', Pipe)];
        all.into_iter().find(|&(mark, _)| self.has(mark)).map(|(_, separator)| separator)
    }
}

/// What was read. A refusal must blame the content, and be safe to print.
pub fn accepted<T>(result: Result<T, ReadError>) -> Option<T> {
    if let Err(error) = &result {
        let message = error.to_string();
        assert!(matches!(error, ReadError::Invalid { .. }), "{message}");
        assert!(message.len() < 10_000, "{message}");
        assert!(!message.contains(|c: char| c.is_control() && c != '\n'), "{message:?}");
    }
    result.ok()
}

/// Gives `read` the paths of files with these names and contents.
pub fn on_disk<T>(files: &[(&str, &[u8])], read: impl FnOnce(&[PathBuf]) -> T) -> T {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let paths: Vec<_> = files.iter().map(|(name, _)| FOLDER.path().join(name)).collect();
    paths.iter().zip(files).for_each(|(path, (_, bytes))| std::fs::write(path, bytes).unwrap());
    let result = read(&paths);
    paths.iter().for_each(|path| std::fs::remove_file(path).unwrap());
    result
}
