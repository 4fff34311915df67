//! What `rete-timely` needs in order to share a rule set's facts out among engines.

#[cfg(feature = "shard")]
mod key;
mod outline;

#[cfg(feature = "shard")]
pub use key::{Key, Share};
pub use outline::*;
