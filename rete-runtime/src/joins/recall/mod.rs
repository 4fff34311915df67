//! Knows a match again after its row has gone: after a write of an equal value, a time disabled, or a restore.
//!
//! Each of those opens a [`Recall`] for the rule, with a memo of each match that goes. A match that arrives before the
//! recall closes, has the name of one and has not changed since, takes over its fate.

mod dependents;
mod known;
mod marks;
mod name;
mod once;
mod pairing;
mod remark;

#[cfg(feature = "serde")]
pub(super) use self::once::marks_of;
use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::mem;

use self::{dependents::Dependents, marks::Marks, pairing::Arrival};
use super::{
    Code, Fields, Full, Joins,
    limits::expect_to_allocate,
    memory::is_current_row,
    program::Node,
    rank, row,
    store::{Entry, RowId, State, from_word},
};
use crate::matcher::{Cause, FactRef, Fate, Memo, Recall};

pub(super) use self::{
    dependents::{Subject, dependents, index},
    known::Known,
    name::{name_of, owner_words, write_name},
    once::{mark, reserve_mark, unmark},
};

#[derive(Clone, Default)]
pub(super) struct Recalls {
    /// By rule. That of a disabled rule stays open until the cycle after it is enabled.
    pub open: BTreeMap<u32, Recall>,
    marks: BTreeMap<u32, Marks>,
    pub mark_count: usize,
    /// The enabled rules with a recall, or with marks that a match uses up.
    due: BTreeSet<u32>,
    /// Their matches of this cycle. Those of a rule with a recall are kept off the agenda until it closes.
    arrivals: BTreeMap<u32, Vec<Entry>>,
    dependents: Option<Dependents>,
    /// Whether something has changed in form in this cycle.
    pub is_retesting: bool,
    /// The rules with a memo of a row from before their product switched to valves or beta memories. Its entries may still wait.
    early: BTreeSet<u32>,
}

impl Recalls {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.due.is_empty() && self.marks.is_empty()
    }

    /// Whether it has no entry for any row.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.due.is_empty() && !self.is_indexing()
    }

    #[inline]
    pub fn is_indexing(&self) -> bool {
        self.dependents.is_some()
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        !self.due.is_empty()
    }

    pub fn is_due_for(&self, node: &Node) -> bool {
        node.rule.is_some_and(|rule| self.due.contains(&rule))
    }

    pub fn next_due(&self, from: u32) -> Option<u32> {
        self.due.range(from..).next().copied()
    }
}

/// Whether a rule has to see its matches in this cycle, since it may know some of them.
pub(super) fn has_any_to_recognise(joins: &Joins, rule: u32) -> bool {
    let Recalls { due, open, marks, .. } = &joins.recalls;
    let has_memos = || open.get(&rule).is_some_and(|recall| !recall.memos.is_empty());
    let awaits_any = || !joins.program.rules[rule].once && marks.get(&rule).is_some_and(|marks| marks.len() > 0);
    due.contains(&rule) && (has_memos() || awaits_any())
}

/// Gives a rule something to recall, in place of anything that it had.
pub(super) fn open(joins: &mut Joins, rule: u32, recall: Recall) {
    joins.recalls.open.insert(rule, recall);
    if joins.settings.disabled.contains(rule) {
        joins.recalls.due.remove(&rule);
    } else {
        joins.recalls.due.insert(rule);
    }
    joins.recalls.dependents.iter_mut().for_each(|dependents| dependents.expect(rule));
    joins.is_settled = false;
}

fn blank(joins: &Joins, cause: Cause) -> Recall {
    Recall { cause, since: joins.clocks.settled, is_edited: false, is_shuffled: false, memos: Vec::new() }
}

/// Notes that a rule with an action has just been disabled or enabled.
pub(super) fn switch(joins: &mut Joins, rule: u32) {
    let recall = joins.recalls.open.remove(&rule).unwrap_or_else(|| blank(joins, Cause::Pause));
    open(joins, rule, Recall { cause: Cause::Pause, ..recall });
}

