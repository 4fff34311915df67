//! A damaged snapshot is an error, and never a panic or a large allocation.

use rete_runtime::{Engine, ErrorKind};
use serde_json::{Value, json};

use super::{
    FORMATS, Format,
    shop::{self, Shop},
};

fn busy() -> Engine<Shop> {
    let mut engine = Engine::new(Shop::default());
    (0..20).for_each(|step| shop::act(&mut engine, 1, step));
    engine
}

fn restore_frugally(format: Format, bytes: &[u8]) -> Result<Engine<Shop>, rete_runtime::Error> {
    let mut result = None;
    let used = allocation_counter::measure(|| result = Some(format.restore(Shop::default(), bytes)));
    assert!(used.bytes_max < 1 << 20, "{} bytes for {bytes:?}", used.bytes_max);
    result.unwrap()
}

#[test]
fn every_truncation_is_an_error() {
    for format in FORMATS {
        let bytes = format.save(&mut busy());
        for length in 0..bytes.len() {
            let error = restore_frugally(format, &bytes[..length]).unwrap_err();
            assert!(matches!(error.kind(), ErrorKind::BadSnapshot(_)), "{error}");
        }
    }
}

#[test]
fn a_flipped_bit_is_an_error_or_changes_nothing() {
    for format in FORMATS {
        let bytes = format.save(&mut busy());
        let intact = shop::outcome(format.restore(Shop::default(), &bytes).unwrap());
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << (at % 8);
            if let Ok(engine) = restore_frugally(format, &damaged) {
                assert_eq!(shop::outcome(engine), intact, "{format:?}, byte {at}");
            }
        }
    }
}

#[test]
fn a_length_is_not_believed() {
    // Version 1 and no checksum, and then a header that claims 2⁴⁰ bytes.
    assert!(restore_frugally(Format::Postcard, &[1, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x20, 0]).is_err());
    let nested = format!(r#"{{"version": 1, "engine": {}"#, "[".repeat(100_000));
    assert!(restore_frugally(Format::Json, nested.as_bytes()).is_err());
}

#[test]
fn another_version_and_an_edit_are_named() {
    let saved = serde_json::to_value(busy().snapshot().unwrap()).unwrap();
    let refusal = |path: &str, value: Value| {
        let mut edited = saved.clone();
        *edited.pointer_mut(path).unwrap() = value;
        Engine::restore(Shop::default(), edited).unwrap_err().to_string()
    };
    assert!(refusal("/version", json!(3)).ends_with("it has version 3, and this runtime reads 1 to 2"));
    assert!(refusal("/engine/now", json!(99)).ends_with("its checksum does not match, so it was damaged or edited"));
}

/// The JSON pointer of each number in a value.
fn numbers(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Number(_) => vec![path.into()],
        Value::Array(all) => {
            all.iter().enumerate().flat_map(|(at, one)| numbers(one, &format!("{path}/{at}"))).collect()
        }
        Value::Object(all) => all.iter().flat_map(|(name, one)| numbers(one, &format!("{path}/{name}"))).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn with_no_checksum_a_wrong_number_is_an_error_or_gives_a_working_engine() {
    let mut saved = serde_json::to_value(busy().snapshot().unwrap()).unwrap();
    saved["checksum"] = Value::Null;
    let (mut refused, mut accepted) = (0, 0);
    for path in numbers(&saved, "").iter().filter(|path| !path.contains("/fact/")) {
        for wrong in [json!(0), json!(3), json!({ "$int": u64::MAX.to_string() })] {
            let mut edited = saved.clone();
            *edited.pointer_mut(path).unwrap() = wrong;
            let Ok(mut engine) = Engine::restore(Shop::default(), edited) else {
                refused += 1;
                continue;
            };
            accepted += 1;
            if engine.run().is_ok() {
                assert_eq!(engine.run().unwrap().fired, 0, "{path}");
            }
            engine.snapshot().unwrap();
        }
    }
    assert!(refused > 0 && accepted > 0);
}
