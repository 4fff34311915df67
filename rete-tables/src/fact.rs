//! A table in an engine: as a fact, in a proof and in a snapshot.

use rete_runtime::{
    Fact,
    plumbing::{Differences, EVERY_FIELD, Identity, Mask, Modifiable},
};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, Error},
};

use crate::{columns::Columns, explain::explain, lookups, source::Source, table::Table};

impl<In: Columns, Out: 'static> Fact for Table<In, Out> {
    const NAME: &'static str = "Table";
    const FIELDS: &'static [&'static str] = &[];
    const IDENTITY: Identity = Identity::Plain;
    const KEY: Mask = 0;
    const IS_CITED: bool = true;

    fn differences(&self, other: &Self, _: Mask) -> Differences {
        Differences { values: if self == other { 0 } else { EVERY_FIELD }, forms: 0 }
    }

    fn cite(&self, calls: &dyn Fn()) -> Option<String> {
        let lookups = lookups::made_by(calls, self.address());
        let explain = |(positions, wants_first): &lookups::Lookup| {
            format!("{:#}", explain(&self.0, positions, *wants_first)).replace('\n', "; ")
        };
        let rows = Vec::from_iter(lookups.iter().map(explain));
        (!rows.is_empty()).then(|| format!("Table: {}", rows.join("; ")))
    }
}

impl<In: Columns, Out: 'static> Modifiable for Table<In, Out> {}

impl<In, Out> Serialize for Table<In, Out> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.source.serialize(serializer)
    }
}

/// Loads the stored text again, and so fails if that no longer suits the two types.
impl<'de, In: Columns, Out: DeserializeOwned> Deserialize<'de> for Table<In, Out> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let source = Source::deserialize(deserializer)?;
        if source.inputs.iter().chain(&source.outputs).any(|column| column.cells.len() != source.rows.len()) {
            return Err(D::Error::custom("a column of the stored table does not have a cell for each row"));
        }
        Self::load(|_| Ok(source)).map_err(D::Error::custom)
    }
}
