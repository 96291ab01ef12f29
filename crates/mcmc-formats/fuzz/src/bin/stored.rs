//! Topic models, and every kind of value that a checkpoint holds.
#![no_main]

use mcmc_kernels::markov_core::{Stream, Streams};
use mcmc_kernels::stored::{Archive, Stored};
use models_lda::TopicModel;

const KIND: &[u8; 8] = TopicModel::KIND;

type Values = (Vec<(String, Option<[u16; 2]>)>, (Vec<Vec<Vec<u8>>>, (bool, usize)));

/// A fuzzer would not get past the checksum.
fn sealed(content: &[u8]) -> Vec<u8> {
    let mut archive = Archive::create(KIND, 1);
    content.to_vec().iter_mut().for_each(|byte| byte.store(&mut archive).unwrap());
    archive.seal()
}

fn model(bytes: &[u8]) -> Option<()> {
    let model = TopicModel::from_bytes(bytes).ok()?;
    assert_eq!(TopicModel::from_bytes(&model.to_bytes()).unwrap(), model);
    let words: Vec<_> = (0..model.vocabulary() as u32).collect();
    let laws: Vec<_> = words.iter().map(|&word| model.word_probabilities(word)).collect();
    let is_one = |sum: f64| (sum - 1.0).abs() < 1e-9;
    assert!((0..model.topics()).all(|topic| is_one(laws.iter().map(|law| law[topic]).sum())));
    assert!(is_one(model.infer(&words[..1], &mut Streams::new(1).chain(0)).iter().sum()));
    assert_eq!(model.top_words(3).len(), model.topics());
    Some(())
}

fn values(bytes: &[u8]) -> Option<()> {
    let read = |bytes: &[u8]| {
        let mut read: (Values, Stream) = (Values::default(), Streams::new(1).chain(0));
        read.store(&mut Archive::open(KIND, 1, bytes).ok()?).ok().map(|()| read)
    };
    let (mut first, mut archive) = (read(bytes)?, Archive::create(KIND, 1));
    first.store(&mut archive).unwrap();
    assert_eq!(read(&archive.seal()), Some(first));
    Some(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for bytes in [input, &sealed(input)] {
        model(bytes);
        values(bytes);
    }
});
