//! Reads the outer fields of a snapshot, and learns from them what its format can do.
//!
//! A format that gives fields by name describes itself, so it can be asked which form each tape has. One that gives
//! them by position, as postcard does, may have to be told.

use alloc::{collections::BTreeMap, string::String};
use core::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{
        MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

use super::{Snapshot, Tape, tape::Described};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a snapshot")]
struct Envelope<T> {
    version: u32,
    checksum: Option<u32>,
    engine: T,
    facts: BTreeMap<String, T>,
}

impl<T> Envelope<T> {
    fn open(self, tape: fn(T) -> Tape) -> Snapshot {
        let Self { version, checksum, engine, facts } = self;
        let facts = facts.into_iter().map(|(name, facts)| (name, tape(facts))).collect();
        Snapshot { version, checksum, engine: tape(engine), facts }
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Snapshot", &["version", "checksum", "engine", "facts"], Fields)
    }
}

struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = Snapshot;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a snapshot")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Snapshot, A::Error> {
        Ok(Envelope::deserialize(MapAccessDeserializer::new(fields))?.open(|Described(tape)| tape))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<Snapshot, A::Error> {
        Ok(Envelope::deserialize(SeqAccessDeserializer::new(fields))?.open(|tape| tape))
    }
}
