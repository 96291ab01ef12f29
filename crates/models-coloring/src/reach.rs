//! Settling by enumeration what the theorems leave open.

use std::collections::HashSet;

use mcmc_kernels::{Branches, SiteKernel};
use mcmc_sites::{Field, Law, MAX_AUDIT_SITES};

use crate::kernels::Recolor;
use crate::state::State;
use crate::{Answer, Coloring, ColoringError, Method};

/// The site updates that are tried before giving up: about a tenth of a second.
const WORK: usize = 1_000_000;

/// Follows every branch of the real kernel from one colouring, and compares what it reaches with all.
pub(crate) fn explore<N>(
    model: &Coloring<N>,
    method: Method,
) -> Result<Option<Answer>, ColoringError> {
    let (vertices, starts) = (model.sites().vertices(), model.found_starts()?);
    if vertices > MAX_AUDIT_SITES {
        return Ok(None);
    }
    let (kernel, start) = (Recolor::new(model, method)?, model.listed(&starts[0]));
    let (mut reached, mut open, mut work) = (HashSet::from([start.clone()]), vec![start], 0);
    while let Some(from) = open.pop() {
        let mut state = State::from(from.clone());
        for vertex in 0..vertices {
            let walked = Branches::walk(|branches| {
                work += 1 + vertices / 32;
                kernel.update(&mut state, vertex, branches)?;
                if state.colors != from {
                    if !reached.contains(&state.colors) {
                        reached.insert(state.colors.clone());
                        open.push(state.colors.clone());
                    }
                    state.colors.copy_from_slice(&from);
                    state.census = None;
                }
                Ok(())
            });
            if walked.is_err() || work > WORK {
                return Ok(None);
            }
        }
    }
    let count = reached.len();
    let outside = starts.iter().any(|start| !reached.contains(&model.listed(start)));
    let more = if outside {
        Some(true)
    } else {
        Field::first_states(model, count + 1).ok().map(|all| all.len() > count)
    };
    Ok(more.map(|more| match (more, count) {
        (true, 1) => Answer::Disproved("there is a colouring that these moves cannot leave".into()),
        (true, _) => Answer::Disproved(format!(
            "these moves reach only {count} of the colourings from one of them"
        )),
        (false, _) => Answer::Guaranteed(format!(
            "enumeration shows that these moves connect all {count} colourings"
        )),
    }))
}

/// Whether exactly one colouring is known to exist.
pub(crate) fn has_one_coloring<N>(model: &Coloring<N>) -> bool {
    match (model.lists.are_full(), model.values()) {
        (_, 1) => true,
        (true, _) => false,
        _ if (0..model.sites().vertices()).all(|vertex| model.lists.size(vertex) == 1) => true,
        _ => Field::first_states(model, 2).is_ok_and(|all| all.len() == 1),
    }
}
