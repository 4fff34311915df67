//! All that generated code may name. None of it is stable.

mod requirement;
mod support;

pub use alloc::{string::String, vec::Vec};
pub use core::{
    clone::Clone,
    cmp::{Ord, Ordering},
    default::Default,
    fmt::Debug,
    hash::{Hash, Hasher},
    iter::{Extend, IntoIterator, Iterator},
    marker::{Copy, PhantomData},
    option::Option::{self, None, Some},
    primitive::{bool, i64, str, u32, u64, usize},
    result::Result::{self, Ok},
};

pub use requirement::*;
pub use rete_macros::{decided, gather, typed_copy};
pub use support::*;

#[cfg(feature = "serde")]
pub use crate::snapshot::{Savable, Saved, SavedType};
pub use crate::{
    __if_serde as if_serde, ActionError, Error, Fact, GroupId, Handle, Pending, RuleId, RuleSet,
    action::{Done, Field, Transaction},
    aggregate::*,
    compare::*,
    element::*,
    engine::Proving,
    fact::{
        CompareFields, Differences, EVERY_FIELD, Identity, Lookup, Mask, Modifiable, SetMember, Shard, ShardKey,
        SharedStore, Store, Visited, field, nested_field, reads, secrets, show_fields,
    },
    failure::{Failures, attempt, failure, succeeded},
    goal::{Goal, InputOf},
    hash::fingerprint,
    memory::{Has, Memory, Stage, Target, TypeOps, Written, collect, handle},
    picture::Graph,
    plan::*,
    query::*,
};

/// What generated joins are planned with, and call.
pub mod joins {
    pub use crate::joins::*;
}

/// What `rete-timely` builds on.
pub mod shard {
    pub use crate::shard::*;
    #[cfg(feature = "shard")]
    pub use crate::{
        engine::{find_like, keep_to, rule_at_fault},
        snapshot::{Tape, pack, unpack},
    };
}

/// Keeps its items only under this crate's `serde` feature, which the macros cannot see.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($item:tt)*) => {};
}
