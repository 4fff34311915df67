//! What an action sees, and how its changes are applied.

use rete_runtime::{Engine, ErrorKind, Fact, Handle, rules};

use crate::support::Log;

#[derive(Fact, Debug, Clone, PartialEq)]
struct Account {
    #[fact(key)]
    id: u32,
    balance: i64,
    memo: String,
}

#[derive(Fact)]
struct Do(&'static str);

#[derive(Fact)]
struct Close(Handle<Account>);

fn account(id: u32, balance: i64) -> Account {
    Account { id, balance, memo: String::new() }
}

rules! {
    #[derive(Default)]
    struct Bank { log: Log }

    rule look {
        Do("look"), a @ Account { id: 1 },
        => { modify!(a { balance: 0, memo: a.balance.to_string() }); self.log.say(a.balance) }
    }
    rule swap {
        Do("swap"), a @ Account { id: 1 }, b @ Account { id: 2 },
        => { modify!(a { balance: b.balance }); modify!(b { balance: a.balance }) }
    }
    rule twice { Do("twice"), a @ Account { id: 1 } => { modify!(a { balance: 1 }); modify!(a { balance: 2 }) } }
    rule same_twice { Do("same twice"), a @ Account { id: 1 } => for _ in 0..2 { modify!(a { balance: 1 }) } }
    rule compose {
        Do("compose"), a @ Account { id: 1 },
        => { modify!(a { balance: 1 }); modify!(a, |a| a.balance += 2); modify!(a, |a| a.balance *= 5) }
    }
    rule dead { Do("dead"), a @ Account { id: 1 } => { retract!(a); modify!(a { balance: 1 }); retract!(a) } }
    rule renew {
        Do("renew"), a @ Account { id: 1, memo: "" },
        => { retract!(a); insert!(Account { memo: "new".into(), ..a.clone() }) }
    }
    rule upsert { Do("upsert") => for balance in [7, 8] { insert!(account(1, balance)); insert!(account(3, balance)) } }
    rule rekey { Do("rekey"), a @ Account { id: 1 } => modify!(a, |a| *a = account(9, 0)) }
    rule copy { Do("copy"), a @ Account { id: 1 } => retract!(&a.clone()) }
    rule early {
        Do("early"), a @ Account { id },
        => { modify!(a { memo: "seen".into() }); if id == 1 { return; } modify!(a { balance: 0 }) }
    }
    rule halt { Do("halt"), a @ Account => { halt!(); modify!(a { balance: 0 }) } }
    rule by_handle { close @ Close(account) => { modify!(account { balance: 0 }); retract!(close) } }
    rule hand_over { Do("hand over"), a @ Account { id: 2 } => insert!(Close(handle!(a))) }
    rule clock { Do("clock") => self.log.say(now!()) }
}

/// Two accounts, with 10 and 20, and something to do.
fn bank(task: &'static str) -> Engine<Bank> {
    let mut engine = Engine::<Bank>::default();
    engine.extend([account(1, 10), account(2, 20)]);
    engine.insert(Do(task));
    engine
}

fn balances(engine: &Engine<Bank>) -> Vec<i64> {
    engine.facts::<Account>().map(|account| account.balance).collect()
}

fn balances_after(task: &'static str) -> Vec<i64> {
    let mut engine = bank(task);
    engine.run().unwrap();
    balances(&engine)
}

#[test]
fn an_action_sees_memory_as_it_was_when_it_began() {
    let mut engine = bank("look");
    assert_eq!(run!(engine), "10");
    assert_eq!(engine.facts::<Account>().next(), Some(&Account { id: 1, balance: 0, memo: "10".into() }));
    assert_eq!(balances_after("swap"), [20, 10]);
}

#[test]
fn writing_a_field_twice_is_an_error_unless_with_one_constant() {
    let mut engine = bank("twice");
    let error = fails!(engine.run(), ErrorKind::WrittenTwice(_, "balance"));
    assert_eq!((error.rules(), balances(&engine)), (&["twice"][..], vec![10, 20]));
    assert_eq!(balances_after("same twice"), [1, 20]);
}

#[test]
fn a_value_that_is_made_of_constants_can_be_written_twice() {
    #[derive(PartialEq, Debug)]
    struct Spot {
        x: i32,
    }
    #[derive(Fact)]
    struct Piece(u32, (Spot, Option<[u8; 1]>, Vec<u8>));
    rules! {
        struct Board;
        rule place { piece @ Piece(1, _) => for _ in 0..2 { modify!(piece { 1: (Spot { x: -1 }, Some([2]), vec![3]) }) } }
        rule vary { piece @ Piece(2, _) => for x in 0..2 { modify!(piece { 1: (Spot { x }, None, vec![]) }) } }
    }
    let mut engine = Engine::new(Board);
    let [placed, _] = [1, 2].map(|id| engine.insert(Piece(id, (Spot { x: 0 }, None, Vec::new()))));
    assert_eq!(fails!(engine.run(), ErrorKind::WrittenTwice(..)).rules(), ["vary"]);
    assert_eq!(engine.get(placed).unwrap().1, (Spot { x: -1 }, Some([2]), vec![3]));
}

#[test]
fn closures_compose() {
    assert_eq!(balances_after("compose"), [15, 20]);
}

#[test]
fn touching_what_the_action_retracted_does_nothing() {
    assert_eq!(balances_after("dead"), [20]);
}

#[test]
fn a_key_that_is_retracted_and_inserted_again_is_a_new_fact() {
    let mut engine = bank("renew");
    let old = engine.find::<Account>(&1).unwrap();
    engine.run().unwrap();
    assert_eq!(balances(&engine), [20, 10]);
    assert!(engine.find::<Account>(&1).unwrap() > old);
}

#[test]
fn the_last_insert_of_a_key_wins() {
    assert_eq!(balances_after("upsert"), [8, 20, 8]);
}

#[test]
fn an_action_cannot_change_a_key_or_act_on_a_copy() {
    fails!(bank("rekey").run(), ErrorKind::KeyChanged(_));
    fails!(bank("copy").run(), ErrorKind::NotAFact("Account"));
}

#[test]
fn return_keeps_the_changes_so_far() {
    let mut engine = bank("early");
    engine.run().unwrap();
    assert_eq!(balances(&engine), [10, 0]);
    assert!(engine.facts::<Account>().all(|account| account.memo == "seen"));
}

#[test]
fn halt_ends_the_run_after_its_action() {
    let mut engine = bank("halt");
    let report = engine.run().unwrap();
    assert_eq!((report.fired, report.halted, balances(&engine)), (1, true, vec![0, 20]));
    assert!(engine.run().unwrap().halted);
    assert!(!engine.run().unwrap().halted);
}

#[test]
fn a_handle_stands_for_its_fact_until_that_is_gone() {
    assert_eq!(balances_after("hand over"), [10, 0]);

    let mut engine = bank("nothing");
    let gone = engine.find::<Account>(&1).unwrap();
    engine.retract(gone).unwrap();
    engine.insert(account(3, 30));
    engine.insert(Close(gone));
    assert_eq!(fails!(engine.run(), ErrorKind::StaleHandle(_)).rules(), ["by_handle"]);
    assert_eq!((balances(&engine), engine.count::<Close>()), (vec![20, 30], 1));
}

#[test]
fn now_is_the_clock() {
    let mut engine = bank("nothing");
    engine.run_until(5).unwrap();
    engine.insert(Do("clock"));
    assert_eq!(run!(engine), "5");
}

#[test]
fn the_macros_work_anywhere_in_an_action() {
    #[derive(Fact)]
    enum Light {
        On { level: u8 },
        Off,
    }
    #[derive(Fact)]
    struct Dimmed(Vec<u8>);
    rules! {
        struct Rules;
        rule clear {
            Do("clear"),
            let all: Vec<Handle<Light>> = collect(handle!(light)) over light @ Light::Off,
            => all.iter().for_each(|light| retract!(light))
        }
        rule dim {
            light @ Light::On { level } if level > 5,
            => match level {
                9 => retract!(light),
                _ => {
                    let steps = (5..level).filter_map(|step| {
                        if step == 6 {
                            return None;
                        }
                        Some(step + 1)
                    });
                    let ((), ()) = (insert!(Dimmed(steps.collect())), modify!(light { level: 5 }));
                }
            }
        }
    }
    let mut engine = Engine::new(Rules);
    engine.extend([Light::Off, Light::On { level: 9 }, Light::On { level: 8 }, Light::Off]);
    engine.insert(Do("clear"));
    engine.run().unwrap();
    assert!(matches!(Vec::from_iter(engine.facts())[..], [Light::On { level: 5 }]));
    assert_eq!(Vec::from_iter(engine.facts::<Dimmed>().map(|dimmed| &dimmed.0)), [&[6, 8]]);
}

#[test]
fn an_actions_changes_are_one_cycle() {
    #[derive(Fact)]
    struct Guard(u8);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule unguarded { not Guard => self.log.say("unguarded") }
        rule relieve { guard @ Guard(n) if n < 3 => { retract!(guard); insert!(Guard(n + 1)); self.log.say(n) } }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Guard(1));
    assert_eq!(run!(engine), "1, 2");
}
