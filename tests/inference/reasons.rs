//! An inferred fact is there for as long as it has a reason.

use rete_runtime::{Engine, ErrorKind, Fact, rules};

#[derive(Fact, Clone)]
struct Smoke {
    room: u32,
    level: u32,
}
#[derive(Fact, Clone)]
struct Heat(u32);
#[derive(Fact, Clone)]
struct Silence;
#[derive(Fact, Clone, Debug, PartialEq)]
#[fact(set)]
struct Alarm;
#[derive(Fact, Clone, Debug, PartialEq)]
#[fact(set)]
struct Evacuate(u32);

rules! {
    #[derive(Default, Clone)]
    struct House { rings: u32 }

    rule smoke { Smoke { room, level: > 5 } => infer Alarm, Evacuate(room) }
    rule heat { Heat(room) => infer Evacuate(room) }
    rule ring { Alarm => self.rings += 1 }
    rule silence { Silence, alarm @ Alarm => retract!(alarm) }
}

fn smoke(room: u32) -> Smoke {
    Smoke { room, level: 9 }
}

/// Runs, and gives how many alarms there are and how often one has rung.
fn alarms_and_rings(engine: &mut Engine<House>) -> (usize, u32) {
    engine.run().unwrap();
    (engine.count::<Alarm>(), engine.state().rings)
}

fn evacuated(engine: &mut Engine<House>) -> Vec<u32> {
    engine.query().unwrap();
    engine.facts::<Evacuate>().map(|evacuate| evacuate.0).collect()
}

#[test]
fn a_conclusion_with_two_reasons_outlives_either() {
    for order in [[0, 1], [1, 0]] {
        let mut engine = Engine::new(House::default());
        let smokes = [1, 2].map(|room| engine.insert(smoke(room)));
        assert_eq!(alarms_and_rings(&mut engine), (1, 1));
        engine.retract(smokes[order[0]]).unwrap();
        assert_eq!(alarms_and_rings(&mut engine), (1, 1));
        engine.retract(smokes[order[1]]).unwrap();
        assert_eq!(alarms_and_rings(&mut engine), (0, 1));
        engine.insert(smoke(1));
        assert_eq!(alarms_and_rings(&mut engine), (1, 2));
    }
}

#[test]
fn inferring_is_not_firing() {
    let mut engine = Engine::new(House::default());
    engine.insert(Heat(3));
    assert!(engine.agenda().unwrap().is_empty());
    assert_eq!(engine.run().unwrap().fired, 0);
    assert_eq!(evacuated(&mut engine), [3]);
}

#[test]
fn conclusions_follow_a_modified_premise() {
    let mut engine = Engine::new(House::default());
    let premise = engine.insert(smoke(1));
    assert_eq!(evacuated(&mut engine), [1]);
    engine.modify(premise, |smoke| smoke.room = 2).unwrap();
    assert_eq!(evacuated(&mut engine), [2]);
    engine.modify(premise, |smoke| smoke.level = 0).unwrap();
    assert!(evacuated(&mut engine).is_empty());
    assert_eq!(engine.count::<Alarm>(), 0);
}

#[test]
fn a_fact_whose_reason_is_replaced_within_a_cycle_keeps_its_handle_and_fires_nothing() {
    let mut engine = Engine::new(House::default());
    let first = engine.insert(smoke(1));
    assert_eq!(alarms_and_rings(&mut engine), (1, 1));
    let alarm = engine.find::<Alarm>(&Alarm).unwrap();
    engine.changes::<Alarm>().unwrap();

    engine.retract(first).unwrap();
    let second = engine.insert(smoke(2));
    assert_eq!(alarms_and_rings(&mut engine), (1, 1));
    engine.modify(second, |smoke| smoke.level = 7).unwrap();
    assert_eq!(alarms_and_rings(&mut engine), (1, 1));

    assert_eq!(engine.find::<Alarm>(&Alarm), Some(alarm));
    let changes = engine.changes::<Alarm>().unwrap();
    assert_eq!((changes.added, changes.removed), (vec![], vec![]));
}

#[test]
fn a_fact_both_stated_and_inferred_stays_until_it_is_neither() {
    for (stated_first, unstated_first) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut engine = Engine::new(House::default());
        if stated_first {
            engine.insert(Alarm);
        }
        let premise = engine.insert(smoke(1));
        engine.run().unwrap();
        let inferred = engine.find::<Alarm>(&Alarm).unwrap();
        assert_eq!(engine.insert(Alarm), inferred);
        assert_eq!(engine.stated::<Alarm>().count(), 1);

        for (unstate, left) in [(unstated_first, 1), (!unstated_first, 0)] {
            if unstate { engine.retract(inferred) } else { engine.retract(premise) }.unwrap();
            assert_eq!(alarms_and_rings(&mut engine), (left, 1));
        }
        assert_eq!(engine.get(inferred), None);
    }
}

#[test]
fn a_fact_that_is_only_inferred_cannot_be_retracted() {
    let mut engine = Engine::new(House::default());
    engine.insert(smoke(1));
    engine.run().unwrap();
    let alarm = engine.find::<Alarm>(&Alarm).unwrap();
    assert_eq!(engine.stated::<Alarm>().count(), 0);
    assert!(matches!(engine.retract(alarm).unwrap_err().kind(), ErrorKind::OnlyInferred(_)));

    engine.insert(Silence);
    let error = engine.run().unwrap_err();
    assert_eq!(error.rules(), ["silence"]);
    assert!(error.to_string().ends_with("is only inferred; retract what it follows from instead"), "{error}");
    assert_eq!(engine.get(alarm), Some(&Alarm));
}

#[test]
fn new_facts_are_aged_by_rule_and_then_by_oldest_support() {
    let mut engine = Engine::new(House::default());
    engine.extend([Heat(9), Heat(4), Heat(7)]);
    engine.extend([smoke(5), smoke(7), smoke(2), smoke(5)]);
    assert_eq!(evacuated(&mut engine), [5, 7, 2, 9, 4]);
}

#[test]
fn a_clone_infers_on_its_own() {
    let mut engine = Engine::new(House::default());
    let premise = engine.insert(smoke(1));
    engine.run().unwrap();
    let mut fork = engine.clone();
    fork.retract(premise).unwrap();
    fork.insert(Heat(2));
    assert_eq!((evacuated(&mut engine), evacuated(&mut fork)), (vec![1], vec![2]));
}
