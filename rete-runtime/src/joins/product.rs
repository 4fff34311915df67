//! Multiplies the parts of a rule that share no variable.
//!
//! A product makes all its rows at once while each new entry has few, or while there is *credit* for them: one row for
//! each entry that has come. After that it switches to valves, and makes only what the next firing needs.

use smallvec::SmallVec;

use super::{
    Code, Full, Joins, SMALL,
    memory::{count_current, is_current, logged},
    program::{Node, Operand, Way},
    rank,
    row::{self, Found},
    store::Tick,
    valve,
};

/// Makes the rows of all new entries, or has them wait at the valves.
#[inline(always)]
pub(super) fn multiply(joins: &mut Joins, code: &mut dyn Code, node: &'static Node) -> Result<(), Full> {
    let (way, since) = (node.fullest_way(), joins.nodes[node.id].ran);
    let (mut size, mut last_with_news) = (1_usize, 0);
    for (at, input) in way.inputs.iter().enumerate() {
        let log = &joins.memories[input.source.id].log;
        size = size.saturating_mul(log.len());
        last_with_news = if log.has_after(since) { at } else { last_with_news };
    }
    if joins.nodes[node.id].has_valves
        || size > SMALL && ![2 * SMALL, usize::MAX].into_iter().any(|most| is_affordable(joins, node, since, most))
    {
        return valve::take_turn(joins, code, node);
    }
    if way.inputs.iter().any(|input| joins.memories[input.source.id].log.len() == 0) {
        return Ok(());
    }
    let mut product = Product { node, way, found: Found::default(), tuple: zeros(way.inputs.len()) };
    product.add_new(joins, 0, last_with_news, since)?;
    if product.found.len() > 0 { rank::open_all(joins, code, node, &product.found) } else { Ok(()) }
}

/// Whether the rows of this turn cost no more than the entries have. If so, it pays for them. Logs of up to `most`
/// entries are first rid of those that are out of date.
#[inline(never)]
fn is_affordable(joins: &mut Joins, node: &Node, since: Tick, most: usize) -> bool {
    let (inputs, (mut all, mut old, mut new)) = (&node.fullest_way().inputs, (1_usize, 1_usize, 0));
    for Operand { source, .. } in inputs {
        if joins.memories[source.id].log.len() <= most {
            count_current(joins, source, usize::MAX);
        }
        let (len, fresh) = (joins.memories[source.id].log.len(), logged(joins, source, since).count());
        (all, old, new) = (all.saturating_mul(len), old.saturating_mul(len - fresh), new + fresh);
    }
    // The tokens of a beta memory that has just woken are no news.
    let has_woken = joins.nodes[node.id].uses_beta && joins.switched_after[&node.id] == since;
    let (cost, credit) = (all - old, joins.nodes[node.id].credit as usize + if has_woken { 0 } else { new });
    let left = credit
        .checked_sub(cost)
        .or((cost <= SMALL).then_some(0))
        .filter(|_| all < usize::MAX && cost < row::room(joins));
    left.map(|left| joins.nodes[node.id].credit = left.min(all) as u32).is_some()
}

/// The rows that one turn makes.
struct Product {
    node: &'static Node,
    way: &'static Way,
    found: Found,
    /// An entry of each input.
    tuple: SmallVec<[u32; 4]>,
}

#[inline(always)]
fn zeros(len: usize) -> SmallVec<[u32; 4]> {
    if len <= 4 { SmallVec::from_buf_and_len([0; 4], len) } else { SmallVec::from_elem(0, len) }
}

impl Product {
    /// Adds all rows that have the tuple's entries for the inputs before this one, and an entry that came after a tick.
    /// No input after `last` has such an entry.
    fn add_new(&mut self, joins: &mut Joins, at: usize, last: usize, since: Tick) -> Result<(), Full> {
        let source = &self.way.inputs[at].source;
        let mut rest = joins.memories[source.id].log;
        while let Some(entry) = rest.step(&joins.logs, if at >= last { since } else { Tick::START }) {
            self.tuple[at] = entry.id;
            if !is_current(joins, source, entry) {
                continue;
            }
            match at + 1 == self.way.inputs.len() {
                true => self.found.add(joins, self.node, self.way, &self.tuple)?,
                false => self.add_new(joins, at + 1, last, if entry.tick > since { Tick::START } else { since })?,
            }
        }
        Ok(())
    }
}
