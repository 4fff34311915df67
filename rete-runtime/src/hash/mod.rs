//! Mixers with no seed. Snapshots, shards and the `random` strategy rely on their exact values.

mod debug;
mod digest;
mod table;

pub(crate) use debug::{debug_digest, debug_digest_in_order};
pub(crate) use digest::Digest;
pub(crate) use table::Table;

/// 2⁶⁴ divided by the golden ratio.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
const FNV_START: u64 = 0xCBF2_9CE4_8422_2325;

/// One step of FNV-1a.
#[inline]
const fn fnv(hash: u64, byte: u8) -> u64 {
    (hash ^ byte as u64).wrapping_mul(0x0100_0000_01B3)
}

/// The mixer of SplitMix64.
#[inline]
fn mix(x: u64) -> u64 {
    let x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}

/// Stirs a word into a hash.
#[inline]
pub(crate) fn stir(state: u64, word: u64) -> u64 {
    mix((state ^ word).wrapping_add(GOLDEN))
}

/// A hash of two hashes. [`stir`] alone would take them in either order, and equal ones would cancel.
#[inline]
pub(crate) fn combine(first: u64, second: u64) -> u64 {
    stir(stir(0, first), second)
}

/// Spreads a stored hash over the 64 bits that a table looks at.
#[inline]
pub(crate) fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(GOLDEN)
}

/// Gathers a hash into 32 bits, of which the high ones are well mixed.
#[inline]
pub(crate) fn shorten(hash: u64) -> u32 {
    (hash.wrapping_mul(GOLDEN) >> 32) as u32
}

/// A number that stands for a name or a string constant (FNV-1a). The macros compute the same.
#[inline]
#[must_use]
pub const fn fingerprint(text: &str) -> u64 {
    let (mut hash, mut rest) = (FNV_START, text.as_bytes());
    while let [byte, more @ ..] = rest {
        (hash, rest) = (fnv(hash, *byte), more);
    }
    hash
}
