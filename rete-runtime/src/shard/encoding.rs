//! The bytes by which a key is hashed. Those that std's `Hash` gives may change with the compiler or the machine, so
//! the common types have their own here. Checkpoints depend on them.

use alloc::{
    borrow::{Cow, ToOwned},
    boxed::Box,
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::{
    hash::Hasher,
    marker::PhantomData,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
};

use crate::fact::ShardKey;

/// A type whose values always give the same bytes, and equal values equal ones.
pub trait Pinned {
    /// Gives the hasher those bytes.
    fn feed(&self, hasher: &mut impl Hasher);
}

/// How keys of type `K` are hashed: as here if `K` is known to be [`Pinned`], and else as in [`Unpinned`].
pub struct Encoding<K>(PhantomData<K>);

impl<K: Pinned> Encoding<K> {
    /// Whether the bytes are the same in every build.
    pub const IS_PINNED: bool = true;

    /// Hashes a key.
    #[inline]
    pub fn hash(key: &K, hasher: &mut impl Hasher) {
        key.feed(hasher);
    }
}

/// For any other type, only its own `Hash` knows which values are equal.
pub trait Unpinned {
    /// Whether the bytes are the same in every build.
    const IS_PINNED: bool = false;

    /// Hashes a key.
    #[inline]
    fn hash<K: ShardKey>(key: &K, hasher: &mut impl Hasher) {
        key.hash(hasher);
    }
}

impl<K> Unpinned for Encoding<K> {}

macro_rules! pinned {
    ($([$($generics:tt)*] $($ty:ty),* => |$key:ident, $hasher:ident| $feed:expr;)*) => {$(
        pinned!(@each [$($generics)*] |$key, $hasher| $feed; $($ty),*);
    )*};
    (@each $generics:tt |$key:ident, $hasher:ident| $feed:expr; $($ty:ty),*) => {$(
        pinned!(@one $generics |$key, $hasher| $feed; $ty);
    )*};
    (@one [$($generics:tt)*] |$key:ident, $hasher:ident| $feed:expr; $ty:ty) => {
        impl<$($generics)*> Pinned for $ty {
            #[inline]
            fn feed(&self, $hasher: &mut impl Hasher) {
                let $key = self;
                $feed;
            }
        }
    };
}

pinned! {
    [] u8, u16, u32, u64, u128, i8, i16, i32, i64, i128 => |key, hasher| hasher.write(&key.to_le_bytes());
    [] usize => |key, hasher| (*key as u64).feed(hasher);
    [] isize => |key, hasher| (*key as i64).feed(hasher);
    [] bool => |key, hasher| u8::from(*key).feed(hasher);
    [] char => |key, hasher| u32::from(*key).feed(hasher);
    [] str, String => |key, hasher| {
        hasher.write(key.as_bytes());
        hasher.write(&[0xFF]);
    };
    [] Ipv4Addr, Ipv6Addr => |key, hasher| hasher.write(&key.octets());
    [] IpAddr => |key, hasher| match key {
        IpAddr::V4(address) => (0_u64, address).feed(hasher),
        IpAddr::V6(address) => (1_u64, address).feed(hasher),
    };
    [T: Pinned] Option<T> => |key, hasher| match key {
        None => 0_u64.feed(hasher),
        Some(value) => (1_u64, value).feed(hasher),
    };
    [T: Pinned] [T], Vec<T> => |key, hasher| {
        key.len().feed(hasher);
        key.iter().for_each(|element| element.feed(hasher));
    };
    [T: Pinned, const N: usize] [T; N] => |key, hasher| key[..].feed(hasher);
    [T: Pinned + ?Sized] &T, Box<T>, Arc<T> => |key, hasher| T::feed(key, hasher);
    [T: Pinned + ToOwned + ?Sized] Cow<'_, T> => |key, hasher| T::feed(key, hasher);
}

macro_rules! pinned_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Pinned, $($rest: Pinned),*> Pinned for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case, reason = "each element has the name of its type")]
            fn feed(&self, hasher: &mut impl Hasher) {
                let ($first, $($rest),*) = self;
                $first.feed(hasher);
                $($rest.feed(hasher);)*
            }
        }

        pinned_tuples!($($rest)*);
    };
}

pinned_tuples!(A B C D E F G H I J K L);
