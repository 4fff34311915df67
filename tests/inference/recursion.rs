//! Recursive rules reach their least fixpoint, and stay there.

use std::collections::BTreeSet;

use fastrand::Rng;
use rete_runtime::{Engine, Fact, rules};

use crate::{on_small_stack, sorted};

#[derive(Fact, Clone)]
struct Edge(u32, u32);
#[derive(Fact, Clone)]
struct Start(u32);
#[derive(Fact, Clone)]
struct Length(u32);
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Reached(u32);
#[derive(Fact, Clone)]
#[fact(set)]
struct Path(u32, u32);

rules! {
    #[derive(Default)]
    struct Flood { seen: Vec<u32> }

    rule start { Start(node) => infer Reached(node) }
    rule spread { Reached(a), Edge(a, b) => infer Reached(b) }
    rule see { Reached(node) => self.seen.push(node) }
}

fn reached(engine: &mut Engine<Flood>) -> Vec<u32> {
    engine.run().unwrap();
    sorted(engine.facts::<Reached>().map(|reached| reached.0))
}

#[test]
fn facts_that_support_only_each_other_go() {
    let mut engine = Engine::new(Flood::default());
    engine.extend([Edge(1, 2), Edge(2, 3), Edge(3, 1), Edge(3, 3)]);
    let start = engine.insert(Start(1));
    assert_eq!(reached(&mut engine), [1, 2, 3]);
    engine.retract(start).unwrap();
    assert!(reached(&mut engine).is_empty());

    let stated = engine.insert(Reached(2));
    assert_eq!(reached(&mut engine), [1, 2, 3]);
    engine.retract(stated).unwrap();
    assert!(reached(&mut engine).is_empty());
}

#[test]
fn a_cycle_that_is_entered_elsewhere_keeps_its_handles_and_fires_nothing() {
    let mut engine = Engine::new(Flood::default());
    engine.extend([Edge(1, 2), Edge(2, 3), Edge(3, 1)]);
    let start = engine.insert(Start(1));
    assert_eq!(engine.run().unwrap().fired, 3);
    let handles = |engine: &Engine<Flood>| engine.entries::<Reached>().map(|(handle, _)| handle).collect::<Vec<_>>();
    let before = handles(&engine);

    engine.modify(start, |start| start.0 = 3).unwrap();
    assert_eq!(engine.run().unwrap().fired, 0);
    assert_eq!(handles(&engine), before);
    assert_eq!(engine.state().seen, [1, 2, 3]);
}

#[test]
fn a_local_change_does_local_work() {
    let work = |nodes: u32| {
        let mut engine = Engine::new(Flood::default());
        engine.insert(Start(0));
        engine.extend((0..nodes).map(|node| Edge(node, node + 1)));
        engine.run().unwrap();
        let before = engine.stats().work;
        let spur = engine.insert(Edge(5, u32::MAX));
        engine.run().unwrap();
        engine.retract(spur).unwrap();
        engine.run().unwrap();
        engine.stats().work - before
    };
    assert_eq!(work(10), work(5_000));
}

/// The pairs that a path joins, by plain iteration.
pub fn closure(edges: &[(u32, u32)]) -> Vec<(u32, u32)> {
    let (mut paths, mut open) = (BTreeSet::new(), edges.to_vec());
    while let Some((a, b)) = open.pop() {
        if paths.insert((a, b)) {
            open.extend(edges.iter().filter(|edge| edge.0 == b).map(|edge| (a, edge.1)));
        }
    }
    paths.into_iter().collect()
}

#[test]
fn a_rule_that_joins_its_own_conclusions_follows_random_changes() {
    rules! {
        struct Paths;
        rule edge { Edge(a, b) => infer Path(a, b) }
        rule join { Path(a, b), Path(b, c) => infer Path(a, c) }
    }
    let (mut engine, mut dice, mut handles) = (Engine::new(Paths), Rng::with_seed(1), Vec::new());
    for _ in 0..600 {
        for _ in 0..=dice.u32(..3) {
            let (edge, at) = (Edge(dice.u32(..8), dice.u32(..8)), dice.usize(..20));
            match handles.get(at) {
                None => handles.push(engine.insert(edge)),
                Some(&handle) if at.is_multiple_of(3) => engine.replace(handle, edge).unwrap(),
                Some(_) => engine.retract(handles.swap_remove(at)).unwrap(),
            }
        }
        engine.run().unwrap();
        let edges: Vec<_> = engine.facts::<Edge>().map(|edge| (edge.0, edge.1)).collect();
        assert_eq!(sorted(engine.facts::<Path>().map(|path| (path.0, path.1))), closure(&edges));
    }
}

#[test]
fn rules_may_recurse_through_exists_and_either() {
    rules! {
        struct Indirect;
        rule reach {
            Edge(a, b),
            either { exists Start(a) } or { exists Reached(a) },
            => infer Reached(b)
        }
    }
    let mut engine = Engine::new(Indirect);
    engine.extend([Edge(1, 2), Edge(2, 1), Edge(2, 3)]);
    let start = engine.insert(Start(1));
    engine.run().unwrap();
    assert_eq!(engine.count::<Reached>(), 3);
    engine.retract(start).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.count::<Reached>(), 0);
}

rules! {
    struct Chain;
    rule first { Start(n) => infer Reached(n) }
    rule next { Length(length), Reached(n) if n < length => infer Reached(n + 1) }
}

#[test]
fn a_chain_of_a_million_comes_and_goes_on_a_small_stack() {
    on_small_stack(|| {
        let mut engine = Engine::new(Chain);
        engine.insert(Length(1_000_000));
        let start = engine.insert(Start(1));
        engine.run().unwrap();
        assert_eq!(engine.count::<Reached>(), 1_000_000);
        engine.retract(start).unwrap();
        engine.run().unwrap();
        assert_eq!(engine.count::<Reached>(), 0);
    });
}

#[test]
fn a_long_chain_is_proved_printed_and_dropped_on_a_small_stack() {
    on_small_stack(|| {
        let mut engine = Engine::new(Chain);
        engine.insert(Length(20_000));
        engine.insert(Start(1));
        engine.run().unwrap();
        let proof = engine.why(engine.find::<Reached>(&Reached(20_000)).unwrap()).unwrap();
        assert_eq!(proof.steps().count(), 20_002);
        assert!(proof.to_string().lines().all(|line| line.chars().count() < 120));
    });
}
