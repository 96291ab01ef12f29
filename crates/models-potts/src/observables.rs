//! Where chains start, and what is measured.

use std::collections::VecDeque;

use mcmc_kernels::markov_core::Streams;
use mcmc_kernels::run::{Derived, Formula};
use mcmc_kernels::{Choices, Value};
use mcmc_sites::{Chains, Edges, Lattice, Law, Model, RulePath, Scan, Start};

use crate::model::EdgeList;
use crate::rules::Rules;
use crate::{Kind, Method, Potts};

const QUANTITIES: [&str; 4] = ["energy", "abs_magnetization", "magnetization", "abs_staggered"];
/// After the quantities come the energy squared, m² and m⁴.
const MEASURED: usize = QUANTITIES.len() + 3;

/// A table, since the compiler would turn a product with 0 or 1 into a branch.
static ONE_IF: [f64; 2] = [0.0, 1.0];

impl<N> Potts<N> {
    /// What the edges add to the bracket in each chain, and the fields too where they differ by site.
    pub(crate) fn brackets(&self, chains: &Chains<'_>) -> Vec<f64> {
        let (edges, gap) = (self.sites().edges() as f64, self.gap());
        // Every edge gives J (1 - gap) at least, and J · gap more if its ends agree.
        let total = || {
            if self.couplings.is_empty() { edges } else { self.edge_list().total }
        };
        match chains.edges() {
            Edges::Content(counts) => {
                // The rule marks the edges that are content when their ends differ. Those of one sign
                // have J = size, where the size is negative if β is, and the others J = -size.
                let size = self.coupling(0).abs().copysign(self.beta);
                let (size, marked) = if self.marks().is_some() {
                    (size, (edges - total() / size) / 2.0)
                } else {
                    (self.coupling(0), 0.0)
                };
                let least = total() * (1.0 - gap);
                counts
                    .into_iter()
                    .map(|content| least + gap * size * (content as f64 - marked))
                    .collect()
            }
            Edges::Unpacked(state) => {
                let EdgeList { ends, couplings, .. } = self.edge_list();
                let agrees =
                    |&[a, b]: &[u32; 2]| usize::from(state[a as usize] == state[b as usize]);
                let (mut fields, agreeing) = (
                    0.0,
                    if couplings.is_empty() {
                        ends.iter().map(agrees).sum::<usize>() as f64
                    } else {
                        ends.iter()
                            .zip(couplings)
                            .map(|(ends, coupling)| coupling * ONE_IF[agrees(ends)])
                            .sum()
                    },
                );
                if self.fields.len() > self.values() {
                    fields = self
                        .fields
                        .chunks(self.values())
                        .zip(state)
                        .map(|(field, &value)| field[value as usize])
                        .sum();
                }
                vec![total() * (1.0 - gap) + gap * agreeing + fields]
            }
        }
    }

    /// Gives each vertex in turn, breadth first, the value that suits its earlier neighbours best.
    /// That finds an order which the signs of the couplings hide.
    fn following_couplings(&self) -> Vec<Value> {
        const UNSEEN: Value = Value::MAX;
        let graph = self.listed();
        let (mut state, mut queued) =
            (vec![UNSEEN; graph.vertices()], vec![false; graph.vertices()]);
        let (mut queue, mut gains) = (VecDeque::new(), vec![0.0; self.values()]);
        for root in 0..state.len() {
            queue.extend((!std::mem::replace(&mut queued[root], true)).then_some(root));
            while let Some(site) = queue.pop_front() {
                let others = graph.neighbors(site).iter().map(|&other| other as usize);
                for (other, position) in others.clone().zip(graph.positions(site)) {
                    if let Some(gain) = gains.get_mut(state[other] as usize) {
                        *gain += self.beta * self.coupling(position);
                    }
                    queue.extend((!std::mem::replace(&mut queued[other], true)).then_some(other));
                }
                // Of the first degree + 1 values, some is on no neighbour.
                let near =
                    others.map(|other| state[other] as usize).filter(|&value| value < gains.len());
                let values: Vec<usize> =
                    (0..gains.len().min(graph.neighbors(site).len() + 1)).chain(near).collect();
                let best = values.iter().max_by(|&&a, &&b| gains[a].total_cmp(&gains[b]));
                state[site] = best.map_or(0, |&best| best as Value);
                values.into_iter().for_each(|value| gains[value] = 0.0);
            }
        }
        state
    }

    /// For each position, whether the edge prefers its ends to differ. `None` if all edges are alike.
    pub(crate) fn marks(&self) -> Option<impl Iterator<Item = bool>> {
        let mixed = !self.couplings.is_empty() && self.edge_list().mixed;
        mixed.then(|| {
            self.couplings
                .iter()
                .map(|coupling| coupling.is_sign_negative() != self.beta.is_sign_negative())
        })
    }
}

impl<N: Sync> Model for Potts<N> {
    fn quantities(&self) -> Vec<String> {
        QUANTITIES.map(String::from).into()
    }

