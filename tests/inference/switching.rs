//! A disabled `infer` rule withdraws its support, and an enabled one gives it back.

use fastrand::Rng;
use rete_runtime::{Engine, Fact, rules};

use crate::{recursion::closure, sorted};

#[derive(Fact)]
struct Road(u32, u32);
#[derive(Fact)]
struct Ferry(u32, u32);
#[derive(Fact)]
#[fact(set)]
struct Route(u32, u32);

rules! {
    struct Map;
    rule road { Road(a, b) => infer Route(a, b) }
    group sea {
        rule ferry { Ferry(a, b) => infer Route(a, b) }
    }
    rule onward { Route(a, b), Route(b, c) => infer Route(a, c) }
    query routes() -> Vec<(u32, u32)> { Route(a, b) => (a, b) }
}

fn routes(engine: &mut Engine<Map>) -> Vec<(u32, u32)> {
    sorted(engine.query().unwrap().routes())
}

#[test]
fn what_another_rule_also_infers_stays() {
    let mut engine = Engine::new(Map);
    engine.extend([Road(1, 2), Road(2, 3)]);
    engine.insert(Ferry(1, 2));
    assert_eq!(routes(&mut engine), [(1, 2), (1, 3), (2, 3)]);
    let shared = engine.find::<Route>(&Route(1, 2));
    engine.disable(Map::ROAD);
    assert_eq!(routes(&mut engine), [(1, 2)]);
    engine.enable(Map::ROAD);
    assert_eq!(routes(&mut engine), [(1, 2), (1, 3), (2, 3)]);
    assert_eq!(engine.find::<Route>(&Route(1, 2)), shared);
}

#[test]
fn a_group_infers_without_the_focus_but_not_while_it_is_disabled() {
    let mut engine = Engine::new(Map);
    engine.insert(Ferry(1, 2));
    assert_eq!(routes(&mut engine), [(1, 2)]);
    engine.disable(Map::SEA);
    engine.disable(Map::FERRY);
    engine.enable(Map::SEA);
    assert!(routes(&mut engine).is_empty());
    engine.enable(Map::FERRY);
    assert_eq!(routes(&mut engine), [(1, 2)]);
}

#[test]
fn switching_off_and_on_within_a_cycle_changes_nothing() {
    let mut engine = Engine::new(Map);
    engine.extend([Road(1, 2), Road(2, 3)]);
    engine.changes::<Route>().unwrap();
    for rule in [Map::ROAD, Map::ONWARD] {
        engine.disable(rule);
        engine.enable(rule);
        let changes = engine.changes::<Route>().unwrap();
        assert_eq!((changes.added.len(), changes.removed.len()), (0, 0));
    }
}

#[test]
fn random_switches_and_changes_leave_the_fixpoint_of_the_enabled_rules() {
    let (mut engine, mut dice, mut roads) = (Engine::new(Map), Rng::with_seed(2), Vec::new());
    let (rules, mut enabled) = ([Map::ROAD, Map::FERRY, Map::ONWARD], [true; 3]);
    let ferries = [(0, 1), (1, 2), (2, 0), (4, 5)];
    engine.extend(ferries.map(|(a, b)| Ferry(a, b)));
    for _ in 0..800 {
        for _ in 0..=dice.u32(..3) {
            let (rule, at) = (dice.usize(..6), dice.usize(..10));
            if rule < rules.len() {
                enabled[rule] ^= true;
                if enabled[rule] { engine.enable(rules[rule]) } else { engine.disable(rules[rule]) }
            } else if at < roads.len() {
                engine.retract(roads.swap_remove(at)).unwrap();
            } else {
                roads.push(engine.insert(Road(dice.u32(..6), dice.u32(..6))));
            }
        }
        let by_road = engine.facts::<Road>().map(|road| (road.0, road.1)).filter(|_| enabled[0]);
        let mut direct = sorted(by_road.chain(ferries.into_iter().filter(|_| enabled[1])));
        direct.dedup();
        assert_eq!(routes(&mut engine), if enabled[2] { closure(&direct) } else { direct });
    }
}

#[test]
fn switching_a_rule_again_and_again_takes_no_more_memory() {
    rules! {
        struct Atlas;
        rule by_road { Road(a, b) => infer Route(a, b) }
    }
    let mut engine = Engine::new(Atlas);
    engine.extend((0..1_000).map(|n| Road(n, n + 1)));
    let mut bytes_after = |rounds| {
        for _ in 0..rounds {
            engine.disable(Atlas::BY_ROAD);
            engine.run().unwrap();
            engine.enable(Atlas::BY_ROAD);
            engine.run().unwrap();
        }
        engine.stats().network_bytes
    };
    let early = bytes_after(20);
    assert!(bytes_after(80) < early + early / 4);
}
