//! Hashes of what `Debug` prints, for values that have no `Hash` or whose `Hash` does not tell them apart.

use core::{
    fmt::{self, Debug, Write},
    mem,
};

use smallvec::SmallVec;

use super::{FNV_START, fnv, mix, stir};

/// A hash of a value's `Debug` text. The entries between braces may come in any order, as a hash set's do.
pub(crate) fn debug_digest(value: &dyn Debug) -> u64 {
    let mut text = Unordered { hash: FNV_START, open: SmallVec::new(), in_string: false, is_escaped: false };
    _ = write!(text, "{value:?}");
    text.open.iter().flatten().fold(mix(text.hash), |hash, braces| stir(hash, braces.before ^ braces.entries))
}

/// A hash of a value's `Debug` text, just as it is.
pub(crate) fn debug_digest_in_order(value: &dyn Debug) -> u64 {
    let mut text = InOrder(FNV_START);
    _ = write!(text, "{value:?}");
    text.0
}

struct InOrder(u64);

impl Write for InOrder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.bytes().fold(self.0, fnv);
        Ok(())
    }
}

struct Unordered {
    /// Of the text since the innermost brace, or since the last comma within that.
    hash: u64,
    /// The brackets that are open, with `None` for round and square ones.
    open: SmallVec<[Option<Braces>; 4]>,
    in_string: bool,
    is_escaped: bool,
}

struct Braces {
    before: u64,
    /// The sum of the hashes of the entries so far.
    entries: u64,
}

impl Unordered {
    fn take(&mut self, byte: u8) {
        if self.in_string || byte == b'"' {
            self.in_string ^= byte == b'"' && !self.is_escaped;
            self.is_escaped = byte == b'\\' && !self.is_escaped;
            self.hash = fnv(self.hash, byte);
            return;
        }
        match (byte, self.open.last_mut()) {
            (b'{', _) => self.open.push(Some(Braces { before: mem::replace(&mut self.hash, FNV_START), entries: 0 })),
            (b',' | b'}', Some(Some(braces))) => {
                braces.entries = braces.entries.wrapping_add(mix(mem::replace(&mut self.hash, FNV_START)));
                if byte == b'}' {
                    self.hash = stir(mix(braces.before), braces.entries);
                    self.open.pop();
                }
            }
            (b' ', Some(Some(_))) if self.hash == FNV_START => {}
            (_, innermost) => {
                match (byte, innermost) {
                    (b'(' | b'[', _) => self.open.push(None),
                    (b')' | b']', Some(None)) => _ = self.open.pop(),
                    _ => {}
                }
                self.hash = fnv(self.hash, byte);
            }
        }
    }
}

impl Write for Unordered {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.take(byte));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(text: &str) -> u64 {
        debug_digest(&format_args!("{text}"))
    }

    #[test]
    fn only_the_order_between_braces_does_not_count() {
        assert_eq!(digest("Role { in: {(1, 2), (3, 4)} }"), digest("Role { in: {(3, 4), (1, 2)} }"));
        assert_eq!(digest(r#"{"a\"}", "b,"}"#), digest(r#"{"b,", "a\"}"}"#));
        for (a, b) in [("{(1, 2), (3, 4)}", "{(1, 4), (3, 2)}"), ("[1, 2]", "[2, 1]"), (r#""{1,2}""#, r#""{2,1}""#)] {
            assert_ne!(digest(a), digest(b), "{a}");
        }
    }
}
