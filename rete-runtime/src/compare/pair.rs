//! The two sides of a join. The choice is made on the pair, because two types can be equal by `==`
//! and yet hash differently.

use core::{
    cmp::Ordering,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use super::{Float, Text};

ladder!(<A, B> PairOfTexts, PairToHash, PairOfFloats, PairToScan);
ladder!(<A, B> RangeOfTexts, RangeInOrder, RangeOfFloats, RangeToScan);

/// Chooses how to compare and hash two values.
#[inline(always)]
pub fn pair<A: ?Sized, B: ?Sized>(_: &A, _: &B) -> PairOfTexts<A, B> {
    PairOfTexts(PhantomData)
}

/// Chooses how to order two values.
#[inline(always)]
pub fn range<A: ?Sized, B: ?Sized>(_: &A, _: &B) -> RangeOfTexts<A, B> {
    RangeOfTexts(PhantomData)
}

macro_rules! choices {
    ($(impl<$($parameter:ident: ?Sized $(+ $bound:path)?),*> $rung:ty => $way:ident;)*) => {$(
        impl<$($parameter: ?Sized $(+ $bound)?),*> $rung {
            /// The way to treat such values.
            #[inline(always)]
            #[must_use]
            pub fn way(&self) -> $way {
                $way
            }
        }
    )*};
}

choices! {
    impl<A: ?Sized + Text, B: ?Sized + Text> PairOfTexts<A, B> => AsText;
    impl<A: ?Sized + Hash> PairToHash<A, A> => AsItself;
    impl<A: ?Sized + Float> PairOfFloats<A, A> => AsFloat;
    impl<A: ?Sized, B: ?Sized> PairToScan<A, B> => Scan;
    impl<A: ?Sized + Text, B: ?Sized + Text> RangeOfTexts<A, B> => AsText;
    impl<A: ?Sized + Ord> RangeInOrder<A, A> => AsItself;
    impl<A: ?Sized + Float> RangeOfFloats<A, A> => AsFloat;
    impl<A: ?Sized, B: ?Sized> RangeToScan<A, B> => Scan;
}

/// Two strings, of any types.
#[derive(Clone, Copy, Default)]
pub struct AsText;
/// Two values of one type that has its own hash, or its own total order.
#[derive(Clone, Copy, Default)]
pub struct AsItself;
/// Two floats of one type.
#[derive(Clone, Copy, Default)]
pub struct AsFloat;
/// Any other two values. They all share a bucket, in no order.
#[derive(Clone, Copy, Default)]
pub struct Scan;

/// A way to treat the two sides of a join.
pub trait Way {
    /// Whether an index can serve it: values that differ get different buckets, or all lie in one order.
    const IS_INDEXED: bool = true;
}

impl Way for AsText {}
impl Way for AsItself {}
impl Way for AsFloat {}
impl Way for Scan {
    const IS_INDEXED: bool = false;
}

/// Whether the way that a function would give is one that an index can serve. The function is never called.
pub const fn is_indexed<M, J, W: Way>(_: &impl Fn(&M, &J, &[u32]) -> W) -> bool {
    W::IS_INDEXED
}

impl AsText {
    /// What an operator is applied to.
    #[inline(always)]
    pub fn view<T: ?Sized + Text>(self, value: &T) -> &str {
        value.text()
    }

    /// Hashes one side.
    #[inline(always)]
    pub fn hash<T: ?Sized + Text>(self, value: &T, hasher: &mut impl Hasher) {
        value.text().hash(hasher);
    }

    /// Whether two values of one side are known to be equal.
    #[inline(always)]
    pub fn same<T: ?Sized + Text>(self, a: &T, b: &T) -> bool {
        a.text() == b.text()
    }

    /// The order of two values in an index.
    #[inline(always)]
    pub fn order<A: ?Sized + Text, B: ?Sized + Text>(self, a: &A, b: &B) -> Option<Ordering> {
        Some(a.text().cmp(b.text()))
    }
}

impl AsItself {
    /// What an operator is applied to.
    #[inline(always)]
    pub fn view<T: ?Sized>(self, value: &T) -> &T {
        value
    }

    /// Hashes one side.
    #[inline(always)]
    pub fn hash<T: ?Sized + Hash>(self, value: &T, hasher: &mut impl Hasher) {
        value.hash(hasher);
    }

    /// Whether two values of one side are known to be equal.
    #[inline(always)]
    pub fn same<T: ?Sized + PartialEq>(self, a: &T, b: &T) -> bool {
        a == b
    }

    /// The order of two values in an index.
    #[inline(always)]
    pub fn order<T: ?Sized + Ord>(self, a: &T, b: &T) -> Option<Ordering> {
        Some(a.cmp(b))
    }
}

impl AsFloat {
    /// What an operator is applied to.
    #[inline(always)]
    pub fn view<T: ?Sized>(self, value: &T) -> &T {
        value
    }

    /// Hashes one side.
    #[inline(always)]
    pub fn hash<T: ?Sized + Float>(self, value: &T, hasher: &mut impl Hasher) {
        hasher.write_u64(value.canonical());
    }

    /// Whether two values of one side are known to be equal.
    #[inline(always)]
    pub fn same<T: ?Sized + PartialEq>(self, a: &T, b: &T) -> bool {
        a == b
    }

    /// The order of two values in an index.
    #[inline(always)]
    pub fn order<T: ?Sized + Float>(self, a: &T, b: &T) -> Option<Ordering> {
        Some(a.total_order(b))
    }
}

impl Scan {
    /// What an operator is applied to.
    #[inline(always)]
    pub fn view<T: ?Sized>(self, value: &T) -> &T {
        value
    }

    /// Hashes one side.
    #[inline(always)]
    pub fn hash<T: ?Sized>(self, _: &T, _: &mut impl Hasher) {}

    /// Whether two values of one side are known to be equal.
    #[inline(always)]
    pub fn same<T: ?Sized>(self, _: &T, _: &T) -> bool {
        false
    }

    /// The order of two values in an index.
    #[inline(always)]
    pub fn order<A: ?Sized, B: ?Sized>(self, _: &A, _: &B) -> Option<Ordering> {
        None
    }
}
