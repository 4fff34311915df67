//! Facts with ever new keys come and go, and memory stays flat.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use rete_runtime::{Engine, Fact, Handle, Knows, RuleSet, rules};

use crate::support::size;

#[derive(Fact, Clone)]
struct Order {
    #[fact(key)]
    id: u64,
    name: String,
    total: u64,
}

#[derive(Fact)]
struct Payment {
    order: u64,
    amount: u64,
}

/// There is never one, so the rules that need it sleep.
#[derive(Fact)]
struct Audit;

#[derive(Fact)]
#[fact(set)]
struct Open(u64);

#[derive(Fact)]
#[fact(set)]
struct Link(u64, u64);

#[derive(Fact)]
#[fact(set)]
struct Price {
    id: u64,
}

#[derive(Fact)]
#[fact(set)]
struct Busy;

rules! {
    struct Everything;
    backward Price { id };

    rule join { Order { id }, Payment { order: id } => () }
    rule range { Order { id, total }, Payment { order: id, amount: < total } => () }
    rule absent { Order { id }, not Payment { order: id } => () }
    rule present { Order { id }, exists Payment { order: id } => () }
    rule all { Order { id, total }, forall { Payment { order: id, amount } => if amount <= total } => () }
    rule unroll { Order { total }, for part in [1, 2], if part < total => () }
    rule merge { Order { id, total }, either { if total > 1 } or { exists Open(id) } => () }
    rule unite { either { Open(_) } or { Payment { .. } } => () }
    rule folds {
        Order { id },
        let _sum: f64 = sum(amount as f64) over Payment { order: id, amount },
        let _all: Vec<u64> = collect(amount) over Payment { order: id, amount },
        let _least: u64 = min(amount) over Payment { order: id, amount },
        => ()
    }
    rule distinct { let _names = count_distinct(name) over Order { name } => () }
    rule best { highest(id) over Order { id } => () }
    #[once]
    rule grouped { let orders = count() over Order { name } by name, if orders > 0 => _ = name }
    #[once]
    rule marked { Order { total: > 0 } => () }
    rule gated { Busy, Order { .. } => () }
    rule window { Order { id }, during id + 1..id + 3 => () }
    rule pending { Order { id }, after u64::MAX - id => () }

    rule asleep { Audit, Order { id }, Payment { order: id } => () }
    rule blocked { Payment { amount: > 0 } => () }
    rule blocker { Busy => block rules(blocked) }
    group unfocused { rule waiting { Order { id }, Open(id) => () } }

    rule open { Order { id } => infer Open(id), Busy }
    rule link { Open(id) => infer Link(id, id + 1) }
    rule back { Link(a, b) => infer Link(b, a) }
    rule price { Open(id) if id % 2 == 0 => infer Price { id } }
    rule fetch { need Price { id: _ } => () }
    rule priced { Payment { order: id }, Price { id } => () }
    query price(id: u64) -> bool { Price { id } }
}

/// How many orders are there at a time.
const WINDOW: usize = 8;
/// Enough for the notes of derivations to be collected twice. The second time finds the most.
const WARM_UP: u64 = 3_000;

struct Churn<R: RuleSet> {
    engine: Engine<R>,
    present: VecDeque<(Handle<Order>, Handle<Payment>)>,
    after_each: fn(&mut Engine<R>, u64),
}

impl<R: Knows<Order> + Knows<Payment>> Churn<R> {
    fn go(&mut self, ids: Range<u64>) {
        let Self { engine, present, after_each } = self;
        for id in ids {
            let order = engine.insert(Order { id, name: id.to_string(), total: 2 });
            present.push_back((order, engine.insert(Payment { order: id, amount: 1 + id % 3 })));
            engine.modify(present[0].0, |order| order.total += 1).unwrap();
            if present.len() > WINDOW {
                let (order, payment) = present.pop_front().unwrap();
                engine.retract(order).unwrap();
                engine.retract(payment).unwrap();
            }
            after_each(engine, id);
        }
    }
}

#[track_caller]
fn assert_flat(rounds: u64, after_each: fn(&mut Engine<Everything>, u64)) {
    assert_stays_flat(Everything, rounds, after_each);
}

#[track_caller]
fn assert_stays_flat<R: Knows<Order> + Knows<Payment>>(state: R, rounds: u64, after_each: fn(&mut Engine<R>, u64)) {
    let mut churn = Churn { engine: Engine::new(state), present: VecDeque::new(), after_each };
    churn.go(0..WARM_UP);
    let used = allocation_counter::measure(|| churn.go(WARM_UP..WARM_UP + rounds));
    // Less than a byte for each round, and enough for the hash tables to grow once more, which each does by chance.
    assert!(used.bytes_current < size(8_000, 32_000), "{} bytes were kept", used.bytes_current);
}

/// Each round inserts and retracts two facts.
const ROUNDS: [u64; 2] = [10_000, 5_000_000];

#[test]
fn with_every_kind_of_node_running() {
    assert_flat(size(ROUNDS[0], ROUNDS[1]), |engine, id| assert!(engine.run_until(id).unwrap().fired > 5));
}

#[test]
fn with_the_engine_settling_but_never_firing() {
    assert_flat(size(ROUNDS[0], ROUNDS[1]), |engine, _| assert!(engine.next_deadline().unwrap().is_some()));
}

