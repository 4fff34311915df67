//! What `rete-timely` needs in order to share a rule set's facts out among engines.

mod encoding;
#[cfg(feature = "shard")]
mod key;
mod outline;

pub use encoding::{Encoding, Pinned, Unpinned};
#[cfg(feature = "shard")]
pub use key::{Hashing, Key, Share};
pub use outline::*;
