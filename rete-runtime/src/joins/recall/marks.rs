//! The marks that keep one rule from firing. A mark outlives changes to its facts and groups, and goes when one of them does.
//!
//! `#[once]` leaves one at each firing. Any other rule has one only for a match that fired before the rule was
//! edited and does not hold yet, and uses it up when the match comes.

use alloc::vec::Vec;
use core::{iter, mem, ops::Range};

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::{
    joins::store::Entry,
    matcher::FactRef,
    plan::{View, word},
};

/// A fact or an anchor, with its birth.
pub(super) type Parent = (FactRef, u64);

#[derive(Clone, Copy)]
pub(super) struct Mark<'a> {
    pub name: &'a [u64],
    pub parents: &'a [Parent],
    /// The newest stamp that it allows for.
    pub since: u64,
}

#[derive(Clone)]
struct Stored {
    /// Where its name lies among all.
    name: Range<usize>,
    parents: SmallVec<[Parent; 2]>,
    since: u64,
}

/// The number of a view, and then the words that a name shows in that.
pub(super) type Key = SmallVec<[u64; 4]>;

#[derive(Clone, Default)]
pub(super) struct Marks {
    marks: HashMap<Key, Stored>,
    /// Their names, and those of marks that have gone since the last sweep.
    names: Vec<u64>,
    /// Those in which its marks are compared with names, besides the rule's lasting one.
    views: Vec<View>,
    /// The births in the marks that have a stamp, as all do that a match uses up.
    births: HashSet<u64>,
    /// The births of facts that went while the rule was disabled. An edit may yet take them out of its names.
    spared: HashSet<u64>,
    /// If other branches may give a match's facts, the unfired matches by the key that their mark would have.
    siblings: HashMap<Key, SmallVec<[Entry; 2]>>,
}

pub(super) fn key((number, view): (usize, &View), name: &[u64]) -> Key {
    iter::once(number as u64).chain(view.iter().map(|&at| name[at]).filter(|&word| word != word::ABSENT)).collect()
}

impl Marks {
    pub fn len(&self) -> usize {
        self.marks.len()
    }

    /// Makes room for one more, if it is to be had.
    pub fn reserve(&mut self, words: usize) -> bool {
        self.marks.try_reserve(1).is_ok() && self.names.try_reserve(words).is_ok()
    }

    /// Adds a mark that is compared in a view, in place of any with its key. Gives whether there was none.
    pub fn insert(&mut self, lasting: &View, view: &View, Mark { name, parents, since }: Mark<'_>) -> bool {
        let number = iter::once(lasting).chain(&self.views).take_while(|&known| known != view).count();
        self.views.extend((number > self.views.len()).then(|| view.clone()));
        self.births.extend(name.iter().filter(|_| since > 0));
        let start = self.names.len();
        self.names.extend(name);
        let stored = Stored { name: start..self.names.len(), parents: parents.into(), since };
        self.marks.insert(key((number, view), name), stored).is_none()
    }

    fn read<'a>(&'a self, stored: &'a Stored) -> Mark<'a> {
        Mark { name: &self.names[stored.name.clone()], parents: &stored.parents, since: stored.since }
    }

    pub fn remove(&mut self, key: &Key) -> bool {
        self.marks.remove(key).is_some()
    }

    /// The marks that agree with a name, each in its view.
    pub fn agreeing<'a>(&'a self, lasting: &'a View, name: &'a [u64]) -> impl Iterator<Item = (&'a Key, Mark<'a>)> {
        let views = iter::once(lasting).chain(&self.views).enumerate();
        views.filter_map(|view| self.marks.get_key_value(&key(view, name))).map(|(key, own)| (key, self.read(own)))
    }

    /// Whether a mark with a stamp may stand for a match with this fact.
    pub fn may_hold(&self, birth: u64) -> bool {
        self.births.contains(&birth)
    }

    /// Whether some mark has no word at a place.
    pub fn is_open(&self, at: usize) -> bool {
        self.views.iter().any(|view| !view.contains(&at))
    }

    pub fn spare(&mut self, birth: u64) {
        self.spared.insert(birth);
    }

    pub fn has_spared(&self) -> bool {
        !self.spared.is_empty()
    }

    /// Whether a mark stood when the rule was disabled. One that had already lost a parent may still await a sweep.
    fn stands(mark: &Stored, spared: &HashSet<u64>, is_there: impl Fn(Parent) -> bool) -> bool {
        mark.parents.iter().all(|&parent| is_there(parent) || spared.contains(&parent.1))
    }

    /// Takes out the marks that stand on facts which were spared, and gives their names and stamps.
    pub fn take_spared(&mut self, is_there: impl Fn(Parent) -> bool) -> Vec<(Vec<u64>, u64)> {
        let spared = mem::take(&mut self.spared);
        let is_spared = |_: &Key, mark: &mut Stored| {
            mark.parents.iter().any(|(_, birth)| spared.contains(birth)) && Self::stands(mark, &spared, &is_there)
        };
        let taken = self.marks.extract_if(is_spared).map(|(_, mark)| (self.names[mark.name].to_vec(), mark.since));
        if spared.is_empty() { Vec::new() } else { taken.collect() }
    }

    pub fn siblings(&mut self, key: Key) -> &mut SmallVec<[Entry; 2]> {
        self.siblings.entry(key).or_default()
    }

    /// Keeps the marks whose parents are there, and the siblings that are.
    pub fn retain(&mut self, is_there: impl Fn(Parent) -> bool, is_current: impl Fn(Entry) -> bool) {
        self.marks.retain(|_, mark| Self::stands(mark, &self.spared, &is_there));
        self.siblings.retain(|_, entries| {
            entries.retain(|entry| is_current(*entry));
            !entries.is_empty()
        });
        if self.marks.capacity() > 8 * self.len().max(64) {
            self.marks.shrink_to_fit();
        }
        // The names that stay are copied to the end, and all before them is dropped.
        let old = self.names.len();
        if old > 2 * self.marks.values().map(|mark| mark.name.len()).sum::<usize>() {
            for Stored { name, .. } in self.marks.values_mut() {
                let start = self.names.len() - old;
                self.names.extend_from_within(name.clone());
                *name = start..start + name.len();
            }
            self.names.drain(..old);
        }
        if self.marks.is_empty() {
            (self.views, self.births) = Default::default();
        }
    }

    #[cfg(feature = "serde")]
    pub fn iter(&self) -> impl Iterator<Item = Mark<'_>> {
        self.marks.values().map(|stored| self.read(stored))
    }
}
