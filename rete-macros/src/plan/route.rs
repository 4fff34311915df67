//! Turns the constants that sources test into lookups, so that a fact meets only the sources that it may pass.

use std::collections::{BTreeSet, HashMap};

use super::{FieldSwitch, Leaf, Leaves, NodeId, Route};
use crate::{
    check::{Op, Shape, Term},
    syntax::{Known, path::spelling},
};

/// A source, with the tests of it that a lookup can make.
#[derive(Clone)]
pub struct Entrance {
    source: NodeId,
    demands: Vec<Demand>,
    /// Whether it has a test that no lookup makes for certain.
    has_more: bool,
}

/// That a subject is one of some constants.
#[derive(Clone)]
struct Demand {
    subject: Term,
    /// Strings are looked up apart from other constants.
    is_text: bool,
    /// Each constant, with the test for it.
    cases: Vec<(Known, Term)>,
}

fn case(test: &Term) -> Option<(Known, Term)> {
    let subject = test.args.first()?;
    let known = match &test.op {
        Op::Fits(Shape::Struct(path, _)) if subject.is_fact() => Known::Symbol(spelling(path)),
        Op::IsText(text) => Known::Text(text.clone()),
        Op::IsConstant(constant) if !matches!(constant.known, Known::Between(..) | Known::OpaqueRange(_)) => {
            constant.known.clone()
        }
        _ => return None,
    };
    let is_field = matches!(subject.op, Op::Field(_) | Op::Part(_)) && subject.args[0].is_fact();
    (is_field || subject.is_fact()).then(|| (known, test.clone()))
}

impl Demand {
    fn new(test: &Term) -> Option<Self> {
        let tests = if matches!(test.op, Op::Any) { &test.args[..] } else { std::slice::from_ref(test) };
        let cases: Vec<_> = tests.iter().map(case).collect::<Option<_>>()?;
        let key = |(known, test): &(Known, Term)| (test.args[0].hash, matches!(known, Known::Text(_)));
        // A source under two constants that turn out to be equal would get the fact twice.
        let is_distinct = |at: usize| {
            matches!(cases[at].0, Known::Integer(_) | Known::Symbol(_) | Known::Text(_))
                && cases[..at].iter().all(|(other, _)| *other != cases[at].0)
                && key(&cases[at]) == key(&cases[0])
        };
        let (subject, is_text) = (cases[0].1.args[0].clone(), key(&cases[0]).1);
        (cases.len() == 1 || (0..cases.len()).all(is_distinct)).then_some(Self { subject, is_text, cases })
    }

    fn key(&self) -> (u64, bool) {
        (self.subject.hash, self.is_text)
    }
}

impl Entrance {
    /// `tests` are those that a lookup may make, and `has_more` says whether there are others.
    pub fn new(source: NodeId, tests: &[Term], has_more: bool) -> Self {
        let demands: Vec<_> = tests.iter().filter_map(Demand::new).collect();
        // Strings are looked up by their fingerprints.
        let has_more = has_more || demands.len() < tests.len() || demands.iter().any(|demand| demand.is_text);
        Self { source, demands, has_more }
    }
}

/// The subject to look up next: the variant, which has to be known before its fields, or else the most varied field.
fn best_subject(entrances: &[Entrance]) -> Option<Demand> {
    let mut subjects: Vec<(&Demand, BTreeSet<NodeId>, std::collections::HashSet<&Known>)> = Vec::new();
    for Entrance { source, demands, .. } in entrances {
        for demand in demands {
            let at = subjects.iter().position(|(other, ..)| other.key() == demand.key()).unwrap_or_else(|| {
                subjects.push((demand, Default::default(), Default::default()));
                subjects.len() - 1
            });
            subjects[at].1.insert(*source);
            subjects[at].2.extend(demand.cases.iter().map(|(known, _)| known));
        }
    }
    let shared = subjects.iter().rev().filter(|(_, sources, _)| sources.len() > 1);
    let best = shared.max_by_key(|(demand, _, constants)| (demand.subject.is_fact(), constants.len()));
    best.map(|(demand, ..)| (*demand).clone())
}

pub fn route(leaves: &mut Leaves, mut entrances: Vec<Entrance>) -> Route {
    let mut switches = Vec::new();
    while let Some(best) = best_subject(&entrances) {
        let (mut tests, mut cases, mut numbers) = (Vec::new(), Vec::<Vec<Entrance>>::new(), HashMap::new());
        entrances.retain_mut(|entrance| {
            let Some(at) = entrance.demands.iter().position(|demand| demand.key() == best.key()) else { return true };
            let demand = entrance.demands.remove(at);
            // Copies of copies would multiply, so the source itself tests its other alternatives.
            if demand.cases.len() > 1 {
                entrance.has_more |= entrance.demands.extract_if(.., |other| other.cases.len() > 1).count() > 0;
            }
            for (known, test) in demand.cases {
                let number = *numbers.entry(known).or_insert(cases.len());
                if number == cases.len() {
                    tests.push(test);
                    cases.push(Vec::new());
                }
                cases[number].push(entrance.clone());
            }
            false
        });
        let distinct = numbers.keys().all(|known| match known {
            Known::Symbol(name) => name == "true" || name == "false",
            _ => matches!(known, Known::Integer(_)),
        });
        let case = leaves.leaf(Leaf::Case(best.subject, tests));
        let cases = cases.into_iter().map(|entrances| route(leaves, entrances)).collect();
        switches.push(FieldSwitch { case, cases, distinct });
    }
    let sources = entrances.iter().map(|entrance| (entrance.source, entrance.has_more || !entrance.demands.is_empty()));
    Route { sources: sources.collect(), switches }
}
