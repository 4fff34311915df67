//! A disabled rule does nothing and can fail nothing. Enabled again, it catches up.

use rete_runtime::{Engine, ErrorKind, Fact, FactId, Limits, rules};

use crate::support::{Log, panics};

#[derive(Fact, Clone)]
struct Loan {
    person: u32,
    cents: u32,
}

#[derive(Fact)]
struct Score {
    #[fact(key)]
    person: u32,
    value: u16,
}

fn loan(person: u32, cents: u32) -> Loan {
    Loan { person, cents }
}

#[test]
fn an_overflow_names_its_facts_and_ends_when_the_rule_is_disabled() {
    rules! {
        #[derive(Default)]
        struct Bank { log: Log }
        rule owe { let total: u32 = sum(cents) over Loan { person, cents } by person => self.log.say(format!("{person}: {total}")) }
        query borrows(person: u32) -> bool { Loan { person } }
    }
    let mut engine = Engine::new(Bank::default());
    engine.insert(loan(1, 10));
    assert_eq!(run!(engine), "1: 10");
    let large = [3_000_000_000; 2].map(|cents| engine.insert(loan(7, cents)));
    let error = fails!(engine.run(), ErrorKind::Overflow);
    assert_eq!(error.to_string(), "rule `owe`: a sum overflows its type; the facts are Loan#2, Loan#3");
    assert_eq!(error.facts(), large.map(FactId::from));

    engine.disable(Bank::OWE);
    assert_eq!(run!(engine), "");
    assert!(engine.query().unwrap().borrows(7));
    assert!(engine.why_not(Bank::OWE).is_ok());

    engine.retract(large[0]).unwrap();
    engine.enable(Bank::OWE);
    assert_eq!(run!(engine), "7: 3000000000");
}

#[test]
fn a_disabled_rule_asks_for_nothing() {
    rules! {
        #[derive(Default)]
        struct Lender { log: Log }
        backward Score { person };
        rule fetch { need Score { person } => { self.log.say(format!("fetch {person}")); insert!(Score { person, value: 400 }) } }
        rule low { Loan { person }, Score { person, value: < 600 } => self.log.say(format!("low {person}")) }
    }
    let mut engine = Engine::new(Lender::default());
    engine.disable(Lender::LOW);
    engine.insert(loan(1, 12));
    assert_eq!(run!(engine), "");
    engine.enable(Lender::LOW);
    assert_eq!(run!(engine), "fetch 1, low 1");
}

#[test]
fn a_rule_that_panics_is_stopped_by_disabling_it_or_its_group() {
    rules! {
        #[derive(Default)]
        struct Lender { log: Log }
        rule steep { Loan { cents } if 100 / cents > 5 => self.log.say("steep") }
        group review {
            #[salience(i64::from(100 / cents))]
            rule rank { Loan { cents } => self.log.say("rank") }
        }
        rule note { Loan => self.log.say("note") }
    }
    let mut engine = Engine::new(Lender::default());
    let empty = engine.insert(loan(1, 0));
    assert!(panics(|| engine.run()));
    engine.disable(Lender::STEEP);
    engine.focus(Lender::REVIEW);
    assert!(panics(|| engine.run()));
    engine.disable(Lender::REVIEW);
    assert_eq!(run!(engine), "note");

    engine.modify(empty, |loan| loan.cents = 10).unwrap();
    engine.enable(Lender::STEEP);
    assert_eq!(run!(engine), "steep");
}

#[test]
fn a_disabled_rule_does_not_count_towards_the_limit_on_memory() {
    rules! {
        struct Pairs;
        rule pair { Loan { cents }, Loan { cents: other } if cents + other > 0 => () }
    }
    let mut engine = Engine::new(Pairs);
    engine.set_limits(Limits { memory: 1000, ..Limits::default() });
    engine.extend((0..100).map(|person| loan(person, 1)));
    fails!(engine.run(), ErrorKind::MemoryLimit(_));
    engine.disable(Pairs::PAIR);
    engine.extend((0..100).map(|person| loan(person, 1)));
    assert_eq!(engine.run().unwrap().fired, 0);
}

#[test]
fn enabled_again_a_rule_fires_for_what_is_new_or_changed() {
    rules! {
        #[derive(Default)]
        struct Lender { log: Log }
        rule note { Loan { cents } => self.log.say(cents) }
    }
    let mut engine = Engine::new(Lender::default());
    let [kept, changed, gone] = [1, 2, 3].map(|cents| engine.insert(loan(1, cents)));
    assert_eq!(run!(engine), "1, 2, 3");
    engine.disable(Lender::NOTE);
    engine.modify(kept, |loan| loan.person = 2).unwrap();
    engine.modify(changed, |loan| loan.cents = 20).unwrap();
    engine.retract(gone).unwrap();
    engine.insert(loan(1, 4));
    assert_eq!(run!(engine), "");
    engine.enable(Lender::NOTE);
    assert_eq!(run!(engine), "20, 4");
}
