//! `mcmc topics`: fitting topics to a corpus, or finding them in another.

mod args;
mod listing;
mod page;

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use markov_core::Streams;
use mcmc_formats::{CorpusFile, Dropped, Names, write_table};
use mcmc_kernels::run::Settings;
use mcmc_kernels::stored;
use models_lda::{Corpus, DEFAULT_SWEEPS, Fit, Lda, TopicModel};
use serde_json::json;

pub(crate) use self::args::TopicsArgs;
use self::listing::{Listing, topic_names};
use crate::args::seed_or_fresh;
use crate::files::{Output, cannot_write};
use crate::outcome::Outcome;
use crate::report;
use crate::text::{counted, grouped, significant};
use crate::watcher::{ensure_csv, watch};

/// Among the names of outputs, the file of `--report`.
const PAGE: &str = "--report";

/// A corpus with what its file says of it.
struct Reading {
    corpus: Corpus,
    vocabulary: Vec<String>,
    names: Names,
    dropped: Dropped,
    notes: Vec<String>,
}

impl Reading {
    fn describe(&self, outcome: &mut Outcome, path: &Path) {
        let (corpus, Dropped { stop_words, numbers, rare, common, unknown }) =
            (&self.corpus, self.dropped);
        outcome.fields(json!({
            "documents": corpus.documents(),
            "tokens": corpus.tokens(),
            "vocabulary": corpus.vocabulary(),
            "dropped": {"stop_words": stop_words, "numbers": numbers, "rare": rare, "common": common, "unknown": unknown},
        }));
        outcome.line(format!(
            "corpus  {}: {}, {} of {}",
            path.display(),
            counted(corpus.documents(), "document", "documents"),
            counted(corpus.tokens(), "token", "tokens"),
            counted(corpus.vocabulary(), "word", "words")
        ));
        let reasons = [
            (stop_words, "stop words"),
            (numbers, "numbers"),
            (rare, "too rare"),
            (common, "too common"),
            (unknown, "unknown"),
        ];
        let reasons = reasons.iter().filter(|(tokens, _)| *tokens > 0);
        let reasons: Vec<String> =
            reasons.map(|(tokens, why)| format!("{} as {why}", grouped(tokens))).collect();
        if !reasons.is_empty() {
            outcome.line(format!("        tokens dropped: {}", reasons.join(", ")));
        }
        outcome.notes("notes", &self.notes);
    }

    fn write_documents(
        &self,
        output: Output,
        topics: usize,
        shares: impl Fn(usize) -> Vec<f64>,
    ) -> Result<()> {
        // The writer looks through the names first, and must not make each row's numbers for that.
        let row =
            |document| (self.names.get(document), std::iter::once(document).flat_map(&shares));
        let rows = (0..self.corpus.documents()).map(row);
        output.complete(|file| write_table(file, "document", &topic_names(topics), rows))
    }
}

impl TopicsArgs {
    pub(crate) fn run(&self, seed: Option<u64>) -> Result<Outcome> {
        let (sweeps, seed) = (Some(self.sweeps.unwrap_or(DEFAULT_SWEEPS)), seed_or_fresh(seed));
        let Self { chains, shard, max_seconds: max_time, .. } = *self;
        let settings = Settings { sweeps, chains, shard, max_time, ..Settings::seeded(seed) };
        settings.check()?;
        match (&self.model, self.topics) {
            (Some(path), _) => self.apply(path, &settings),
            (None, topics) => self.fit(topics.unwrap_or_default(), &settings),
        }
    }

    fn read(&self, path: &Path, known: Option<&[String]>) -> Result<Reading> {
        let CorpusFile { vocabulary, words, ends, names, dropped, notes, .. } =
            CorpusFile::read(path, &self.reading.options(known.map(<[String]>::to_vec)))?;
        Ok(Reading {
            corpus: Corpus::new(words, ends, vocabulary.len())?,
            vocabulary,
            names,
            dropped,
            notes,
        })
    }

