//! Knows a match again after its row has gone: after a write of an equal value, a time disabled, or a restore.
//!
//! Each of those opens a [`Recall`] for the rule, with a memo of each fired match that goes. A match is named by the
//! births of its facts. One that arrives before the recall closes, and has not changed since, counts as fired.

mod dependents;
mod marks;
mod pairing;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::mem;

use hashbrown::{HashMap, HashSet};

pub(super) use self::dependents::{Premise, dependents, index};
use self::{dependents::Dependents, marks::Marks};
use super::{
    Full, Joins,
    memory::{births, is_current},
    program::{Node, Operand},
    store::{Entry, Fields, RowId, State},
};
use crate::{
    matcher::{Cause, FactRef, Fate, Memo, Recall},
    program::word,
};

#[derive(Clone, Default)]
pub(super) struct Recalls {
    /// By rule. That of a disabled rule stays open until the cycle after it is enabled.
    pub open: BTreeMap<u32, Recall>,
    marks: BTreeMap<u32, Marks>,
    pub mark_count: usize,
    /// The enabled rules with a recall, or with marks that a match uses up, and their matches of this cycle.
    due: BTreeMap<u32, Vec<Entry>>,
    dependents: Option<Dependents>,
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

    pub fn next_due(&self, from: u32) -> Option<u32> {
        self.due.range(from..).next().map(|(&rule, _)| rule)
    }
}

/// Gives a rule something to recall, in place of anything that it had.
pub(super) fn open(joins: &mut Joins, rule: u32, recall: Recall) {
    joins.recalls.open.insert(rule, recall);
    if joins.settings.disabled.contains(rule) {
        joins.recalls.due.remove(&rule);
    } else {
        joins.recalls.due.entry(rule).or_default();
    }
    joins.recalls.dependents.iter_mut().for_each(|dependents| dependents.expect(rule));
    joins.is_settled = false;
}

fn blank(joins: &Joins, cause: Cause) -> Recall {
    Recall { cause, since: joins.clocks.settled, is_edited: false, is_shuffled: false, memos: Vec::new() }
}

/// Notes that a rule has just been disabled or enabled.
pub(super) fn switch(joins: &mut Joins, rule: u32) {
    let recall = joins.recalls.open.remove(&rule).unwrap_or_else(|| blank(joins, Cause::Pause));
    open(joins, rule, Recall { cause: Cause::Pause, ..recall });
}

/// Makes memos of the fired matches that a change to these fields of a fact, or to a token, is about to end, if they
/// may come back as they were.
#[inline]
pub(super) fn before_change(joins: &mut Joins, premise: Premise, fields: Fields) {
    if fields.meets(Fields::FORM) || !joins.recalls.open.is_empty() {
        remember(joins, premise, fields);
    }
}

/// The same for a fact that is about to go. A disabled rule does not see that, and keeps its marks on the fact.
#[inline]
pub(super) fn before_retraction(joins: &mut Joins, fact: FactRef) {
    if !joins.recalls.open.is_empty() {
        spare_marks(joins, fact);
        remember(joins, Premise::Fact(fact), Fields::VALUES);
    }
}

#[cold]
fn spare_marks(joins: &mut Joins, fact: FactRef) {
    let (birth, Recalls { open, marks, .. }) = (*joins.tables[fact.ty].birth(fact.slot), &mut joins.recalls);
    for (rule, _) in open.iter().filter(|(_, recall)| recall.cause == Cause::Pause && birth <= recall.since) {
        marks.get_mut(rule).into_iter().for_each(|marks| _ = marks.spared.insert(birth));
    }
}

#[cold]
fn remember(joins: &mut Joins, premise: Premise, fields: Fields) {
    let program = joins.program;
    for id in dependents(joins, premise, fields.meets(Fields::FORM)) {
        let node = joins.rows[id].node;
        let Some(rule) = program.node(node).rule.filter(|_| joins.rows[id].state == State::Fired) else {
            continue;
        };
        let read = match premise {
            Premise::Token(_) => Fields::VALUES,
            Premise::Fact(fact) => {
                let alphas = program.node(node).columns.iter();
                let own =
                    alphas.zip(joins.rows.slots(id)).filter(|&(alpha, &slot)| (alpha.ty, slot) == (fact.ty, fact.slot));
                own.fold(Fields::NONE, |read, (alpha, _)| read | alpha.reads & fields)
            }
        };
        if read == Fields::FORM && !joins.recalls.open.contains_key(&rule) {
            open(joins, rule, blank(joins, Cause::Retest));
        }
        if let Some(recall) = joins.recalls.open.get_mut(&rule).filter(|_| read != Fields::NONE) {
            recall.memos.push(Memo { name: joins.rows.births(id).into(), fate: Fate::Fired });
        }
    }
}

