//! Decides when a node takes to its beta memories.
//!
//! A join of many patterns, or a product of one with small parts, starts with none, since most would cost more than
//! they save. That lasts while each turn walks no more than a multiple of its new entries and of the rows that it finds.
//! The first that walks further is abandoned, and from then on the node reads stored tokens, as in a textbook Rete.

use super::{
    Full, Joins,
    memory::logged,
    program::{Node, Operand},
    search::SMALL,
    store::Tick,
};

/// The steps that a new entry pays for, or a row that a beta memory would not have saved.
const ALLOWANCE: u64 = 2 * SMALL as u64;

/// How far one turn may go, in the matcher's count of work.
pub(super) struct Budget {
    /// It is worked out anew only when this is passed. 0 once it has run out.
    limit: u64,
    start: u64,
    /// How many of the turn's rows pay their way, unless all do. Each of the others costs an allowance.
    paying_rows: Option<usize>,
    /// Of the node's inputs, once they have been counted.
    new_entries: Option<u64>,
}

impl Budget {
    #[inline(always)]
    pub fn new(joins: &Joins) -> Self {
        let start = joins.settings.work;
        Self { limit: start + 2 * ALLOWANCE, start, paying_rows: None, new_entries: None }
    }

    /// Fails if it has run out, when the turn has found so many rows.
    #[inline(always)]
    pub fn check(&mut self, joins: &Joins, node: &Node, rows: usize) -> Result<(), Full> {
        if joins.settings.work <= self.limit { Ok(()) } else { self.review(joins, node, rows) }
    }

    #[cold]
    fn review(&mut self, joins: &Joins, node: &Node, rows: usize) -> Result<(), Full> {
        let progress = &joins.nodes[node.id];
        if node.stored.is_none() || progress.is_storing {
            self.limit = u64::MAX;
            return Ok(());
        }
        let new_entries = *self.new_entries.get_or_insert_with(|| {
            let new = |Operand { source, .. }: &Operand| match progress.ran {
                Tick::START => joins.memories[source.id].count.into(),
                ran => logged(joins, source, ran).count() as u64,
            };
            node.way.joined_inputs().iter().map(new).sum()
        });
        let paying = self.paying_rows.unwrap_or(rows);
        let allowances = (2 + new_entries + paying as u64).saturating_sub((rows - paying) as u64);
        // Rows that cost can use it up at any time, so they are looked at often.
        let most = if self.paying_rows.is_some() { joins.settings.work + ALLOWANCE } else { u64::MAX };
        self.limit = most.min(self.start + ALLOWANCE * allowances);
        if joins.settings.work > self.limit {
            self.exhaust();
            return Err(Full);
        }
        Ok(())
    }

    /// Has each row after so many cost, and not pay.
    #[inline]
    pub fn charge_for_rows(&mut self, rows: usize) {
        if self.paying_rows.is_none() {
            (self.paying_rows, self.limit) = (Some(rows), self.start + 2 * ALLOWANCE);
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
    progress.is_storing = true;
    joins.stored_since.insert(node.id, progress.ran);
    for &woken in node.stored.iter().flat_map(|stored| &stored.nodes) {
        joins.schedule.set_dormant(woken, false);
        joins.schedule.set_behind(woken, true);
    }
}
