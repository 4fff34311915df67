//! Explanations and firings as JSON, and how long their text gets.

use std::sync::mpsc;

use rete_runtime::{Engine, Fact, FactId, RuleId, rules};
use serde_json::{Value, json, to_value};

#[derive(Fact, Debug)]
struct Order(u64);
#[derive(Fact, Debug)]
struct Note(String);
#[derive(Fact, Debug)]
#[fact(set)]
struct Step(u64);

rules! {
    struct Shop;
    rule start { let spent: u64 = sum(total) over Order(total), Order(_), not Note(_) => infer Step(spent) }
    rule count_down { Step(left), if left > 1_000 => infer Step(left - 1) }
    rule drop_note { note @ Note(_) => retract!(note) }
}

#[test]
fn explanations_and_firings_have_the_documented_form() {
    let mut engine = Engine::new(Shop);
    let order = json!({ "id": FactId::from(engine.insert(Order(5))).to_string(), "text": "Order(5)" });
    let rule = |rule: RuleId<Shop>| json!({ "name": rule.name(), "file": rule.file(), "line": rule.line() });
    engine.run().unwrap();
    let proof = engine.why(engine.find::<Step>(&Step(5)).unwrap()).unwrap();
    let premises = json!([
        { "condition": "let spent: u64 = sum(total) over Order(total)", "value": "5", "steps": [1] },
        { "condition": null, "value": null, "steps": [1] },
        { "condition": "not Note(_)", "value": null, "steps": [] },
    ]);
    let step = json!({ "id": proof.fact().id.to_string(), "text": "Step(5)" });
    let steps = json!([
        { "fact": step, "reason": "inferred", "rule": rule(Shop::START), "premises": premises },
        { "fact": order, "reason": "stated", "rule": null, "premises": [] },
    ]);
    assert_eq!(to_value(proof).unwrap(), json!({ "steps": steps }));

    let note = json!({ "id": FactId::from(engine.insert(Note("x".into()))).to_string(), "text": "Note(\"x\")" });
    let why_not = to_value(engine.why_not(Shop::START).unwrap()).unwrap();
    assert_eq!(why_not["verdict"], json!({ "no_match": 2 }));
    assert_eq!(
        why_not["conditions"][2],
        json!({ "text": "not Note(_)", "line": Shop::START.line(), "matches": 0, "blockers": [note] })
    );

    let (sender, firings) = mpsc::channel();
    engine.observe(move |firing| sender.send(to_value(firing).unwrap()).unwrap());
    engine.run().unwrap();
    let changes = json!([{ "retracted": note }]);
    let firing = json!({
        "number": 1, "time": 0, "rule": rule(Shop::DROP_NOTE), "facts": [note], "changes": changes, "halted": false,
    });
    assert_eq!(firings.recv().unwrap(), firing);
}

#[test]
fn a_deep_proof_stays_flat() {
    let mut engine = Engine::new(Shop);
    engine.insert(Order(6_000));
    engine.run().unwrap();
    let proof = engine.why(engine.find::<Step>(&Step(1_000)).unwrap()).unwrap();
    // The parser refuses what is nested more than 128 deep.
    let parsed: Value = serde_json::from_str(&serde_json::to_string(&proof).unwrap()).unwrap();
    assert_eq!(parsed["steps"].as_array().unwrap().len(), 5_002);
    assert_eq!(parsed["steps"][4_000]["premises"][0]["steps"], json!([4_001]));
}

#[test]
fn a_long_fact_is_cut() {
    let mut engine = Engine::new(Shop);
    for (length, end) in [(1_992, "é\")"), (1_993, "é\"…"), (1_000_000, "éé…")] {
        let note = engine.insert(Note("é".repeat(length)));
        let text = engine.why(note).unwrap().fact().text.clone();
        assert!(text.ends_with(end) && text.chars().count() <= 2_001, "{text}");
    }
}
