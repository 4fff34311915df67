//! Multiplies the parts of a rule that share no variable, only as far as the next firing needs.
//!
//! A match belongs to its newest entry, the *seed*. The seeds of an input get all their rows at once if each has few, or
//! if there is *credit* for them: one row for each entry that has come. Else a seed gets one row, a *cursor*, which makes
//! the next in firing order when it is on top of the heap and has fired or ended. Cursors that wait at the same entries
//! go on as one `convoy`.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{
    Full, Joins, SMALL, convoy,
    memory::{births, drop_outdated, is_current, is_live, logged},
    program::{Node, Operand, Source, Way},
    recall::Known,
    row::{self, Found},
    search::with_view,
    store::{Bucket, Cursor, Direction, Entry, RowId, State, Tick, View, ViewOf},
};

/// An entry, and the input that it is of.
#[derive(Clone, Copy)]
struct Seed(usize, Entry);

impl Seed {
    /// Whether the rows with this entry of an input belong to the seed, as far as that goes.
    #[inline]
    fn owns(self, input: usize, entry: Entry) -> bool {
        (entry.tick, self.0) <= (self.1.tick, input)
    }
}

/// Makes the rows, or the cursors, of all new seeds. If this fails it has no effect.
#[inline(always)]
pub(super) fn multiply(joins: &mut Joins, node: &'static Node, since: Tick) -> Result<(), Full> {
    let mut product = Product::new(node);
    let (mut size, mut last_with_news) = (1_usize, 0);
    for (at, input) in product.way.inputs.iter().enumerate() {
        let log = &joins.memories[input.source.id].log;
        size = size.saturating_mul(log.len());
        last_with_news = if log.has_after(since) { at } else { last_with_news };
    }
    if size > SMALL && !product.has_few_rows_for_each_new_entry(joins, since) {
        return multiply_by_seeds(joins, product, since);
    }
    product.add_new(joins, 0, last_with_news, since)?;
    if product.found.len() > 0 { row::open_all(joins, node, &product.found) } else { Ok(()) }
}

#[inline(never)]
fn multiply_by_seeds(joins: &mut Joins, mut product: Product, since: Tick) -> Result<(), Full> {
    let (known, node, mut convoys) = (Known::of(joins, product.node), product.node, Vec::new());
    let (inputs, mut credit) = (&product.way.inputs, joins.nodes[node.id].credit as usize);
    // The tokens of a beta memory that has just woken are no news.
    let has_woken = joins.nodes[node.id].uses_beta && joins.switched_after[&node.id] == since;
    for input in inputs {
        if joins.memories[input.source.id].log.len() > 1 && !has_woken {
            credit += logged(joins, &input.source, since).count();
        }
    }
    for (at, input) in inputs.iter().enumerate() {
        if !joins.memories[input.source.id].log.has_after(since) {
            continue;
        }
        let others =
            || inputs.iter().enumerate().filter(move |&(other, _)| other != at).map(|(_, other)| &other.source);
        let size = others().map(|other| joins.memories[other.id].count as usize).fold(1, usize::saturating_mul);
        // A seed from before all entries of another input has no row of its own.
        let since = others().filter_map(|other| first_tick(joins, other, since)).fold(since, Tick::max);
        let cost = if size <= SMALL { 0 } else { size.saturating_mul(logged(joins, &input.source, since).count()) };
        let is_eager = cost <= credit;
        if is_eager {
            credit -= cost;
            others().for_each(|other| drop_outdated(joins, other));
        }
        let (mut rest, mut waiting) = (joins.memories[input.source.id].log, SmallVec::<[Entry; 2]>::new());
        while let Some(entry) = rest.step(&joins.logs, since).filter(|_| size > 0) {
            if !is_current(joins, &input.source, entry) {
                continue;
            }
            // What a rule has to recall cannot wait behind a cursor.
            if is_eager || known.as_ref().is_some_and(|known| known.has(joins, input, entry.id)) {
                product.extend(joins, Seed(at, entry), 0)?;
            } else {
                waiting.try_reserve(1).map_err(|_| Full)?;
                waiting.push(entry);
            }
        }
        // They all start at the same entries, so the cursor of the oldest stands for them.
        let place = |entry: Entry| (births(joins, &input.source, entry.id), entry.tick);
        let Some(oldest) = (0..waiting.len()).min_by_key(|&at| place(waiting[at])) else { continue };
        if let Some(leader) = product.add_cursor(joins, Seed(at, waiting.swap_remove(oldest)), None)?
            && !waiting.is_empty()
        {
            convoys.push((leader, convoy::of(joins, &input.source, &waiting)));
        }
    }
    product.commit(joins)?;
    convoys.into_iter().for_each(|(leader, convoy)| convoy::attach(joins, leader, convoy));
    let entries = || inputs.iter().map(|input| joins.memories[input.source.id].count).max().unwrap_or(0);
    joins.nodes[node.id].credit = if credit == 0 { 0 } else { credit.min(entries() as usize) as u32 };
    Ok(())
}

