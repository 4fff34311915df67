//! Runs the generated loops of a join, and keeps what they find.
//!
//! Each input in turn gives *seeds*: its entries since the join last ran. The inputs before it offer only older
//! entries, so each new row is found once.

use super::{
    Code, Full, Joins, index,
    memory::{count, is_current, logged},
    negation, product,
    program::{Node, Probe},
    row::{self, Found},
    search::{Ages, SMALL, Search, copy_slots},
    semijoin,
    store::{Entry, List, RowId, Tick},
};
use crate::matcher::Count;

/// One turn of a join, as its generated loops see it.
pub struct Turn<'a> {
    joins: &'a mut Joins,
    code: &'a dyn Code,
    node: &'static Node,
    since: Tick,
    /// A bit for each input whose seeds are to be joined.
    seeded: u32,
    /// Those of them that have been.
    done: u32,
    found: Found,
}

/// The entries that one loop has yet to take: those above this height of the stack.
#[derive(Clone, Copy)]
pub struct Loop(usize);

impl Turn<'_> {
    /// What tests are given.
    #[inline]
    #[must_use]
    pub fn joins(&self) -> &Joins {
        self.joins
    }

    /// Whether the join has had no turn before.
    #[inline]
    #[must_use]
    pub fn is_first(&self) -> bool {
        self.since == Tick::START
    }

    /// The new entries of an input.
    #[inline]
    pub fn seeds(&mut self, input: u32) -> Loop {
        if self.seeded >> input & 1 != 0 {
            self.push_seeds(input);
        }
        Loop(0)
    }

    fn push_seeds(&mut self, input: u32) {
        let (joins, source) = (&mut *self.joins, &self.node.inputs[input as usize].source);
        self.done = self.seeded & ((1 << input) - 1);
        let mut rest = joins.memories[source.id as usize].log;
        // The oldest come out first, and their rows reach the heap last, which leaves that in order.
        while let Some(entry) = joins.logs.step(&mut rest).filter(|entry| entry.tick > self.since) {
            if is_current(joins, source, entry) {
                joins.scratch.stack.push(entry.id);
            }
        }
    }

    /// The entries that a probe finds for the slots so far. They have yet to be tested.
    ///
    /// # Errors
    /// If there is no room for its index.
    pub fn search(&mut self, number: u32, row: &[u32]) -> Result<Loop, Full> {
        let (joins, probe) = (&mut *self.joins, &self.node.probes[number as usize]);
        let start = joins.scratch.stack.len();
        if let Some(bucket) = index::bucket(joins, self.code, probe, row)? {
            let ages = if self.done >> probe.position & 1 != 0 { Ages::Until(self.since) } else { Ages::All };
            let search = Search { probe, bucket, row, ages };
            if probe.partners.is_empty() || joins.buckets[(bucket, probe.index.list)].len() <= SMALL {
                search.push_all(joins, self.code);
            } else {
                semijoin::push_all(joins, self.code, self.node, number, search)?;
            }
            count(joins, self.node.source.id, Count::Tests, joins.scratch.stack.len() - start);
        }
        Ok(Loop(start))
    }

    /// The next entry of a loop.
    #[inline]
    pub fn next(&mut self, Loop(start): Loop) -> Option<u32> {
        let stack = &mut self.joins.scratch.stack;
        if stack.len() > start { stack.pop() } else { None }
    }

    /// The slots of the facts in a token.
    #[inline]
    #[must_use]
    pub fn slots<const N: usize>(&self, token: u32) -> [u32; N] {
        let slots = self.joins.rows.slots(RowId(token));
        core::array::from_fn(|column| slots[column])
    }

    /// Notes a new row, by its entry of each input.
    ///
    /// # Errors
    /// If there is no room for it.
    #[inline(never)]
    pub fn matched<const N: usize>(&mut self, entries: [u32; N]) -> Result<(), Full> {
        self.found.add(self.joins, self.node, &entries, self.joins.tick).map(drop)
    }
}

/// Has a node that is behind catch up. If this fails it has no effect.
#[inline(always)]
pub(super) fn take(joins: &mut Joins, code: &dyn Code, node: &'static Node) -> Result<(), Full> {
    joins.busy = Some(node.source.id);
    let since = joins.nodes[node.id as usize].ran;
    match node.trigger {
        Some(trigger) => run(joins, code, node, trigger, since)?,
        None => product::multiply(joins, node, since)?,
    }
    joins.nodes[node.id as usize].ran = joins.tick;
    joins.schedule.set_behind(node.id, false);
    Ok(())
}

fn run(joins: &mut Joins, code: &dyn Code, node: &'static Node, trigger: u32, since: Tick) -> Result<(), Full> {
    let mut seeded = 0_u32;
    for (input, position) in node.inputs.iter().zip(0..) {
        seeded |= u32::from(logged(joins, &input.source, since).next().is_some()) << position;
    }
    let has_parent = node.width > node.source.facts;
    if seeded & seeded.wrapping_sub(1) != 0 {
        seeded = fewest_seeds(joins, node, since, has_parent).unwrap_or(seeded);
    }
    if !joins.semijoins.is_empty() {
        semijoin::add_candidates(joins, code, node, since)?;
    }
    joins.scratch.stack.clear();
    let mut turn = Turn { joins, code, node, since, seeded, done: 0, found: Found::default() };
    code.trigger(trigger, &mut turn)?;
    let found = turn.found;

    let reverse = node.probes.last().filter(|_| has_parent);
    reverse.map_or(Ok(()), |probe| hash_tokens(joins, code, probe, since, found.len()))?;
    let mut undecided = List::default();
    found.commit(joins, node, |joins, id| match node.negation {
        Some(_) => joins.chains.push(&mut undecided, Entry { tick: joins.tick, id: id.0 }),
        None => row::open(joins, node, id),
    })?;
    negation::doubt(joins, undecided, false);
    while let Some(probe) = reverse
        && let Some((token, bucket)) = joins.scratch.tokens.pop()
    {
        index::file_row(joins, probe, bucket, token);
    }
    Ok(())
}

/// The bit of the smallest input, if all of its entries are new. It then leads to every row, and no other has to.
#[inline(never)]
fn fewest_seeds(joins: &Joins, node: &Node, since: Tick, has_parent: bool) -> Option<u32> {
    // New tokens are not in their index until the turn has ended.
    let inputs = node.inputs.iter().take(if has_parent { 1 } else { usize::MAX });
    let (count, position, source) = inputs
        .zip(0_u32..)
        .map(|(input, at)| (joins.memories[input.source.id as usize].count, at, &input.source))
        .min_by_key(|&(count, ..)| count)?;
    let new = logged(joins, source, since).filter(|&entry| is_current(joins, source, entry));
    (new.count() == count as usize).then_some(1 << position)
}

/// Lists the new tokens of a join's parent, with their buckets in the index through which its facts are to find them.
#[inline(never)]
fn hash_tokens(joins: &mut Joins, code: &dyn Code, probe: &Probe, since: Tick, rows: usize) -> Result<(), Full> {
    joins.scratch.tokens.clear();
    let mut rest = joins.memories[probe.source.id as usize].log;
    while let Some(token) = joins.logs.step(&mut rest).filter(|token| token.tick > since) {
        if is_current(joins, &probe.source, token) {
            let bucket = index::home(joins, code, &probe.index, &copy_slots(joins, RowId(token.id)))?;
            joins.scratch.tokens.try_reserve(1).map_err(|_| Full)?;
            joins.scratch.tokens.push((token, bucket));
        }
    }
    joins.chains.reserve(joins.scratch.tokens.len() + rows).then_some(()).ok_or(Full)
}
