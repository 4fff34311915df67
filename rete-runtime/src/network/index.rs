//! Indexes: the right inputs of joins, filed by hash and perhaps ordered within each hash.
//!
//! A bucket lists the entries with one hash and the rows, of any join, that look for them. A new
//! entry only sends those rows back to their joins, so it costs nothing for a rule that it does not
//! concern, and nothing more for one that is asleep. A shelf holds the buckets that related indexes have for one hash.

use super::{Cycle, Network, Stop, ahead::Queue, storage::LOW};
use crate::{
    compare::Order,
    hash::{narrow, widen},
    plan::{Kind, Leaf, NodeId},
    program::{Linked, Outlet, bucket, port, shelf, state},
};

/// The progress of an entry that is in its bucket.
const FILED: u32 = 1;
const SMALL_TABLE: usize = 1 << 14;

impl Network {
    /// The bucket for the hash of a key, or the only one of an index that has no key.
    #[inline(always)]
    pub(super) fn find_bucket(&self, index: &Linked, key: Option<u64>) -> Option<u32> {
        let Some(key) = key else { return Some(index.state + state::BUCKET) };
        let ((node, offset), hash) = (index.shelf, narrow(index.shelf.0, key));
        let is_it = |&(other, shelf): &(u32, u32)| other == hash && self.arena[shelf + shelf::NODE] == node;
        self.shelves.find(widen(hash), is_it).map(|&(_, shelf)| shelf + offset)
    }

    #[inline(always)]
    pub(super) fn bucket(&mut self, index: &Linked, key: Option<u64>) -> u32 {
        self.find_bucket(index, key).unwrap_or_else(|| self.add_bucket(index, key.unwrap_or(0)))
    }

    #[inline(never)]
    fn add_bucket(&mut self, index: &Linked, key: u64) -> u32 {
        let (shape, hash) = (self.program.node(index.shelf.0), narrow(index.shelf.0, key));
        if self.shelves.len() == self.shelves.capacity() {
            self.sweep_shelves();
        }
        let new = self.arena.allocate(shape.class, shape.size);
        self.arena[new + shelf::NODE] = shape.id;
        self.shelves.insert_unique(widen(hash), (hash, new), |&(hash, _)| widen(hash));
        new + index.shelf.1
    }

    /// Empty shelves stay until the table is full, which keeps the table out of every deletion.
    #[cold]
    fn sweep_shelves(&mut self) {
        // Only a port that closes empties a bucket, so a few of those are not worth a look at each.
        if self.closed_ports > self.shelves.len() as u64 / 2 {
            self.closed_ports = 0;
            self.drop_empty_shelves();
        }
        // A small table grows fourfold, since moving its entries costs more than its room does.
        let room = if self.shelves.len() < SMALL_TABLE { 3 * self.shelves.len() } else { self.shelves.len() };
        self.shelves.reserve(room.max(48), |&(hash, _)| widen(hash));
    }

    fn drop_empty_shelves(&mut self) {
        let arena = &mut self.arena;
        self.shelves.retain(|&mut (_, shelf)| {
            let shape = self.program.node(arena[shelf + shelf::NODE]);
            // The words of an empty list or tree are 0 or its own address.
            let leads_out = |&word: &u32| word != 0 && !(shelf..shelf + shape.size).contains(&word);
            let used = arena.slice(shelf, shape.size)[shelf::BUCKETS as usize..].iter().any(leads_out);
            if !used {
                arena.free(shape.class, shelf);
            }
            used
        });
    }

    /// Sends the rows in a list back to their joins, to look at entries from `serial` on.
    #[inline]
    fn wake(&mut self, rows: u32, serial: u64) {
        while let Some(row) = self.arena.front(rows) {
            self.pend(row);
            self.arena.set_long(row + port::SEEN, serial);
        }
    }

    /// Counts an entry out of the index with this state, and gives whether it had been filed.
    #[inline(always)]
    pub(super) fn close_entry(&mut self, entry: u32, state: u32) -> bool {
        let is_filed = self.arena.progress(entry) == FILED;
        self.arena[state + state::LIVE] -= u32::from(is_filed);
        is_filed
    }

