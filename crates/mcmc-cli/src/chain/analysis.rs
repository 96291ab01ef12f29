//! What every chain command reports: classes, stationary laws and absorption.

use markov_core::{Absorption, ChainError, Distribution, Time};
use serde_json::{Map, Value};

use super::matrix::{Named, by_name, figure, listed, name_list, state_table};
use crate::outcome::Outcome;
use crate::text::{counted, printable};

/// The most closed classes that are described to a person.
const SHOWN_CLASSES: usize = 6;

/// Either is missing if it could not be vouched for.
pub(crate) struct Analysis {
    pub laws: Option<Vec<Distribution>>,
    pub absorption: Option<Absorption>,
}

/// Passes an answer on, or records why there is none, which makes the exit status 3.
pub(crate) fn vouched<A>(
    outcome: &mut Outcome,
    what: &str,
    answer: Result<A, ChainError>,
) -> Option<A> {
    let error = match answer {
        Ok(answer) => return Some(answer),
        Err(error) => error,
    };
    let advice = "Try a smaller chain, such as one with similar states merged.";
    outcome.line(format!("\nNO ANSWER for {what}: {error}."));
    outcome.field("converged", false);
    outcome.doubt = Some(format!("no answer for {what}: {error}.\n{advice}"));
    None
}

impl Analysis {
    pub(crate) fn describe<T: Time>(named: &Named<T>, json: bool, outcome: &mut Outcome) -> Self {
        let (chain, transient) = (&named.chain, named.chain.transient_states());
        let (closed, reversible) = (chain.closed_classes().count(), chain.is_reversible());
        let structure = match chain.classes() {
            [class] if class.period == 1 => "irreducible, aperiodic".to_owned(),
            [class] => format!("irreducible, with period {}", class.period),
            _ => {
                let transient = counted(transient.len(), "transient state", "transient states");
                format!(
                    "reducible, with {} and {transient}",
                    counted(closed, "closed class", "closed classes")
                )
            }
        };
        outcome.line(format!(
            "chain   {structure}; {}reversible",
            if reversible { "" } else { "not " }
        ));
        outcome.field("converged", true);
        let laws = vouched(outcome, "the stationary law", chain.stationary_laws());
        let analysis =
            Self { laws, absorption: vouched(outcome, "absorption", chain.absorption()) };
        if json {
            outcome.field("states", name_list(&named.names, 0..chain.states()));
            outcome.field("irreducible", chain.is_irreducible());
            outcome.field("reversible", reversible);
            outcome.field("transient", name_list(&named.names, transient));
            analysis.add_json(named, outcome);
        } else {
            analysis.add_tables(named, outcome);
        }
        analysis
    }

    fn add_json<T: Time>(&self, Named { chain, names }: &Named<T>, outcome: &mut Outcome) {
        let absorption = self.absorption.as_ref();
        let times = absorption.map(|found| {
            by_name(names, found.states.iter().copied().zip(found.mean_times.iter().copied()))
        });
        outcome.field("mean_steps_to_absorption", times);
        let class = |(number, class): (usize, &markov_core::Class)| {
            let law = self.laws.as_ref().map(|laws| {
                by_name(
                    names,
                    class.states.iter().copied().zip(laws[number].probabilities().to_vec()),
                )
            });
            let from = absorption.map(|found| {
                by_name(
                    names,
                    found.states.iter().copied().zip(found.probabilities.column(number).to_vec()),
                )
            });
            let fields = [
                ("states", name_list(names, class.states.iter().copied())),
                ("period", class.period.into()),
                ("stationary", law.into()),
                ("absorption_from", from.into()),
            ];
            Value::Object(
                fields
                    .into_iter()
                    .map(|(key, value)| (key.to_owned(), value))
                    .collect::<Map<_, _>>(),
            )
        };
        outcome.field(
            "closed_classes",
            chain.closed_classes().enumerate().map(class).collect::<Value>(),
        );
    }

    fn add_tables<T: Time>(&self, Named { chain, names }: &Named<T>, outcome: &mut Outcome) {
        let mut titles = Vec::new();
        for (number, class) in chain.closed_classes().enumerate().take(SHOWN_CLASSES) {
            if let ([state], false) = (&class.states[..], chain.is_irreducible()) {
                titles.push(format!("ends in {}", printable(&names.get(*state))));
                outcome.line(format!(
                    "\nClosed class {} is the absorbing state {}.",
                    number + 1,
                    listed(names, &class.states)
                ));
                continue;
            }
            titles.push(format!("ends in class {}", number + 1));
            if !chain.is_irreducible() {
                outcome.line(format!(
                    "\nClosed class {} has {} and period {}.",
                    number + 1,
                    counted(class.states.len(), "state", "states"),
                    class.period
                ));
            }
            if let Some(laws) = &self.laws {
                let header = ["state", "stationary"].map(String::from);
                outcome.line(state_table(names, &class.states, &header, |place| {
                    vec![figure(laws[number].probabilities()[place])]
                }));
            }
        }
        if chain.closed_classes().count() > SHOWN_CLASSES {
            outcome.line("\nThere are more closed classes; --json has them all.");
        }
        if let Some(found) = self.absorption.as_ref().filter(|found| !found.states.is_empty()) {
            let time =
                if T::CONTINUOUS { "mean time to absorption" } else { "mean steps to absorption" };
            let header = [vec!["transient".to_owned(), time.to_owned()], titles.clone()].concat();
            let cells = |place: usize| {
                let ends = found.probabilities.row(place).into_iter().take(titles.len()).copied();
                [found.mean_times[place]].into_iter().chain(ends).map(figure).collect()
            };
            outcome.line(state_table(names, &found.states, &header, cells));
        }
    }

    /// The law that the chain's time averages approach from one state.
    pub(crate) fn limit<T: Time>(&self, named: &Named<T>, start: usize) -> Option<Distribution> {
        let (absorption, mut masses) = (self.absorption.as_ref()?, vec![0.0; named.chain.states()]);
        let transient = absorption.states.binary_search(&start).ok();
        for (number, (class, law)) in
            named.chain.closed_classes().zip(self.laws.as_ref()?).enumerate()
        {
            let inside = f64::from(class.states.binary_search(&start).is_ok());
            let share = transient.map_or(inside, |place| absorption.probabilities[[place, number]]);
            class
                .states
                .iter()
                .zip(law.probabilities())
                .for_each(|(&state, p)| masses[state] = share * p);
        }
        Distribution::from_weights(masses).ok()
    }
}
