//! Finds the activations that were made from a fact or a token. This is kept only from its first use until a sweep.

use alloc::{collections::BTreeSet, vec::Vec};

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::{
    joins::{
        Joins,
        memory::{is_live, visit_premises},
        program::Outlet,
        store::{Premise, RowId, State, Tick},
    },
    matcher::FactRef,
};

/// Something that a row was made from, in whichever alpha memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::joins) enum Subject {
    /// A fact, or the result of a group.
    Slot(FactRef),
    Token(RowId),
}

#[derive(Clone)]
pub(super) struct Dependents {
    rows: HashMap<Subject, SmallVec<[RowId; 2]>>,
    /// The rules whose rows it has, unless it has those of all.
    rules: Option<BTreeSet<u32>>,
    /// Whether a rule whose rows it lacks has opened a recall.
    is_short: bool,
}

impl Dependents {
    fn covers(&self, rule: u32) -> bool {
        self.rules.as_ref().is_none_or(|rules| rules.contains(&rule))
    }

    pub fn expect(&mut self, rule: u32) {
        self.is_short |= !self.covers(rule);
    }
}

/// The live activations on a subject, of the rules with a recall at least, or else of all.
pub(in crate::joins) fn dependents(joins: &mut Joins, subject: Subject, of_all: bool) -> Vec<RowId> {
    let known = joins.recalls.dependents.as_ref();
    if known.is_none_or(|known| known.is_short || of_all && known.rules.is_some()) {
        // The second time it takes in all rules, so that there is no third.
        let rules = (known.is_none() && !of_all).then(|| joins.recalls.open.keys().copied().collect());
        joins.recalls.dependents = Some(Dependents { rows: HashMap::new(), rules, is_short: false });
        for id in (0..joins.rows.end()).map(RowId) {
            if joins.rows[id].tick != Tick::NEVER && joins.rows[id].state != State::Found {
                index(joins, id);
            }
        }
    }
    let mut known = joins.recalls.dependents.take();
    // A fact that changes again and again is not to meet all that it has outdated each time.
    let list = known.as_mut().and_then(|known| known.rows.get_mut(&subject));
    let found = list.map(|list| {
        list.retain(|id| is_live(joins, *id));
        list.to_vec()
    });
    joins.recalls.dependents = known;
    found.unwrap_or_default()
}

/// Files a row under its subjects, if it is a live activation that is wanted.
#[cold]
pub(in crate::joins) fn index(joins: &mut Joins, id: RowId) {
    let node = joins.program.node(joins.rows[id].node);
    let rule = node.rule.filter(|_| node.outlet != Outlet::Heads);
    if !joins.recalls.dependents.as_ref().zip(rule).is_some_and(|(known, rule)| known.covers(rule))
        || !is_live(joins, id)
    {
        return;
    }
    visit_premises(joins.program, &joins.rows, (node, joins.rows.cells(id)), |premise| {
        let subject = match premise {
            Premise::Member(alpha, slot) => Subject::Slot(FactRef { ty: joins.program.alphas[alpha].0, slot }),
            Premise::Token(token) => Subject::Token(token),
        };
        let list = joins.recalls.dependents.as_mut().map(|known| known.rows.entry(subject).or_default());
        list.filter(|list| list.last() != Some(&id)).into_iter().for_each(|list| list.push(id));
    });
}
