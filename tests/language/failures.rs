//! After an error or a panic every fact is still there, the engine is usable, and nothing fires twice.

use std::{error::Error as _, num::ParseIntError};

use rete_runtime::{Engine, ErrorKind, Fact, Limits, rules};

use crate::support::{Log, panics};

#[derive(Fact, Clone)]
struct Input(&'static str);

#[derive(Fact, Clone)]
struct Number(u32);

rules! {
    #[derive(Default, Clone)]
    struct Parser { log: Log }
    rule parse {
        input @ Input(text),
        => {
            retract!(input);
            self.log.say(text);
            assert_ne!(text, "panic");
            insert!(Number(text.parse()?));
        }
    }
}

fn parser(inputs: [&'static str; 3]) -> Engine<Parser> {
    let mut engine = Engine::<Parser>::default();
    engine.extend(inputs.map(Input));
    engine
}

#[test]
fn a_failed_action_changes_no_fact_and_stays_on_the_agenda() {
    let mut engine = parser(["1", "x", "3"]);
    let error = fails!(engine.run(), ErrorKind::Action(_));
    assert_eq!(error.to_string(), "rule `parse`: the action failed: invalid digit found in string");
    assert!(error.source().unwrap().is::<ParseIntError>());
    assert_eq!((engine.count::<Input>(), engine.count::<Number>()), (2, 1));

    fails!(engine.run(), ErrorKind::Action(_));
    engine.skip(error.activation().unwrap()).unwrap();
    assert_eq!(run!(engine), "1, x, x, 3");
    assert_eq!((engine.count::<Input>(), engine.count::<Number>()), (1, 2));
}

#[test]
fn a_failed_action_runs_again_once_its_fact_is_mended() {
    let mut engine = parser(["1", "x", "3"]);
    let error = engine.run().unwrap_err();
    engine.replace(error.activation().unwrap().facts()[0].handle().unwrap(), Input("2")).unwrap();
    assert_eq!(run!(engine), "1, x, 2, 3");
}

#[test]
fn a_panic_in_an_action_reaches_the_caller_and_changes_no_fact() {
    let mut engine = parser(["1", "panic", "3"]);
    assert!(panics(|| engine.run()));
    assert_eq!((engine.count::<Input>(), engine.count::<Number>()), (2, 1));
    let failed = engine.agenda().unwrap().remove(0);
    engine.skip(&failed).unwrap();
    assert_eq!(run!(engine), "1, panic, 3");
    assert_eq!(engine.count::<Input>(), 1);
}

#[test]
fn a_panic_in_the_callers_closure_leaves_the_fact_as_it_was() {
    let mut engine = Engine::<Parser>::default();
    let number = engine.insert(Number(1));
    assert!(panics(|| engine.modify(number, |number| {
        number.0 = 2;
        panic!("half done");
    })));
    assert_eq!(engine.get(number).unwrap().0, 1);
}

#[test]
fn a_panic_in_any_kind_of_condition_repeats_until_its_fact_is_changed() {
    #[derive(Fact)]
    struct Case(u8, u32);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule guard { Case(0, d), Number(n) if n / d > 0 => self.log.say(d) }
        rule key { Case(1, d), Number(== 6 / d * d) => self.log.say(d) }
        rule indexed { Number(n), Case(2, d) if 6 / d * d == n => self.log.say(d) }
        rule bound { Case(3, d), Number(>= 6 / d) => self.log.say(d) }
        rule binding { Case(4, d), let share = 6 / d, if share > 0 => self.log.say(d) }
        rule each { Case(5, d), for _ in 0..d / d => self.log.say(d) }
        rule negated { Case(6, d), not { Number(n), if n / d == 0 } => self.log.say(d) }
        rule summed { let n: u32 = sum(d / d) over Case(7, d), for d in 1..=n => self.log.say(d) }
        rule ranked { lowest(6 / d) over Case(8, d), for each in 1..=d => self.log.say(each) }
        #[salience(i64::from(6 / d))]
        rule salience { Case(9, d) => self.log.say(d) }
    }
    for kind in 0..10 {
        let mut engine = Engine::<Rules>::default();
        engine.insert(Number(6));
        let [_, bad] = [1, 0].map(|d| engine.insert(Case(kind, d)));
        assert!(panics(|| engine.run()) && panics(|| engine.run()), "case {kind}");
        assert_eq!(engine.count::<Case>(), 2);
        engine.replace(bad, Case(kind, 2)).unwrap();
        assert_eq!(run!(engine), "1, 2", "case {kind}");
    }
}

#[test]
fn no_query_is_answered_from_a_half_settled_network() {
    rules! {
        struct Rules;
        query even() -> Vec<u32> { Number(n) if 6 % n == 0 => n }
    }
    let mut engine = Engine::new(Rules);
    let [_, zero, _] = [2, 0, 3].map(|n| engine.insert(Number(n)));
    assert!(panics(|| engine.query().map(|view| view.even())));
    assert!(panics(|| engine.view().unwrap().even()));
    engine.retract(zero).unwrap();
    assert_eq!(engine.query().unwrap().even(), [2, 3]);
}

#[test]
fn the_default_limits_are_on() {
    assert_eq!(Limits::default(), Limits { firings: 10_000_000, firings_per_fact: 10, memory: 50_000_000 });
    rules! {
        struct Rules;
        rule vast { Number(n), for _ in 0..n => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.insert(Number(50_000_001));
    assert_eq!(fails!(engine.run(), ErrorKind::MemoryLimit(50_000_000)).rules(), ["vast"]);
}

#[test]
fn an_endless_for_is_refused() {
    rules! {
        struct Rules;
        rule endless { Number(n), for _ in std::iter::repeat_with(|| n) => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.set_limits(Limits { memory: 1000, ..Limits::default() });
    engine.insert(Number(1));
    assert_eq!(fails!(engine.run(), ErrorKind::MemoryLimit(1000)).rules(), ["endless"]);
}

#[test]
fn a_run_goes_on_from_the_firing_limit() {
    rules! {
        struct Rules;
        rule start { Input => {} }
        #[repeat]
        rule count { number @ Number(n) if n < 150 => modify!(number { 0: n + 1 }) }
    }
    let mut engine = Engine::new(Rules);
    engine.set_limits(Limits { firings: 80, ..Limits::default() });
    engine.insert(Input(""));
    let number = engine.insert(Number(0));
    assert_eq!(fails!(engine.run(), ErrorKind::FiringLimit(100)).rules(), ["count"]);
    assert_eq!(engine.get(number).unwrap().0, 99);
    assert_eq!(engine.run().unwrap().fired, 51);
}

#[test]
fn a_run_goes_on_from_the_memory_limit() {
    rules! {
        #[derive(Default)]
        struct Pairs(u32);
        rule pair { Number(a), Number(b) if a != b => self.0 += 1 }
    }
    let mut engine = Engine::<Pairs>::default();
    engine.set_limits(Limits { memory: 500, ..Limits::default() });
    engine.extend((0..40).map(Number));
    assert_eq!(fails!(engine.run(), ErrorKind::MemoryLimit(500)).rules(), ["pair"]);
    assert_eq!(engine.count::<Number>(), 40);
    engine.set_limits(Limits::default());
    engine.run().unwrap();
    assert_eq!(engine.state().0, 40 * 39);
}

#[test]
fn a_rule_that_only_inserts_meets_the_memory_limit() {
    rules! {
        struct Rules;
        facts Input;
        #[repeat]
        rule hoard { number @ Number(n) => { modify!(number { 0: n + 1 }); (0..100).for_each(|_| insert!(Input(""))) } }
    }
    let mut engine = Engine::new(Rules);
    engine.set_limits(Limits { memory: 1000, ..Limits::default() });
    engine.insert(Number(0));
    assert_eq!(fails!(engine.run(), ErrorKind::MemoryLimit(1000)).rules(), ["hoard"]);
}
