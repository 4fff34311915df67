//! Leaves marks, and looks for them.

use alloc::vec::Vec;
use core::mem;

use smallvec::SmallVec;

use super::{
    marks::{Key, Mark, Marks, Parent, key},
    name::{anchor_in, fillings, name_of},
    pairing::{Arrival, PairBy, adds_new_fact, is_as_it_was},
};
use crate::{
    joins::{
        Full, Joins,
        memory::is_current_row,
        store::{Entry, RowId, State, Tables},
    },
    matcher::{Cause, FactRef, Fate},
    plan::Part,
};

pub(super) fn is_there(tables: &Tables, (fact, birth): Parent) -> bool {
    tables[fact.ty].handle(fact.slot).is_some_and(|handle| handle.birth == birth)
}

/// The marks that stand for the match with a name.
pub(super) fn standing_for<'a>(
    joins: &'a Joins,
    rule: u32,
    name: &'a [u64],
) -> impl Iterator<Item = (&'a Key, Mark<'a>)> {
    let marks = joins.recalls.marks.get(&rule).into_iter();
    marks.flat_map(move |marks| marks.agreeing(&joins.program.rules[rule].naming.lasting, name)).filter(
        move |(_, mark)| {
            mark.parents.iter().all(|&parent| is_there(&joins.tables, parent))
                && !adds_new_fact(joins, rule, mark.name, name, mark.since)
        },
    )
}

/// Whether a `#[once]` rule has fired for what a new match is made of.
pub(super) fn is_marked(joins: &mut Joins, rule: u32, entry: Entry) -> bool {
    let (naming, name) = (&joins.program.rules[rule].naming, name_of(joins, rule, RowId(entry.id)));
    let is_marked = standing_for(joins, rule, &name).next().is_some();
    if naming.has_either && !is_marked {
        joins.recalls.marks.entry(rule).or_default().siblings(key((0, &naming.lasting), &name)).push(entry);
    }
    is_marked
}

/// Makes room for the mark that a firing of a rule would leave.
#[inline]
pub(in crate::joins) fn reserve_mark(joins: &mut Joins, rule: u32) -> Result<(), Full> {
    let has_room = |marks: &mut Marks| marks.reserve(joins.program.rules[rule].naming.length);
    if joins.recalls.marks.is_empty() || joins.recalls.marks.get_mut(&rule).is_none_or(has_room) {
        return Ok(());
    }
    joins.busy = Some(joins.program.end(rule).source.id);
    Err(Full)
}

/// Records that a `#[once]` rule has fired on a match, and takes the others that this stands for off the agenda.
pub(in crate::joins) fn mark(joins: &mut Joins, rule: u32, id: RowId) {
    let (naming, name, mut parents) =
        (&joins.program.rules[rule].naming, name_of(joins, rule, id), SmallVec::<[Parent; 4]>::new());
    fillings(joins, rule, joins.row(id.0), &mut |filling| match *filling.part {
        _ if !filling.leads => {}
        Part::Fact { column, ty, .. } => {
            parents.push((FactRef { ty, slot: filling.row[column as usize] }, name[filling.slot.at]))
        }
        Part::Group { .. } => parents.extend(anchor_in(joins, rule, filling.number, &name)),
        _ => {}
    });
    let marks = joins.recalls.marks.entry(rule).or_default();
    let siblings =
        if naming.has_either { mem::take(marks.siblings(key((0, &naming.lasting), &name))) } else { SmallVec::new() };
    joins.recalls.mark_count +=
        usize::from(marks.insert(&naming.lasting, &naming.lasting, Mark { name: &name, parents: &parents, since: 0 }));
    for entry in siblings {
        if is_current_row(joins, entry) && joins.rows[RowId(entry.id)].state == State::Open {
            joins.rows[RowId(entry.id)].state = State::Fired;
        }
    }
}

/// Takes back the marks that stand for the match with a name.
pub(in crate::joins) fn unmark(joins: &mut Joins, rule: u32, name: &[u64]) {
    let keys = Vec::from_iter(standing_for(joins, rule, name).map(|(key, _)| key.clone()));
    remove(joins, rule, &keys);
}

/// Has the matches that a rule was waiting for use up their marks.
pub(super) fn use_marks(joins: &mut Joins, rule: u32, arrivals: &mut [Arrival]) {
    let mut used = Vec::new();
    for arrival in arrivals.iter_mut().filter(|arrival| arrival.fate != Some(Fate::Fired)) {
        let marks = Vec::from_iter(standing_for(joins, rule, &arrival.name));
        let is_in_force = marks
            .iter()
            .any(|(_, mark)| is_as_it_was(joins, rule, arrival, mark.name, (Cause::Pause, mark.since), PairBy::Value));
        used.extend(marks.into_iter().map(|(key, _)| key.clone()));
        arrival.fate = is_in_force.then_some(Fate::Fired).or(arrival.fate);
    }
    remove(joins, rule, &used);
}

pub(super) fn remove(joins: &mut Joins, rule: u32, keys: &[Key]) {
    if let Some(marks) = joins.recalls.marks.get_mut(&rule) {
        joins.recalls.mark_count -= keys.iter().filter(|key| marks.remove(key)).count();
    }
}

/// The names and stamps of a rule's marks, after a sweep. Each knows a group by the oldest member that it has now.
#[cfg(feature = "serde")]
pub(in crate::joins) fn marks_of(joins: &Joins, rule: u32) -> impl Iterator<Item = (super::name::Name, u64)> {
    let linked = &joins.program.rules[rule];
    joins.recalls.marks.get(&rule).into_iter().flat_map(Marks::iter).map(move |Mark { name, since, .. }| {
        let mut name = super::name::Name::from_slice(name);
        for anchor in linked.action.iter().flat_map(|action| action.anchors).filter(|_| !joins.is_disabled(rule)) {
            if let Some((group, _)) =
                anchor_in(joins, rule, anchor.slot as usize, &name).filter(|&own| is_there(&joins.tables, own))
            {
                name[linked.naming.slots[anchor.slot as usize].at + crate::plan::word::OLDEST] =
                    super::remark::oldest(joins, anchor, group.slot)[1];
            }
        }
        (name, since)
    })
}
