//! What can go wrong.

use mcmc_kernels::run::RunError;
use mcmc_kernels::stored::StoredError;

use crate::{MAX_PARTS, MAX_TOKENS, MAX_TOPICS, Word};

/// Why topics cannot be fitted or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LdaError {
    /// There is not one token.
    #[error("the corpus has no words")]
    Empty,
    /// There are too many tokens, or words.
    #[error("a corpus may have at most {MAX_TOKENS} tokens, and as many different words")]
    TooLarge,
    /// The documents' ends do not cut up the tokens.
    #[error("the documents' ends must not decrease, and the last must be the number of tokens")]
    Ends,
    /// A token is not in the vocabulary.
    #[error(
        "document {document} has word {word}, but the vocabulary has {vocabulary}; all count from 0"
    )]
    NoSuchWord {
        /// The document.
        document: usize,
        /// The word.
        word: Word,
        /// The size of the vocabulary.
        vocabulary: usize,
    },
    /// A corpus or a list of words does not have the model's vocabulary.
    #[error("the model knows {model} words, but this vocabulary has {given}")]
    Vocabulary {
        /// The size of the model's.
        model: usize,
        /// The size of the other.
        given: usize,
    },
    /// The number of topics is out of range.
    #[error("the number of topics must be from 1 to {MAX_TOPICS}, but it is {0}")]
    Topics(usize),
    /// α or β is out of range.
    #[error("{0} must be from 1e-10 to 1e6, but it is {1:?}")]
    Prior(&'static str, f64),
    /// The number of parts is out of range.
    #[error("a chain can be split into from 1 to {MAX_PARTS} parts, but not {0}")]
    Parts(usize),
    /// The system will not give the memory needed.
    #[error("that needs about {:.1} GB, which is more memory than there is", .0 / 1e9)]
    Memory(f64),
    /// The settings are unusable.
    #[error(transparent)]
    Run(#[from] RunError),
    /// Saved bytes are no model.
    #[error("not a usable topic model")]
    Stored(#[from] StoredError),
}
