//! One chain: a topic for every token, and the counts that follow.

use std::ops::Range;

use mcmc_kernels::markov_core::{Stream, Streams};
use mcmc_kernels::run::Pack;
use mcmc_kernels::stored::{Archive, StoredError};
use mcmc_kernels::{Choices, Fault};
use rayon::prelude::*;

use crate::gibbs::{Priors, Work};
use crate::histograms::Histograms;
use crate::lda::Hyper;
use crate::table::{LANES, Table};
use crate::{Lda, Topic, Word};

/// Priors are learnt at every so many sweeps, once the topics have begun to form.
const LEARNING_INTERVAL: u64 = 10;
const FIRST_LEARNING: u64 = 50;
/// Rows are made dense or sparse anew after this many sweeps, and at each doubling.
const FIRST_REBUILD: u64 = 8;

/// A topic for every token, with the priors that go with it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assignment {
    pub topics: Vec<Topic>,
    pub hyper: Hyper,
    pub log_likelihood: f64,
}

/// A chain of an [`Lda`]. [`Pack::sweep`] redraws every token's topic once.
#[derive(Clone, Debug)]
pub struct Chain<'a> {
    lda: &'a Lda<'a>,
    /// Its likelihood is that of the last look.
    now: Assignment,
    /// The likeliest topics so far. Their histograms say how likely they are under any priors.
    best: Option<(Vec<Topic>, Histograms)>,
    sweeps: u64,
    /// For each part: a range of words, a range of documents, and a stream.
    tables: Vec<Table>,
    documents: Vec<Range<usize>>,
    streams: Vec<Stream>,
    totals: Vec<i32>,
}

/// Cuts items into ranges of about equal weight.
fn cut(weights: impl Iterator<Item = usize>, total: usize, parts: usize) -> Vec<Range<usize>> {
    let (mut ends, mut before) = (vec![0; parts + 1], 0);
    for (item, weight) in weights.enumerate() {
        ends[((before + weight / 2) * parts / total).min(parts - 1) + 1] = item + 1;
        before += weight;
    }
    (1..=parts).for_each(|part| ends[part] = ends[part].max(ends[part - 1]));
    ends.windows(2).map(|ends| ends[0]..ends[1]).collect()
}

impl<'a> Chain<'a> {
    pub(crate) fn new(lda: &'a Lda<'a>, streams: Streams, number: usize) -> Self {
        let (corpus, mut rng) = (lda.corpus, streams.chain(number));
        let topics = corpus.words.iter().map(|_| rng.index(lda.topics) as Topic).collect();
        let lengths = (0..corpus.documents()).map(|document| corpus.span(document).len());
        let mut chain = Self {
            lda,
            now: Assignment { topics, hyper: lda.first_priors(), log_likelihood: f64::NAN },
            best: None,
            sweeps: 0,
            tables: Vec::new(),
            documents: cut(lengths, corpus.tokens(), lda.parts),
            streams: (1..=lda.parts).map(|part| streams.tile(number, part)).collect(),
            totals: Vec::new(),
        };
        chain.recount(&lda.frequencies);
        chain
    }

    /// Makes the tables from the topics, for words that have at most so many topics each.
    fn recount(&mut self, used: &[u32]) {
        let lda = self.lda;
        let table = |words: Range<usize>| {
            let room = |word: Word| lda.room(word as usize, used[word as usize] as usize);
            Table::new(words.start as Word..words.end as Word, lda.width(), room)
        };
        let frequencies = lda.frequencies.iter().map(|&frequency| frequency as usize);
        self.tables.clear();
        self.tables.extend(cut(frequencies, lda.corpus.tokens(), lda.parts).into_iter().map(table));
        self.totals = vec![0; lda.width() * LANES];
        let tokens = || lda.corpus.words.iter().copied().zip(self.now.topics.iter().copied());
        tokens().for_each(|(_, topic)| self.totals[usize::from(topic)] += 1);
        self.tables.par_iter_mut().for_each(|table| {
            let words = table.words.clone();
            tokens()
                .filter(|(word, _)| words.contains(word))
                .for_each(|(word, topic)| table.add(word, topic));
        });
    }

