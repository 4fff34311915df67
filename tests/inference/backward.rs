//! A backward type is inferred only where something asks, with the same answers as forward.

use fastrand::Rng;
use rete_runtime::{Engine, Fact, rules};

use crate::{on_small_stack, recursion::closure, sorted};

#[derive(Fact)]
struct Edge(u32, u32);
#[derive(Fact)]
struct Watch(u32);
#[derive(Fact, Debug, PartialEq)]
#[fact(set)]
struct Reach {
    from: u32,
    to: u32,
}

rules! {
    fragment paths;
    rule edge { Edge(from, to) => infer Reach { from, to } }
    rule onward { Edge(from, next), Reach { from: next, to } => infer Reach { from, to } }
    rule report { Watch(from), Reach { from, to } => self.0.push(to) }
    query targets(from: u32) -> Vec<u32> { Reach { from, to } => to }
    query sources(to: u32) -> Vec<u32> { Reach { from, to } => from }
    query one_way(a: u32, b: u32) -> bool { Reach { from: a, to: b }, not Reach { from: b, to: a } }
    query first(from: u32) -> Option<&Reach> { reach @ Reach { from } => reach }
}

rules! {
    struct Forward(Vec<u32>);
    include paths;
}

rules! {
    struct Backward(Vec<u32>);
    backward Reach { from };
    backward Reach { to };
    include paths;
}

fn line(nodes: u32) -> Engine<Backward> {
    let mut engine = Engine::new(Backward(Vec::new()));
    engine.extend((1..nodes).map(|node| Edge(node, node + 1)));
    engine
}

#[test]
fn the_same_rules_give_the_same_answers_forward_and_backward() {
    let (mut forward, mut backward) = (Engine::new(Forward(Vec::new())), Engine::new(Backward(Vec::new())));
    let (mut dice, mut handles) = (Rng::with_seed(3), Vec::new());
    forward.insert(Watch(0));
    backward.insert(Watch(0));
    for _ in 0..400 {
        let (a, b, at) = (dice.u32(..7), dice.u32(..7), dice.usize(..18));
        if at < handles.len() {
            let (one, other) = handles.swap_remove(at);
            forward.retract(one).unwrap();
            backward.retract(other).unwrap();
        } else {
            handles.push((forward.insert(Edge(a, b)), backward.insert(Edge(a, b))));
        }
        let (a, b, view) = (dice.u32(..7), dice.u32(..7), forward.query().unwrap());
        assert_eq!(sorted(backward.prove().targets(a).unwrap()), sorted(view.targets(a)));
        assert_eq!(sorted(backward.prove().sources(b).unwrap()), sorted(view.sources(b)));
        assert_eq!(backward.prove().one_way(a, b).unwrap(), view.one_way(a, b));
        forward.run().unwrap();
        backward.run().unwrap();
        assert_eq!(sorted(backward.state_mut().0.drain(..)), sorted(forward.state_mut().0.drain(..)));
    }
}

#[test]
fn nothing_is_inferred_until_it_is_asked_and_goals_end_with_the_call() {
    let mut engine = line(5);
    engine.run().unwrap();
    let before = engine.stats();
    assert_eq!(engine.count::<Reach>(), 0);
    for _ in 0..100 {
        assert_eq!(sorted(engine.prove().targets(3).unwrap()), [4, 5]);
        assert_eq!(engine.stats().facts, before.facts);
    }
    assert!(engine.stats().partial_matches < before.partial_matches + 20, "only what waits for a sweep is left");
    assert!(engine.view().is_ok());
}

#[test]
fn an_answer_may_borrow_from_the_engine() {
    let mut engine = line(3);
    assert_eq!(engine.prove().first(2).unwrap(), Some(&Reach { from: 2, to: 3 }));
    assert_eq!(engine.prove().first(2).unwrap(), Some(&Reach { from: 2, to: 3 }));
    engine.run().unwrap();
    assert_eq!(engine.count::<Reach>(), 0);
}