/// The tick before that of the first entry of a memory, if all came after another.
fn first_tick(joins: &Joins, source: &Source, since: Tick) -> Option<Tick> {
    let new = logged(joins, source, since).zip(1..).last();
    new.filter(|&(_, count)| count == joins.memories[source.id].log.len()).map(|(first, _)| first.tick.before())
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
    #[inline]
    fn new(node: &'static Node) -> Self {
        Self { node, way: node.fullest_way(), found: Found::default(), tuple: zeros(node.fullest_way().inputs.len()) }
    }

    /// Whether all inputs but the largest have one entry, which is old unless all are new.
    #[inline(never)]
    fn has_few_rows_for_each_new_entry(&self, joins: &Joins, since: Tick) -> bool {
        let logs = self.way.inputs.iter().map(|input| &joins.memories[input.source.id].log);
        logs.filter(|log| log.len() > 1 || since != Tick::START && log.has_after(since)).count() == 1
    }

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

    /// Adds all rows of a seed that have the entries which the tuple has for the inputs before this one.
    fn extend(&mut self, joins: &mut Joins, seed: Seed, mut at: usize) -> Result<(), Full> {
        if at == seed.0 {
            self.tuple[at] = seed.1.id;
            at += 1;
        }
        let Some(input) = self.way.inputs.get(at) else {
            return self.found.add(joins, self.node, self.way, &self.tuple);
        };
        let mut rest = joins.memories[input.source.id].log;
        while let Some(entry) = rest.step(&joins.logs, Tick::START) {
            if seed.owns(at, entry) && is_current(joins, &input.source, entry) {
                self.tuple[at] = entry.id;
                self.extend(joins, seed, at + 1)?;
            }
        }
        Ok(())
    }

    /// Adds the first row with a seed whose births come after these, if any are given.
    fn add_cursor(&mut self, joins: &mut Joins, seed: Seed, after: Option<&[u64]>) -> Result<Option<RowId>, Full> {
        let Some(is_own) = self.complete(joins, seed, 0, after) else { return Ok(None) };
        let id = self.found.add_as_of(joins, self.node, self.way, &self.tuple, seed.1.tick)?;
        let is_own = is_own && !row::was_found_before(joins, self.node, id);
        joins.rows[id].cursor = Some(Cursor { seed: seed.0 as u16, is_own });
        Ok(Some(id))
    }

    /// Fills the tuple from one input on, with the first entries whose births come after these. Gives whether the seed
    /// owns all of them.
    fn complete(&mut self, joins: &mut Joins, seed: Seed, at: usize, after: Option<&[u64]>) -> Option<bool> {
        let Some(source) = self.way.inputs.get(at).map(|input| &input.source) else {
            return after.is_none().then_some(true);
        };
        let (own, rest) = after.map(|births| births.split_at(source.facts.into())).unzip();
        // The entry that the tuple had may have more to come with it. Any later one starts the others afresh.
        for is_strict in [false, true] {
            let entry = if at == seed.0 {
                Some(seed.1).filter(|_| !is_strict)
            } else {
                first_from(joins, source, own, is_strict)
            }?;
            let is_same = own == Some(births(joins, source, entry.id));
            self.tuple[at] = entry.id;
            match self.complete(joins, seed, at + 1, rest.filter(|_| is_same)) {
                None if is_same => {}
                completed => return completed.map(|is_own| is_own && seed.owns(at, entry)),
            }
        }
        None
    }

    #[inline]
    fn commit(&self, joins: &mut Joins) -> Result<(), Full> {
        self.found.commit(joins, self.node, |joins, id| {
            if joins.rows[id].cursor.is_none_or(|cursor| cursor.is_own) {
                return row::open_as_of(joins, self.node, Entry { tick: joins.rows[id].tick, id: id.0 });
            }
            // It is a newer seed's row, and only keeps this one's place. To pass over all those now could cost the product.
            joins.rows[id].state = State::Blocked;
            row::queue(joins, self.node.id, id);
        })
    }
}