    /// Begins the files of these names in the folder `--out`, and then any file of draws.
    fn outputs<const N: usize>(&self, names: [Option<&str>; N]) -> Result<[Option<Output>; N]> {
        ensure_csv("--draws", self.draws.as_deref())?;
        self.out
            .iter()
            .try_for_each(|out| std::fs::create_dir_all(out).with_context(|| cannot_write(out)))?;
        let paths = names.map(|name| match name {
            Some(PAGE) => self.report.clone(),
            Some(name) => self.out.as_ref().map(|out| out.join(name)),
            None => self.draws.clone(),
        });
        let inputs =
            [&self.model, &self.held_out, &self.reading.vocabulary, &self.reading.stop_words];
        let inputs = inputs.into_iter().flatten().chain([&self.corpus]).map(|path| path.as_path());
        Output::create_all(paths.each_ref().map(Option::as_deref), inputs)
    }

    fn fit(&self, topics: usize, settings: &Settings) -> Result<Outcome> {
        let (mut reading, mut outcome) = (self.read(&self.corpus, None)?, Outcome::default());
        let held_out = self
            .held_out
            .as_deref()
            .map(|path| self.read(path, Some(&reading.vocabulary)))
            .transpose()?;
        let vocabulary = std::mem::take(&mut reading.vocabulary);
        let lda = Lda::new(&reading.corpus, topics)?.split(self.split.unwrap_or(1))?;
        let lda = self.alpha.into_iter().try_fold(lda, Lda::alpha)?;
        let lda = self.beta.into_iter().try_fold(lda, Lda::beta)?;
        let [documents, words, summary, saved, draws, page] = self.outputs([
            Some("documents.csv"),
            Some("words.csv"),
            Some("topics.csv"),
            Some("model.lda"),
            None,
            Some(PAGE),
        ])?;
        reading.describe(&mut outcome, &self.corpus);

        let names = ["log_likelihood_per_token".to_owned()];
        let (mut fit, written) =
            watch(settings, &names, draws, |monitor| lda.fit_monitored(settings, monitor))?;
        fit.model.set_words(vocabulary)?;
        self.describe_fit(&mut outcome, &fit, settings);
        if let Some(held_out) = held_out {
            describe_perplexity(&mut outcome, &fit.model, &held_out, settings);
        }
        let sizes = fit.model.sizes().iter().map(|&size| size as f64).collect();
        let recurrence = Some((&fit.recurrence[..], fit.chain_log_likelihoods.len()));
        let listing =
            Listing::new(&fit.model, &reading.corpus, sizes, recurrence, self.words.into())?;
        listing.describe(&mut outcome);
        outcome.line(match fit.chain_log_likelihoods.len() {
            1 => "These topics are one mode of the posterior, and another seed may find others. --chains 4 shows which recur.",
            _ => "These are the likeliest chain's topics, one mode of the posterior. Trust most those that recur in other chains.",
        });

        let model = &fit.model;
        if let Some(((documents, words), (summary, saved))) =
            documents.zip(words).zip(summary.zip(saved))
        {
            saved.complete(|file| file.write_all(&model.to_bytes()))?;
            reading.write_documents(documents, topics, |document| fit.document_topics(document))?;
            let row = |(word, text)| {
                (text, std::iter::once(word).flat_map(|word| model.word_probabilities(word)))
            };
            let rows = (0..).zip(model.words()).map(row);
            words.complete(|file| write_table(file, "word", &topic_names(topics), rows))?;
            summary.complete(|file| listing.write(file))?;
        }
        self.out.iter().for_each(|out| {
            outcome.line(format!(
                "Wrote documents.csv, words.csv, topics.csv and model.lda in {}.",
                out.display()
            ));
        });
        written.into_iter().for_each(|line| outcome.line(line));
        listing.write_page(page, Some(&fit), &mut outcome)?;
        Ok(outcome)
    }

