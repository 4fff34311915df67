//! Makes rows, and opens and blocks them.

use super::{
    Full, Joins,
    memory::{count, count_rows, is_unchanged, log},
    plan::Timer,
    program::{Check, Column, Node, Operand, Outlet, Way},
    progress::Switches,
    recall::{self, Subject},
    store::{Entry, Fields, Premise, RowId, Rows, State, Tables, Tick, Word, to_word},
    watch,
};
use crate::{matcher::Count, plan::NodeId};

/// How many more rows the limit on memory allows.
#[inline]
pub(super) fn room(joins: &Joins) -> usize {
    // A rule that was disabled for taking all the room must not go on failing the others.
    let limit = joins.settings.limit.saturating_add(joins.garbage.paused_rows);
    limit.saturating_sub(joins.fact_count + joins.settings.future_facts + held(joins))
}

/// How many matches are stored, in one form or another.
#[inline]
pub(super) fn held(joins: &Joins) -> usize {
    joins.rows.len()
        + joins.recalls.mark_count
        + joins.member_count
        + joins.inferences.derivations.len()
        + joins.cursors.len()
        + joins.bars.len()
}

/// Counts a row that is about to be made.
#[inline(always)]
fn claim_room(joins: &mut Joins) -> Result<(), Full> {
    joins.garbage.debt += 1;
    if room(joins) == 0 { Err(Full) } else { Ok(()) }
}

/// The rows that one turn of a node has found. They have no effect until it has found all, and if it fails before
/// that they are garbage.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    latest: Option<RowId>,
    len: usize,
}

impl Found {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn latest(&self) -> Option<RowId> {
        self.latest
    }

    #[inline(always)]
    fn begin<'a>(&mut self, rows: &'a mut Rows, node: &Node, tick: Tick) -> Result<(RowId, &'a mut [u32]), Full> {
        let row = rows.add(node.id, tick, node.shape, self.latest).ok_or(Full)?;
        *self = Self { latest: Some(row.0), len: self.len + 1 };
        Ok(row)
    }

    /// Adds a row that begins with these columns, and gives its cells.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add_slots<'a, const N: usize>(
        &mut self,
        joins: &'a mut Joins,
        node: &Node,
        slots: &[u32; N],
    ) -> Result<&'a mut [u32], Full> {
        claim_room(joins)?;
        let (_, cells) = self.begin(&mut joins.rows, node, joins.tick)?;
        cells[..N].copy_from_slice(slots);
        if node.has_births {
            let words = cells[node.shape.cells.into()..].as_chunks_mut().0;
            write_births(&joins.tables, &node.columns[..N], slots, &mut words[..N]);
        }
        Ok(cells)
    }

    /// Adds a row that is made of one entry of each of a way's inputs, unless its node has it already.
    #[inline(always)]
    pub fn add(&mut self, joins: &mut Joins, node: &Node, way: &Way, entries: &[u32]) -> Result<(), Full> {
        let (before, id) = (*self, self.add_any(joins, node, way, entries)?);
        if (joins.nodes[node.id].uses_beta || joins.nodes[node.id].has_valves)
            && was_found_before(joins, (node, way), entries, id)
        {
            *self = before;
            joins.garbage.debt -= 1;
            joins.rows.reuse(id);
        }
        Ok(())
    }

    /// Adds such a row in any case. Any columns that its node adds have yet to be filled.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add_any(&mut self, joins: &mut Joins, node: &Node, way: &Way, entries: &[u32]) -> Result<RowId, Full> {
        claim_room(joins)?;
        let ((id, cells), mut has_tokens) = (self.begin(&mut joins.rows, node, joins.tick)?, false);
        for (input, &entry) in way.inputs.iter().zip(entries) {
            match input.source.ty {
                Some(_) => cells[usize::from(input.column)] = entry,
                None => has_tokens = true,
            }
        }
        if has_tokens {
            copy_tokens(joins, way, entries, id);
        }
        if node.has_births {
            let (slots, words) = joins.rows.split_mut(id);
            write_births(&joins.tables, &node.columns, slots, words);
        }
        Ok(id)
    }

    /// Gives each to `admit`, the last found first, once there is room to list them all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn commit(
        mut self,
        joins: &mut Joins,
        node: &Node,
        mut admit: impl FnMut(&mut Joins, RowId),
    ) -> Result<(), Full> {
        (node.rule.is_some() || joins.logs.reserve(self.len)).then_some(()).ok_or(Full)?;
        count(joins, node.source.id, Count::Tokens, self.len);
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

/// Gives a row of plain facts its key.
#[inline(always)]
fn write_births(tables: &Tables, columns: &[Column], slots: &[u32], words: &mut [Word]) {
    for ((word, column), &slot) in words.iter_mut().zip(columns).zip(slots) {
        *word = to_word(*tables[column.ty].birth(slot));
    }
}

/// Opens all that a turn has found.
#[inline(always)]
pub(super) fn open_all(joins: &mut Joins, node: &Node, found: &Found) -> Result<(), Full> {
    let (tick, progress) = (joins.tick.advance(), &mut joins.nodes[node.id]);
    let is_plain = node.outlet == Outlet::Agenda && joins.recalls.is_empty() && !joins.recalls.is_indexing()
        || node.outlet == Outlet::Heads;
    let Some(latest) = found.latest.filter(|_| is_plain) else { return open_each(joins, node, found, tick) };
    joins.rows.push_found(&mut progress.heap, latest, tick);
    count_rows(joins, node, found.len as i32);
    joins.schedule.set_queued(node.id, true);
    count(joins, node.source.id, Count::Tokens, found.len);
    Ok(())
}

#[inline(never)]
fn open_each(joins: &mut Joins, node: &Node, found: &Found, tick: Tick) -> Result<(), Full> {
    recall::expect_arrivals(joins, node, found.len)?;
    found.commit(joins, node, |joins, id| open_as_of(joins, node, Entry { tick, id: id.0 }))
}

/// Whether a new row is one that its node had found before it switched to beta memories or valves.
#[inline(never)]
fn was_found_before(joins: &Joins, (node, way): (&Node, &Way), entries: &[u32], id: RowId) -> bool {
    let Switches { beta, valves } = joins.switched_after[&node.id];
    // A cursor makes late tokens of old facts. So does a beta memory, but their rows were made without it.
    let were_there = |tick: Tick, woken: &[NodeId]| {
        way.inputs.iter().zip(entries).all(|(Operand { source, .. }, &id)| {
            source.ty.is_some() || woken.contains(&source.node) || joins.rows[RowId(id)].tick <= tick
        })
    };
    let switches = [(beta, node.stored.as_ref().map_or(&[][..], |stored| &stored.nodes[..])), (valves, &[])];
    let ticks = switches.into_iter().filter(|&(tick, woken)| were_there(tick, woken)).map(|(tick, _)| tick);
    ticks.max().is_some_and(|tick| is_unchanged(joins, id, tick))
}

#[inline(never)]
fn copy_tokens(joins: &mut Joins, way: &Way, entries: &[u32], id: RowId) {
    for (input, &token) in way.inputs.iter().zip(entries).filter(|(input, _)| input.source.ty.is_none()) {
        joins.rows.copy_token(RowId(token), id, input.column, input.cell);
    }
}

/// Opens or blocks a live row, unless its last condition is as it was.
#[inline(always)]
pub(super) fn set_passing(joins: &mut Joins, node: &Node, id: RowId, passes: bool) {
    match (passes, joins.rows[id].state) {
        (true, State::Open | State::Fired) | (false, State::Blocked) => {}
        (true, _) => open(joins, node, id),
        (false, _) => block(joins, node, id),
    }
}

#[inline(never)]
fn open(joins: &mut Joins, node: &Node, id: RowId) {
    let tick = joins.tick.advance();
    open_as_of(joins, node, Entry { tick, id: id.0 });
}

/// Makes a live row a new match, with a given tick: a token for the nodes that read it, or an activation.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn open_as_of(joins: &mut Joins, node: &Node, entry: Entry) {
    let row = &mut joins.rows[RowId(entry.id)];
    debug_assert!(matches!(row.state, State::Undecided | State::Blocked));
    (row.state, row.tick) = (State::Open, entry.tick);
    let Some(rule) = node.rule else {
        log(joins, node.source.id, node.readers, entry);
        return;
    };
    count_rows(joins, node, 1);
    let is_held = match node.outlet {
        Outlet::Heads => false,
        Outlet::Agenda if joins.recalls.is_empty() => false,
        _ => recall::note_arrival(joins, rule, entry),
    };
    if !is_held {
        queue(joins, node.id, RowId(entry.id));
    }
}

