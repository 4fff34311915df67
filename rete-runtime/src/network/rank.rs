//! The key of a match: numbers that sort as the strategy does.
//!
//! It holds the computed salience, if any, then what each criterion looks at, then the ages of the facts.

use core::{cmp::Ordering, mem, slice};

use super::{
    Cycle, Network,
    storage::{Local, long},
};
use crate::{
    hash::stir,
    plan::{Criterion, Part, Ranking},
    program::{Linked, port},
};

/// A key in the arena. The lesser fires first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key<'a>(&'a [[u32; 2]]);

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn new(words: &'a [u32]) -> Self {
        Self(words.as_chunks().0)
    }

    pub fn words(self) -> &'a [u32] {
        self.0.as_flattened()
    }
}

impl Ord for Key<'_> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        let mut pairs = self.0.iter().zip(other.0).map(|(&a, &b)| (long(a), long(b)));
        pairs.find(|(a, b)| a != b).map_or(Ordering::Equal, |(a, b)| a.cmp(&b))
    }
}

impl PartialOrd for Key<'_> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Turns a salience into a key, and back, so that higher ones sort first.
#[inline]
pub(super) fn salience_key(bits: u64) -> u64 {
    bits ^ u64::MAX >> 1
}

/// Where the next age and the next stamp of a key go.
struct Cursor {
    age: u32,
    first_stamp: u32,
    stamp: u32,
}

impl Cycle<'_> {
    /// Writes a port's key.
    #[inline(always)]
    pub(super) fn rank(&mut self, node: &Linked, ranking: &'static Ranking, port: u32) {
        if self.network.arena.progress(port) == 0 {
            self.network.date(node, port + port::KEY);
        }
        self.write_key(node, ranking, port - node.port_to_row, port + port::KEY);
        self.network.steps += 1;
    }

    /// Writes the key of a row from the address `key` on, but for the cycle in which it appeared.
    #[inline(always)]
    pub(super) fn write_key(&mut self, node: &Linked, ranking: &'static Ranking, row: u32, key: u32) {
        if let Some(leaf) = ranking.salience {
            let salience = salience_key(self.call(leaf, row, 0));
            self.network.arena.set_long(key, salience);
        }
        self.network.write_parts(self.outer, node, ranking.parts, row, key);
        if node.ranked.is_elaborate {
            self.network.write_criteria(node, ranking, row, key);
        }
    }
}

