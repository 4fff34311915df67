//! Finds the activations that were made from a fact or a token. This is kept only from its first use until a sweep.

use alloc::{collections::BTreeSet, vec::Vec};

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use crate::{
    joins::{
        Joins,
        memory::is_live,
        store::{RowId, State, Tick},
    },
    matcher::FactRef,
};

/// Something that a row was made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::joins) enum Premise {
    Fact(FactRef),
    Token(RowId),
}

#[derive(Clone)]
pub(super) struct Dependents {
    rows: HashMap<Premise, SmallVec<[RowId; 2]>>,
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

/// The live activations on a premise, of the rules with a recall at least, or else of all.
pub(in crate::joins) fn dependents(joins: &mut Joins, premise: Premise, of_all: bool) -> Vec<RowId> {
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
    let list = known.as_mut().and_then(|known| known.rows.get_mut(&premise));
    let found = list.map(|list| {
        list.retain(|id| is_live(joins, *id));
        list.to_vec()
    });
    joins.recalls.dependents = known;
    found.unwrap_or_default()
}

/// Files a row under its premises, if it is a live activation that is wanted.
#[cold]
pub(in crate::joins) fn index(joins: &mut Joins, id: RowId) {
    let (node, is_live) = (joins.program.node(joins.rows[id].node), is_live(joins, id));
    let Joins { program, rows, recalls, .. } = joins;
    let is_wanted = |known: &&mut Dependents| is_live && node.rule.is_some_and(|rule| known.covers(rule));
    let Some(known) = recalls.dependents.as_mut().filter(is_wanted) else { return };
    let mut file = |premise| {
        let list = known.rows.entry(premise).or_default();
        list.extend((list.last() != Some(&id)).then_some(id));
    };
    node.columns
        .iter()
        .zip(rows.slots(id))
        .for_each(|(alpha, &slot)| file(Premise::Fact(FactRef { ty: alpha.ty, slot })));
    let mut open: SmallVec<[RowId; 4]> = smallvec![id];
    while let Some(row) = open.pop() {
        let cells = program.node(rows[row].node).revocable.iter().filter_map(|input| input.cell);
        for token in cells.map(|cell| RowId(rows.cell(row, cell.into()))) {
            file(Premise::Token(token));
            open.push(token);
        }
    }
}
