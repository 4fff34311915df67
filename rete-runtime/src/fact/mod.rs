//! What the engine knows about users' types, and where it keeps their values.

mod expiry;
mod handle;
mod identities;
mod ranked;
pub(crate) mod redact;
mod removed;
mod shard;
mod shared;
mod store;

use alloc::string::String;
use core::{cmp::Ordering, hash::Hasher, ops::BitOrAssign};

pub(crate) use handle::RawHandle;
pub use handle::{FactId, Handle};
pub(crate) use ranked::Rivals;
pub use redact::{Visited, secrets, show_fields};
pub(crate) use removed::Removed;
pub use shard::{Shard, ShardKey};
pub use shared::SharedStore;
pub use store::Store;
pub(crate) use store::{Proposals, Verdict};

use crate::hash::fingerprint;

/// A type whose values rules can match. Derive it; its members are for generated code.
///
/// | Declared as | Inserting an equal fact |
/// | --- | --- |
/// | plain | adds a second fact |
/// | `#[fact(set)]` | changes nothing |
/// | `#[fact(key)]` on fields | replaces the fact with the same key |
///
/// With `#[fact(expires = at + 60)]`, a fact goes at the time that the expression gives for its fields. With
/// `#[fact(min)]` or `#[fact(max)]` on a field of a set fact, only the best of those that agree in the rest is inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a fact",
    label = "not a fact",
    note = "put `#[derive(Fact)]` on `{Self}`, or if another crate defines that, on a struct of your own that holds it"
)]
pub trait Fact: Sized + 'static {
    #[doc(hidden)]
    const NAME: &'static str;
    /// Field `i` has bit `i` of a mask. Variants share the bit of a name.
    #[doc(hidden)]
    const FIELDS: &'static [&'static str];
    #[doc(hidden)]
    const IDENTITY: Identity;
    /// The key's fields.
    #[doc(hidden)]
    const KEY: Mask;
    #[doc(hidden)]
    const SHARD: Option<Shard> = None;
    /// Whether it has [`cite`](Self::cite).
    #[doc(hidden)]
    const IS_CITED: bool = false;
    /// The fields that are marked `redact`.
    #[doc(hidden)]
    const REDACTED: Mask = 0;
    /// Whether it has [`expiry`](Self::expiry).
    #[doc(hidden)]
    const EXPIRES: bool = false;

    /// Whether a field is `min` or `max`, so that it has [`rank`](Self::rank).
    #[doc(hidden)]
    const IS_RANKED: bool = false;

    /// Compares that field. The better fact is the lesser.
    #[doc(hidden)]
    fn rank(&self, _: &Self) -> Option<Ordering> {
        None
    }

    /// Hashes all other fields.
    #[doc(hidden)]
    fn hash_contest<H: Hasher>(&self, _: &mut H) {}

    #[doc(hidden)]
    fn same_contest(&self, _: &Self) -> bool {
        false
    }

    /// The time at which it goes.
    #[doc(hidden)]
    fn expiry(&self) -> u64 {
        u64::MAX
    }

    /// The fields in which two values differ. It need look for a difference in form only in `forms`.
    #[doc(hidden)]
    fn differences(&self, other: &Self, forms: Mask) -> Differences;

    /// The fields in which equal values can differ in form.
    #[doc(hidden)]
    #[must_use]
    fn fields_with_forms() -> Mask {
        0
    }

    /// Hashes the key, or all of a set member.
    #[doc(hidden)]
    fn hash_identity<H: Hasher>(&self, _: &mut H) {}

    #[doc(hidden)]
    fn same_identity(&self, _: &Self) -> bool {
        false
    }

    /// Hashes the shard field and gives its bit, or gives 0 if there is none.
    #[doc(hidden)]
    fn hash_shard<H: Hasher>(&self, _: &mut H) -> Mask {
        0
    }

    /// The fields that hold facts with redacted fields.
    #[doc(hidden)]
    fn fields_with_secrets(_: &mut Visited) -> Mask {
        0
    }

    /// Its text without the fields that are marked, if any is, and without these.
    #[doc(hidden)]
    fn redacted(&self, _hidden: Mask) -> Option<String> {
        None
    }

    /// The part of a large fact that some calls look up, which a proof shows in place of the whole.
    #[doc(hidden)]
    fn cite(&self, _calls: &dyn Fn()) -> Option<String> {
        None
    }
}