    fn describe_fit(&self, outcome: &mut Outcome, fit: &Fit<'_>, settings: &Settings) {
        let (model, tokens, parts) =
            (&fit.model, fit.assignment.len() as f64, self.split.unwrap_or(1));
        let each: Vec<f64> = fit.chain_log_likelihoods.iter().map(|log| log / tokens).collect();
        outcome.fields(json!({
            "seed": settings.seed,
            "shard": settings.shard,
            "chains": each.len(),
            "sweeps": fit.sweeps,
            "split": parts,
            "exact": parts == 1,
            "one_mode": true,
            "beta": model.beta(),
            "log_likelihood_per_token": fit.log_likelihood / tokens,
            "chain_log_likelihoods_per_token": each,
        }));
        let alpha = model.alphas().iter().sum::<f64>() / model.topics() as f64;
        outcome.line(format!(
            "model   {}; α = {} a topic{}; β = {}{}",
            counted(model.topics(), "topic", "topics"),
            significant(alpha, 3),
            self.alpha.map_or(" on average, learnt", |_| ""),
            significant(model.beta(), 3),
            self.beta.map_or(", learnt", |_| "")
        ));
        outcome.line(format!(
            "run     {} of {}{}; {}",
            counted(each.len(), "chain", "chains"),
            counted(fit.sweeps, "sweep", "sweeps"),
            if Some(fit.sweeps) < settings.sweeps { ", when the time ran out" } else { "" },
            report::seed(settings.seed, settings.shard)
        ));
        if parts > 1 {
            outcome.line(format!("        split into {parts} parts, which is APPROXIMATE"));
        }
        outcome.line(format!(
            "fit     ln p(words, topics) is {:.4} a token",
            fit.log_likelihood / tokens
        ));
    }

    fn apply(&self, path: &Path, settings: &Settings) -> Result<Outcome> {
        let bytes = File::open(path)
            .and_then(|file| stored::read(TopicModel::KIND, file))
            .with_context(|| format!("cannot read {}", path.display()))?;
        let mut model =
            TopicModel::from_bytes(&bytes).with_context(|| path.display().to_string())?;
        if model.words().is_empty() {
            model.set_words((0..model.vocabulary()).map(|word| word.to_string()).collect())?;
        }
        let (reading, mut outcome) =
            (self.read(&self.corpus, Some(model.words()))?, Outcome::default());
        anyhow::ensure!(
            reading.corpus.tokens() > 0,
            "{}: none of its words is known to {}",
            self.corpus.display(),
            path.display()
        );
        let [documents, page] = self.outputs([Some("documents.csv"), Some(PAGE)])?;
        reading.describe(&mut outcome, &self.corpus);
        outcome
            .fields(json!({"seed": settings.seed, "shard": settings.shard, "beta": model.beta()}));
        let (topics, seed) = (
            counted(model.topics(), "topic", "topics"),
            report::seed(settings.seed, settings.shard),
        );
        outcome.line(format!("model   {}: {topics}; {seed}", path.display()));
        describe_perplexity(&mut outcome, &model, &reading, settings);

        let shares = model.infer_all(&reading.corpus, streams(settings))?;
        let size = |topic: usize| {
            shares
                .iter()
                .enumerate()
                .map(|(at, shares)| shares[topic] * reading.corpus.document(at).len() as f64)
                .sum()
        };
        let sizes = (0..model.topics()).map(size).collect();
        let listing = Listing::new(&model, &reading.corpus, sizes, None, self.words.into())?;
        listing.describe(&mut outcome);
        listing.write_page(page, None, &mut outcome)?;
        if let Some(documents) = documents {
            outcome.line(format!("Wrote each document's topics to {}.", documents.path.display()));
            reading
                .write_documents(documents, model.topics(), |document| shares[document].clone())?;
        }
        Ok(outcome)
    }
}

/// For new documents, apart from the streams of the fit.
fn streams(settings: &Settings) -> Streams {
    Streams::new(settings.seed).shard(settings.shard).branch(1)
}

fn describe_perplexity(
    outcome: &mut Outcome,
    model: &TopicModel,
    reading: &Reading,
    settings: &Settings,
) {
    let perplexity = model.perplexity(&reading.corpus, streams(settings)).ok();
    outcome.field("perplexity", perplexity);
    outcome.line(match perplexity {
        Some(perplexity) => format!(
            "new     perplexity {} on {}, leaving out {} that the model does not know",
            significant(perplexity, 5),
            counted(reading.corpus.tokens(), "token", "tokens"),
            grouped(reading.dropped.unknown)
        ),
        None => "new     no perplexity: the model knows none of these words".to_owned(),
    });
}
