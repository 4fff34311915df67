//! A snapshot opens under another rule set.

use rete_runtime::{Engine, ErrorKind, Fact, UnknownTypes, rules};
use serde::{Deserialize, Serialize};

use super::FORMATS;

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
struct Order {
    id: u32,
    total: u32,
}

#[derive(Fact, Serialize, Deserialize)]
struct Note(String);

#[derive(Fact, Debug, PartialEq, Serialize, Deserialize)]
#[fact(set)]
struct Large(u32);

rules! {
    struct Old;
    facts Note;
    rule mail { Order { total: > 100 } => () }
    #[once]
    rule thank { Order { total: > 0 } => () }
    rule large { Order { id, total: > 100 } => infer Large(id) }
    group audit { rule check { Order { total: > 0 } => () } }
}

/// Orders 1 and 2, of 150 and 95, on which every ungrouped rule has fired.
fn old() -> Engine<Old> {
    let mut engine = Engine::new(Old);
    engine.extend([Order { id: 1, total: 150 }, Order { id: 2, total: 95 }]);
    assert_eq!(engine.run().unwrap().fired, 3);
    engine
}

#[test]
fn kept_rules_do_not_fire_again_and_new_ones_see_the_old_facts() {
    rules! {
        struct New(Vec<String>);
        rule welcome { Order { id } => self.0.push(format!("welcome {id}")) }
        #[once]
        rule thank { Order { id, total: > 0 } => self.0.push(format!("thank {id}")) }
        rule mail { Order { id, total: > 100 } => self.0.push(format!("mail {id}")) }
    }
    for format in FORMATS {
        let mut engine = format.reopen(&mut old(), New(Vec::new()));
        engine.run().unwrap();
        assert_eq!(engine.state().0, ["welcome 1", "welcome 2"]);
        let (first, _) = engine.entries::<Order>().next().unwrap();
        engine.modify(first, |order| order.total = 200).unwrap();
        engine.run().unwrap();
        assert_eq!(engine.state().0[2..], ["mail 1"]);
    }
}

#[test]
fn an_edited_rule_fires_only_for_matches_of_other_facts() {
    rules! {
        struct New(Vec<String>);
        rule mail { Order { id, total: > 90 } => self.0.push(format!("mail {id}")) }
        #[once]
        rule thank { Order { id }, for copy in 0..1 => self.0.push(format!("thank {id}.{copy}")) }
    }
    for format in FORMATS {
        let mut engine = format.reopen(&mut old(), New(Vec::new()));
        engine.run().unwrap();
        assert_eq!(engine.state().0, ["mail 2"]);
    }
}

#[test]
fn inferred_facts_follow_the_new_rules() {
    rules! {
        struct Wider;
        rule large { Order { id, total: > 90 } => infer Large(id) }
    }
    rules! {
        struct Narrower;
        rule large { Order { id, total: > 500 } => infer Large(id) }
    }
    rules! {
        struct Gone;
        facts Order, Large;
    }
    for format in FORMATS {
        let mut old = old();
        let handle = old.find::<Large>(&Large(1)).unwrap();
        let wider = format.reopen(&mut old, Wider);
        assert_eq!((wider.get(handle), wider.count::<Large>()), (Some(&Large(1)), 2));
        assert_eq!(format.reopen(&mut old, Narrower).count::<Large>(), 0);
        assert_eq!(format.reopen(&mut old, Gone).count::<Large>(), 0);
    }
}

#[test]
fn facts_of_an_unknown_type_are_refused_unless_dropped() {
    rules! {
        #[derive(Debug)]
        struct New;
        facts Order;
    }
    let mut old = old();
    old.insert(Note("fragile".into()));
    for format in FORMATS {
        let bytes = format.save(&mut old);
        let error = format.restore(New, &bytes).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::UnknownType(name) if name == "Note"), "{error}");
        let engine = Engine::from_snapshot(New, &format.read(&bytes), UnknownTypes::Drop).unwrap();
        assert_eq!(engine.count::<Order>(), 2);
    }
}

#[test]
fn a_type_may_be_renamed_and_gain_lose_or_reorder_fields() {
    #[derive(Fact, Debug, PartialEq, Serialize, Deserialize)]
    struct Sale {
        #[serde(default)]
        gift: bool,
        #[serde(alias = "total")]
        cents: u64,
    }
    rules! {
        struct New;
        facts Sale as Order;
    }
    for format in FORMATS {
        let engine = format.reopen(&mut old(), New);
        assert!(engine.facts::<Sale>().eq(&[150, 95].map(|cents| Sale { gift: false, cents })));
    }
}

#[test]
fn facts_that_no_longer_fit_their_type_are_an_error() {
    #[derive(Fact, Serialize, Deserialize)]
    struct Addressed {
        address: String,
    }
    #[derive(Fact, Serialize, Deserialize)]
    #[fact(set)]
    struct Bare {}
    rules! {
        struct Missing;
        facts Addressed as Order;
    }
    rules! {
        struct Merged;
        facts Bare as Order;
    }
    for format in FORMATS {
        let bytes = format.save(&mut old());
        let missing = format.restore(Missing, &bytes).unwrap_err().to_string();
        assert!(missing.ends_with("`Order`: entry 0: missing field `address`"), "{missing}");
        let merged = format.restore(Merged, &bytes).unwrap_err().to_string();
        assert!(merged.contains("entries 0 and 1 have the same key"), "{merged}");
    }
}

#[test]
fn focus_and_switches_go_by_name() {
    rules! {
        struct New(Vec<u32>);
        group packing { rule pack { Order { .. } => self.0.push(0) } }
        group audit {
            rule check { Order { id } => self.0.push(id) }
            rule mail { Order { .. } => self.0.push(0) }
        }
    }
    let mut old = old();
    old.focus(Old::AUDIT);
    old.disable(Old::MAIL);
    let mut engine = FORMATS[0].reopen(&mut old, New(Vec::new()));
    engine.run().unwrap();
    assert_eq!(engine.state().0, [1, 2]);
}
