//! Reads ahead for the ports that wait at an index or a join.
//!
//! In a large memory, each step from a key to its entries misses the cache. Taking one step for many ports at a time
//! lets their misses overlap.

use core::hint::black_box;

use super::Cycle;
use crate::{
    hash::{narrow, widen},
    plan::Leaf,
    program::{Linked, bucket, state},
};

const BATCH: usize = 32;
/// With fewer shelves than this, the cache holds them.
const MANY_SHELVES: usize = 1 << 14;

/// The pending ports of an index, or of a join that looks in one.
pub(super) struct Queue<'a> {
    node: &'a Linked,
    index: &'a Linked,
    key: Option<Leaf>,
    taken: usize,
}

impl<'a> Queue<'a> {
    #[inline(always)]
    pub fn new(node: &'a Linked, index: &'a Linked, key: Option<Leaf>) -> Self {
        Self { node, index, key, taken: 0 }
    }

    /// The port whose turn it is. It stays pending until its node moves it.
    #[inline(always)]
    pub fn next(&mut self, cycle: &mut Cycle<'_>) -> Option<u32> {
        let port = cycle.network.next_pending(self.node)?;
        // A lone port, as after a single change, has nothing to overlap with.
        if self.taken % BATCH == 1
            && let Some(key) = self.key
            && cycle.network.shelves.len() >= MANY_SHELVES
        {
            cycle.read_ahead(self.node, self.index, key);
        }
        self.taken += 1;
        Some(port)
    }
}

impl Cycle<'_> {
    #[inline(never)]
    fn read_ahead(&mut self, node: &Linked, index: &Linked, key: Leaf) {
        let (network, is_join) = (&*self.network, node.id != index.id);
        // A row's key is not computed while there is nothing to find.
        if is_join && network.live_tokens(index.id) == 0 {
            return;
        }
        let (mut hashes, mut count) = ([0; BATCH], 0);
        for port in network.arena.cells(node.state + state::PENDING).take(BATCH) {
            let (row, value) =
                if is_join { (port - node.port_to_row, 0) } else { (0, network.entry_value(node, port)) };
            hashes[count] = narrow(index.shelf.0, self.code.call(key, network, row, value));
            count += 1;
        }
        let mut buckets = [0; BATCH];
        for (bucket, &hash) in buckets.iter_mut().zip(&hashes[..count]) {
            *bucket = network.shelves.find(widen(hash), |_| true).map_or(0, |&(_, shelf)| shelf + index.shelf.1);
        }
        // These words of a bucket lead to the ports at its ends.
        let ends = buckets[..count].iter().flat_map(|bucket| [bucket + 1, bucket + bucket::SIZE - 1]);
        black_box(ends.fold(0, |read, end| read ^ network.arena.peek(network.arena.peek(end))));
    }
}
