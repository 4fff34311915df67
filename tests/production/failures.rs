//! After an error or a panic every fact is still there, and nothing fires twice.

use std::{
    cell::Cell,
    error::Error as _,
    hash::{Hash, Hasher},
    num::ParseIntError,
    panic::{self, AssertUnwindSafe},
};

use rete_runtime::{Aggregate, Engine, ErrorKind, Fact, rules};

use crate::support::panic_of;

#[derive(Fact, Debug, Clone, PartialEq)]
struct Text(&'static str);

#[derive(Fact, Debug, PartialEq)]
struct Number(i32);

rules! {
    struct Parser;
    rule parse {
        text @ Text(digits),
        => {
            retract!(text);
            insert!(Number(digits.parse()?));
        }
    }
}

#[test]
fn a_failed_action_changes_nothing_and_can_be_retried_or_skipped() {
    let mut engine = Engine::new(Parser);
    let [_, typo, _, _] = ["1", "2o", "x", "4"].map(|digits| engine.insert(Text(digits)));
    for _ in 0..2 {
        let error = engine.run().unwrap_err();
        assert_eq!(error.to_string(), "rule `parse`: the action failed: invalid digit found in string");
        assert!(error.source().unwrap().is::<ParseIntError>());
        assert_eq!(error.activation().unwrap().facts(), [typo]);
        assert_eq!((engine.count::<Text>(), engine.count::<Number>()), (3, 1));
    }
    engine.replace(typo, Text("20")).unwrap();
    let error = engine.run().unwrap_err();
    engine.skip(error.activation().unwrap()).unwrap();
    engine.run().unwrap();
    assert!(engine.facts::<Number>().eq(&[1, 20, 4].map(Number)));
    assert!(engine.facts::<Text>().eq([&Text("x")]));
}

#[test]
fn a_bad_fact_stops_every_answer_until_it_is_gone() {
    rules! {
        struct Ratios;
        rule half { Number(n) if 100 / n > 1 => infer Total(n as u32) }
        query any() -> bool { Total(_) }
    }
    let mut engine = Engine::new(Ratios);
    let [_, zero, _] = [5, 0, 7].map(|n| engine.insert(Number(n)));
    assert!(panic_of(|| engine.run()).contains("divide by zero"));
    assert!(panic_of(|| engine.query().map(|view| view.any())).contains("divide by zero"));
    assert!(matches!(engine.view().err().unwrap().kind(), ErrorKind::Unsettled));
    engine.retract(zero).unwrap();
    engine.run().unwrap();
    assert!(engine.facts::<Total>().eq(&[Total(5), Total(7)]));
}

thread_local! {
    /// How many more calls of users' code succeed before one panics.
    static FUSE: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// Stands wherever the engine calls users' code.
fn risk<T>(value: T) -> T {
    let left = FUSE.get();
    FUSE.set(left.wrapping_sub(1));
    if left == 0 {
        panic::resume_unwind(Box::new(()));
    }
    value
}

#[derive(Debug, Eq)]
struct Key(u32);

impl Clone for Key {
    fn clone(&self) -> Self {
        risk(Self(self.0))
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        risk(self.0 == other.0)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        risk(self.0).hash(hasher);
    }
}

/// Panics with its state half changed.
#[derive(Default, Clone)]
struct Tally(u32);

impl Aggregate for Tally {
    type Item = u32;
    type Output = u32;

    fn add(&mut self, item: &u32) {
        self.0 += item;
        risk(());
    }

    fn remove(&mut self, item: &u32) -> bool {
        self.0 -= item;
        risk(true)
    }

    fn value(&self) -> Option<u32> {
        risk(Some(self.0))
    }
}

#[derive(Fact, Debug, Clone)]
struct Account {
    #[fact(key)]
    key: Key,
    balance: u32,
}

#[derive(Fact, Debug, Clone)]
struct Deposit {
    key: Key,
    amount: u32,
}

#[derive(Fact, Debug)]
#[fact(set)]
struct Active(Key);

#[derive(Fact, Debug, PartialEq)]
#[fact(set)]
struct Total(u32);

/// What has fired. It is kept in facts, which a failed action cannot leave behind as it could a change to `self`.
#[derive(Fact, Debug)]
struct Logged(&'static str, u32);

rules! {
    struct Bank;
    rule active { Account { key }, exists Deposit { key } => infer Active(key.clone()) }
    rule greet { Active(key) => insert!(Logged("active", key.0)) }
    rule tally { let sum: u32 = Tally(risk(amount)) over Deposit { key, amount } by key => insert!(Logged("sum", sum + key.0)) }
    rule idle { Account { key, balance }, not Active(key) => insert!(Logged("idle", balance)) }
    rule top { highest(risk(balance)) over Account { balance } => insert!(Logged("top", balance)) }

    #[salience(risk(i64::from(amount)) - 100)]
    rule credit {
        deposit @ Deposit { key, amount } if risk(amount > 1),
        account @ Account { key },
        after risk(u64::from(amount)),
        => {
            retract!(deposit);
            insert!(Logged("credit", amount));
            modify!(account, |account| account.balance += risk(amount));
            insert!(Active(Key(risk(amount))));
        }
    }
}

fn retry<T>(engine: &mut Engine<Bank>, call: impl Fn(&mut Engine<Bank>) -> T) -> T {
    panic::catch_unwind(AssertUnwindSafe(|| call(engine))).unwrap_or_else(|_| call(engine))
}

/// The facts at the end of a day in which the call of users' code with this number panics.
fn banking_day(fuse: u64) -> String {
    FUSE.set(fuse);
    let mut engine = Engine::new(Bank);
    engine.observe(|_| risk(()));
    for (key, amount) in [(1, 4), (2, 1), (1, 2), (2, 3)] {
        retry(&mut engine, |engine| engine.insert(Deposit { key: Key(key), amount }));
        let account = retry(&mut engine, |engine| engine.insert(Account { key: Key(key), balance: 0 }));
        retry(&mut engine, |engine| engine.modify(account, |account| account.balance += risk(amount)).unwrap());
        retry(&mut engine, |engine| engine.run().unwrap());
    }
    retry(&mut engine, |engine| engine.run_until(9).unwrap());
    format!(
        "{:?} {:?} {:?} {:?}",
        engine.entries::<Logged>().map(|(handle, Logged(rule, value))| (handle, rule, value)).collect::<Vec<_>>(),
        engine.entries::<Account>().collect::<Vec<_>>(),
        engine.entries::<Deposit>().collect::<Vec<_>>(),
        engine.entries::<Active>().collect::<Vec<_>>(),
    )
}

#[test]
fn a_panic_in_any_call_of_users_code_leaves_no_trace() {
    let faultless = banking_day(u64::MAX);
    let calls = u64::MAX - FUSE.get();
    assert!(calls > 100 && faultless.matches("credit").count() == 3, "{calls} calls: {faultless}");
    for fuse in 0..calls {
        assert_eq!(banking_day(fuse), faultless, "call {fuse}");
    }
}
