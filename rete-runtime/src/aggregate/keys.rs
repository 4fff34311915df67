//! The keys of groups, whose types have no name in generated code.

use alloc::{borrow::ToOwned, sync::Arc, vec::Vec};
use core::{
    any::Any,
    borrow::Borrow,
    hash::{Hash, Hasher},
    marker::PhantomData,
    mem,
};

use foldhash::fast::FoldHasher;

use crate::compare::{Digests, Float, Text, ladder, same_value};
use crate::recycle::Recycle;

#[derive(Clone)]
enum Piece {
    Word(u64),
    Value(Arc<dyn Any + Send + Sync>),
}

/// A piece of a stored key. They form a list, so that a key of any length needs no allocation of its own.
#[derive(Clone)]
struct Link {
    piece: Piece,
    next: Option<u32>,
}

/// Every group's key. One leaf visits a row's key to hash it, to store it, or to compare it with a stored one.
#[derive(Clone, Default)]
pub struct Keys {
    stored: Vec<Link>,
    /// The first of the links that belong to no key.
    free: Option<u32>,
    /// The part of the next key that the matcher knows.
    pub(crate) prefix: Vec<u64>,
    /// Those of the key that a leaf has just hashed for the name of a match.
    pub digests: Digests,
    /// The key that was last hashed, if it is one word. That then needs no storing.
    pub(crate) word: Option<u64>,
    /// Spreads the hashes of keys that equal no other.
    strangers: u64,
}

/// One visit to a key.
pub struct KeyVisit<'a> {
    keys: &'a mut Keys,
    /// [`Keys::HASH`], [`Keys::STORE`] or the number of a stored key.
    task: u32,
    hasher: FoldHasher<'static>,
    /// The first piece that was stored.
    first: u32,
    /// The last piece that was stored, or the next to compare.
    cursor: Option<u32>,
    equal: bool,
    /// How many pieces were hashed, and the last of them if that is a word.
    hashed: (u32, Option<u64>),
}

impl Keys {
    pub(crate) const HASH: u32 = u32::MAX;
    pub(crate) const STORE: u32 = u32::MAX - 1;

