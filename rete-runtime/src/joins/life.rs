//! The birth and the end of a fact, whether it is stated or inferred.

use super::{Joins, alpha, recall};
use crate::{
    fact::RawHandle,
    matcher::{Event, FactRef},
};

/// Gives the fact in a vacant slot its record. Gives whether the slot has to be listed as news.
#[inline(always)]
pub(super) fn begin(joins: &mut Joins, fact: FactRef, author: Option<u32>) -> (RawHandle, bool) {
    joins.clocks.stamp += 1;
    let handle = RawHandle { birth: joins.clocks.stamp, origin: joins.settings.origin, slot: fact.slot };
    let is_staged = joins.tables[fact.ty].insert(handle, joins.tick.advance(), author);
    (joins.fact_count, joins.is_settled) = (joins.fact_count + 1, false);
    announce(joins, fact, Event::Added);
    (handle, is_staged)
}

/// Vacates the slot of a fact. This runs no user code.
#[inline(always)]
pub(super) fn end(joins: &mut Joins, fact: FactRef) {
    announce(joins, fact, Event::Removed);
    recall::before_retraction(joins, fact);
    let members = joins.tables[fact.ty].remove(fact.slot);
    (joins.outdated, joins.is_settled) = (joins.tick, false);
    alpha::withdraw(joins, fact, members);
    joins.fact_count -= 1;
    joins.garbage.debt += 1;
}

/// Tells the journal and a recording what happens to a fact.
#[inline(always)]
pub(super) fn announce(joins: &mut Joins, fact: FactRef, event: Event) {
    joins.settings.meter.touch(fact);
    if !joins.settings.journals.is_empty() {
        record(joins, fact, event);
    }
}

#[inline(never)]
fn record(joins: &mut Joins, fact: FactRef, event: Event) {
    if let Some(handle) = joins.tables[fact.ty].handle(fact.slot) {
        joins.settings.journals[fact.ty as usize].record(handle, event);
    }
}