    #[inline(always)]
    pub(super) fn close_decider(&mut self, entry: u32, outlet: &Outlet) {
        if self.close_entry(entry, outlet.state) {
            self.hand_over(entry, outlet.consumer);
        }
    }

    /// Finds another entry for the rows that this one decides, or has them look again.
    fn hand_over(&mut self, entry: u32, index: NodeId) {
        let twin = match self.program.kind(index) {
            Kind::Index { same: Some(_), .. } => self.leave_twins(entry),
            _ => None,
        };
        match twin {
            Some(twin) => self.arena.splice(entry + port::DECIDES, twin + port::DECIDES),
            None => self.wake(entry + port::DECIDES, 0),
        }
    }

    /// A neighbour with the same key, which can take over all that an entry decides without a test.
    fn leave_twins(&mut self, entry: u32) -> Option<u32> {
        let (previous, next) = self.arena.neighbours(entry);
        let like_previous = self.arena[entry + port::SAME_AS_PREVIOUS];
        let like_next = self.arena.consumer(next) != 0 && self.arena[next + port::SAME_AS_PREVIOUS] != 0;
        if like_next {
            self.arena[next + port::SAME_AS_PREVIOUS] = like_previous;
        }
        (like_previous != 0).then_some(previous).or(like_next.then_some(next))
    }

    /// What a join's leaves get as `right` for an entry.
    #[inline(always)]
    pub(super) fn entry_value(&self, index: &Linked, entry: u32) -> u32 {
        self.arena[entry - index.port_to_entry]
    }
}

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn index(
        &mut self,
        node: &Linked,
        key: Option<Leaf>,
        order: Option<Leaf>,
        same: Option<Leaf>,
    ) -> Result<(), Stop> {
        let mut queue = Queue::new(node, node, key);
        while let Some(entry) = queue.next(self) {
            let value = self.network.entry_value(node, entry);
            let hash = key.map(|key| self.call(key, 0, value));
            let bucket = self.network.bucket(node, hash);
            match order {
                Some(order) => self.file_in_order(node, order, entry, bucket)?,
                None => self.file(node, same, entry, bucket),
            }
            let mut words = self.network.arena.local();
            words.set_progress(entry, FILED);
            let live = &mut words[node.state + state::LIVE];
            *live += 1;
            if *live == 1 {
                self.network.wake(node.state + state::PARKED, 0);
            }
            self.network.steps += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn file(&mut self, node: &Linked, same: Option<Leaf>, entry: u32, bucket: u32) {
        let entries = bucket + bucket::ENTRIES;
        if let Some(same) = same
            && let Some(last) = self.network.arena.before(entries, entries)
        {
            let is_same = self.call(same, self.network.entry_value(node, last), self.network.entry_value(node, entry));
            self.network.arena[entry + port::SAME_AS_PREVIOUS] = is_same as u32;
        }
        let mut words = self.network.arena.local();
        words.list(entry, entries);
        if words.front(bucket + bucket::ROWS).is_some() {
            self.network.wake(bucket + bucket::ROWS, self.network.arena.serial(entry - node.port));
        }
    }

    #[inline(always)]
    fn file_in_order(&mut self, node: &Linked, order: Leaf, entry: u32, bucket: u32) -> Result<(), Stop> {
        let (network, code, entries) = (&*self.network, &mut *self.code, bucket + bucket::SORTED_ENTRIES);
        let value = network.entry_value(node, entry);
        let before =
            |other| Order::from_leaf(code.call(order, network, value, network.entry_value(node, other))).is_less();
        let place = network.arena.place(entries, before);
        if let Some(join) = node.join.filter(|_| network.arena.end(bucket + bucket::ROWS, LOW).is_some()) {
            self.join_ordered_entry(network.program.node(join), entry, bucket)?;
        }
        self.network.arena.sort(entry, entries, place);
        Ok(())
    }
}
