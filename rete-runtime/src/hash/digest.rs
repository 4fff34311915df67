//! A hash that is the same in every process and on every machine.

use core::hash::Hasher;

use super::{FNV_START, fnv, mix};

/// FNV-1a over little-endian bytes, finished with [`mix`].
pub(crate) struct Digest(u64);

impl Default for Digest {
    fn default() -> Self {
        Self(FNV_START)
    }
}

impl Extend<u8> for Digest {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.0 = bytes.into_iter().fold(self.0, fnv);
    }
}

macro_rules! little_endian {
    ($($write:ident: $ty:ty),*) => {$(
        fn $write(&mut self, number: $ty) {
            self.extend(number.to_le_bytes());
        }
    )*};
}

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.extend(bytes.iter().copied());
    }

    little_endian!(write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128);

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_i64(number as i64);
    }

    fn finish(&self) -> u64 {
        mix(self.0)
    }
}
