//! Communicating classes and their periods.

use crate::rows::Rows;
use crate::{Chain, Time};

/// A largest set of states that can all reach one another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    /// Its states, in increasing order.
    pub states: Vec<usize>,
    /// Whether the chain can never leave it. The states of other classes are transient.
    pub closed: bool,
    /// The greatest common divisor of its cycles' lengths: 0 for a state that never recurs, and
    /// always 1 in continuous time.
    pub period: usize,
}

impl<T: Time> Chain<T> {
    /// The communicating classes, ordered by their first states.
    ///
    /// Any positive entry counts as a move, however small. They are found once, in linear time.
    #[must_use]
    pub fn classes(&self) -> &[Class] {
        self.classes.get_or_init(|| classes(&self.rows, usize::from(T::CONTINUOUS)))
    }

    /// The classes that the chain never leaves.
    pub fn closed_classes(&self) -> impl Iterator<Item = &Class> + Clone {
        self.classes().iter().filter(|class| class.closed)
    }

    /// The states that the chain leaves for good, in increasing order.
    #[must_use]
    pub fn transient_states(&self) -> Vec<usize> {
        let mut states: Vec<usize> = self
            .classes()
            .iter()
            .filter(|class| !class.closed)
            .flat_map(|class| &class.states)
            .copied()
            .collect();
        states.sort_unstable();
        states
    }

    /// Whether every state can reach every other.
    #[must_use]
    pub fn is_irreducible(&self) -> bool {
        self.classes().len() == 1
    }

    /// Whether the chain forgets where it began: one closed class, and that one aperiodic.
    #[must_use]
    pub fn has_limit(&self) -> bool {
        self.closed_classes().map(|class| class.period).eq([1])
    }
}

fn classes(rows: &Rows, least_period: usize) -> Vec<Class> {
    let (component, depth, count) = strong_components(rows);
    let mut numbers = vec![usize::MAX; count];
    let mut classes = Vec::with_capacity(count);
    for from in 0..rows.count() {
        let number = &mut numbers[component[from] as usize];
        if *number == usize::MAX {
            *number = classes.len();
            classes.push(Class { states: Vec::new(), closed: true, period: least_period });
        }
        let class = &mut classes[*number];
        class.states.push(from);
        if class.period == 1 && (count == 1 || !class.closed) {
            continue;
        }
        for (to, _) in rows.row(from) {
            if component[to] != component[from] {
                class.closed = false;
            } else if class.period != 1 {
                // A class is a subtree of the search, so depths are path lengths within it.
                class.period = gcd(class.period, (depth[from] + 1).abs_diff(depth[to]) as usize);
            }
        }
    }
    classes
}

/// Tarjan's search without recursion: each state's component and depth, and the number of components.
fn strong_components(rows: &Rows) -> (Vec<u32>, Vec<u32>, usize) {
    // A state's mark is 0 until it is seen, then its place among the open states from 1, and then
    // its component plus `DONE`. So a move needs one load and a minimum.
    const DONE: u32 = 1 << 31;
    let (mut marks, mut depth, mut count) = (vec![0_u32; rows.count()], vec![0; rows.count()], 0);
    let (mut open, mut trail) = (Vec::<u32>::new(), Vec::new());
    for root in 0..rows.count() as u32 {
        let mut entering = Some(root).filter(|&root| marks[root as usize] == 0);
        let mut returned = DONE;
        loop {
            if let Some(state) = entering.take() {
                open.push(state);
                (marks[state as usize], depth[state as usize]) =
                    (open.len() as u32, trail.len() as u32);
                trail.push((
                    open.len() as u32,
                    open.len() as u32,
                    rows.columns[rows.span(state as usize)].iter(),
                ));
            }
            let Some((place, low, moves)) = trail.last_mut() else { break };
            let mut least = (*low).min(std::mem::replace(&mut returned, DONE));
            entering = moves.by_ref().copied().find(|&to| {
                let mark = marks[to as usize];
                least = if mark == 0 { least } else { least.min(mark) };
                mark == 0
            });
            *low = least;
            if entering.is_none() {
                if least == *place {
                    open.drain(least as usize - 1..)
                        .for_each(|member| marks[member as usize] = DONE + count);
                    count += 1;
                } else {
                    returned = least;
                }
                trail.pop();
            }
        }
    }
    marks.iter_mut().for_each(|mark| *mark -= DONE);
    (marks, depth, count as usize)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
