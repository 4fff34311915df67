//! Chooses how to know a value again without keeping it: an element of a `for`, a group's key or an aggregate.

use core::{
    cmp::Ordering,
    fmt::Debug,
    hash::{Hash, Hasher},
    marker::PhantomData,
    mem,
};

use super::Plain;
use crate::hash::{Digest, debug_digest, stir};

ladder!(<T> HashOfPlain, HashByName, HashByHash, HashByDebug, HashOfVariant, HashOfNothing);
ladder!(<T> TextOfPlain, TextByDebug, TextBySerde, NoText);
ladder!(<T> SortByOrd, SortNothing);

/// Says of a hash that it tells values apart.
pub struct Known;
/// Says of a hash that it tells at most the variants of an enum apart.
pub struct Unknown;

/// [`Known`] or [`Unknown`].
pub trait Knowledge {
    /// Which.
    const IS_KNOWN: bool;
}

impl Knowledge for Known {
    const IS_KNOWN: bool = true;
}

impl Knowledge for Unknown {
    const IS_KNOWN: bool = false;
}

/// A hash that equal values share, and how far that can be trusted.
pub struct ValueHash<K>(pub(crate) u64, PhantomData<K>);

impl<K> ValueHash<K> {
    #[inline(always)]
    fn new(hash: u64) -> Self {
        Self(hash, PhantomData)
    }
}

/// Stands for some values. Equal values have the same `hash`. Where that is weak, `text` tells them apart.
#[derive(Clone, Copy, Default)]
pub struct Digests {
    pub(crate) hash: u64,
    /// The same, whatever their order.
    pub(crate) unordered: u64,
    /// A hash of how they print, or 0.
    pub(crate) text: u64,
    /// Whether one of the values shows in neither.
    pub(crate) is_partial: bool,
}

impl Digests {
    /// Adds a value, given its two hashes.
    #[inline]
    #[must_use]
    pub fn with<K: Knowledge>(self, hash: ValueHash<K>, text: Option<u64>) -> Self {
        Self {
            hash: stir(self.hash, hash.0),
            unordered: self.unordered.wrapping_add(stir(0, hash.0)),
            text: text.map_or(self.text, |text| stir(self.text, text)),
            is_partial: self.is_partial || !K::IS_KNOWN && text.is_none(),
        }
    }

    /// Those of an aggregate's value. Printing a collection each time that it changes would be slow.
    #[inline]
    #[must_use]
    pub fn of_aggregate<T, K: Knowledge>(_: &T, hash: ValueHash<K>, text: impl FnOnce() -> Option<u64>) -> Self {
        Self::default().with(hash, if mem::needs_drop::<T>() { None } else { text() })
    }
}

fn hash_of(value: &(impl Hash + ?Sized)) -> u64 {
    let mut digest = Digest::default();
    value.hash(&mut digest);
    digest.finish()
}

/// Chooses how to hash a value.
#[inline(always)]
pub fn hashed<T: ?Sized>(_: &T) -> HashOfPlain<T> {
    HashOfPlain(PhantomData)
}

impl<T: Plain + ?Sized> HashOfPlain<T> {
    /// The hash.
    #[inline(always)]
    pub fn get(&self, value: &T) -> ValueHash<Known> {
        ValueHash::new(value.digest(0))
    }
}

impl<T: Hash + Debug> HashByName<T> {
    /// The hash. A variant with no fields goes by its name, since its number changes when another is put before it.
    #[inline]
    pub fn get(&self, value: &T) -> ValueHash<Known> {
        let hash = hash_of(value);
        ValueHash::new(if hash == hash_of(&mem::discriminant(value)) { debug_digest(value) } else { hash })
    }
}

impl<T: Hash + ?Sized> HashByHash<T> {
    /// The hash.
    #[inline]
    pub fn get(&self, value: &T) -> ValueHash<Known> {
        ValueHash::new(hash_of(value))
    }
}

impl<T: Debug + ?Sized> HashByDebug<T> {
    /// The hash.
    pub fn get(&self, value: &T) -> ValueHash<Known> {
        ValueHash::new(debug_digest(&value))
    }
}

impl<T> HashOfVariant<T> {
    /// The hash of its variant, if it is an enum.
    pub fn get(&self, value: &T) -> ValueHash<Unknown> {
        ValueHash::new(hash_of(&mem::discriminant(value)))
    }
}

impl<T: ?Sized> HashOfNothing<T> {
    /// The same for all values.
    pub fn get(&self, _: &T) -> ValueHash<Unknown> {
        ValueHash::new(0)
    }
}

/// Chooses how to hash the way that a value prints.
#[inline(always)]
pub fn printed<T: ?Sized>(_: &T) -> TextOfPlain<T> {
    TextOfPlain(PhantomData)
}

impl<T: Plain + ?Sized> TextOfPlain<T> {
    /// Nothing, since its hash is enough.
    #[inline(always)]
    pub fn get(&self, _: &T) -> Option<u64> {
        None
    }
}

impl<T: Debug + ?Sized> TextByDebug<T> {
    /// The hash.
    pub fn get(&self, value: &T) -> Option<u64> {
        Some(debug_digest(&value))
    }
}

impl<T: ?Sized> NoText<T> {
    /// Nothing.
    #[inline(always)]
    pub fn get(&self, _: &T) -> Option<u64> {
        None
    }
}

/// Chooses how to sort values.
#[inline(always)]
pub fn sorted<T: ?Sized>(_: &T) -> SortByOrd<T> {
    SortByOrd(PhantomData)
}

impl<T: Ord + ?Sized> SortByOrd<T> {
    /// Their order.
    #[inline(always)]
    pub fn get(&self, a: &T, b: &T) -> Ordering {
        a.cmp(b)
    }
}

impl<T: ?Sized> SortNothing<T> {
    /// No order.
    #[inline(always)]
    pub fn get(&self, _: &T, _: &T) -> Ordering {
        Ordering::Equal
    }
}
