//! Chooses, from the type of an iterator, how far the order of its elements can be trusted.

use core::{cmp::Ordering, iter, marker::PhantomData};

use crate::{
    compare::{Known, ValueHash, ladder},
    hash::combine,
};

ladder!(<I> WalkOfMap, WalkOfHashed, WalkByChance, WalkOfSequence, WalkOfAny);
ladder!(<T> HalvesOfPair, HalvesOfOne);

/// How an iterator orders its elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WalkOrder {
    /// As a hash collection does, so the engine sorts them.
    Hashed,
    /// The same for equal inputs.
    Fixed,
    /// Perhaps either way.
    Unknown,
}

impl WalkOrder {
    /// Orders elements that share a hash. In a fixed order their positions do, which an added one does not upset.
    #[inline]
    pub(super) fn break_tie(self, compare: impl FnOnce() -> Ordering) -> Ordering {
        if self == Self::Fixed { Ordering::Equal } else { compare() }
    }
}

/// A kind of iterator that gives the same elements each time.
#[diagnostic::on_unimplemented(
    message = "these elements depend on the order of a hash collection",
    label = "that order differs from one equal collection to the next",
    note = "sort the elements first, say by collecting them into a `BTreeSet`"
)]
pub trait Walk: Copy {
    /// Its order.
    const ORDER: WalkOrder;
}