#[test]
fn answers_stay_up_to_date_while_a_rule_wants_them() {
    let mut engine = line(4);
    let watch = engine.insert(Watch(3));
    engine.run().unwrap();
    assert_eq!((engine.count::<Reach>(), &engine.state().0), (1, &vec![4]));
    engine.insert(Edge(4, 5));
    assert_eq!(engine.prove().targets(3).unwrap(), [4, 5]);
    assert_eq!(engine.state().0, [4], "`prove` fires no ordinary rule");
    engine.run().unwrap();
    assert_eq!((engine.count::<Reach>(), &engine.state().0), (3, &vec![4, 5]));
    engine.retract(watch).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.count::<Reach>(), 0);
}

#[test]
fn goals_are_not_counted_as_facts() {
    let mut engine = line(4);
    engine.insert(Watch(3));
    engine.run().unwrap();
    assert_eq!(engine.stats().facts, 3 + 1 + 1);
}

#[test]
fn the_work_follows_the_goal_and_not_the_graph() {
    let work = |nodes: u32| {
        let mut engine = line(nodes);
        engine.run().unwrap();
        let before = engine.stats().work;
        assert_eq!(engine.prove().targets(nodes - 3).unwrap().len(), 3);
        engine.stats().work - before
    };
    assert_eq!(work(10), work(2_000));
}

#[test]
fn a_disabled_rule_gives_no_answers() {
    let mut engine = line(4);
    engine.disable(Backward::ONWARD);
    assert_eq!((engine.prove().targets(1).unwrap(), engine.prove().sources(4).unwrap()), (vec![2], vec![3]));
    engine.enable(Backward::ONWARD);
    assert_eq!(engine.prove().targets(1).unwrap().len(), 3);
}

#[derive(Fact)]
#[fact(set)]
struct Fibonacci {
    n: u32,
    value: u64,
}

rules! {
    struct Sequence;
    backward Fibonacci { n };
    rule start { if n < 2 => infer Fibonacci { n, value: u64::from(n) } }
    rule step {
        if n >= 2,
        Fibonacci { n: == n - 1, value: a },
        Fibonacci { n: == n - 2, value: b },
        => infer Fibonacci { n, value: a.wrapping_add(b) }
    }
    query fibonacci(n: u32) -> Option<u64> { Fibonacci { n, value } => value }
}

#[test]
fn an_endless_relation_answers_backward_with_each_goal_solved_once() {
    let mut engine = Engine::new(Sequence);
    assert_eq!(engine.prove().fibonacci(0).unwrap(), Some(0));
    assert_eq!(engine.prove().fibonacci(90).unwrap(), Some(2_880_067_194_370_816_120));
    assert!(engine.stats().work < 90 * 100, "{:?}", engine.stats());
}

#[test]
fn deep_goals_fit_a_small_stack() {
    on_small_stack(|| {
        let (expected, _) = (0..10_000).fold((0_u64, 1_u64), |(a, b), _| (b, a.wrapping_add(b)));
        assert_eq!(Engine::new(Sequence).prove().fibonacci(10_000).unwrap(), Some(expected));
    });
}

#[derive(Fact)]
#[fact(set)]
struct P;

#[test]
fn a_goal_that_asks_for_itself_ends() {
    rules! {
        struct Circle;
        backward P;
        rule circular { P => infer P }
        rule grounded { Watch(_) => infer P }
        query holds() -> bool { P }
    }
    let mut engine = Engine::new(Circle);
    assert!(!engine.prove().holds().unwrap());
    engine.insert(Watch(0));
    assert!(engine.prove().holds().unwrap());
    assert_eq!(engine.count::<P>(), 0);
    engine.insert(P);
    engine.disable(Circle::GROUNDED);
    assert!(engine.prove().holds().unwrap());
}

#[derive(Fact)]
#[fact(set)]
struct Behind(u32, u32);
#[derive(Fact)]
#[fact(set)]
struct Fan(u32, usize, usize);