/// Makes memos of the matches that a change to these fields of a fact, or to a group or a token, is about to end, if they
/// may come back as they were.
#[inline]
pub(super) fn before_change(joins: &mut Joins, subject: Subject, fields: Fields) {
    if fields.meets(Fields::FORM) || !joins.recalls.open.is_empty() {
        remember(joins, subject, fields);
    }
}

/// The same for a fact that is about to go. A disabled rule does not see that, and keeps its marks on the fact.
#[inline]
pub(super) fn before_retraction(joins: &mut Joins, fact: FactRef) {
    if !joins.recalls.open.is_empty() {
        spare_marks(joins, fact);
        remember(joins, Subject::Slot(fact), Fields::VALUES);
    }
}

#[cold]
fn spare_marks(joins: &mut Joins, fact: FactRef) {
    let (birth, Recalls { open, marks, .. }) = (joins.birth(fact.ty, fact.slot), &mut joins.recalls);
    for (rule, _) in open.iter().filter(|(_, recall)| recall.cause == Cause::Pause && birth <= recall.since) {
        marks.get_mut(rule).into_iter().for_each(|marks| marks.spare(birth));
    }
}

/// What has to be remembered of a live row, with its rule, if anything.
pub(super) fn fate(joins: &Joins, id: RowId) -> Option<(u32, Fate)> {
    let row = &joins.rows[id];
    let rule = joins.program.node(row.node).rule?;
    let action = joins.program.rules[rule].action?;
    let cycle = || rank::cycles(joins, rule).next().map(|(at, flip)| from_word(&joins.rows.words(id)[at]) ^ flip);
    match row.state {
        State::Fired => Some((rule, Fate::Fired)),
        State::Open if row.is_queued => Some((rule, Fate::Waiting(cycle().or(action.auto_focus.then_some(0))?))),
        _ => None,
    }
}

#[cold]
fn remember(joins: &mut Joins, subject: Subject, fields: Fields) {
    joins.recalls.is_retesting |= fields.meets(Fields::FORM);
    for id in dependents(joins, subject, fields.meets(Fields::FORM)) {
        let Some((rule, fate)) = fate(joins, id) else { continue };
        let read = match subject {
            Subject::Token(_) => Fields::VALUES,
            Subject::Slot(FactRef { ty, slot }) => {
                let columns = joins.program.end(rule).columns.iter();
                let own = columns.filter(|column| (column.ty, joins.row(id.0)[usize::from(column.at)]) == (ty, slot));
                own.fold(Fields::NONE, |read, column| read | column.reads & fields)
            }
        };
        if read == Fields::FORM && !joins.recalls.open.contains_key(&rule) {
            open(joins, rule, blank(joins, Cause::Retest));
        }
        if joins
            .switched_after
            .get(&joins.rows[id].node)
            .is_some_and(|own| joins.rows[id].tick <= own.beta.max(own.valves))
        {
            joins.recalls.early.insert(rule);
        }
        let name = name_of(joins, rule, id).into_vec();
        if let Some(recall) = joins.recalls.open.get_mut(&rule).filter(|_| read != Fields::NONE) {
            recall.memos.push(Memo { name, fate });
        }
    }
}

/// Makes room for so many more matches of a node to [arrive](note_arrival).
#[inline]
pub(super) fn expect_arrivals(joins: &mut Joins, node: &Node, more: usize) -> Result<(), Full> {
    match node.rule.filter(|_| joins.recalls.is_due() && joins.recalls.is_due_for(node)) {
        Some(rule) => joins.recalls.arrivals.entry(rule).or_default().try_reserve(more).map_err(|_| Full),
        None => Ok(()),
    }
}

