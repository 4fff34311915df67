//! Puts matches that have fired back on the agenda, so that a fetch which was given up is made again.

use alloc::{collections::BTreeSet, vec::Vec};

use super::{
    Joins,
    memory::is_live,
    recall, row,
    store::{RowId, State, Tick},
};
use crate::matcher::{Candidate, Fate, Spent};

/// Gives those that are still matches. This runs no user code.
pub(super) fn unspend(joins: &mut Joins, all: &mut dyn Iterator<Item = &Spent>) -> Vec<Candidate> {
    let (mut found, mut moved) = (Vec::new(), BTreeSet::new());
    for Spent { rule, row, name } in all {
        recall::unmark(joins, *rule, name);
        match fired(joins, RowId(*row)).filter(|own| own.0 == *rule && own.1 == *name) {
            Some(_) => found.push(Candidate { rule: *rule, row: *row }),
            None => _ = moved.insert((*rule, name.clone())),
        }
    }
    // A write of an equal value gives a match another row, or leaves it as a memo until the next cycle.
    if !moved.is_empty() {
        let ends = BTreeSet::from_iter(moved.iter().map(|&(rule, _)| joins.program.rules[rule].end));
        let rows = (0..joins.rows.end()).filter(|&row| ends.contains(&joins.rows[RowId(row)].node));
        let rows = rows.filter_map(|row| Some((row, fired(joins, RowId(row))?)));
        found.extend(rows.filter(|(_, own)| moved.contains(own)).map(|(row, (rule, _))| Candidate { rule, row }));
        for (&rule, recall) in &mut joins.recalls.open {
            recall.memos.retain(|memo| memo.fate != Fate::Fired || !moved.contains(&(rule, memo.name.clone())));
        }
    }
    for &Candidate { rule, row } in &found {
        joins.rows[RowId(row)].state = State::Open;
        row::queue(joins, joins.program.rules[rule].end, RowId(row));
        (joins.is_settled, joins.next) = (false, None);
    }
    found
}

/// The rule and the name of a row, if it is a match that has fired.
fn fired(joins: &Joins, id: RowId) -> Option<(u32, Vec<u64>)> {
    let row = &joins.rows[id];
    let rule = (row.tick != Tick::NEVER && row.state == State::Fired).then(|| joins.program.node(row.node).rule)??;
    is_live(joins, id).then(|| (rule, recall::name_of(joins, rule, id).into_vec()))
}
