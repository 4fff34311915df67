//! Multiplies the parts of a rule that share no variable.
//!
//! A product makes all its rows at once while each new entry has few, or while there is *credit* for them: one row for
//! each entry that has come. After that it switches to valves, and makes only what the next firing needs.

use super::{
    Code, Full, Joins, SMALL,
    memory::{count_current, is_current, logged},
    program::{Node, Operand, Way},
    rank,
    row::{self, Found},
    store::{Tick, row_of},
    valve,
};

/// Makes the rows of all new entries, or has them wait at the valves.
#[inline(never)]
pub(super) fn multiply(joins: &mut Joins, code: &mut dyn Code, node: &'static Node) -> Result<(), Full> {
    let (way, since) = (node.fullest_way(), joins.nodes[node.id].ran);
    let (mut size, mut last_with_news) = (1_usize, None);
    for (at, input) in way.inputs.iter().enumerate() {
        let log = &joins.memories[input.source.id].log;
        size = size.saturating_mul(log.len());
        last_with_news = if log.has_after(since) { Some(at) } else { last_with_news };
    }
    if joins.nodes[node.id].has_valves || size > SMALL && node.may_have_valves && !is_affordable(joins, node, since) {
        return valve::take_turn(joins, code, node);
    }
    let Some(last_with_news) = last_with_news.filter(|_| size > 0) else { return Ok(()) };
    let tuple = &mut row_of(0, way.inputs.len() as u16);
    let mut product = Product { node, way, found: Found::default(), tuple, last_with_news };
    product.add_new(joins, 0, since)?;
    if product.found.len() > 0 { rank::open_all(joins, code, node, &product.found) } else { Ok(()) }
}

/// Whether the rows of this turn cost no more than the entries have. If so, it pays for them.
#[inline(never)]
fn is_affordable(joins: &mut Joins, node: &Node, since: Tick) -> bool {
    // A long log is not walked at every turn, only before the product gives up for good.
    pay(joins, node, since, 2 * SMALL) || pay(joins, node, since, usize::MAX)
}

/// Pays for them if it can. Logs of up to `most` entries are first rid of those that are out of date.
fn pay(joins: &mut Joins, node: &Node, since: Tick, most: usize) -> bool {
    let (inputs, (mut all, mut old, mut new)) = (&node.fullest_way().inputs, (1_usize, 1_usize, 0));
    for Operand { source, .. } in inputs {
        if joins.memories[source.id].log.len() <= most {
            count_current(joins, source, usize::MAX);
        }
        let (len, fresh) = (joins.memories[source.id].log.len(), logged(joins, source, since).count());
        (all, old, new) = (all.saturating_mul(len), old.saturating_mul(len - fresh), new + fresh);
    }
    // The tokens of a beta memory that has just woken are no news.
    let has_woken = joins.nodes[node.id].uses_beta && joins.switched_after[&node.id].beta == since;
    let (cost, credit) = (all - old, joins.nodes[node.id].credit as usize + if has_woken { 0 } else { new });
    let left = credit
        .checked_sub(cost)
        .or((cost <= SMALL).then_some(0))
        .filter(|_| all < usize::MAX && cost < row::room(joins));
    left.map(|left| joins.nodes[node.id].credit = left.min(all) as u32).is_some()
}

/// The rows that one turn makes.
struct Product<'a> {
    node: &'static Node,
    way: &'static Way,
    found: Found,
    /// An entry of each input.
    tuple: &'a mut [u32],
    /// No input after this one has a new entry.
    last_with_news: usize,
}

impl Product<'_> {
    /// Adds all rows that have the tuple's entries for the inputs before this one, and an entry that came after a tick.
    fn add_new(&mut self, joins: &mut Joins, mut at: usize, mut since: Tick) -> Result<(), Full> {
        'inputs: while let Some(Operand { source, .. }) = self.way.inputs.get(at) {
            let (mut rest, after) =
                (joins.memories[source.id].log, if at >= self.last_with_news { since } else { Tick::START });
            while let Some(entry) = rest.step(&joins.logs, after) {
                if is_current(joins, source, entry) {
                    self.tuple[at] = entry.id;
                    let later = if entry.tick > since { Tick::START } else { since };
                    // Most inputs have one entry, and the last needs no call.
                    if !rest.has_after(after) {
                        (at, since) = (at + 1, later);
                        continue 'inputs;
                    }
                    self.add_new(joins, at + 1, later)?;
                }
            }
            return Ok(());
        }
        self.found.add(joins, self.node, self.way, self.tuple)
    }
}
