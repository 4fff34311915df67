//! What a format saves, it opens, however the snapshot is wrapped. One that cannot do so refuses to save.

use std::collections::BTreeMap;

use rete_runtime::{Engine, Fact, Snapshot, UnknownTypes, rules};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Fact, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    id: u64,
    depth: i64,
    weight: f64,
    limit: Option<Option<u8>>,
    notes: BTreeMap<u8, String>,
    #[serde(rename = "$null")]
    is_void: bool,
}

rules! {
    struct Lab;
    rule log { Sample => () }
}

fn samples() -> Vec<Sample> {
    // Longer than the buffer in which ciborium lends out bytes.
    let notes = BTreeMap::from([(1, "x".repeat(5000))]);
    let first = Sample { id: u64::MAX, depth: -3, weight: 0.1, limit: None, notes, is_void: true };
    vec![first.clone(), Sample { id: 2, depth: i64::MIN, limit: Some(None), ..first }]
}

fn snapshot() -> Snapshot {
    let mut engine = Engine::new(Lab);
    let gone = engine.insert(samples().remove(0));
    engine.extend(samples());
    engine.retract(gone).unwrap();
    engine.run().unwrap();
    engine.snapshot().unwrap()
}

fn assert_whole(snapshot: &Snapshot) {
    let mut engine = Engine::from_snapshot(Lab, snapshot, UnknownTypes::Refuse).unwrap();
    assert_eq!(engine.facts::<Sample>().cloned().collect::<Vec<_>>(), samples());
    assert_eq!(engine.run().unwrap().fired, 0);
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Cbor,
    MessagePack,
    /// With structs as lists.
    CompactMessagePack,
}

const NAMING_FORMATS: [Format; 3] = [Format::Json, Format::Cbor, Format::MessagePack];

impl Format {
    fn carry<T: DeserializeOwned>(self, value: &impl Serialize) -> T {
        match self {
            Self::Json => serde_json::from_slice(&serde_json::to_vec(value).unwrap()).unwrap(),
            Self::MessagePack => rmp_serde::from_slice(&rmp_serde::to_vec_named(value).unwrap()).unwrap(),
            Self::CompactMessagePack => rmp_serde::from_slice(&rmp_serde::to_vec(value).unwrap()).unwrap(),
            Self::Cbor => {
                let mut bytes = Vec::new();
                ciborium::into_writer(value, &mut bytes).unwrap();
                ciborium::from_reader(&bytes[..]).unwrap()
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Field { saved: Snapshot },
    Whole(Snapshot),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Offset(u64),
    Whole(Snapshot),
}

#[derive(Serialize, Deserialize)]
struct Flat<T> {
    offset: u64,
    #[serde(flatten)]
    inner: T,
}

fn flat<T>(inner: T) -> Flat<T> {
    Flat { offset: 7, inner }
}

/// Flattened, this is buffered as it is written too, and so is in the readable form in any format.
#[derive(Serialize, Deserialize)]
enum Stage {
    Running { saved: Snapshot },
}

#[test]
fn a_snapshot_opens_inside_whatever_serde_buffers() {
    for format in NAMING_FORMATS {
        for tagged in [Tagged::Field { saved: snapshot() }, Tagged::Whole(snapshot())] {
            let (Tagged::Field { saved } | Tagged::Whole(saved)) = format.carry(&tagged);
            assert_whole(&saved);
        }
        let Untagged::Whole(saved) = format.carry(&Untagged::Whole(snapshot())) else { panic!("another variant") };
        assert_whole(&saved);
        assert_whole(&format.carry::<Flat<Snapshot>>(&flat(snapshot())).inner);
        let Stage::Running { saved } = format.carry::<Flat<_>>(&flat(Stage::Running { saved: snapshot() })).inner;
        assert_whole(&saved);
    }
}

#[test]
fn either_form_opens_in_any_format_that_it_is_converted_to() {
    let readable = serde_json::to_value(snapshot()).unwrap();
    let binary: ciborium::Value = Format::Cbor.carry(&snapshot());
    for format in NAMING_FORMATS.into_iter().chain([Format::CompactMessagePack]) {
        assert_whole(&format.carry(&snapshot()));
        assert_whole(&format.carry(&readable));
        assert_whole(&format.carry(&binary));
    }
}

#[test]
fn a_format_with_no_null_says_so_even_for_an_engine_that_has_none() {
    for snapshot in [snapshot(), Engine::new(Lab).snapshot().unwrap()] {
        let errors = [
            toml::to_string(&snapshot).unwrap_err(),
            toml::to_string_pretty(&Tagged::Field { saved: snapshot.clone() }).unwrap_err(),
            toml::Value::try_from(&snapshot).unwrap_err(),
        ];
        for error in errors {
            assert!(error.to_string().starts_with("this format cannot hold a snapshot, which needs null"), "{error}");
        }
    }
}