/// Whether a row is a cursor that has more rows to make.
pub(super) fn is_cursor(joins: &Joins, id: RowId) -> bool {
    let has_seed = convoy::seed(joins, id).is_some_and(|(input, entry)| is_current(joins, &input.source, entry));
    (has_seed || joins.convoys.contains_key(&id.0)) && !joins.is_asleep(joins.program.node(joins.rows[id].node))
}

/// Has the cursor on top of a heap hand over to the next row of its seed, and to the first of its followers.
#[cold]
pub(super) fn advance(joins: &mut Joins, id: RowId) -> Result<(), Full> {
    let (Some(cursor), Some((input, entry))) = (joins.rows[id].cursor, convoy::seed(joins, id)) else { return Ok(()) };
    let (node, at) = (joins.program.node(joins.rows[id].node), usize::from(cursor.seed));
    let mut births = SmallVec::<[u64; 8]>::from_slice(joins.rows.births(id));
    joins.settings.work += 1;
    let is_stranded =
        input.source.facts > 0 && !is_live(joins, id) && has_lost(joins, &node.fullest_way().inputs[..at], &births);
    if is_stranded {
        convoy::gather(joins, id, input);
    }
    let mut product = Product::new(node);
    let next = match is_current(joins, &input.source, entry) {
        true => product.add_cursor(joins, Seed(at, entry), Some(&births))?,
        false => None,
    };
    // The followers stay behind a cursor only while they have nothing to match where it was.
    let mut leader = next.filter(|_| is_stranded);
    let promoted = if leader.is_none() { convoy::first(joins, id, input) } else { None };
    if let Some(follower) = promoted {
        // No entry has these births, so the inputs after the seed start afresh.
        births[convoy::columns(input)].fill(u64::MAX);
        leader = product.add_cursor(joins, Seed(at, follower), Some(&births))?;
    }
    product.commit(joins)?;
    if let (Some(mut followers), Some(leader)) = (joins.convoys.remove(&id.0), leader) {
        if promoted.is_some() {
            followers.pop_first();
        }
        convoy::attach(joins, leader, followers);
    }
    joins.rows[id].cursor = None;
    Ok(())
}

/// Whether one of these inputs no longer has the facts that a row with these births has of it.
fn has_lost(joins: &mut Joins, inputs: &[Operand], row: &[u64]) -> bool {
    inputs.iter().any(|input| {
        let own = &row[convoy::columns(input)];
        let first = first_from(joins, &input.source, Some(own), false);
        first.is_none_or(|entry| births(joins, &input.source, entry.id) != own)
    })
}

/// The oldest entry of a memory that is not older than these births, or if `is_strict` is younger.
fn first_from(joins: &mut Joins, source: &Source, from: Option<&[u64]>, is_strict: bool) -> Option<Entry> {
    let make = |joins: &Joins| {
        let log = joins.memories[source.id].log;
        View::new(log.after(&joins.logs, Tick::START).collect(), log.len())
    };
    with_view(joins, (source.id, ViewOf::Log, Bucket::NONE), make, |joins, view| {
        let (is_current, births) =
            (|entry| is_current(joins, source, entry), |entry: Entry| births(joins, source, entry.id));
        view.sort(&is_current, |a, b| births(a) <= births(b));
        let is_lower =
            |entry| from.is_some_and(|from| if is_strict { births(entry) <= from } else { births(entry) < from });
        view.find(&is_current, is_lower, Direction::Up, |_| true)
    })
}
