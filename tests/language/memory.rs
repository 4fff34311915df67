//! What the engine allocates, what it gives back, and how deep its stack goes.

use std::thread;

use allocation_counter::measure;
use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Clone)]
struct Order {
    id: u32,
    total: u32,
    is_open: bool,
}

#[derive(Fact, Clone)]
struct Line {
    order: u32,
    weight: f64,
}

rules! {
    #[derive(Clone)]
    struct Warehouse;
    rule close {
        order @ Order { id, is_open: true },
        Line { order: id },
        not Order { total: id, id: 5000.. },
        => modify!(order { is_open: false, total: id })
    }
    rule weigh {
        Order { id, total },
        either { if total == id } or { exists Line { order: id } },
        let _weight: f64 = sum(weight) over Line { order: id, weight },
        => {}
    }
    #[once]
    rule heaviest { highest(weight) over Line { order, weight } by order => {} }
    rule clear { order @ Order { id, is_open: false }, line @ Line { order: id } => { retract!(order); retract!(line) } }
}

/// Takes orders through every rule, which leaves no fact.
fn serve(engine: &mut Engine<Warehouse>, ids: std::ops::Range<u32>) {
    let count = ids.len() as u64;
    engine.extend(ids.clone().map(|id| Order { id, total: 0, is_open: true }));
    engine.extend(ids.map(|order| Line { order, weight: 0.5 }));
    assert_eq!(engine.run().unwrap().fired, 4 * count);
}

#[test]
fn no_match_has_an_allocation_of_its_own() {
    let allocations = |size| measure(|| serve(&mut Engine::new(Warehouse), 0..size)).count_total;
    let (small, large) = (allocations(100), allocations(1000));
    assert!(large < 2 * small, "{small} allocations for 100 orders, and {large} for 1000");
}

#[test]
fn a_warm_engine_hardly_allocates_and_reset_keeps_it_warm() {
    let mut engine = Engine::new(Warehouse);
    (0..3).for_each(|_| serve(&mut engine, 0..100));
    // A table of buckets that has emptied gives back its room.
    let rounds = (0..4).map(|_| measure(|| serve(&mut engine, 0..100)).count_total);
    assert!(rounds.min() < Some(5));
    let after_reset = (0..4).map(|_| {
        let round = || {
            engine.reset();
            serve(&mut engine, 0..100);
        };
        measure(round).count_total
    });
    assert!(after_reset.min() < Some(40));
}

#[test]
fn memory_does_not_grow_with_the_facts_that_have_come_and_gone() {
    let peak = |rounds| {
        let churn = || {
            let mut engine = Engine::new(Warehouse);
            engine.run().unwrap();
            let empty = engine.stats().partial_matches;
            (0..rounds).for_each(|round| serve(&mut engine, 10 * round..10 * (round + 1)));
            assert_eq!((engine.stats().facts, engine.stats().partial_matches), (0, empty));
        };
        measure(churn).bytes_max
    };
    assert!(peak(300) < 2 * peak(30));
}

#[test]
fn a_float_sum_of_a_small_group_is_about_as_small_as_an_integer_sum() {
    const GROUPS: u32 = 1 << 12;
    macro_rules! bytes_for_each_group {
        ($sum:ty) => {{
            rules! {
                struct Rules;
                rule total { let _total: $sum = sum(weight as $sum) over Line { order, weight } by order => {} }
            }
            let mut engine = Engine::new(Rules);
            engine.extend((0..GROUPS).flat_map(|order| [0.1, 19.99, 2500.0].map(|weight| Line { order, weight })));
            let used = measure(|| assert_eq!(engine.run().unwrap().fired, u64::from(GROUPS)));
            assert!(used.count_total < 400, "{} allocations", used.count_total);
            used.bytes_current / i64::from(GROUPS)
        }};
    }
    let (float, integer) = (bytes_for_each_group!(f64), bytes_for_each_group!(u64));
    assert!(float <= integer + 32, "{float} bytes for each group, against {integer}");
}

#[test]
fn nothing_recurses_on_the_data() {
    const LENGTH: u32 = 5000;
    #[derive(Fact, Clone)]
    #[fact(set)]
    struct Reached(u32);
    rules! {
        #[derive(Clone)]
        struct Rules;
        rule reach { Reached(from), Order { id: from, total: to } => infer Reached(to) }
        rule last { Reached(n), not Reached(> n) => {} }
        rule all { let _all: Vec<u32> = collect(n) over Reached(n) => {} }
    }
    let work = || {
        let mut engine = Engine::new(Rules);
        engine.extend((0..LENGTH).map(|id| Order { id, total: id + 1, is_open: true }));
        let start = engine.insert(Reached(0));
        engine.run().unwrap();
        let fork = engine.clone();
        engine.retract(start).unwrap();
        engine.run().unwrap();
        (fork.count::<Reached>(), engine.count::<Reached>())
    };
    // That is 26 bytes for each link of the chain.
    let counts = thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
    assert_eq!(counts, (LENGTH as usize + 1, 0));
}

#[test]
fn a_query_of_patterns_and_tests_allocates_nothing_however_many_facts_it_passes() {
    rules! {
        struct Rules;
        query unweighed(step: u32) -> Option<u32> { Order { id, total } if (total + id).is_multiple_of(step), not Line { order: id } => id }
    }
    let mut engine = Engine::new(Rules);
    engine.extend((0..1000).map(|id| Order { id, total: 0, is_open: true }));
    engine.extend((0..900).map(|order| Line { order, weight: 0.5 }));
    let view = engine.query().unwrap();
    assert_eq!(view.unweighed(950), Some(950));
    assert_eq!(measure(|| assert_eq!(view.unweighed(10), Some(900))).count_total, 0);
}

#[test]
fn warm_joins_allocate_nothing_and_reset_keeps_them_warm() {
    rules! {
        struct Joined;
        rule close { order @ Order { id, is_open: true }, Line { order: == id.min(1000) }, not Line { order: id, weight: > 1.0 } => modify!(order { is_open: false }) }
        rule clear { order @ Order { id, is_open: false }, line @ Line { order: id } => { retract!(order); retract!(line) } }
    }
    let mut engine = Engine::new(Joined);
    let mut round = |resets: bool| {
        if resets {
            engine.reset();
        }
        engine.extend((0..100).map(|id| Order { id, total: 0, is_open: true }));
        engine.extend((0..100).map(|order| Line { order, weight: 0.5 }));
        assert_eq!(engine.run().unwrap().fired, 200);
    };
    for resets in [false, true] {
        assert_eq!((0..6).map(|_| measure(|| round(resets)).count_total).min(), Some(0));
    }
}