impl Network {
    /// The key of a port of a sink or valve.
    #[inline(always)]
    pub(crate) fn key_of(&self, node: &Linked, port: u32) -> Key<'_> {
        Key::new(self.arena.slice(port + port::KEY, 2 * node.ranked.length))
    }

    /// Each criterion with the address of its numbers in a key.
    pub(super) fn criteria(&self, node: &Linked, key: u32) -> impl Iterator<Item = (Criterion, u32)> + use<> {
        let ranked = node.ranked;
        self.program.plan.strategy.iter().scan(key + 2 * ranked.salience, move |next, &criterion| {
            Some((criterion, mem::replace(next, *next + 2 * ranked.width(criterion))))
        })
    }

    #[inline(always)]
    fn date(&mut self, node: &Linked, key: u32) {
        if node.ranked.is_elaborate {
            self.set_cycle(node, key, self.clocks.cycle);
        }
    }

    /// The cycle in which the match with this port appeared, if the strategy looks at that.
    pub(super) fn cycle_of(&self, sink: &Linked, port: u32) -> Option<u64> {
        self.criteria(sink, port + port::KEY).find_map(|(criterion, at)| match criterion {
            Criterion::Depth => Some(!self.arena.long(at)),
            Criterion::Breadth => Some(self.arena.long(at)),
            _ => None,
        })
    }

    /// Writes the cycle in which a match appeared, if the strategy looks at that.
    pub(super) fn set_cycle(&mut self, node: &Linked, key: u32, cycle: u64) {
        for (criterion, at) in self.criteria(node, key) {
            match criterion {
                Criterion::Depth => self.arena.set_long(at, !cycle),
                Criterion::Breadth => self.arena.set_long(at, cycle),
                _ => {}
            }
        }
    }

    /// Writes the ages of a row, and its stamps if the strategy looks at those. `outer` holds a query's facts.
    #[inline(never)]
    fn write_parts(&mut self, outer: Option<&Self>, node: &Linked, parts: &'static [Part], row: u32, key: u32) {
        let ranked = node.ranked;
        let first_stamp = ranked.recency.map_or(0, |at| key + 2 * at);
        let mut cursor = Cursor { age: key + 2 * ranked.ages, first_stamp, stamp: first_stamp };
        for part in parts {
            match (part, outer) {
                (Part::Holds { .. } | Part::Value { .. }, _) => {}
                // Most parts are facts, which need no detour through a buffer.
                (&Part::Fact { column, ty, source }, None) => {
                    let mut words = self.arena.local();
                    let fact = self.tables[ty as usize].tokens[words[row + column] as usize];
                    cursor.add_age(words.serial(fact), &mut words);
                    if first_stamp != 0 {
                        cursor.add_stamp(words.stamp(fact, source), &mut words);
                    }
                }
                _ => cursor = self.write_nested(outer, part, row, cursor),
            }
        }
        // The branches of an `either` may be shorter than the key has room for.
        if !ranked.is_even {
            let mut words = self.arena.local();
            words.slice_mut(cursor.age, key + 2 * ranked.length - cursor.age).fill(0);
            if first_stamp != 0 {
                words.slice_mut(cursor.stamp, first_stamp + 2 * ranked.stamps - cursor.stamp).fill(u32::MAX);
            }
        }
    }

    #[inline(never)]
    fn write_nested(&mut self, outer: Option<&Self>, part: &'static Part, row: u32, mut cursor: Cursor) -> Cursor {
        let (mut numbers, part) = (mem::take(&mut self.scratch.key), slice::from_ref(part));
        numbers.clear();
        self.age(outer.unwrap_or(self), part, row, &mut numbers);
        numbers.drain(..).for_each(|age| cursor.add_age(age, &mut self.arena.local()));
        if cursor.first_stamp != 0 {
            self.stamps(part, row, &mut |stamp| numbers.push(stamp));
            numbers.iter().for_each(|&stamp| cursor.add_stamp(stamp, &mut self.arena.local()));
        }
        self.scratch.key = numbers;
        cursor
    }

    fn write_criteria(&mut self, node: &Linked, ranking: &'static Ranking, row: u32, key: u32) {
        for (criterion, at) in self.criteria(node, key) {
            match (criterion, node.ranked.recency) {
                (Criterion::Recency, Some(first)) => self.arena.copy(key + 2 * first, at, 2 * node.ranked.stamps),
                (Criterion::FirstPattern, _) => {
                    let first = ranking.parts.iter().find(|part| part.stamps() > 0).filter(|_| ranking.leads);
                    let mut leading = None;
                    self.stamps(first.map_or(&[], slice::from_ref), row, &mut |stamp| _ = leading.get_or_insert(stamp));
                    self.arena.set_long(at, !leading.unwrap_or(0));
                }
                (Criterion::Random(seed), _) => {
                    let mut ages = mem::take(&mut self.scratch.key);
                    ages.clear();
                    self.age(self, ranking.parts, row, &mut ages);
                    let name = self.rule(node.listing.rule).name.bytes().map(u64::from);
                    self.arena.set_long(at, name.chain(ages.iter().copied()).fold(seed, stir));
                    self.scratch.key = ages;
                }
                _ => {}
            }
        }
    }
}

impl Cursor {
    #[inline(always)]
    fn add_age(&mut self, age: u64, words: &mut Local<'_>) {
        words.set_long(self.age, age);
        self.age += 2;
    }

    /// Keeps the stamps so that the newest sorts first.
    #[inline(always)]
    fn add_stamp(&mut self, stamp: u64, words: &mut Local<'_>) {
        let mut at = self.stamp;
        while at > self.first_stamp
            && let before = words.long(at - 2)
            && before > !stamp
        {
            words.set_long(at, before);
            at -= 2;
        }
        words.set_long(at, !stamp);
        self.stamp += 2;
    }
}
