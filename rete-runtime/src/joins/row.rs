//! Makes rows, and opens and blocks them.

use super::{
    Full, Joins,
    memory::{count, log},
    program::Node,
    recall::{self, Premise},
    store::{Entry, Fields, RowId, State, Tick},
};
use crate::matcher::Count;

/// How many more rows the limit on memory allows.
#[inline]
pub(super) fn room(joins: &Joins) -> usize {
    // A rule that was disabled for taking all the room must not go on failing the others.
    let limit = joins.settings.limit.saturating_add(joins.garbage.paused_rows);
    limit.saturating_sub(joins.fact_count + joins.rows.len() + joins.recalls.mark_count)
}

/// The rows that one turn of a node has found. They have no effect until it has found all, and if it fails before
/// that they are garbage.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    latest: Option<RowId>,
    len: usize,
}

impl Found {
    pub fn len(self) -> usize {
        self.len
    }

    /// Adds a row that is made of one entry of each of a node's inputs.
    #[inline(always)]
    pub fn add(&mut self, joins: &mut Joins, node: &Node, entries: &[u32], tick: Tick) -> Result<RowId, Full> {
        if room(joins) == 0 {
            return Err(Full);
        }
        let id = joins.rows.add(node.id, tick, (node.source.facts, node.width), self.latest).ok_or(Full)?;
        let (cells, births) = joins.rows.fill(id);
        for (input, &entry) in node.inputs[..entries.len()].iter().zip(entries) {
            cells[usize::from(input.cell)] = entry;
            if let Some(ty) = input.source.ty {
                births[usize::from(input.cell)] = *joins.tables[ty as usize].birth(entry);
            }
        }
        if node.width > node.source.facts {
            copy_tokens(joins, node, entries, id);
        }
        joins.garbage.debt += 1;
        *self = Self { latest: Some(id), len: self.len + 1 };
        Ok(id)
    }

    /// Gives each to `admit`, the last found first, once there is room to list them all.
    #[inline(always)]
    pub fn commit(
        mut self,
        joins: &mut Joins,
        node: &Node,
        mut admit: impl FnMut(&mut Joins, RowId),
    ) -> Result<(), Full> {
        if self.len > 0 {
            let has_room = (node.rule.is_some() || joins.logs.reserve(self.len))
                && (node.negation.is_none() || joins.chains.reserve(self.len));
            has_room.then_some(()).ok_or(Full)?;
            count(joins, node.source.id, Count::Tokens, self.len);
        }
        while let Some(id) = self.latest {
            self.latest = joins.rows.earlier(id);
            joins.rows[id].state = State::Undecided;
            if joins.recalls.is_indexing() {
                recall::index(joins, id);
            }
            admit(joins, id);
        }
        Ok(())
    }
}

#[inline(never)]
fn copy_tokens(joins: &mut Joins, node: &Node, entries: &[u32], id: RowId) {
    for (input, &token) in
        node.inputs.iter().zip(entries).filter(|(input, _)| input.source.ty.is_none() && input.source.facts > 0)
    {
        joins.rows.copy_facts(RowId(token), id, input.column.into());
    }
}

/// Makes a live row a new match: a token for the nodes that read it, or an activation.
#[inline(always)]
pub(super) fn open(joins: &mut Joins, node: &Node, id: RowId) {
    let tick = joins.tick.advance();
    open_as_of(joins, node, Entry { tick, id: id.0 });
}

/// The same, for a row that is to have a given tick.
#[inline(always)]
pub(super) fn open_as_of(joins: &mut Joins, node: &Node, entry: Entry) {
    let row = &mut joins.rows[RowId(entry.id)];
    debug_assert!(matches!(row.state, State::Undecided | State::Blocked));
    (row.state, row.tick) = (State::Open, entry.tick);
    log(joins, node.source.id, &node.readers, entry);
    if let Some(rule) = node.rule {
        if !joins.recalls.is_empty() {
            recall::note_arrival(joins, rule, entry);
        }
        queue(joins, RowId(entry.id));
    }
}

/// Puts an activation in its rule's heap.
#[inline(always)]
pub(super) fn queue(joins: &mut Joins, id: RowId) {
    let node = joins.rows[id].node;
    joins.rows.push(&mut joins.nodes[node as usize].heap, id);
    joins.schedule.set_queued(node, true);
}

/// Has a live row fail its negation, which outdates all that was made from it.
#[inline]
pub(super) fn block(joins: &mut Joins, node: &Node, id: RowId) {
    if matches!(joins.rows[id].state, State::Open | State::Fired) {
        joins.memories[node.source.id as usize].count -= 1;
        if node.rule.is_none() {
            recall::before_change(joins, Premise::Token(id), Fields::NONE);
            joins.outdated = joins.tick;
            // Its entries in the indexes of other nodes are now out of date.
            joins.garbage.debt += 1;
        }
    }
    let (tick, row) = (joins.tick.advance(), &mut joins.rows[id]);
    (row.tick, row.state) = (tick, State::Blocked);
}
