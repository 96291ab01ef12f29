//! Corpora. `c` names a column, `k` gives a model's words, `n` no stop words and `m` cut-offs.
//! What follows the first `@` is the vocabulary with `v`, and the stop words with `s`.
#![no_main]

use mcmc_formats::{CorpusFile, CorpusOptions, StopWords};
use mcmc_fuzz::{Case, accepted, on_disk};

/// Whether a number is within the limits of a bag of words, and yet stands for much memory.
fn is_costly(text: &[u8]) -> bool {
    let numbers = text.split(|byte| !b"0123456789.eE+-".contains(byte));
    let mut numbers = numbers.filter_map(|number| str::from_utf8(number).ok()?.parse().ok());
    numbers.any(|number: f64| (1e4..f64::from(1_u32 << 31)).contains(&number))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(case) = Case::new(input).filter(|case| !is_costly(case.bytes)) else { return };
    let parts = case.bytes.splitn(2, |&byte| byte == b'@');
    let files: Vec<_> = [case.name, "_words"].into_iter().zip(parts).collect();
    let read = on_disk(&files, |paths| {
        let words = |letter| paths.get(1).filter(|_| case.has(letter)).cloned();
        let usual = if case.has('n') { StopWords::None } else { StopWords::English };
        let options = CorpusOptions {
            format: None,
            column: case.has('c').then(|| "c".into()),
            separator: case.separator(),
            vocabulary: words('v'),
            known: case.has('k').then(|| ["1", "sun", "Rain"].map(String::from).into()),
            stop_words: words('s').map_or(usual, StopWords::File),
            min_documents: case.has('m').then_some(2),
            max_share: case.has('m').then_some(0.8),
        };
        CorpusFile::read(&paths[0], &options)
    });
    let Some(corpus) = accepted(read) else { return };
    assert!(corpus.ends.is_sorted() && corpus.ends.last() == Some(&corpus.words.len()));
    assert_eq!(corpus.names.count(), corpus.ends.len());
    assert!(corpus.words.iter().all(|&word| (word as usize) < corpus.vocabulary.len()));
    assert!(case.has('k') || !corpus.words.is_empty());
});