/// [`Fact::differences`] for a generic type whose parameters have `PartialEq`, and perhaps `Debug`.
pub trait CompareFields<const HAS_DEBUG: bool> {
    /// The fields in which two values differ.
    fn all_differences(&self, other: &Self, forms: Mask) -> Differences;
}

/// The fields in which two facts differ.
#[derive(Clone, Copy, Default)]
pub struct Differences {
    /// Those that are not equal.
    pub values: Mask,
    /// Those that are equal, but that code may tell apart.
    pub forms: Mask,
}

impl BitOrAssign for Differences {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.values |= other.values;
        self.forms |= other.forms;
    }
}

/// A fact that is not a set member.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be modified",
    label = "a `#[fact(set)]` fact, or not a fact",
    note = "retract a set fact and insert another in its place"
)]
pub trait Modifiable: Fact {}

/// A `#[fact(set)]` fact.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be inferred, because it is not a set",
    label = "not a set",
    note = "put `#[fact(set)]` on `{Self}`, so that two reasons for it make one fact"
)]
pub trait SetMember: Fact {}

/// A fact that can be found by a `Key`.
pub trait Lookup<Key: ?Sized>: Fact {
    /// Hashes a key as [`Fact::hash_identity`] does.
    fn hash_key<H: Hasher>(key: &Key, hasher: &mut H);
    /// Whether this fact has that key.
    fn has_key(&self, key: &Key) -> bool;
}

/// What [`Engine::find`](crate::Engine::find) takes for a `T`: the value of its key field, a tuple
/// of its key fields, or a `T` if that is a set.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the key of `{T}`",
    note = "`find` takes the field marked `#[fact(key)]`, a tuple of several, or a whole `#[fact(set)]` fact"
)]
pub trait KeyOf<T> {
    #[doc(hidden)]
    fn hash_as_key<H: Hasher>(&self, hasher: &mut H);
    #[doc(hidden)]
    fn is_key_of(&self, fact: &T) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: Lookup<Key>, Key: ?Sized> KeyOf<T> for Key {
    fn hash_as_key<H: Hasher>(&self, hasher: &mut H) {
        T::hash_key(self, hasher);
    }

    fn is_key_of(&self, fact: &T) -> bool {
        fact.has_key(self)
    }
}

/// What inserting an equal fact does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    /// Adds another.
    Plain,
    /// Nothing.
    Set,
    /// Replaces the fact with the same key.
    Keyed,
}

/// A set of fields: a type's own, then the nested ones that patterns name. The three highest bits are not fields.
pub type Mask = u128;
/// The insertion of a fact.
pub(crate) const BORN: Mask = 1 << 127;

/// Every field, and an enum's variant.
pub const EVERY_FIELD: Mask = (1 << 126) - 1;
/// An enum's variant, which every pattern reads.
const VARIANT: Mask = 1 << VARIANT_BIT;
pub(crate) const VARIANT_BIT: u32 = 125;

/// The bit of the field with this fingerprint. A name that is no field may be reached through
/// `Deref`, and so stands for them all.
#[must_use]
pub const fn field<T: Fact>(name: u64) -> Mask {
    let mut index = 0;
    while index < T::FIELDS.len() {
        if fingerprint(T::FIELDS[index]) == name {
            return 1 << index;
        }
        index += 1;
    }
    EVERY_FIELD
}

/// The bit of a type's nested field with this number.
///
/// # Panics
/// If a mask has no room for it. That happens while the rule set compiles.
#[must_use]
pub const fn nested_field<T: Fact>(number: usize) -> Mask {
    let bit = T::FIELDS.len() + number;
    assert!(bit < VARIANT_BIT as usize, "a fact has at most 125 fields, with the nested ones that patterns name");
    1 << bit
}

/// What a pattern reads that names these fields, and within those others the nested fields with these numbers.
#[must_use]
pub const fn reads<T: Fact>(mut names: &[u64], mut nested: &[(u64, usize)]) -> Mask {
    let mut mask = VARIANT;
    while let [name, rest @ ..] = names {
        mask |= field::<T>(*name);
        names = rest;
    }
    while let [(name, number), rest @ ..] = nested {
        mask |= if field::<T>(*name) == EVERY_FIELD { EVERY_FIELD } else { nested_field::<T>(*number) };
        nested = rest;
    }
    mask
}