    /// The topic of each token, in the order of [`Corpus::document`](crate::Corpus::document).
    #[must_use]
    pub fn topics(&self) -> &[Topic] {
        &self.now.topics
    }

    /// ln p(words, topics), under the present priors.
    #[must_use]
    pub fn log_likelihood(&self) -> f64 {
        self.histograms().log_likelihood(&self.now.hyper)
    }

    fn histograms(&self) -> Histograms {
        Histograms::new(
            self.lda.corpus,
            &self.now.topics,
            &self.tables,
            &self.totals[..self.lda.topics],
        )
    }

    /// Of the assignments that were looked at, and the present one, the likeliest under the present priors.
    pub(crate) fn into_best(mut self) -> Assignment {
        if !self.sweeps.is_multiple_of(self.lda.interval()) || self.best.is_none() {
            self.now.log_likelihood = self.log_likelihood();
        }
        if let Some((topics, histograms)) = self.best {
            let log_likelihood = histograms.log_likelihood(&self.now.hyper);
            if log_likelihood >= self.now.log_likelihood {
                return Assignment { topics, log_likelihood, ..self.now };
            }
        }
        self.now
    }

    fn redraw(&mut self) {
        let (lda, Hyper { alphas, beta }) = (self.lda, &self.now.hyper);
        let padded = alphas.iter().map(|&alpha| alpha as f32).chain(std::iter::repeat(0.0));
        let priors = &Priors {
            alphas: padded.take(self.totals.len()).collect(),
            topics: lda.topics,
            beta: *beta as f32,
            all_betas: (lda.corpus.vocabulary() as f64 * beta) as f32,
        };
        // In each round every range of documents meets another range of words.
        for _ in 0..lda.parts {
            let (corpus, mut rest) = (lda.corpus, &mut self.now.topics[..]);
            let mut totals = vec![self.totals.clone(); lda.parts];
            let parts =
                self.documents.iter().zip(&mut self.tables).zip(&mut self.streams).zip(&mut totals);
            let work = |(((documents, table), rng), totals): (
                ((&Range<usize>, _), _),
                &'_ mut Vec<i32>,
            )| {
                let tokens = corpus.start(documents.end) - corpus.start(documents.start);
                let topics = rest.split_off_mut(..tokens).expect("the ranges cover the tokens");
                (documents.clone(), topics, table, rng, std::mem::take(totals))
            };
            let done = |(documents, topics, table, rng, mut totals): (_, _, _, _, Vec<i32>)| {
                Work { corpus, documents, topics, table, totals: &mut totals, priors, rng }
                    .sweep(lda.is_few());
                totals
            };
            let totals: Vec<Vec<i32>> =
                parts.map(work).collect::<Vec<_>>().into_par_iter().map(done).collect();
            for (topic, total) in self.totals.iter_mut().enumerate() {
                *total += totals.iter().map(|totals| totals[topic] - *total).sum::<i32>();
            }
            self.tables.rotate_left(1);
        }
    }

    fn look(&mut self) {
        let histograms = self.histograms();
        if self.sweeps >= FIRST_LEARNING && self.sweeps.is_multiple_of(LEARNING_INTERVAL) {
            if self.lda.alpha.is_none() {
                histograms.learn_alphas(&mut self.now.hyper.alphas);
            }
            if self.lda.beta.is_none() {
                histograms.learn_beta(&mut self.now.hyper.beta);
            }
        }
        self.now.log_likelihood = histograms.log_likelihood(&self.now.hyper);
        let Assignment { topics, hyper, log_likelihood } = &self.now;
        self.best.take_if(|(_, best)| best.log_likelihood(hyper) < *log_likelihood);
        self.best.get_or_insert_with(|| (topics.clone(), histograms));
    }
}