    /// Begins a visit.
    #[inline(always)]
    pub fn visit(&mut self, hasher: FoldHasher<'static>, task: u32) -> KeyVisit<'_> {
        let cursor = (task < Self::STORE).then_some(task);
        let mut visit = KeyVisit { keys: self, task, hasher, first: 0, cursor, equal: true, hashed: (0, None) };
        for index in 0..visit.keys.prefix.len() {
            visit.word(visit.keys.prefix[index]);
        }
        visit
    }

    pub(crate) fn clear(&mut self) {
        self.stored.empty();
        self.free = None;
    }

    /// Makes room for a key, if it is to be had. One with very many pieces may need more.
    pub(crate) fn reserve(&mut self) -> bool {
        self.stored.len() < 64 || self.stored.try_reserve(64).is_ok()
    }

    fn add(&mut self, piece: Piece) -> u32 {
        let link = Link { piece, next: None };
        let Some(free) = self.free else {
            self.stored.push(link);
            return self.stored.len() as u32 - 1;
        };
        self.free = mem::replace(&mut self.stored[free as usize], link).next;
        free
    }

    pub(crate) fn remove(&mut self, key: u32) {
        let mut next = Some(key);
        while let Some(link) = next {
            let freed = Link { piece: Piece::Word(0), next: self.free.replace(link) };
            next = mem::replace(&mut self.stored[link as usize], freed).next;
        }
    }
}

impl KeyVisit<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn piece(
        &mut self,
        hash: impl FnOnce(&mut FoldHasher<'static>),
        store: impl FnOnce() -> Piece,
        is: impl FnOnce(&Piece) -> bool,
    ) {
        match self.task {
            Keys::HASH => {
                hash(&mut self.hasher);
                self.hashed = (self.hashed.0 + 1, None);
            }
            Keys::STORE => {
                let new = self.keys.add(store());
                match self.cursor.replace(new) {
                    Some(last) => self.keys.stored[last as usize].next = Some(new),
                    None => self.first = new,
                }
            }
            _ => {
                let link = self.cursor.map(|link| &self.keys.stored[link as usize]);
                self.equal = self.equal && link.is_some_and(|link| is(&link.piece));
                self.cursor = link.and_then(|link| link.next);
            }
        }
    }

    /// Visits a number.
    #[inline(always)]
    pub fn word(&mut self, word: u64) {
        self.piece(
            |hasher| hasher.write_u64(word),
            || Piece::Word(word),
            |piece| matches!(*piece, Piece::Word(other) if other == word),
        );
        self.hashed.1 = Some(word);
    }

    fn value<T>(&mut self, value: &T, hash: impl FnOnce(&mut FoldHasher<'static>), same: fn(&T, &T) -> bool)
    where
        T: ToOwned<Owned: Any + Send + Sync> + ?Sized,
    {
        let is = |piece: &Piece| match piece {
            Piece::Value(other) => other.downcast_ref::<T::Owned>().is_some_and(|other| same(other.borrow(), value)),
            Piece::Word(_) => false,
        };
        self.piece(hash, || Piece::Value(Arc::new(value.to_owned())), is);
    }

    /// Makes the key differ from every other.
    pub fn stranger(&mut self) {
        self.keys.strangers += 1;
        self.word(self.keys.strangers);
        self.hashed.1 = None;
    }

    /// The hash, the number of the stored key, or whether the keys are equal.
    #[inline(always)]
    #[must_use]
    pub fn finish(self) -> u64 {
        match self.task {
            Keys::HASH => {
                self.keys.word = self.hashed.1.filter(|_| self.hashed.0 == 1);
                self.hasher.finish()
            }
            Keys::STORE => self.first.into(),
            _ => (self.equal && self.cursor.is_none()).into(),
        }
    }
}

/// Values are the same only if nothing can tell them apart.
pub struct Identical;
/// Values are only ever compared for equality, and grouping them is an optimisation.
pub struct Joined;
/// Equal values must be found, even if that takes a scan.
pub struct Equal;

/// A likeness that a type's own `Hash` and `==` can decide.
pub trait ByEquality {}
impl ByEquality for Joined {}
impl ByEquality for Equal {}

/// A type with no more than 64 bits, whose equal values are identical.
pub trait Word {
    /// The bits.
    fn word(&self) -> u64;
}

macro_rules! words {
    ($($ty:ty),*) => {$(
        impl Word for $ty {
            #[inline]
            fn word(&self) -> u64 {
                *self as u64
            }
        }
    )*};
}
words!(bool, char, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

ladder!(<T, L> KeyOfWord, KeyOfText, KeyOfEqualFloat, KeyOfFloat, KeyByHash, KeyByScan, KeyOfStranger);

/// Chooses how a value takes part in a key, given the likeness `L` that the group needs.
#[inline(always)]
pub fn key<T: ?Sized, L>(_: &T, _: L) -> KeyOfWord<T, L> {
    KeyOfWord(PhantomData)
}

impl<T: Word, L> KeyOfWord<T, L> {
    /// Visits the value.
    #[inline]
    pub fn visit(&self, value: &T, visit: &mut KeyVisit<'_>) {
        visit.word(value.word());
    }
}

impl<T: Text + ?Sized, L> KeyOfText<T, L> {
    /// Visits the value.
    pub fn visit(&self, value: &T, visit: &mut KeyVisit<'_>) {
        visit.value(value.text(), |hasher| value.text().hash(hasher), str::eq);
    }
}

impl<T: Float> KeyOfEqualFloat<T, Equal> {
    /// Visits the value.
    pub fn visit(&self, value: &T, visit: &mut KeyVisit<'_>) {
        visit.word(value.canonical());
    }
}

impl<T: Float, L> KeyOfFloat<T, L> {
    /// Visits the value.
    pub fn visit(&self, value: &T, visit: &mut KeyVisit<'_>) {
        visit.word(value.bits());
    }
}

impl<T: Hash + PartialEq + ToOwned<Owned: Any + Send + Sync> + ?Sized, L: ByEquality> KeyByHash<T, L> {
    /// Visits the value.
    pub fn visit(&self, value: &T, visit: &mut KeyVisit<'_>) {
        visit.value(value, |hasher| value.hash(hasher), T::eq);
    }
}

impl<T: PartialEq + Clone + Any + Send + Sync> KeyByScan<T, Equal> {
    /// Visits the value.
    pub fn visit(&self, value: &T, visit: &mut KeyVisit<'_>) {
        visit.value(value, |_| {}, same_value);
    }
}

impl<T: ?Sized, L> KeyOfStranger<T, L> {
    /// Makes the key differ from every other.
    pub fn visit(&self, _: &T, visit: &mut KeyVisit<'_>) {
        visit.stranger();
    }
}

/// A type that `by` can group by.
#[diagnostic::on_unimplemented(
    message = "`by` cannot group by a `{Self}`",
    label = "needs `Clone`, `PartialEq`, `Send` and `Sync`",
    note = "give it `Hash` too, so that its group is found without a scan"
)]
pub trait GroupKey {}

#[diagnostic::do_not_recommend]
impl<T: PartialEq + ToOwned<Owned: Send + Sync> + ?Sized> GroupKey for T {}

/// Checks the type of a variable after `by`.
#[inline(always)]
pub fn group_key<T: GroupKey + ?Sized>(value: &T) -> &T {
    value
}