    fn derived(&self) -> Derived<'_> {
        let (beta, vertices) = (self.beta, self.sites().vertices() as f64);
        let formulas: [(&str, Formula<'_>); 3] = [
            (
                "specific_heat",
                Box::new(move |means| beta * beta * vertices * (means[4] - means[0] * means[0])),
            ),
            (
                "susceptibility",
                Box::new(move |means| beta * vertices * (means[5] - means[1] * means[1])),
            ),
            ("binder_cumulant", Box::new(|means| 1.0 - means[6] / (3.0 * means[5] * means[5]))),
        ];
        Derived {
            moments: MEASURED - QUANTITIES.len(),
            formulas: formulas.map(|(name, formula)| (name.into(), formula)).into(),
        }
    }

    fn measure(&self, chains: &Chains<'_>, draws: &mut [f64]) {
        let (vertices, values) = (self.sites().vertices() as f64, self.values() as Value);
        let (draws, mut brackets) = (draws.as_chunks_mut::<MEASURED>().0, self.brackets(chains));
        // The value that the magnetisation counts, as each chain stores it.
        let shown = Value::from(self.kind == Kind::Ising);
        let stored: Vec<Value> =
            chains.rotations().map(|turn| (shown + values - turn) % values).collect();
        let uniform_field = self.field(0).filter(|_| self.fields.len() == values as usize);
        chains.for_each_count(|value, counts| {
            for (chain, [_, largest, own, staggered, ..]) in draws.iter_mut().enumerate() {
                let count = counts.total(chain) as f64;
                *largest = if value == 0 { count } else { count.max(*largest) };
                *own = if value == stored[chain] { count } else { *own };
                *staggered = (counts.imbalance(chain).abs() as f64).max(if value == 0 {
                    0.0
                } else {
                    *staggered
                });
                brackets[chain] += uniform_field.map_or(0.0, |field| field[value as usize] * count);
            }
        });
        let order = |count: f64| {
            (f64::from(values) * count - vertices) / (f64::from(values - 1) * vertices)
        };
        for (draw, bracket) in draws.iter_mut().zip(brackets) {
            let (energy, m) = (-bracket / vertices, order(draw[1]));
            *draw = [
                energy,
                m,
                order(draw[2]),
                2.0 * draw[3] / vertices,
                energy * energy,
                m * m,
                (m * m) * (m * m),
            ];
        }
    }

    /// Two ordered states, and two at random; where couplings differ, the last follows them instead.
    /// A compact lattice does without the random ones, which would only freeze into stripes, where the
    /// ordered ones bound all others (an unfrustrated Ising model) or disorder is known to weigh nothing.
    fn starts(&self) -> Vec<Start> {
        let (sites, values) = (self.sites(), self.values());
        let staggered = self.beta * self.coupling(0) < 0.0 && self.marks().is_none();
        let ordered = |turn: usize| {
            (0..sites.classes())
                .map(|class| ((turn + if staggered { class } else { 0 }) % values) as Value)
                .collect()
        };
        let mut starts = vec![Start::ByClass(ordered(0)), Start::ByClass(ordered(values - 1))];
        let compact = sites.lattice().is_some_and(is_compact);
        let bounded = compact
            && values == 2
            && self.couplings.is_empty()
            && self.fields.len() <= 2
            && self.pinned.is_empty()
            && (!staggered || sites.classes() == 2);
        if !bounded && !self.is_ordered() {
            let mut rng = Streams::new(0).chain(0);
            starts.extend([(); 2].map(|()| {
                Start::BySite((0..sites.vertices()).map(|_| rng.index(values) as Value).collect())
            }));
        }
        if self.marks().is_some() {
            starts[3] = Start::BySite(self.following_couplings());
        }
        if !self.pinned.is_empty() {
            let with_pins =
                |start: &Start| {
                    (0..sites.vertices())
                        .map(|site| {
                            if self.pinned[site] {
                                self.pins[site]
                            } else {
                                start.value(sites, site)
                            }
                        })
                        .collect()
                };
            starts = starts.iter().map(|start| Start::BySite(with_pins(start))).collect();
        }
        starts
    }

    fn pinned(&self) -> Option<&[bool]> {
        (!self.pinned.is_empty()).then_some(&self.pinned)
    }

    fn has_one_state(&self) -> bool {
        self.pinned().is_some_and(|pinned| pinned.iter().all(|&pinned| pinned))
    }

    fn path(&self) -> Option<Box<dyn RulePath + '_>> {
        self.is_packed(Method::Metropolis, Scan::Auto).then(|| Box::new(Rules::new(self)) as _)
    }

    fn easy_place(&self) -> f64 {
        self.easy_share()
    }
}

/// Whether a lattice has two or three sides of like length, and so orders as a whole.
pub(crate) fn is_compact(lattice: &Lattice) -> bool {
    let sides = lattice.sides();
    sides.len() > 1 && sides.iter().all(|&side| sides.iter().all(|&other| other <= 4 * side))
}
