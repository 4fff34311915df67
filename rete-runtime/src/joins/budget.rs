//! Decides when a node switches from direct loops to beta memories.
//!
//! A join of many patterns, or a product of one with small parts, starts with none, since most would cost more than
//! they save. Each new entry and each row allows it some steps, and what it walks beyond those is *waste*. Once that is
//! about what the beta memories would cost to fill, the turn is abandoned. From then on the node reads stored tokens, as
//! in a textbook Rete.

use core::mem;

use super::{Full, IS_TIGHT, Joins, memory::count_new, program::Node, store::Tick};

/// The steps that cost as much as to store a token.
const ALLOWANCE: u64 = if IS_TIGHT { 4 } else { 16 };

/// From so many of its first inputs, a join with beta memories would take the same steps.
pub(super) const UNCOUNTED: u32 = 2;

/// How far one turn may go, in the matcher's count of work.
pub(super) struct Budget {
    /// The count at which it is next reviewed, or 0 once it has run out.
    limit: u64,
    start: u64,
    /// How many of the turn's rows earn an allowance, unless all do. Each of the others is charged one.
    earning_rows: Option<u32>,
    /// Of the node's inputs, once they have been counted.
    new_entries: Option<u32>,
}

impl Budget {
    pub const UNLIMITED: Self = Self { limit: u64::MAX, start: 0, earning_rows: None, new_entries: None };

    #[inline(always)]
    pub fn new(joins: &Joins) -> Self {
        let start = joins.settings.work;
        Self { limit: start + ALLOWANCE, start, earning_rows: None, new_entries: None }
    }

    /// Fails if it has run out, when the turn has found so many rows.
    #[inline(always)]
    pub fn check(&mut self, joins: &Joins, node: &Node, rows: usize) -> Result<(), Full> {
        if joins.settings.work <= self.limit { Ok(()) } else { self.review(joins, node, rows) }
    }

    #[inline(never)]
    fn review(&mut self, joins: &Joins, node: &Node, rows: usize) -> Result<(), Full> {
        let progress = &joins.nodes[node.id];
        if node.stored.is_none() || progress.uses_beta {
            self.limit = u64::MAX;
            return Ok(());
        }
        let inputs = node.way.joined_inputs();
        self.new_entries.get_or_insert_with(|| count_new(joins, inputs, progress.ran));
        let tolerated = 16 * ALLOWANCE + u64::from(count_new(joins, inputs, Tick::START)) / 2;
        let Ok(left) = u64::try_from(tolerated as i64 - i64::from(progress.waste) - self.waste(joins, rows)) else {
            self.exhaust();
            return Err(Full);
        };
        // Each step may also find a charged row, so the review then comes sooner.
        self.limit = joins.settings.work + if self.earning_rows.is_some() { left / (ALLOWANCE + 1) } else { left };
        Ok(())
    }

    /// Stops counting steps, and gives what [`resume`](Self::resume) needs to go on.
    #[inline(always)]
    pub fn pause(&mut self, joins: &Joins) -> (u64, u64) {
        (mem::replace(&mut self.limit, u64::MAX), joins.settings.work)
    }

    #[inline(always)]
    pub fn resume(&mut self, joins: &Joins, (limit, paused): (u64, u64)) {
        let uncounted = joins.settings.work - paused;
        (self.start, self.limit) = (self.start + uncounted, limit.saturating_add(uncounted));
    }

    /// Fails if so many more charged rows would exhaust it.
    pub fn foresee(&mut self, joins: &Joins, node: &Node, rows: u32) -> Result<(), Full> {
        self.review(joins, node, self.earning_rows.unwrap_or(0) as usize + rows as usize)?;
        self.limit = joins.settings.work + 1;
        Ok(())
    }

    /// The steps so far, less those that were earned.
    fn waste(&self, joins: &Joins, rows: usize) -> i64 {
        let earning = self.earning_rows.map_or(rows as i64, i64::from);
        let allowances = i64::from(self.new_entries.unwrap_or(0)) + earning - (rows as i64 - earning);
        (joins.settings.work - self.start) as i64 - ALLOWANCE as i64 * allowances
    }

    /// Adds what a turn has wasted to its node's account. One that was too short for a review pays a little back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn settle(&self, joins: &mut Joins, node: &Node, rows: usize) {
        let waste = if self.new_entries.is_some() { self.waste(joins, rows) } else { -(ALLOWANCE as i64 / 2) };
        let account = &mut joins.nodes[node.id].waste;
        *account = (i64::from(*account) + waste).clamp(0, u32::MAX.into()) as u32;
    }

    /// Has each row after so many cost an allowance, and not earn one.
    #[inline]
    pub fn charge_for_rows(&mut self, rows: usize) {
        if self.earning_rows.is_none() {
            (self.earning_rows, self.limit) = (Some(rows as u32), self.start + ALLOWANCE);
        }
    }

    pub fn exhaust(&mut self) {
        self.limit = 0;
    }

    pub fn is_exhausted(&self) -> bool {
        self.limit == 0
    }
}

/// Has a node read beta memories from its next turn on. It keeps the rows that it has.
pub(super) fn wake_beta_memories(joins: &mut Joins, node: &Node) {
    let progress = &mut joins.nodes[node.id];
    progress.uses_beta = true;
    joins.switched_after.entry(node.id).or_default().beta = if progress.restarts { Tick::START } else { progress.ran };
    for &woken in node.stored.iter().flat_map(|stored| &stored.nodes) {
        joins.schedule.set_dormant(woken, false);
        joins.schedule.set_behind(woken, true);
    }
}
