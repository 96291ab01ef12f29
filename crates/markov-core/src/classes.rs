//! Communicating classes and their periods.

use crate::TransitionMatrix;

/// A largest set of states that can all reach one another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    /// Its states, in increasing order.
    pub states: Vec<usize>,
    /// Whether the chain can never leave it. The states of other classes are transient.
    pub closed: bool,
    /// The greatest common divisor of its cycles' lengths; 0 for a state that never recurs.
    pub period: usize,
}

const UNSEEN: usize = usize::MAX;

impl TransitionMatrix {
    /// The communicating classes, ordered by their first states.
    ///
    /// Any positive entry counts as a step, however small. Time is linear in the entries.
    #[must_use]
    pub fn classes(&self) -> Vec<Class> {
        let (root, depth) = self.strong_components();
        let mut number = vec![UNSEEN; self.states()];
        let mut classes = Vec::new();
        for from in 0..self.states() {
            if number[root[from]] == UNSEEN {
                number[root[from]] = classes.len();
                classes.push(Class { states: Vec::new(), closed: true, period: 0 });
            }
            let class = &mut classes[number[root[from]]];
            class.states.push(from);
            for (to, _) in self.row(from) {
                if root[to] != root[from] {
                    class.closed = false;
                } else if class.period != 1 {
                    // A class is a subtree of the search, so depths are path lengths within it.
                    class.period = gcd(class.period, (depth[from] + 1).abs_diff(depth[to]));
                }
            }
        }
        classes
    }

    /// Tarjan's search without recursion: each state's class representative, and its depth.
    fn strong_components(&self) -> (Vec<usize>, Vec<usize>) {
        let n = self.states();
        let (mut root, mut depth, mut low) = (vec![UNSEEN; n], vec![0; n], vec![UNSEEN; n]);
        let (mut open, mut trail) = (Vec::new(), Vec::new());
        for start in 0..n {
            let mut entering = (low[start] == UNSEEN).then_some(start);
            loop {
                if let Some(state) = entering.take() {
                    (low[state], depth[state]) = (open.len(), trail.len());
                    trail.push((state, open.len(), self.row(state)));
                    open.push(state);
                }
                let Some((state, position, steps)) = trail.last_mut() else { break };
                let (state, position) = (*state, *position);
                match steps.next() {
                    Some((to, _)) if low[to] == UNSEEN => entering = Some(to),
                    Some((to, _)) if root[to] == UNSEEN => low[state] = low[state].min(low[to]),
                    Some(_) => {}
                    None => {
                        trail.pop();
                        if low[state] == position {
                            open.drain(position..).for_each(|member| root[member] = state);
                        } else if let Some(&(parent, ..)) = trail.last() {
                            low[parent] = low[parent].min(low[state]);
                        }
                    }
                }
            }
        }
        (root, depth)
    }

    /// Whether the chain forgets where it began: one closed class, and that one aperiodic.
    pub(crate) fn has_limit(&self) -> bool {
        let classes = self.classes();
        let periods: Vec<usize> = classes.iter().filter(|c| c.closed).map(|c| c.period).collect();
        periods == [1]
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
