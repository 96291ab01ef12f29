//! Simulation.

use rand::{Rng, RngExt};

use crate::lookup::Lookup;
use crate::rows::Rows;
use crate::{Chain, ChainError, Distribution, RateMatrix, Time, TransitionMatrix};

impl<T: Time> Chain<T> {
    fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| Lookup::new(&self.rows, T::CONTINUOUS))
    }

    fn walk<R: Rng>(&self, start: &Distribution, mut rng: R) -> Result<Path<'_, R>, ChainError> {
        self.check_size(start)?;
        Ok(Path { rows: &self.rows, lookup: self.lookup(), state: start.sample(&mut rng), rng })
    }
}

impl TransitionMatrix {
    /// The update function φ: [ψ](Distribution::psi) of the row of `state`.
    ///
    /// # Panics
    /// If the state is out of range.
    #[must_use]
    pub fn phi(&self, state: usize, u: f64) -> usize {
        self.lookup().search(&self.rows, state, u)
    }

    /// Simulates the chain from the initial distribution `start`. For many independent paths, give
    /// path k the stream [`Streams::chain(k)`](crate::Streams::chain).
    ///
    /// # Errors
    /// Fails if `start` has another number of states.
    pub fn path<R: Rng>(&self, start: &Distribution, rng: R) -> Result<Path<'_, R>, ChainError> {
        self.walk(start, rng)
    }
}

/// The endless path X₀ = ψ(U₀), Xₙ = φ(Xₙ₋₁, Uₙ). It takes one uniform of 53 bits a step.
#[derive(Clone, Debug)]
pub struct Path<'a, R> {
    rows: &'a Rows,
    lookup: &'a Lookup,
    /// The state that comes next.
    state: usize,
    rng: R,
}

impl<R: Rng> Path<'_, R> {
    /// Writes the next states, as [`Iterator::next`] would give them.
    pub fn fill(&mut self, states: &mut [u32]) {
        let (rows, lookup, mut state) = (self.rows, self.lookup, self.state);
        // Drawing ahead leaves nothing in the second loop but the step itself.
        let mut words = [0; 256];
        for chunk in states.chunks_mut(words.len()) {
            words[..chunk.len()].fill_with(|| self.rng.next_u64());
            for (slot, &word) in chunk.iter_mut().zip(&words) {
                *slot = state as u32;
                state = lookup.step(rows, state, word);
            }
        }
        self.state = state;
    }

    /// Fills the same number of states of several paths. Their steps overlap in the processor, so
    /// on a chain that misses the cache this is several times faster than one path after another.
    /// Path k writes the k-th equal part of `states`.
    pub fn fill_together(paths: &mut [Self], states: &mut [u32]) {
        let length = states.len() / paths.len().max(1);
        for step in 0..length {
            for (number, path) in paths.iter_mut().enumerate() {
                states[number * length + step] = path.advance() as u32;
            }
        }
    }

    #[inline(always)]
    fn advance(&mut self) -> usize {
        let next = self.lookup.step(self.rows, self.state, self.rng.next_u64());
        std::mem::replace(&mut self.state, next)
    }
}

impl<R: Rng> Iterator for Path<'_, R> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        Some(self.advance())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

impl RateMatrix {
    /// Simulates the chain from the initial distribution `start`.
    ///
    /// # Errors
    /// Fails if `start` has another number of states.
    pub fn jumps<R: Rng>(&self, start: &Distribution, rng: R) -> Result<Jumps<'_, R>, ChainError> {
        Ok(Jumps { path: self.walk(start, rng)?, time: 0.0 })
    }
}

/// Each state of a path in continuous time, with the time at which it is entered. The first has
/// time 0. The path ends if it enters a state that is never left.
#[derive(Clone, Debug)]
pub struct Jumps<'a, R> {
    path: Path<'a, R>,
    time: f64,
}

impl<R: Rng> Jumps<'_, R> {
    /// When the state last given is left: infinite if it never is.
    #[must_use]
    pub fn next_time(&self) -> f64 {
        self.time
    }
}

impl<R: Rng> Iterator for Jumps<'_, R> {
    type Item = (f64, usize);

    fn next(&mut self) -> Option<(f64, usize)> {
        let entered = Some(self.time).filter(|time| time.is_finite())?;
        let state = self.path.advance();
        let rate = self.path.lookup.exit_rates[state];
        self.time = if rate > 0.0 {
            entered - libm::log(1.0 - self.path.rng.random::<f64>()) / rate
        } else {
            f64::INFINITY
        };
        Some((entered, state))
    }
}
