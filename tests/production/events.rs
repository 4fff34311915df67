//! `insert_at`, and facts that expire.

use std::hash::{Hash, Hasher};

use rete_runtime::{Engine, ErrorKind, Fact, Limits, UnknownTypes, rules};
use serde::{Deserialize, Serialize};

use crate::support::panic_of;

#[derive(Fact, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[fact(expires = at + 40)]
struct Visit {
    page: u32,
    at: u64,
}

#[derive(Fact, Clone, Serialize, Deserialize)]
#[fact(expires = self.1)]
struct Quiet(#[fact(key)] u32, u64);

rules! {
    #[derive(Clone, Default)]
    struct Site { log: Vec<(&'static str, u32, u64)> }

    rule visit { Visit { page } => self.log.push(("visit", page, now!())) }
    rule busy {
        let visits = count() over Visit { page } by page,
        if visits >= 3,
        not Quiet(page, _),
        => { insert!(Quiet(page, now!() + 15)); self.log.push(("busy", page, now!())) }
    }
    rule last { Visit { page, at }, not Visit { page, at: > at }, after at + 20 => self.log.push(("last", page, now!())) }
}

fn restored(engine: &mut Engine<Site>) -> Engine<Site> {
    let json = serde_json::to_string(&engine.snapshot().unwrap()).unwrap();
    Engine::restore(engine.state().clone(), &mut serde_json::Deserializer::from_str(&json)).unwrap()
}

#[test]
fn a_stream_within_its_lateness_fires_as_the_sorted_one_across_snapshots_and_clones() {
    const LATENESS: u64 = 25;
    let mut random = fastrand::Rng::with_seed(1);
    let visit = |sent: u64| Visit { page: random.u32(..8), at: LATENESS + sent - random.u64(..=LATENESS) };
    let mut visits = Vec::from_iter((0..1_200).step_by(3).map(visit));

    let mut engine = Engine::new(Site::default());
    for (&visit, number) in visits.iter().zip(0..) {
        engine.insert_at(visit.at, visit).unwrap();
        engine.run_until(visit.at.saturating_sub(LATENESS).max(engine.now())).unwrap();
        match number % 20 {
            0 => engine = restored(&mut engine),
            10 => engine = engine.clone(),
            _ => {}
        }
    }
    engine.run_until(2_000).unwrap();

    visits.sort_by_key(|visit| visit.at);
    let mut sorted = Engine::new(Site::default());
    for visit in visits {
        sorted.run_until(visit.at).unwrap();
        sorted.insert(visit);
        sorted.run().unwrap();
    }
    sorted.run_until(2_000).unwrap();
    assert!(["busy", "last"].iter().all(|rule| sorted.state().log.iter().filter(|own| own.0 == *rule).count() > 30));
    assert_eq!(engine.state().log, sorted.state().log);
    assert_eq!((engine.stats().facts, engine.stats().held), (0, 0));
}

#[test]
fn a_late_fact_comes_back_and_one_for_now_waits_for_run_until() {
    let (mut engine, visit) = (Engine::new(Site::default()), Visit { page: 1, at: 9 });
    engine.run_until(10).unwrap();
    let late = engine.insert_at(9, visit).unwrap_err();
    assert_eq!((late.fact, &*late.to_string()), (visit, "a `Visit` for time 9 is too late: the clock is at 10"));
    engine.insert_at(10, visit).unwrap();
    assert_eq!((engine.run().unwrap().fired, engine.next_deadline().unwrap()), (0, Some(10)));
    assert_eq!(engine.run_until(10).unwrap().fired, 1);
}

#[test]
fn held_facts_count_against_the_limit_until_a_reset() {
    let mut engine = Engine::new(Site::default());
    engine.set_limits(Limits { memory: 100, ..Limits::default() });
    (0..100).for_each(|at| engine.insert_at(1_000 + at, Visit { page: 1, at }).unwrap());
    for (mut engine, is_full) in [(restored(&mut engine), true), (engine, false)] {
        if !is_full {
            engine.reset();
        }
        engine.insert(Visit { page: 1, at: 0 });
        assert_eq!(engine.run().is_err_and(|error| matches!(error.kind(), ErrorKind::MemoryLimit(100))), is_full);
    }
}

#[test]
fn held_facts_of_an_unknown_type_are_not_dropped_unasked() {
    rules! {
        struct Other;
        facts Quiet;
    }
    let mut engine = Engine::new(Site::default());
    engine.insert_at(5, Visit { page: 1, at: 5 }).unwrap();
    let snapshot = engine.snapshot().unwrap();
    let error = Engine::from_snapshot(Other, &snapshot, UnknownTypes::Refuse).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::UnknownType(name) if name == "Visit"));
    assert_eq!(Engine::from_snapshot(Other, &snapshot, UnknownTypes::Drop).unwrap().stats().held, 0);
}

#[test]
fn a_held_fact_whose_hash_panics_stays_held() {
    thread_local!(static IS_BROKEN: std::cell::Cell<bool> = const { std::cell::Cell::new(true) });
    #[derive(PartialEq, Eq)]
    struct Name;
    impl Hash for Name {
        fn hash<H: Hasher>(&self, _: &mut H) {
            assert!(!IS_BROKEN.replace(false), "broken");
        }
    }
    #[derive(Fact)]
    struct Guest(#[fact(key)] Name);
    rules! {
        struct Hotel;
        facts Guest;
    }
    let mut engine = Engine::new(Hotel);
    engine.insert_at(1, Guest(Name)).unwrap();
    assert_eq!((&*panic_of(|| engine.run_until(2)), engine.stats().held), ("broken", 1));
    engine.run_until(2).unwrap();
    assert_eq!((engine.count::<Guest>(), engine.stats().held), (1, 0));
}

#[test]
fn an_expiry_follows_its_field_and_a_fact_that_is_gone_leaves_no_deadline() {
    let mut engine = Engine::new(Site::default());
    let quiet = engine.insert(Quiet(1, 50));
    for until in [80, 30] {
        engine.insert(Quiet(1, until));
        assert_eq!(engine.next_deadline().unwrap(), Some(until));
    }
    engine.retract(quiet).unwrap();
    assert_eq!(engine.next_deadline().unwrap(), None);
}

#[test]
fn a_fact_that_is_renewed_for_ever_takes_no_more_memory() {
    let mut engine = Engine::new(Site::default());
    engine.insert(Quiet(0, 1_000_000));
    let mut renew = |times: std::ops::Range<u64>| {
        for now in times {
            engine.insert(Quiet(1, 1_000_000 + now));
            engine.run_until(now).unwrap();
        }
    };
    renew(0..1_000);
    assert_eq!(allocation_counter::measure(|| renew(1_000..10_000)).bytes_current, 0);
}

#[test]
fn a_stream_of_ever_new_keys_takes_no_more_memory() {
    let mut engine = Engine::new(Site::default());
    let mut stream = |times: std::ops::Range<u64>| {
        for at in times {
            engine.insert_at(at + 5, Visit { page: at as u32 / 4, at }).unwrap();
            engine.run_until(at).unwrap();
            engine.state_mut().log.clear();
        }
    };
    stream(0..3_000);
    assert!(allocation_counter::measure(|| stream(3_000..15_000)).bytes_current < 4_000);
}

#[test]
fn an_answer_that_expires_is_fetched_again() {
    #[derive(Fact)]
    #[fact(set, expires = at + 10)]
    struct Rate {
        currency: u32,
        at: u64,
    }
    #[derive(Fact)]
    struct Account(u32);
    rules! {
        struct Bank(Vec<u64>);
        backward Rate { currency };
        rule fetch { need Rate { currency } => insert!(Rate { currency, at: now!() }) }
        rule value { Account(currency), Rate { currency, at } => self.0.push(at) }
    }
    let mut engine = Engine::new(Bank(Vec::new()));
    engine.insert(Account(1));
    engine.run_until(25).unwrap();
    assert_eq!(engine.state().0, [0, 10, 20]);
}

#[derive(Fact)]
struct Order(u32);

#[derive(Fact)]
#[fact(expires = until)]
struct Payment {
    order: u32,
    cents: i8,
    until: u64,
}

#[test]
fn an_error_during_an_expiry_skips_nothing_that_comes_after_it() {
    rules! {
        struct Shop(Vec<u32>);
        rule takings { let _all: i8 = sum(cents) over Payment { cents } => {} }
        rule unpaid { Order(order), not Payment { order } => self.0.push(order) }
    }
    let mut engine = Engine::new(Shop(Vec::new()));
    let payments = [(1, -100, 5), (2, 100, 50), (3, 100, 50)];
    let [.., last] = payments.map(|(order, cents, until)| engine.insert(Payment { order, cents, until }));
    engine.insert(Order(1));
    assert!(matches!(engine.run_until(10).unwrap_err().kind(), ErrorKind::Overflow));
    engine.retract(last).unwrap();
    engine.insert(Order(77));
    engine.run_until(10).unwrap();
    assert_eq!(engine.state().0, [77]);
}

#[test]
fn a_match_that_is_skipped_takes_no_focus() {
    rules! {
        struct Shop;
        group dunning {
            #[auto_focus]
            rule unpaid { Order(order), not Payment { order } => {} }
            rule other { Order(_) => {} }
        }
    }
    let mut engine = Engine::new(Shop);
    engine.insert(Order(1));
    engine.insert(Payment { order: 1, cents: 1, until: 5 });
    assert_eq!(engine.run_until(10).unwrap().fired, 0);
    engine.insert(Order(2));
    assert_eq!(engine.run().unwrap().fired, 3);
}
