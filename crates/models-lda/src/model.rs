//! Topics, apart from the corpus that they came from.

use std::collections::BinaryHeap;

use mcmc_kernels::stored::{Archive, StoredError};

use crate::chain::Assignment;
use crate::lda::Hyper;
use crate::table::{LANES, Table};
use crate::{Corpus, LdaError, MAX_TOPICS, PRIOR_RANGE, Topic, Word};

const VERSION: u32 = 1;

/// Each topic's law of words, (n_kw + β) / (n_k + Vβ), and the prior for a document's topics.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TopicModel {
    hyper: Hyper,
    /// For each word, the topics that it has, in order, with their counts.
    pub(crate) counts: Vec<Vec<(Topic, u32)>>,
    totals: Vec<u64>,
    /// Empty, or one for each word.
    words: Vec<String>,
}

impl TopicModel {
    /// What a saved model begins with, for [`mcmc_kernels::stored::read`].
    pub const KIND: &[u8; 8] = b"MCMCLDA\n";

    pub(crate) fn new(corpus: &Corpus, Assignment { topics, hyper, .. }: &Assignment) -> Self {
        let (frequencies, size) = (corpus.frequencies(), hyper.alphas.len());
        // A list is searched for every token, so only a rare word gets one.
        let room = |word: Word| {
            Some(frequencies[word as usize] as usize).filter(|&tokens| tokens < size / 8)
        };
        let mut table = Table::new(0..corpus.vocabulary() as Word, size.div_ceil(LANES), room);
        corpus.words.iter().zip(topics).for_each(|(&word, &topic)| table.add(word, topic));
        let of_word = |word| {
            let mut counts = Vec::new();
            table.for_each(word, |topic, count| counts.push((topic, count)));
            counts.sort_unstable();
            counts
        };
        let counts = table.words.clone().map(of_word).collect();
        Self { hyper: hyper.clone(), counts, ..Self::default() }.with_totals()
    }

    fn with_totals(mut self) -> Self {
        self.totals = vec![0; self.topics()];
        for &(topic, count) in self.counts.iter().flatten() {
            self.totals[usize::from(topic)] += u64::from(count);
        }
        self
    }

    /// The number of topics, K.
    #[must_use]
    pub fn topics(&self) -> usize {
        self.hyper.alphas.len()
    }

    /// The number of words, V.
    #[must_use]
    pub fn vocabulary(&self) -> usize {
        self.counts.len()
    }

    /// Each topic's α.
    #[must_use]
    pub fn alphas(&self) -> &[f64] {
        &self.hyper.alphas
    }

    /// β.
    #[must_use]
    pub fn beta(&self) -> f64 {
        self.hyper.beta
    }

    /// The tokens that each topic had.
    #[must_use]
    pub fn sizes(&self) -> &[u64] {
        &self.totals
    }

    /// The words' texts, if they were given.
    #[must_use]
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Gives the words their texts, which are saved with the model.
    ///
    /// # Errors
    /// Fails unless there is one for each word.
    pub fn set_words(&mut self, words: Vec<String>) -> Result<(), LdaError> {
        self.ensure_vocabulary(words.len()).map(|()| self.words = words)
    }

    pub(crate) fn ensure_vocabulary(&self, given: usize) -> Result<(), LdaError> {
        let model = self.vocabulary();
        if given == model { Ok(()) } else { Err(LdaError::Vocabulary { model, given }) }
    }

    fn probability(&self, topic: usize, count: u32) -> f64 {
        (f64::from(count) + self.beta())
            / (self.totals[topic] as f64 + self.vocabulary() as f64 * self.beta())
    }

    /// A word's probability in each topic.
    ///
    /// # Panics
    /// If there is no such word.
    #[must_use]
    pub fn word_probabilities(&self, word: Word) -> Vec<f64> {
        let mut all: Vec<f64> =
            (0..self.topics()).map(|topic| self.probability(topic, 0)).collect();
        for &(topic, count) in &self.counts[word as usize] {
            all[usize::from(topic)] = self.probability(topic.into(), count);
        }
        all
    }

    /// For each topic, up to so many of the words that it had, with their probabilities, from the likeliest.
    #[must_use]
    pub fn top_words(&self, most: usize) -> Vec<Vec<(Word, f64)>> {
        let mut heaps = vec![BinaryHeap::new(); self.topics()];
        for (word, counts) in (0..).zip(&self.counts) {
            for &(topic, count) in counts {
                let (heap, entry) =
                    (&mut heaps[usize::from(topic)], (std::cmp::Reverse(count), word));
                if heap.len() < most {
                    heap.push(entry);
                } else if let Some(mut least) = heap.peek_mut().filter(|least| entry < **least) {
                    *least = entry;
                }
            }
        }
        let listed = |(topic, heap): (usize, BinaryHeap<(std::cmp::Reverse<u32>, Word)>)| {
            heap.into_sorted_vec()
                .into_iter()
                .map(|(count, word)| (word, self.probability(topic, count.0)))
                .collect()
        };
        heaps.into_iter().enumerate().map(listed).collect()
    }

    /// The mean shares of the topics in a document that has these counts.
    pub(crate) fn shares_given(&self, mut counts: Vec<f64>) -> Vec<f64> {
        counts.iter_mut().zip(self.alphas()).for_each(|(count, alpha)| *count += alpha);
        let total: f64 = counts.iter().sum();
        counts.into_iter().map(|count| count / total).collect()
    }

    /// The model in a format that later releases will read.
    #[must_use]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut archive = Archive::create(Self::KIND, VERSION);
        self.clone().store(&mut archive).expect("writing cannot fail");
        archive.seal()
    }

    /// Reads what [`TopicModel::to_bytes`] gave.
    ///
    /// # Errors
    /// Fails on bytes that are foreign, cut short, damaged, or from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LdaError> {
        let mut model = Self::default();
        model.store(&mut Archive::open(Self::KIND, VERSION, bytes)?)?;
        let in_range = |prior: &f64| (PRIOR_RANGE[0]..=PRIOR_RANGE[1]).contains(prior);
        let is_list = |counts: &Vec<(Topic, u32)>| {
            counts.is_sorted_by(|one, other| one.0 < other.0)
                && counts.iter().all(|&(topic, _)| usize::from(topic) < model.topics())
        };
        let sound = (1..=MAX_TOPICS).contains(&model.topics())
            && model.alphas().iter().chain([&model.beta()]).all(in_range)
            && model.vocabulary() > 0
            && model.counts.iter().all(is_list)
            && [0, model.vocabulary()].contains(&model.words.len());
        if sound { Ok(model.with_totals()) } else { Err(StoredError::Misfit("the topics").into()) }
    }

    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.all([&mut self.hyper, &mut self.counts, &mut self.words])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_whose_topics_are_no_laws_is_refused() {
        let read = |counts: &[&[(Topic, u32)]]| {
            let hyper = Hyper { alphas: vec![0.5; 2], beta: 0.1 };
            let counts = counts.iter().map(|counts| counts.to_vec()).collect();
            let bytes = TopicModel { hyper, counts, ..TopicModel::default() }.to_bytes();
            TopicModel::from_bytes(&bytes).map(|model| model.totals)
        };
        assert_eq!(read(&[&[(0, 3), (1, 4)], &[]]), Ok(vec![3, 4]));
        let misfit = Err(StoredError::Misfit("the topics").into());
        for counts in [&[][..], &[&[(0, 3), (0, 4)][..]], &[&[(2, 1)]]] {
            assert_eq!(read(counts), misfit, "{counts:?}");
        }
    }
}