/// Looks at a match that has just come. Gives whether it has to stay off the agenda.
#[inline(never)]
pub(super) fn note_arrival(joins: &mut Joins, rule: u32, entry: Entry) -> bool {
    if joins.recalls.due.contains(&rule) {
        joins.recalls.arrivals.entry(rule).or_default().push(entry);
        if joins.recalls.open.contains_key(&rule) {
            return true;
        }
    }
    !admit(joins, rule, entry, true)
}

/// Gives whether a match may fire, which it may not if it is marked.
#[inline]
fn admit(joins: &mut Joins, rule: u32, entry: Entry, is_new: bool) -> bool {
    let linked = &joins.program.rules[rule];
    if linked.once && once::is_marked(joins, rule, entry) {
        joins.rows[RowId(entry.id)].state = State::Fired;
        return false;
    }
    if is_new && linked.action.is_some_and(|action| action.auto_focus) {
        joins.attracting.push(entry);
    }
    true
}

/// Closes a rule's recall, and has the matches of this cycle take the fates that they had.
pub(super) fn recognise(joins: &mut Joins, code: &dyn Code, rule: u32) -> Result<(), Full> {
    let (once, node) = (joins.program.rules[rule].once, joins.program.end(rule));
    joins.busy = Some(node.source.id);
    let memos = joins.recalls.open.get(&rule).map_or(0, |recall| recall.memos.len());
    let arrivals = joins.recalls.arrivals.get(&rule).map_or(0, Vec::len);
    expect_to_allocate(size_of::<Arrival>() * (arrivals + 2 * memos))?;
    // All user code runs before anything is changed.
    let parents = remark::is_needed(joins, rule).then(|| remark::Parents::new(joins, code, rule));
    parents.iter().for_each(|parents| remark::restore(joins, rule, parents));
    let entries = joins.recalls.arrivals.remove(&rule).unwrap_or_default().into_iter();
    let is_there = |entry: &Entry| is_current_row(joins, *entry) && joins.rows[RowId(entry.id)].state == State::Open;
    let mut arrivals = Vec::with_capacity(arrivals);
    arrivals.extend(entries.filter(is_there).map(|entry| Arrival::new(joins, rule, entry)));
    joins.recalls.early.remove(&rule);
    let recall = joins.recalls.open.remove(&rule);
    let unmatched = recall.as_ref().map(|recall| pairing::pair(joins, rule, recall, &mut arrivals)).unwrap_or_default();
    if !once {
        once::use_marks(joins, rule, &mut arrivals);
    }
    if let Some((recall, parents)) = recall.as_ref().filter(|recall| recall.is_edited && !once).zip(parents) {
        remark::await_all(joins, rule, recall, &parents, (unmatched, &arrivals));
    }
    arrivals.iter().for_each(|arrival| take_over(joins, rule, arrival));
    if once || joins.recalls.marks.get(&rule).is_none_or(|marks| marks.len() == 0) {
        joins.recalls.due.remove(&rule);
    }
    Ok(())
}

fn take_over(joins: &mut Joins, rule: u32, &Arrival { entry, fate, .. }: &Arrival) {
    let (id, node) = (RowId(entry.id), joins.program.end(rule));
    if fate == Some(Fate::Fired) {
        joins.rows[id].state = State::Fired;
        return;
    }
    if let Some(Fate::Waiting(cycle)) = fate.filter(|_| !joins.rows[id].is_queued) {
        rank::set_cycle(joins, node, id, cycle);
    }
    if admit(joins, rule, entry, fate.is_none()) {
        row::queue(joins, node.id, id);
    }
}

/// Forgets the rows that a sweep has freed, and the marks whose facts or groups are gone.
pub(super) fn sweep(joins: &mut Joins) {
    let mut all = mem::take(&mut joins.recalls.marks);
    all.values_mut().for_each(|marks| {
        marks.retain(
            |parent| once::is_there(&joins.tables, parent),
            |entry| joins.rows[RowId(entry.id)].tick <= entry.tick,
        )
    });
    joins.recalls.mark_count = all.values().map(Marks::len).sum();
    (joins.recalls.marks, joins.recalls.dependents) = (all, None);
}
