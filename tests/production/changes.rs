//! `changes` gives the net results since it was last called.

use rete_runtime::{Engine, Fact, Handle, Knows, UnknownTypes, rules};
use serde::{Deserialize, Serialize};

#[derive(Fact, Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Sensor {
    #[fact(key)]
    id: u32,
    celsius: i32,
}

#[derive(Fact, Debug, Clone, PartialEq, Serialize, Deserialize)]
#[fact(set)]
struct Hot(u32);

rules! {
    struct Plant;
    rule hot { Sensor { id, celsius: > 90 } => infer Hot(id) }
    rule broken { sensor @ Sensor { celsius: < -273 } => retract!(sensor) }
}

/// What was added, changed and removed.
fn changes<T: Fact>(engine: &mut Engine<Plant>) -> [Vec<Handle<T>>; 3]
where
    Plant: Knows<T>,
{
    let changes = engine.changes::<T>().unwrap();
    [changes.added, changes.changed, changes.removed]
}

#[test]
fn changes_are_net_and_start_with_the_first_call() {
    let mut engine = Engine::new(Plant);
    let [changed, same, removed] = [1, 2, 3].map(|id| engine.insert(Sensor { id, celsius: 20 }));
    assert_eq!(changes::<Sensor>(&mut engine), [[], [], []]);
    let added = engine.insert(Sensor { id: 4, celsius: 20 });
    engine.modify(added, |sensor| sensor.celsius = 21).unwrap();
    engine.insert(Sensor { id: 1, celsius: 21 });
    engine.modify(same, |sensor| sensor.celsius = 20).unwrap();
    engine.modify(removed, |sensor| sensor.celsius = -300).unwrap();
    engine.insert(Sensor { id: 5, celsius: -300 });
    engine.run().unwrap();
    assert_eq!(changes(&mut engine), [[added], [changed], [removed]]);
    assert_eq!(changes::<Sensor>(&mut engine), [[], [], []]);
    engine.reset();
    assert_eq!(changes(&mut engine), [vec![], vec![], vec![changed, same, added]]);
}

#[test]
fn an_inferred_fact_is_reported_only_when_it_comes_or_goes() {
    let mut engine = Engine::new(Plant);
    changes::<Hot>(&mut engine);
    engine.insert(Sensor { id: 1, celsius: 95 });
    let reported = changes::<Hot>(&mut engine);
    let hot = engine.find(&Hot(1)).unwrap();
    assert_eq!(reported, [vec![hot], vec![], vec![]]);
    engine.insert(Sensor { id: 1, celsius: 99 });
    assert_eq!(changes::<Hot>(&mut engine), [[], [], []]);
    engine.insert(Sensor { id: 1, celsius: 20 });
    assert_eq!(changes(&mut engine), [vec![], vec![], vec![hot]]);
}

#[test]
fn the_values_of_removed_facts_can_be_had() {
    let mut engine = Engine::new(Plant);
    let [cooled, broken, taken, kept] = [1, 2, 3, 4].map(|id| engine.insert(Sensor { id, celsius: 95 }));
    engine.changes_with_removed::<Sensor>().unwrap();
    engine.changes_with_removed::<Hot>().unwrap();
    engine.modify(cooled, |sensor| sensor.celsius = 20).unwrap();
    engine.modify(broken, |sensor| sensor.celsius = -300).unwrap();
    engine.take(taken).unwrap();
    engine.run().unwrap();
    // These come and go in the slots of those that went.
    for id in 5..9 {
        let passing = engine.insert(Sensor { id, celsius: 99 });
        engine.run().unwrap();
        engine.retract(passing).unwrap();
    }

    let mut engine = Engine::from_snapshot(Plant, &engine.snapshot().unwrap(), UnknownTypes::Refuse).unwrap();
    let (changes, sensors) = engine.changes_with_removed::<Sensor>().unwrap();
    assert_eq!((changes.removed, sensors), (vec![broken, taken], vec![(broken, Sensor { id: 2, celsius: -300 })]));
    let (_, hot) = engine.changes_with_removed::<Hot>().unwrap();
    assert_eq!(Vec::from_iter(hot.into_iter().map(|(_, Hot(id))| id)), [1, 2, 3]);
    engine.reset();
    let (_, sensors) = engine.changes_with_removed::<Sensor>().unwrap();
    assert_eq!(
        Vec::from_iter(sensors.into_iter().map(|(handle, sensor)| (handle, sensor.id))),
        [(cooled, 1), (kept, 4)]
    );
}