/// Puts an activation in its rule's heap.
#[inline(always)]
pub(super) fn queue(joins: &mut Joins, node: NodeId, id: RowId) {
    joins.rows.push(&mut joins.nodes[node].heap, id);
    joins.schedule.set_queued(node, true);
}

/// Frees an activation that has ended and has left its heap, unless something may still name it. Most end soon after
/// they are made, so this leaves little to a sweep.
#[inline(always)]
pub(super) fn discard(joins: &mut Joins, node: &Node, id: RowId) {
    if matches!(node.check.as_deref(), None | Some(Check::Timer(Timer { end: None, .. }))) && joins.recalls.is_at_rest()
    {
        count_rows(joins, node, -1);
        // The row may be from before the last sweep, and then the last of the debt is for something else.
        joins.garbage.debt -= usize::from(joins.garbage.debt > 1);
        joins.rows.reuse(id);
    }
}

/// Has a live row fail its last condition, which outdates all that was made from it.
#[inline]
pub(super) fn block(joins: &mut Joins, node: &Node, id: RowId) {
    let was_match = matches!(joins.rows[id].state, State::Open | State::Fired);
    if was_match {
        count_rows(joins, node, -1);
    }
    if was_match && node.rule.is_none() {
        recall::before_change(joins, Subject::Token(id), Fields::NONE);
        joins.outdated = joins.tick;
        // Its entries in the indexes of other nodes are now out of date.
        joins.garbage.debt += 1;
    }
    let (tick, row) = (joins.tick.advance(), &mut joins.rows[id]);
    (row.tick, row.state) = (tick, State::Blocked);
    if was_match && joins.watches.len() > 0 {
        watch::wake(joins, Premise::Token(id));
    }
}