/// Looks at a match that has just come.
#[cold]
pub(super) fn note_arrival(joins: &mut Joins, rule: u32, entry: Entry) {
    joins.recalls.due.get_mut(&rule).into_iter().for_each(|arrivals| arrivals.push(entry));
    let (id, marks) = (RowId(entry.id), joins.recalls.marks.get(&rule).filter(|_| joins.program.rules[rule].once));
    if marks.is_some_and(|marks| marks.standing_for(joins.rows.births(id)).next().is_some()) {
        joins.rows[id].state = State::Fired;
    }
}

/// Makes room for the mark that a firing of a rule would leave.
#[inline]
pub(super) fn reserve_mark(joins: &mut Joins, rule: u32) -> Result<(), Full> {
    if joins.recalls.marks.is_empty() || joins.recalls.marks.get_mut(&rule).is_none_or(Marks::reserve) {
        return Ok(());
    }
    joins.busy = Some(joins.program.end(rule).source.id);
    Err(Full)
}

/// Records that a `#[once]` rule has fired on a match.
pub(super) fn mark(joins: &mut Joins, rule: u32, id: RowId) {
    let marks = joins.recalls.marks.entry(rule).or_default();
    joins.recalls.mark_count += usize::from(marks.insert(joins.rows.births(id), joins.rows.slots(id), 0));
}

/// The type of each fact of a rule's matches.
fn types(joins: &Joins, rule: u32) -> Vec<u32> {
    joins.program.end(rule).columns.iter().map(|column| column.ty).collect()
}

/// Makes marks with these names and stamps, where their facts are still there.
fn remark(joins: &mut Joins, rule: u32, named: Vec<(Vec<u64>, u64)>) {
    if named.is_empty() {
        return;
    }
    let types = types(joins, rule);
    let mut slots = HashMap::new();
    for &ty in BTreeSet::from_iter(&types) {
        let table = &joins.tables[ty];
        slots.extend(table.slots().map(|slot| ((ty, *table.birth(slot)), slot)));
    }
    for (name, since) in named {
        let slot =
            |(&ty, &birth): (&u32, &u64)| if birth == word::ANY { Some(0) } else { slots.get(&(ty, birth)).copied() };
        if let Some(slots) = types.iter().zip(&name).map(slot).collect::<Option<Vec<u32>>>() {
            joins.recalls.mark_count +=
                usize::from(joins.recalls.marks.entry(rule).or_default().insert(&name, &slots, since));
        }
    }
}

/// Makes the marks that rules have from a snapshot, before any of their matches comes.
#[inline]
pub(super) fn restore_marks(joins: &mut Joins) {
    let mut from = 0;
    while let Some(rule) = joins.recalls.next_due(from) {
        restore_marks_of(joins, rule);
        from = rule + 1;
    }
}

fn restore_marks_of(joins: &mut Joins, rule: u32) {
    let Some(recall) = joins.recalls.open.get_mut(&rule) else { return };
    let (seen, mut named) = (recall.seen(joins.clocks.stamp), Vec::new());
    recall.memos.retain_mut(|Memo { name, fate }| {
        let Fate::Marked(since) = *fate else { return true };
        // A pattern that the rule has gained holds any fact that it has seen so far.
        let since = if since == 0 && name.contains(&word::ANY) { seen } else { since };
        named.push((mem::take(name), since));
        false
    });
    remark(joins, rule, named);
}

/// Whether no fact of a match has changed since a stamp, or is new in a column that an old name has no word for.
fn is_as_it_was(joins: &Joins, id: RowId, old: &[u64], since: u64, cause: Cause) -> bool {
    let (program, rows) = (joins.program, &joins.rows);
    let columns = program.node(rows[id].node).columns.iter();
    columns.zip(rows.slots(id)).zip(rows.births(id)).zip(old).all(|(((alpha, &slot), &birth), &old)| match old {
        word::ANY => cause != Cause::Pause || birth <= since,
        _ => joins.tables[alpha.ty].stamps(slot, alpha.reads).all(|(stamp, _)| stamp <= since),
    })
}