impl Pack for Chain<'_> {
    fn chains(&self) -> usize {
        1
    }

    fn sweep(&mut self) -> Result<(), Fault> {
        self.redraw();
        self.sweeps += 1;
        if self.sweeps.is_multiple_of(self.lda.interval()) {
            self.look();
        }
        if !self.lda.is_few() && self.sweeps >= FIRST_REBUILD && self.sweeps.is_power_of_two() {
            let mut used = vec![0; self.lda.corpus.vocabulary()];
            for table in &self.tables {
                table
                    .words
                    .clone()
                    .for_each(|word| table.for_each(word, |_, _| used[word as usize] += 1));
            }
            self.recount(&used);
        }
        Ok(())
    }

    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        let Assignment { topics, hyper, log_likelihood } = &mut self.now;
        archive.all([
            &mut &mut topics[..],
            hyper,
            log_likelihood,
            &mut self.best,
            &mut self.sweeps,
        ])?;
        archive.all([&mut &mut self.tables[..], &mut &mut self.streams[..], &mut self.totals])?;
        let topics = self.lda.topics;
        let assigned = self.now.topics.iter().chain(self.best.iter().flat_map(|(best, _)| best));
        let listed = self.tables.iter().flat_map(|table| &table.sparse).map(|entry| entry.topic);
        let fits = || {
            assigned.map(|&topic| topic.into()).chain(listed).all(|topic| (topic as usize) < topics)
        };
        if archive.is_reading() && !(self.now.hyper.alphas.len() == topics && fits()) {
            return Err(StoredError::Misfit("the number of topics"));
        }
        Ok(())
    }

    fn measure(&self, draws: &mut [f64]) {
        let seen = self.sweeps.is_multiple_of(self.lda.interval()) && self.sweeps > 0;
        let log_likelihood = if seen { self.now.log_likelihood } else { self.log_likelihood() };
        draws[0] = log_likelihood / self.lda.corpus.tokens() as f64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Corpus, Method};

    /// Always the same bits.
    struct Stuck(u64);

    impl mcmc_kernels::rand::TryRng for Stuck {
        type Error = std::convert::Infallible;

        fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
            Ok(self.0 as u32)
        }

        fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
            Ok(self.0)
        }

        fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
            bytes.fill(self.0 as u8);
            Ok(())
        }
    }

    fn counts(chain: &Chain<'_>) -> (Vec<(Word, Topic, u32)>, Vec<i32>) {
        let mut all = Vec::new();
        for (table, word) in
            chain.tables.iter().flat_map(|table| table.words.clone().map(move |word| (table, word)))
        {
            table.for_each(word, |topic, count| all.push((word, topic, count)));
        }
        all.sort_unstable();
        (all, chain.totals.clone())
    }

    #[test]
    fn tables_equal_a_recount_even_after_the_extreme_uniforms() {
        let documents =
            (0..30).map(|document| (0..document * 3).map(move |at| at * at % (document + 7)));
        let corpus = Corpus::from_documents(documents, 40).unwrap();
        let methods = [Method::Auto, Method::Dense, Method::Sparse];
        for (topics, method) in [1, 3, 20, 128, 129, 300]
            .into_iter()
            .flat_map(|topics| methods.map(|method| (topics, method)))
        {
            for (parts, bits) in [
                (3, None),
                (1, None),
                (1, Some(0)),
                (1, Some(u64::from(u32::MAX))),
                (1, Some(u64::MAX)),
            ] {
                let lda = Lda::new(&corpus, topics).unwrap().method(method).split(parts).unwrap();
                let mut chain = lda.chain(Streams::new(1), 0);
                (0..9).for_each(|_| chain.sweep().unwrap());
                if let Some(bits) = bits {
                    let alphas = (0..chain.totals.len())
                        .map(|topic| f32::from(topic < topics) / 9.0)
                        .collect();
                    let priors = &Priors { alphas, topics, beta: 0.1, all_betas: 4.0 };
                    let Chain { now, tables, totals, .. } = &mut chain;
                    let (corpus, topics, table, rng) =
                        (&corpus, &mut now.topics[..], &mut tables[0], &mut Stuck(bits));
                    Work { corpus, documents: 0..30, topics, table, totals, priors, rng }
                        .sweep(lda.is_few());
                }
                let kept = counts(&chain);
                chain.recount(&lda.frequencies);
                assert!(kept == counts(&chain), "{topics} {method:?} {parts} {bits:?}");
                assert!(chain.topics().iter().all(|&topic| usize::from(topic) < topics));
            }
        }
    }
}
