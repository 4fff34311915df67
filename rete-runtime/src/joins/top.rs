//! Keeps the best `k` members of each group, for `highest(e, k)` and `lowest(e, k)`.
//!
//! Those are the first in the group's tree, and the last of them is its *boundary*, which the ranking keeps as `best`.
//! Each is a result of its own, in the slot with its number. So a change costs a search, and a step of the boundary.

use super::{
    Code, Collector, Full, Joins, result,
    store::{Groups, NONE},
};
use crate::plan::Leaf;

/// The number of the one order.
const ORDER: usize = 1;

/// Counts a new member among the best if it comes before one of them. There has to be room for an entrant.
pub(super) fn admit(groups: &mut Groups, member: u32) {
    let tree = &groups.trees[ORDER];
    if tree.owner(member).and_then(|()| tree.after(member)).is_some_and(|next| groups.members[next].is_top) {
        promote(groups, member);
    }
}

fn promote(groups: &mut Groups, member: u32) {
    groups.members[member].is_top = true;
    groups.groups[groups.members[member].group].shown_count += 1;
    groups.entrants.push(member);
}

/// Stops counting a member that is still in its tree among the best, if it was.
pub(super) fn demote(groups: &mut Groups, member: u32) {
    let group = groups.members[member].group;
    if core::mem::take(&mut groups.members[member].is_top) {
        groups.groups[group].shown_count -= 1;
        if groups.ranking(group, ORDER).best == member {
            groups.ranking_mut(group, ORDER).best = groups.trees[ORDER].before(member).unwrap_or(NONE);
        }
    }
}

/// Moves the boundary of the last dirty group, which has members, to where it belongs.
pub(super) fn adjust(joins: &mut Joins, code: &dyn Code, own: &Collector, count: Leaf, group: u32) -> Result<(), Full> {
    let wanted = code.call(count, joins, joins.first_of(own.id, group), &[]);
    loop {
        let groups = &mut joins.groups[own.id];
        let (shown, ranking) = (u64::from(groups.groups[group].shown_count), *groups.ranking(group, ORDER));
        if shown > wanted {
            demote(groups, ranking.best);
            result::hide(joins, own, ranking.best);
            continue;
        }
        let tree = &groups.trees[ORDER];
        let next = if shown == 0 { tree.seek(ranking.tree.first(), |_| false).1 } else { tree.after(ranking.best) };
        let Some(next) = next.filter(|_| shown < wanted) else { break };
        groups.entrants.try_reserve(1).map_err(|_| Full)?;
        promote(groups, next);
        groups.ranking_mut(group, ORDER).best = next;
    }
    joins.groups[own.id].unmark_last();
    Ok(())
}

/// Shows the members that have come to be among the best, and still are.
pub(super) fn show_entrants(joins: &mut Joins, code: &dyn Code, own: &Collector) -> Result<(), Full> {
    while let Some(&member) = joins.groups[own.id].entrants.last() {
        if joins.groups[own.id].members.get(member).is_some_and(|member| member.is_top) {
            result::show(joins, code, own, member)?;
        }
        joins.groups[own.id].entrants.pop();
    }
    Ok(())
}