macro_rules! walks {
    ($($(#[$doc:meta])* $walk:ident, $order:ident: $rung:ident<I $(: $bound:path)?>;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $walk;

        #[diagnostic::do_not_recommend]
        impl Walk for $walk {
            const ORDER: WalkOrder = WalkOrder::$order;
        }

        impl<I $(: $bound)?> $rung<I> {
            /// Its kind.
            #[inline(always)]
            #[must_use]
            pub fn get(&self) -> $walk {
                $walk
            }
        }
    )*};
}

walks! {
    /// The entries of a hash map, which their keys tell apart.
    MapEntries, Hashed: WalkOfMap<I: OverHashMap>;
    /// Anything else that comes from a hash collection.
    HashOrder, Hashed: WalkOfHashed<I: InHashOrder>;
    /// An iterator with two ends, which none over a hash collection has.
    Sequence, Fixed: WalkOfSequence<I: DoubleEndedIterator>;
    /// Any other.
    AnyOrder, Unknown: WalkOfAny<I>;
}

/// An iterator whose elements, and not only their order, depend on the order of a hash collection.
#[derive(Clone, Copy)]
pub struct Unrepeatable;

impl<I: ByHashOrder> WalkByChance<I> {
    /// Its kind, which is no [`Walk`].
    #[must_use]
    pub fn get(&self) -> Unrepeatable {
        Unrepeatable
    }
}

/// Chooses the kind of an iterator.
#[inline(always)]
pub fn walk<I>(_: &I) -> WalkOfMap<I> {
    WalkOfMap(PhantomData)
}

/// An iterator over the entries of a hash map.
pub trait OverHashMap {}
/// An iterator whose order is that of a hash collection.
pub trait InHashOrder {}
/// An iterator that numbers or chooses elements by their places in a hash collection.
pub trait ByHashOrder {}

macro_rules! implement {
    ($trait:ident for $([$($parameter:tt)*] $ty:ty),* $(,)?) => {$(impl<$($parameter)*> $trait for $ty {})*};
}

macro_rules! hash_collections {
    ($map:ident, $set:ident) => {
        implement!(OverHashMap for [K, V] $map::Iter<'_, K, V>, [K, V] $map::IntoIter<K, V>);
        implement!(InHashOrder for
            [K, V] $map::Iter<'_, K, V>, [K, V] $map::IntoIter<K, V>,
            [K, V] $map::Keys<'_, K, V>, [K, V] $map::IntoKeys<K, V>,
            [K, V] $map::Values<'_, K, V>, [K, V] $map::IntoValues<K, V>,
            [T] $set::Iter<'_, T>, [T] $set::IntoIter<T>,
            [T, S] $set::Union<'_, T, S>, [T, S] $set::Intersection<'_, T, S>,
            [T, S] $set::Difference<'_, T, S>, [T, S] $set::SymmetricDifference<'_, T, S>,
        );
    };
}

#[cfg(feature = "std")]
const _: () = {
    use std::collections::{hash_map, hash_set};
    hash_collections!(hash_map, hash_set);
};

const _: () = {
    use hashbrown::{hash_map, hash_set};
    hash_collections!(hash_map, hash_set);
};

implement!(InHashOrder for
    [I: InHashOrder] iter::Copied<I>, [I: InHashOrder] iter::Cloned<I>, [I: InHashOrder] iter::Fuse<I>,
    [I: InHashOrder, F] iter::Map<I, F>, [I: InHashOrder, F] iter::Filter<I, F>,
    [I: InHashOrder, F] iter::FilterMap<I, F>, [I: InHashOrder, F] iter::Inspect<I, F>,
    [I: InHashOrder, J] iter::Chain<I, J>, [I: InHashOrder + Iterator] iter::Peekable<I>,
    [I: InHashOrder, U: IntoIterator, F] iter::FlatMap<I, U, F>,
    [I: InHashOrder + Iterator<Item: IntoIterator>] iter::Flatten<I>,
);

implement!(ByHashOrder for
    [I: InHashOrder] iter::Enumerate<I>, [I: InHashOrder] iter::Take<I>, [I: InHashOrder] iter::Skip<I>,
    [I: InHashOrder] iter::StepBy<I>, [I: InHashOrder, J] iter::Zip<I, J>, [I: InHashOrder, S, F] iter::Scan<I, S, F>,
    [I: InHashOrder, F] iter::TakeWhile<I, F>, [I: InHashOrder, F] iter::SkipWhile<I, F>,
    [I: InHashOrder, F] iter::MapWhile<I, F>,
    [I: ByHashOrder] iter::Copied<I>, [I: ByHashOrder] iter::Cloned<I>, [I: ByHashOrder, F] iter::Map<I, F>,
    [I: ByHashOrder, F] iter::Filter<I, F>, [I: ByHashOrder, F] iter::FilterMap<I, F>,
);

/// Chooses how to split an element, so that each half of a pair is hashed in its own way.
#[inline(always)]
pub fn halves<T: ?Sized>(_: &T) -> HalvesOfPair<T> {
    HalvesOfPair(PhantomData)
}

impl<A, B> HalvesOfPair<(A, B)> {
    /// Its halves.
    #[inline(always)]
    pub fn get<'a>(&self, (a, b): &'a (A, B)) -> (&'a A, &'a B) {
        (a, b)
    }
}

impl<T: ?Sized> HalvesOfOne<T> {
    /// The element, and nothing.
    #[inline(always)]
    pub fn get<'a>(&self, element: &'a T) -> (&'a T, &'a ()) {
        (element, &())
    }
}

/// A kind of iterator whose elements can be found again, given what is known of their two halves.
#[diagnostic::on_unimplemented(
    message = "`for` cannot tell these elements apart",
    label = "their order may change, and their type has neither `Hash` nor `Debug`",
    note = "derive `Hash` or `Debug` for the elements",
    note = "or, if their order is fixed, go through a `Vec`, a slice or another `DoubleEndedIterator`"
)]
pub trait TellsApart<A, B> {}

#[diagnostic::do_not_recommend]
impl<A, B> TellsApart<A, B> for Sequence {}
#[diagnostic::do_not_recommend]
impl<A, B> TellsApart<A, B> for Unrepeatable {}
#[diagnostic::do_not_recommend]
impl<B> TellsApart<Known, B> for MapEntries {}
#[diagnostic::do_not_recommend]
impl TellsApart<Known, Known> for HashOrder {}
#[diagnostic::do_not_recommend]
impl TellsApart<Known, Known> for AnyOrder {}

/// The hash of an element, from those of its halves.
#[inline(always)]
pub fn element_hash<A, B, W: TellsApart<A, B>>(a: ValueHash<A>, b: ValueHash<B>, _: W) -> u64 {
    combine(a.0, b.0)
}
