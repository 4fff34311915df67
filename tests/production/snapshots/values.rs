//! A value comes back exactly, or saving fails.

use std::collections::BTreeMap;

use rete_runtime::{Engine, ErrorKind, Fact, rules};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::FORMATS;

#[derive(Fact, Debug, Serialize, Deserialize)]
struct Reading<T>(T);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Loose {
    Number(u64),
    Text(String),
}

#[derive(Fact, Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Awkward {
    Unit,
    Wide(u128, i128, u64, i64),
    Options(Vec<Option<Option<()>>>),
    Map(BTreeMap<(u8, bool), char>),
    Bytes(std::ffi::CString),
    Dollars {
        #[serde(rename = "$int")]
        price: Decimal,
    },
    Loose(Loose, Loose),
    Nested(Box<Awkward>),
}

#[derive(Fact, Serialize, Deserialize)]
struct Session {
    #[serde(skip)]
    token: u32,
}

#[derive(Fact, Serialize, Deserialize)]
struct WriteOnly {
    #[serde(rename(serialize = "other"))]
    value: u32,
}

rules! {
    struct Values;
    facts Reading<f64>, Reading<Option<f32>>, Awkward, Session, WriteOnly;
}

#[test]
fn floats_keep_every_bit() {
    let doubles = [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 5e-324, 0.1 + 0.2, f64::MAX];
    let singles = [None, Some(f32::NAN), Some(0.1), Some(f32::NEG_INFINITY)];
    let mut engine = Engine::new(Values);
    engine.extend(doubles.map(Reading));
    engine.extend(singles.map(Reading));
    for format in FORMATS {
        let engine = format.reopen(&mut engine, Values);
        assert!(engine.facts::<Reading<f64>>().map(|reading| reading.0.to_bits()).eq(doubles.map(f64::to_bits)));
        let bits = |single: Option<f32>| single.map(f32::to_bits);
        assert!(engine.facts::<Reading<Option<f32>>>().map(|reading| bits(reading.0)).eq(singles.map(bits)));
    }
}

#[test]
fn what_json_or_postcard_cannot_express_comes_back() {
    let facts = [
        Awkward::Unit,
        Awkward::Wide(u128::MAX, i128::MIN, u64::MAX, i64::MIN),
        Awkward::Options(vec![None, Some(None), Some(Some(()))]),
        Awkward::Map(BTreeMap::from([((1, true), '\u{0}'), ((2, false), 'é')])),
        Awkward::Bytes(c"\xFF\x01".into()),
        Awkward::Dollars { price: Decimal::new(1999, 2) },
        Awkward::Loose(Loose::Number(7), Loose::Text("7".into())),
        Awkward::Nested(Box::new(Awkward::Unit)),
    ];
    let mut engine = Engine::new(Values);
    engine.extend(facts.clone());
    for format in FORMATS {
        assert!(format.reopen(&mut engine, Values).facts::<Awkward>().eq(&facts), "{format:?}");
    }
    // A store of JSON may sort the fields of a record.
    let stored = serde_json::to_value(engine.snapshot().unwrap()).unwrap();
    assert!(Engine::restore(Values, stored).unwrap().facts::<Awkward>().eq(&facts));
}

#[track_caller]
fn assert_unsavable(engine: &mut Engine<Values>, reason: &str) {
    let error = engine.snapshot().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Unsavable(why) if why.contains(reason)), "{error}");
}

#[test]
fn a_fact_that_would_not_come_back_fails_when_saving() {
    let mut engine = Engine::new(Values);
    let session = engine.insert(Session { token: 7 });
    assert_unsavable(&mut engine, "`Session`: fact #1 is read back with another value in `token`");
    engine.retract(session).unwrap();
    engine.insert(WriteOnly { value: 1 });
    assert_unsavable(&mut engine, "`WriteOnly`: fact #2 cannot be read back: missing field `value`");
}

#[test]
fn any_nesting_that_can_be_saved_can_be_restored() {
    let nested = |depth| (0..depth).fold(Awkward::Unit, |inner, _| Awkward::Nested(Box::new(inner)));
    let mut engine = Engine::new(Values);
    engine.insert(nested(98));
    for format in FORMATS {
        assert!(format.reopen(&mut engine, Values).facts::<Awkward>().eq(&[nested(98)]));
    }
    engine.insert(nested(99));
    assert_unsavable(&mut engine, "nested more than 100 deep");
}
