//! The tuned site updates.

use mcmc_sites::{Chance, Coin, Lanes, Rule, Scan};

use crate::HardCore;

/// The most that Metropolis occupies a vertex with when it sweeps class by class. Were it 1,
/// the sweep would be deterministic at λ = 1, and nearly so close by.
const MOST_ACCEPTED: f64 = 0.875;

pub(crate) enum Dynamics {
    /// A vertex with no occupied neighbour is occupied with probability λ / (1 + λ).
    Gibbs([Coin; 1]),
    /// The coins accept an arrival and a departure. Their chances are in the ratio λ.
    Metropolis([Coin; 2]),
}

impl Dynamics {
    pub(crate) fn gibbs<N>(model: &HardCore<N>) -> Self {
        Self::Gibbs([model.coin(Chance::from_odds)])
    }

    /// Under [`Scan::Auto`] a vertex is sometimes passed over, which scales both chances alike.
    /// Then a sweep can empty the graph or leave it alone, so the chain is irreducible and aperiodic.
    pub(crate) fn metropolis<N>(model: &HardCore<N>, scan: Scan) -> Self {
        let most = if scan == Scan::Auto { MOST_ACCEPTED } else { 1.0 };
        let arrival = model.coin(|lambda| Chance::new(lambda.min(most)));
        Self::Metropolis([arrival, model.coin(|lambda| Chance::new(lambda.min(most) / lambda))])
    }
}

impl Rule for Dynamics {
    fn coins(&self) -> &[Coin] {
        match self {
            Self::Gibbs(coins) => coins,
            Self::Metropolis(coins) => coins,
        }
    }

    #[inline(always)]
    fn update<L: Lanes>(&self, lanes: &mut L) {
        let mut blocked = lanes.splat(false);
        for neighbor in 0..lanes.degree() {
            blocked = blocked | lanes.neighbor(neighbor, 0);
        }
        let occupied = match self {
            Self::Gibbs(_) => lanes.coin(0, !blocked),
            Self::Metropolis(_) => {
                let own = lanes.own(0);
                own ^ lanes.coin(0, !(blocked | own)) ^ lanes.coin(1, own)
            }
        };
        lanes.set(0, occupied);
    }
}
