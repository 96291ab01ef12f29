//! Is the chain irreducible, and is it aperiodic?

use std::fmt;

use mcmc_sites::{Graph, Law, Scan};

use crate::search::{has_clique, peel};
use crate::{Coloring, ColoringError, Method, Weight, reach};

/// What is known of one property, with the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It holds.
    Guaranteed(String),
    /// It does not.
    Disproved(String),
    /// Neither could be shown.
    Unknown(String),
}

impl Answer {
    /// `guaranteed`, `disproved` or `unknown`.
    #[must_use]
    pub fn status(&self) -> &'static str {
        match self {
            Self::Guaranteed(_) => "guaranteed",
            Self::Disproved(_) => "disproved",
            Self::Unknown(_) => "unknown",
        }
    }

    /// The condition that holds, the obstacle, or what was tried.
    #[must_use]
    pub fn reason(&self) -> &str {
        let (Self::Guaranteed(reason) | Self::Disproved(reason) | Self::Unknown(reason)) = self;
        reason
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.status(), self.reason())
    }
}

/// Whether a chain converges to its target from every start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ergodicity {
    /// The kernel that the answers are about.
    pub method: Method,
    /// Whether it can get from every colouring to every other.
    pub irreducible: Answer,
    /// Whether it is free of cycles.
    pub aperiodic: Answer,
}

impl Ergodicity {
    /// Whether both are guaranteed.
    #[must_use]
    pub fn is_guaranteed(&self) -> bool {
        matches!(
            (&self.irreducible, &self.aperiodic),
            (Answer::Guaranteed(_), Answer::Guaranteed(_))
        )
    }

    pub(crate) fn new<N>(
        model: &Coloring<N>,
        method: Method,
        scan: Scan,
    ) -> Result<Self, ColoringError> {
        model.found_starts()?;
        let mut irreducible = connected(model, method)?;
        let aperiodic = match forced_flips(model, method, scan)? {
            false
                if method == Method::Metropolis
                    && scan != Scan::Auto
                    && model.sites().edges() == 0 =>
            {
                Answer::Guaranteed(
                    "a vertex can keep its colour, or return to it in both two and three moves"
                        .into(),
                )
            }
            false => Answer::Guaranteed("a vertex can keep its colour".into()),
            true => {
                if scan != Scan::Random && matches!(irreducible, Answer::Guaranteed(_)) {
                    irreducible = Answer::Unknown(
                        "a sweep in fixed order forces the isolated vertices to change together"
                            .into(),
                    );
                }
                let reason =
                    "with 2 colours, Metropolis flips an isolated vertex at every visit".into();
                if model.weight == Weight::Uniform {
                    Answer::Disproved(reason)
                } else {
                    Answer::Unknown(reason)
                }
            }
        };
        Ok(Self { method, irreducible, aperiodic })
    }
}

/// Whether the moves connect the colourings. Both weights allow the same moves.
fn connected<N>(model: &Coloring<N>, method: Method) -> Result<Answer, ColoringError> {
    let (sites, lists, colors) = (model.sites(), &model.lists, model.values());
    let (symmetric, kempe) = (lists.are_full(), method == Method::Kempe);
    let spare = if kempe && symmetric { 1 } else { 2 };
    let guaranteed = |reason: String| Ok(Answer::Guaranteed(reason));
    if colors == 1 {
        return guaranteed("there is just one colouring".into());
    }
    if method == Method::Tempering {
        return guaranteed("below the top of the ladder, neighbours may share a colour".into());
    }
    if symmetric && colors >= sites.max_degree() + spare {
        return guaranteed(format!("q ≥ maximum degree + {spare}"));
    }
    if symmetric && kempe && sites.classes() <= 2 {
        return guaranteed("Kempe moves connect the colourings of a bipartite graph".into());
    }
    // By induction on the peeled vertices: each can step aside whenever a neighbour needs its colour.
    let graph = sites.graph()?;
    if peel(graph, lists, spare).1.iter().all(|&vertex| lists.size(vertex as usize) == 1) {
        return guaranteed(match symmetric {
            true => format!("q ≥ degeneracy + {spare}"),
            false => "the free vertices can be removed one by one, each with 2 more colours than neighbours".into(),
        });
    }
    // Bonamy, Bousquet, Feghali and Johnson settle the regular components; the others were peeled.
    if symmetric
        && kempe
        && colors == sites.max_degree()
        && (colors > 3 || colors == 3 && !may_have_prism(graph))
    {
        return guaranteed("q = maximum degree, and no component is a triangular prism".into());
    }
    if symmetric && !kempe && has_clique(graph, colors) {
        return Ok(Answer::Disproved(format!(
            "{colors} vertices are all neighbours, so none of them can ever change colour alone"
        )));
    }
    let unmet = match (symmetric, kempe) {
        (false, _) => "some lists are too short for the known condition",
        (true, false) => "q < degeneracy + 2",
        (true, true) => "q < degeneracy + 1, the graph is not bipartite",
    };
    Ok(reach::explore(model, method)?
        .unwrap_or_else(|| Answer::Unknown(format!("{unmet}, and there is too much to enumerate"))))
}

/// Whether some component has six vertices of degree 3, in a graph with no higher degree.
fn may_have_prism(graph: &Graph) -> bool {
    (0..graph.vertices() as u32).any(|vertex| {
        let (mut found, mut done) = (vec![vertex], 0);
        while done < found.len() && found.len() <= 6 {
            let neighbors = graph.neighbors(found[done] as usize);
            if neighbors.len() < 3 {
                return false;
            }
            for other in neighbors {
                found.extend((!found.contains(other)).then_some(other));
            }
            done += 1;
        }
        found.len() == 6
    })
}

/// Whether Metropolis' proposal of "the other colour" can never be refused: anywhere under a random
/// scan, or at some vertex under a fixed order.
fn forced_flips<N>(model: &Coloring<N>, method: Method, scan: Scan) -> Result<bool, ColoringError> {
    if method != Method::Metropolis || model.values() != 2 || model.is_packed(method, scan) {
        return Ok(false);
    }
    let graph = model.sites().graph()?;
    let mut forced = (0..graph.vertices())
        .map(|vertex| graph.neighbors(vertex).is_empty() && model.lists.size(vertex) == 2);
    Ok(if scan == Scan::Random { forced.all(|forced| forced) } else { forced.any(|forced| forced) })
}
