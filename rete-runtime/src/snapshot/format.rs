//! What version 2 holds. It names rules, groups, types and fields, and knows a fact by its birth, so
//! nothing in it depends on how a rule set was compiled.

use alloc::{string::String, vec::Vec};
use core::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::names::Names;
use crate::{Handle, fact::RawHandle};

pub(super) const VERSION: u32 = 2;

/// After a type's name among the facts, it names the values that `changes_with_removed` has yet to give.
pub(super) const REMOVED: &str = " (removed)";
/// The same for the facts that `insert_at` holds.
pub(super) const HELD: &str = " (held)";

/// The name under which a change of an enum's variant is dated.
pub(super) const VARIANT: &str = "";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Everything but the facts.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub now: u64,
    /// The present of a live engine whose `now` has yet to catch up with it, or 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: u64,
    pub stamp: u64,
    pub cycle: u64,
    pub firings: u64,
    pub limits: SavedLimits,
    /// Groups, the one in focus last.
    pub focus: Vec<String>,
    pub disabled_groups: Vec<String>,
    pub rules: Vec<SavedRule>,
    pub goals: Vec<SavedGoals>,
    pub changes: Vec<SavedChanges>,
    /// For each type, the nested fields whose changes are dated apart from those of the fields that they lie in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nested: Vec<(String, Vec<String>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedLimits {
    pub firings: u64,
    pub firings_per_fact: u64,
    pub memory: u64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedRule {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub times_fired: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub last_fired: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
}

/// The matches that a rule remembers. Each is a name: the words of one slot after another.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct History {
    /// A hash of the text of the conditions that they are matches of, or 0 if those were edited since.
    pub conditions: u64,
    pub slots: Vec<SavedSlot>,
    #[serde(skip_serializing_if = "is_default")]
    pub once: bool,
    /// Whether an edit, which the rule has not been matched under yet, may have put facts in other slots.
    #[serde(skip_serializing_if = "is_default")]
    pub shuffled: bool,
    /// The newest stamp that the rule has seen, if it is disabled.
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub fired: Names,
    /// Each with the cycle in which it appeared.
    #[serde(skip_serializing_if = "is_default")]
    pub waiting: Vec<(Vec<u64>, u64)>,
    /// Each with the stamp after which a change ends it, unless the rule is `#[once]`.
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Vec<(Vec<u64>, u64)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedSlot {
    pub holds: Holds,
    /// The condition as written.
    pub text: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Holds {
    /// With the name of its type.
    Fact(String),
    Answer(String),
    Element,
    Either,
    Group,
    Value,
}

/// The goals of one `backward` declaration. They are derived again, and only their ages are kept.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedGoals {
    pub name: String,
    /// A hash of each goal's inputs, and its birth.
    pub births: Vec<(u64, u64)>,
}

/// What `changes` has yet to report of a type that it tracks.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedChanges {
    pub name: String,
    pub added: Vec<Handle<()>>,
    pub changed: Vec<Handle<()>>,
    pub removed: Vec<Handle<()>>,
}

/// One fact. A type's facts are a list by slot, with nothing for a slot that is free.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry<T> {
    pub born: u64,
    pub origin: u32,
    /// Whether it is only inferred.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inferred: bool,
    /// The position among the saved rules of the one that inserted it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inserted_by: Option<u32>,
    /// Likewise of the one that last changed it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed_by: Option<u32>,
    /// Fields with the stamps of their last changes, where the rules can tell.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed: Vec<(String, u64)>,
    pub fact: T,
}

impl<T> Entry<T> {
    /// The same entry with another fact, and the fact that it had.
    pub fn swap<U>(self, other: U) -> (Entry<U>, T) {
        let Self { born, origin, inferred, inserted_by, changed_by, changed, fact } = self;
        (Entry { born, origin, inferred, inserted_by, changed_by, changed, fact: other }, fact)
    }
}

/// A handle is saved as text, which can be the key of a map in any format. It stays valid in an engine
/// restored from a snapshot that holds its fact.
impl<T> Serialize for Handle<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let RawHandle { birth, origin, slot } = self.raw;
        serializer.collect_str(&format_args!("{birth}-{origin}-{slot}"))
    }
}

impl<'de, T> Deserialize<'de> for Handle<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(HandleText).map(Self::new)
    }
}

struct HandleText;

impl de::Visitor<'_> for HandleText {
    type Value = RawHandle;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a handle")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<RawHandle, E> {
        let parse = || {
            let (birth, rest) = text.split_once('-')?;
            let (origin, slot) = rest.split_once('-')?;
            Some(RawHandle { birth: birth.parse().ok()?, origin: origin.parse().ok()?, slot: slot.parse().ok()? })
        };
        parse().ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
