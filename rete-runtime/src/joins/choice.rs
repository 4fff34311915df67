//! Finds the best witness of a row, for `highest`, `lowest`, `min` and `max` over one pattern with a bound or a key.
//!
//! In `highest(at) over Event { at } if at < now` only the event just before `now` becomes a member, and not every
//! earlier one.

use super::{
    Choice, Code, Full, Joins, index,
    memory::{count, is_current},
    negation,
    program::{Node, Stage},
    search::{Ages, Search},
    store::{Entry, RowId, State},
};
use crate::{
    compare::Order,
    matcher::{Count, FactRef, Facts, Obstacle},
};

/// How a new fact compares with the witness of a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Better,
    Worse,
    /// It is no better for any row further out, since those admit the same witness.
    WorseForAll,
}

/// Orders two facts by their values, and then by age.
fn compare(joins: &Joins, code: &dyn Code, (stage, choice): (&Stage, &Choice), a: u32, b: u32) -> Order {
    let birth = |slot| stage.probe.source.ty.map(|ty| joins.birth(ty, slot));
    match Order::from_leaf(code.call(choice.rank, joins, &[a], &[b])) {
        Order::Equal if birth(a) < birth(b) => Order::Less,
        order => order,
    }
}

pub(super) fn best(
    joins: &mut Joins,
    code: &dyn Code,
    (node, stage, choice): (&Node, &Stage, &Choice),
    row: &[u32],
) -> Result<Option<u32>, Full> {
    let Some(bucket) = index::bucket(joins, code, &stage.probe, row)? else { return Ok(None) };
    let search = Search { probe: &stage.probe, bucket, row, ages: Ages::ALL };
    let is_sorted = if choice.is_total { search.is_large(joins) } else { search.is_in_one_order(joins, code)? };
    let (mut best, mut rivals, mut tests) = (None, None, 0);
    search.find(joins, code, |joins, slot| {
        let compare = |other| compare(joins, code, (stage, choice), slot, other);
        tests += 1;
        if !negation::fits(joins, code, stage, row, slot) || compare(slot) == Order::Unknown {
            return false;
        }
        match best.map(|best| (best, compare(best))) {
            None | Some((_, Order::Less)) => best = Some(slot),
            Some((other, Order::Unknown)) => rivals = Some([other, slot]),
            _ => {}
        }
        is_sorted || rivals.is_some()
    })?;
    count(joins, node.source.id, Count::Tests, tests);
    let Some((ty, slots)) = stage.probe.source.ty.zip(rivals) else { return Ok(best) };
    // Once one of the two has gone, a new view will be in one order again.
    joins.views.remove(&(stage.probe.source.id, stage.probe.view(), bucket));
    let facts = joins.public_ids(slots.map(|slot| FactRef { ty, slot }));
    Err(joins.fail(Obstacle::Incomparable(facts)))
}

/// Judges a new fact that fits a row.
pub(super) fn judge(
    joins: &Joins,
    code: &dyn Code,
    (stage, choice): (&Stage, &Choice),
    id: RowId,
    slot: u32,
) -> Verdict {
    let (row, held) = (&joins.rows[id], joins.rows.slots(id).last().filter(|_| joins.rows[id].state == State::Open));
    let Some(&held) = held else { return Verdict::Better };
    // A row whose witness has gone is about to look again anyway.
    if !is_current(joins, &stage.probe.source, Entry { tick: row.tick, id: held }) {
        return Verdict::Worse;
    }
    match compare(joins, code, (stage, choice), slot, held) {
        // A NaN is passed over.
        Order::Less | Order::Unknown if compare(joins, code, (stage, choice), slot, slot) == Order::Unknown => {
            Verdict::Worse
        }
        Order::Less | Order::Unknown => Verdict::Better,
        _ if choice.is_total && choice.tests_only_links && slot != held => Verdict::WorseForAll,
        _ => Verdict::Worse,
    }
}