#[test]
fn with_the_engine_never_settling() {
    assert_flat(size(ROUNDS[0], ROUNDS[1]), |_, _| ());
}

#[test]
fn with_questions_switches_and_tracked_changes() {
    assert_flat(size(ROUNDS[0], ROUNDS[1] / 10), |engine, id| match id % 4 {
        0 => engine.disable(Everything::BACK),
        1 => engine.enable(Everything::BACK),
        2 => assert!(!engine.prove().price(u64::MAX - id).unwrap()),
        _ => _ = engine.changes::<Open>().unwrap(),
    });
}

rules! {
    struct Joined;

    rule join { Order { id }, Payment { order: id } => () }
    rule range { Order { total }, Payment { amount: < total } => () }
    rule absent { Order { id }, not Payment { order: id } => () }
    rule present { Order { total }, exists Payment { amount: >= total } => () }
    rule chained { Order { id }, Payment { order: == id + 1, amount }, not Payment { amount: == amount + 5 } => () }
    rule product { Order { name: _name }, Payment { amount: 1 }, not Audit => () }
    #[once]
    rule marked { Order { total: > 0 } => () }
    rule asleep { Audit, Order { id }, Payment { order: id } => () }
    group unfocused { rule waiting { Order { id }, not Payment { order: id, amount: 2 } => () } }
}

#[test]
fn with_generated_joins() {
    let ways: [fn(&mut Engine<Joined>, u64); 4] = [
        |engine, _| assert!(engine.run().unwrap().fired > 1),
        |engine, _| assert!(engine.next_deadline().unwrap().is_none()),
        |_, _| (),
        |engine, id| {
            for rule in [Joined::ABSENT, Joined::PRESENT] {
                if id < 100 && id % 7 < 3 { engine.enable(rule) } else { engine.disable(rule) }
            }
            engine.run().unwrap();
        },
    ];
    ways.into_iter().for_each(|after_each| assert_stays_flat(Joined, size(ROUNDS[0], ROUNDS[1] / 5), after_each));
}

#[test]
fn a_reset_gives_back_the_room_of_a_burst() {
    fn kept<R: Knows<Order> + Knows<Payment>>(state: R) -> i64 {
        let mut engine = Engine::new(state);
        let mut request = |size: u64| {
            engine.extend((0..size).map(|id| Order { id, name: String::new(), total: 0 }));
            engine.extend((0..size).map(|order| Payment { order, amount: 2 }));
            engine.run().unwrap();
            engine.reset();
        };
        allocation_counter::measure(|| [50_000, 1].into_iter().for_each(&mut request)).bytes_current
    }
    rules! {
        struct Pairs;
        rule join { Order { id }, Payment { order: id } => () }
    }
    rules! {
        struct Sums;
        rule sum { Order { id }, let _paid: u64 = sum(amount) over Payment { order: id, amount } => () }
    }
    let (pairs, sums) = (kept(Pairs), kept(Sums));
    assert!(pairs.max(sums) < 200_000, "{pairs} and {sums} bytes were kept");
}

#[test]
fn groups_whose_phase_is_off_go_with_their_members() {
    #[derive(Fact)]
    struct Report;
    #[derive(Fact)]
    struct Blob(u64, Arc<u8>);
    rules! {
        struct Reports;
        rule each { Report, let _n = count() over Blob(id, _) by id, not Payment { order: id } => () }
        rule mean { Report, let _mean: f64 = mean(id) over Blob(id, _) => () }
        rule all { Report, let _all: Vec<Arc<u8>> = collect(data.clone()) over Blob(_, data) => () }
    }
    let (mut engine, data) = (Engine::new(Reports), Arc::new(0));
    let (report, blobs) =
        (engine.insert(Report), Vec::from_iter((0..1000).map(|id| engine.insert(Blob(id, data.clone())))));
    assert_eq!(engine.run().unwrap().fired, 1002);
    engine.retract(report).unwrap();
    blobs.into_iter().for_each(|blob| engine.retract(blob).unwrap());
    engine.run().unwrap();
    assert!(engine.stats().partial_matches < 5, "{:?}", engine.stats());
    assert_eq!(Arc::strong_count(&data), 1);
    engine.insert(Report);
    assert_eq!(engine.run().unwrap().fired, 1);
}

#[test]
fn to_lose_a_premise_needs_no_memory_for_what_follows_from_it() {
    #[derive(Fact)]
    #[fact(set)]
    struct Owed(u64);
    rules! {
        struct Debts;
        rule owed { Order { id }, Payment { order: id, amount } => infer Owed(amount) }
        rule total { let _sum: u64 = sum(amount) over { Order { id }, Payment { order: id, amount } } => () }
    }
    let mut engine = Engine::new(Debts);
    let order = engine.insert(Order { id: 0, name: String::new(), total: 0 });
    engine.extend((0..10_000).map(|amount| Payment { order: 0, amount }));
    engine.run().unwrap();
    let bytes = allocation_counter::measure(|| engine.retract(order).unwrap()).bytes_total;
    assert!(bytes < 1000, "{bytes} bytes");
    engine.run().unwrap();
    assert_eq!(engine.count::<Owed>(), 0);
}