#[test]
fn a_goal_may_follow_a_negation_or_an_aggregate_of_its_own_type() {
    rules! {
        struct Order;
        backward Reach { from };
        rule edge { Edge(from, to) => infer Reach { from, to } }
        rule onward { Reach { from, to: next }, Edge(next, to) => infer Reach { from, to } }
        rule behind { Watch(a), Watch(b), not Reach { from: a, to: b }, Reach { from: b, to: a } => infer Behind(a, b) }
        rule fan {
            Edge(a, b),
            let own = count() over Reach { from: a },
            let next = count() over Reach { from: b },
            => infer Fan(a, own, next)
        }
    }
    let (mut engine, edges) = (Engine::new(Order), [(1, 2), (2, 3), (3, 2), (3, 4)]);
    engine.extend(edges.map(|(a, b)| Edge(a, b)));
    engine.extend([1, 2, 3].map(Watch));
    engine.run().unwrap();
    assert_eq!(sorted(engine.facts::<Behind>().map(|behind| (behind.0, behind.1))), [(2, 1), (3, 1)]);
    let fans = sorted(engine.facts::<Fan>().map(|fan| (fan.0, fan.1, fan.2)));
    assert_eq!(fans, [(1, 3, 3), (2, 3, 3), (3, 3, 0), (3, 3, 3)]);
    assert_eq!(sorted(engine.facts::<Reach>().map(|reach| (reach.from, reach.to))), closure(&edges));
}

#[derive(Fact)]
struct Parent(String, String);
#[derive(Fact)]
#[fact(set)]
struct Ancestor {
    of: String,
    name: String,
}

#[test]
fn an_input_may_be_a_string() {
    rules! {
        struct Family;
        backward Ancestor { of };
        rule parent { Parent(of, name) => infer Ancestor { of: of.clone(), name: name.clone() } }
        rule elder {
            Parent(of, parent), Ancestor { of: parent, name },
            => infer Ancestor { of: of.clone(), name: name.clone() }
        }
        query ancestors(of: &str) -> Vec<&str> { Ancestor { of, name } => name }
        query has_root() -> bool { Ancestor { of: "leaf", name: "root" } }
    }
    let mut engine = Engine::new(Family);
    engine.extend([("leaf", "branch"), ("branch", "root")].map(|(of, name)| Parent(of.into(), name.into())));
    assert_eq!(sorted(engine.prove().ancestors("leaf").unwrap()), ["branch", "root"]);
    assert!(engine.prove().has_root().unwrap());
}

#[test]
fn a_once_mark_that_went_with_an_answer_does_not_come_back_after_a_time_disabled() {
    rules! {
        #[derive(Default)]
        struct Trips(u32);
        backward Reach { from };
        rule step { Edge(from, to) => infer Reach { from, to } }
        #[once]
        rule trip { Watch(from), Reach { from, to: 1 }, Reach { from, to: 2 } => self.0 += 1 }
    }
    let mut engine = Engine::<Trips>::default();
    // Among so many facts, no sweep is due to take the mark away.
    engine.extend((0..200).map(|to| Edge(9, to)));
    let edge = engine.insert(Edge(0, 1));
    engine.insert(Edge(0, 2));
    engine.insert(Watch(0));
    engine.run().unwrap();
    engine.retract(edge).unwrap();
    engine.run().unwrap();

    engine.disable(Trips::TRIP);
    engine.run().unwrap();
    engine.enable(Trips::TRIP);
    engine.insert(Edge(0, 1));
    engine.run().unwrap();
    assert_eq!(engine.state().0, 2);
}

#[test]
fn a_disabled_once_rule_that_sets_goals_runs_none_of_its_code() {
    #[derive(Fact)]
    #[fact(set)]
    struct Seen(u32);
    rules! {
        struct Trips;
        backward Reach { from };
        rule step { Edge(from, to) => infer Reach { from, to } }
        rule seen { Edge(_, to) => infer Seen(to) }
        #[once]
        rule trip { let _ways = count() over { Edge(_, to), let from = 6 / to } by from, Reach { from } => {} }
    }
    let mut engine = Engine::new(Trips);
    engine.disable(Trips::TRIP);
    engine.insert(Edge(1, 0));
    assert_eq!(engine.run().unwrap().fired, 0);
}
