//! Makes a value of the output type from each row's output cells.

use std::{borrow::Cow, cell::Cell};

use serde::de::{DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, value::MapAccessDeserializer};

use crate::{
    error::Problems,
    source::Column,
    value::{Asked, Kind, Plain, Reader, Refusal},
};

/// The value of an output cell in its plain spelling, if it has one.
pub type Value<'a> = Option<Cow<'a, str>>;

/// What is known of an output type: a struct with a column for each field, or else the value of one column.
#[derive(Clone, Copy)]
pub struct OutputType {
    pub fields: Option<&'static [&'static str]>,
    accepts: fn(Option<&str>, Plain<'_>) -> Result<(), Refusal>,
}

/// An output column.
pub struct Output<'a> {
    pub column: &'a Column,
    /// The field that it fills, unless it is the whole output.
    pub field: Option<&'static str>,
    pub reader: Reader,
    pub is_optional: bool,
}

impl OutputType {
    pub fn of<Out: DeserializeOwned>() -> Self {
        let asked = Cell::default();
        drop(Out::deserialize(Plain { text: Some(""), asked: &asked }));
        let fields = if let Asked::Struct(fields) = asked.get() { Some(fields) } else { None };
        Self { fields, accepts: accepts::<Out> }
    }

    pub fn kind(self, field: Option<&str>) -> Option<Kind> {
        Kind::probe(&|plain| (self.accepts)(field, plain).is_ok())
    }

    /// Whether a field takes a value, whatever the other fields are.
    pub fn check(self, field: Option<&str>, text: Option<&str>) -> Result<(), Refusal> {
        (self.accepts)(field, Plain { text, asked: &Cell::default() })
    }
}

fn accepts<Out: DeserializeOwned>(field: Option<&str>, plain: Plain<'_>) -> Result<(), Refusal> {
    let Some(field) = field else { return Out::deserialize(plain).map(drop) };
    let (mut entries, mut taken) = ([(field, plain)].into_iter(), 0);
    match deserialize_struct::<Out>(&mut entries, &mut taken) {
        Err(refusal) if taken == 0 => Err(refusal),
        _ => Ok(()),
    }
}

/// Counts in `taken` the fields that took their values.
fn deserialize_struct<'a, Out: DeserializeOwned>(
    entries: &mut dyn Iterator<Item = (&'a str, Plain<'a>)>,
    taken: &mut usize,
) -> Result<Out, Refusal> {
    Out::deserialize(MapAccessDeserializer::new(Fields { entries, value: None, taken }))
}

struct Fields<'a, 'b> {
    entries: &'b mut dyn Iterator<Item = (&'a str, Plain<'a>)>,
    value: Option<Plain<'a>>,
    taken: &'b mut usize,
}

impl<'de> MapAccess<'de> for Fields<'_, '_> {
    type Error = Refusal;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Refusal> {
        let Some((field, value)) = self.entries.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(field.into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Refusal> {
        seed.deserialize(self.value.take().expect("a key comes before its value")).inspect(|_| *self.taken += 1)
    }
}

/// Reads rows of output cells, and reports each cell that is bad.
pub struct Outputs<'a> {
    pub ty: OutputType,
    pub columns: Vec<Output<'a>>,
    /// Whether a missing column has been reported.
    pub lacks_column: bool,
}

impl<'a> Outputs<'a> {
    /// The output of a row, whose values it leaves in `values`. The row of DMN's defaults has no number.
    pub fn read<Out: DeserializeOwned>(
        &mut self,
        row: Option<u32>,
        cell: impl Fn(&'a Column) -> &'a str,
        values: &mut Vec<Value<'a>>,
        problems: &mut Problems,
    ) -> Option<Out> {
        let read = |own: &Output<'a>| own.reader.output(cell(own.column), own.is_optional);
        values.clear();
        values.extend(self.columns.iter().map_while(|own| read(own).ok()));
        let refusal = match (values.len() == self.columns.len()).then(|| self.build(values)) {
            Some(Ok(output)) => return Some(output),
            other => other.and_then(Result::err),
        };
        // Serde stops at the first bad field, and does not say which it was.
        let mut has_bad_cell = false;
        for own in &self.columns {
            let check =
                |value: Value<'_>| self.ty.check(own.field, value.as_deref()).map_err(|refusal| refusal.to_string());
            if let Err(message) = read(own).and_then(check) {
                problems.add(row, Some(&own.column.header), message);
                has_bad_cell = true;
            }
        }
        match refusal.filter(|_| !has_bad_cell) {
            Some(missing @ Refusal::Missing(_)) if !std::mem::replace(&mut self.lacks_column, true) => {
                problems.add(None, None, missing)
            }
            Some(Refusal::Other(message)) => problems.add(row, None, message),
            _ => {}
        }
        None
    }

    fn build<Out: DeserializeOwned>(&self, values: &[Value<'_>]) -> Result<Out, Refusal> {
        let asked = Cell::default();
        let mut plains = values.iter().map(|value| Plain { text: value.as_deref(), asked: &asked });
        match self.ty.fields {
            Some(_) => deserialize_struct(&mut self.columns.iter().filter_map(|own| own.field).zip(plains), &mut 0),
            None => Out::deserialize(plains.next().expect("a table has an output column")),
        }
    }
}