/// Closes a rule's recall, and has the matches of this cycle take the fates that they had.
pub(super) fn recognise(joins: &mut Joins, rule: u32) {
    let arrivals = joins.recalls.due.remove(&rule).unwrap_or_default().into_iter();
    let arrivals: Vec<RowId> = arrivals
        .filter(|&entry| is_current(joins, &joins.program.end(rule).source, entry))
        .map(|entry| RowId(entry.id))
        .collect();
    let (recall, once) = (joins.recalls.open.remove(&rule), joins.program.rules[rule].once);
    let unmatched = recall.as_ref().map(|recall| pairing::pair(joins, recall, &arrivals)).unwrap_or_default();
    joins.recalls.marks.get_mut(&rule).into_iter().for_each(|marks| marks.spared = HashSet::new());
    if once {
        return;
    }
    use_marks(joins, rule, &arrivals);
    if let Some(recall) = recall.as_ref().filter(|recall| recall.is_edited) {
        // These fired before an edit, and do not hold now. They are waited for.
        let fired = unmatched.into_iter().filter(|memo| memo.fate == Fate::Fired);
        remark(joins, rule, fired.map(|memo| (memo.name.clone(), recall.seen(joins.clocks.stamp))).collect());
    }
    if joins.recalls.marks.get(&rule).is_some_and(|marks| marks.len() > 0) {
        joins.recalls.due.insert(rule, Vec::new());
    }
}

/// Has the matches that a rule was waiting for use up their marks.
fn use_marks(joins: &mut Joins, rule: u32, arrivals: &[RowId]) {
    let Some(mut marks) = joins.recalls.marks.remove(&rule) else { return };
    let mut used = Vec::new();
    for &id in arrivals {
        let start = used.len();
        used.extend(marks.standing_for(joins.rows.births(id)).filter(|_| joins.rows[id].state == State::Open));
        if used[start..].iter().any(|(name, since)| is_as_it_was(joins, id, name, *since, Cause::Pause)) {
            joins.rows[id].state = State::Fired;
        }
    }
    joins.recalls.mark_count -= used.iter().filter(|(name, _)| marks.remove(name)).count();
    joins.recalls.marks.insert(rule, marks);
}

/// Forgets the rows by their premises, which a sweep has freed, and the marks whose facts are gone.
pub(super) fn sweep(joins: &mut Joins) {
    let mut all = mem::take(&mut joins.recalls.marks);
    all.retain(|&rule, marks| {
        let types = types(joins, rule);
        marks.retain(|column, slot| joins.tables[types[column]].handle(slot).map(|handle| handle.birth));
        marks.len() > 0
    });
    joins.recalls.mark_count = all.values().map(Marks::len).sum();
    (joins.recalls.marks, joins.recalls.dependents) = (all, None);
}

/// The names and stamps of a rule's marks. Those whose facts are gone stay until a sweep.
#[cfg(feature = "serde")]
pub(super) fn marks_of(joins: &Joins, rule: u32) -> impl Iterator<Item = (&[u64], u64)> {
    joins.recalls.marks.get(&rule).into_iter().flat_map(Marks::iter)
}

/// The facts that may be in a match which a rule has to recognise in this cycle.
pub(super) struct Known {
    rule: u32,
    births: HashSet<u64>,
    /// For each column, whether a memo has no word for it.
    is_vague: Vec<bool>,
}

impl Known {
    #[inline]
    pub fn of(joins: &Joins, node: &Node) -> Option<Self> {
        if joins.recalls.due.is_empty() {
            None
        } else {
            Self::of_rule(joins, node.rule.filter(|rule| joins.recalls.due.contains_key(rule))?).into()
        }
    }

    #[cold]
    fn of_rule(joins: &Joins, rule: u32) -> Self {
        let (recall, facts) = (joins.recalls.open.get(&rule), joins.program.end(rule).columns.len());
        let names = || recall.iter().flat_map(|recall| &recall.memos).map(|memo| &memo.name);
        let is_shuffled = recall.is_some_and(|recall| recall.is_shuffled);
        let is_vague = |column: usize| {
            names().any(|name| if is_shuffled { name.contains(&word::ANY) } else { name[column] == word::ANY })
        };
        Self { rule, births: names().flatten().copied().collect(), is_vague: (0..facts).map(is_vague).collect() }
    }

    /// Whether that goes for all facts in an entry of one input of the rule's product.
    pub fn has(&self, joins: &Joins, input: &Operand, id: u32) -> bool {
        let marks = joins.recalls.marks.get(&self.rule).filter(|_| !joins.program.rules[self.rule].once);
        births(joins, &input.source, id).iter().zip(usize::from(input.column)..).all(|(birth, column)| {
            self.is_vague[column]
                || self.births.contains(birth)
                || marks.is_some_and(|marks| marks.may_hold(column, *birth))
        })
    }
}
