//! Steering the agenda: groups, switches and meta-rules.

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact)]
struct Order(u8);

#[derive(Fact)]
struct Alarm;

#[derive(Fact)]
struct Start;

rules! {
    #[derive(Default)]
    struct Phases { log: Log }

    #[salience(100)]
    rule ungrouped { Order(n) => self.log.say(format!("note {n}")) }
    rule start { Start => { focus!(ship); focus!(check) } }

    group check {
        rule check_order { Order(n) => { self.log.say(format!("check {n}")); if n == 9 { insert!(Alarm) } } }
    }
    group ship {
        rule ship_order { Order(n) => self.log.say(format!("ship {n}")) }
    }
    group emergency {
        #[auto_focus]
        rule ring { Alarm => self.log.say("ring") }
        rule recall { Order(n) => self.log.say(format!("recall {n}")) }
    }
}

fn phases<const N: usize>(orders: [u8; N]) -> Engine<Phases> {
    let mut engine = Engine::<Phases>::default();
    engine.extend(orders.map(Order));
    engine
}

#[test]
fn a_group_fires_only_in_focus_and_then_before_any_salience() {
    let mut engine = phases([1]);
    assert_eq!(run!(engine), "note 1");
    engine.insert(Order(2));
    engine.focus(Phases::SHIP);
    assert_eq!(run!(engine), "ship 1, ship 2, note 2");
    engine.insert(Order(3));
    assert_eq!(run!(engine), "note 3");
}

#[test]
fn the_group_pushed_last_goes_first() {
    let mut engine = phases([1, 2]);
    engine.insert(Start);
    assert_eq!(run!(engine), "note 1, note 2, check 1, check 2, ship 1, ship 2");
}

#[test]
fn auto_focus_interrupts_the_group_in_focus() {
    let mut engine = phases([9, 2]);
    engine.focus(Phases::CHECK);
    assert_eq!(run!(engine), "check 9, ring, recall 9, recall 2, check 2, note 9, note 2");
}

#[test]
fn disabling_hides_matches_and_forgets_none() {
    let mut engine = phases([1]);
    assert_eq!(run!(engine), "note 1");
    engine.disable(Phases::UNGROUPED);
    engine.insert(Order(2));
    assert_eq!(run!(engine), "");
    assert!(engine.agenda().unwrap().is_empty());
    engine.enable(Phases::UNGROUPED);
    assert_eq!(run!(engine), "note 2");
}

#[test]
fn a_rule_runs_when_both_it_and_its_group_are_enabled() {
    let mut engine = phases([1]);
    engine.disable(Phases::UNGROUPED);
    engine.disable(Phases::SHIP);
    engine.disable(Phases::SHIP_ORDER);
    engine.enable(Phases::SHIP_ORDER);
    engine.focus(Phases::SHIP);
    assert_eq!(run!(engine), "");
    engine.enable(Phases::SHIP);
    engine.focus(Phases::SHIP);
    assert_eq!(run!(engine), "ship 1");
}

#[derive(Fact, Clone, Copy, PartialEq)]
enum Policy {
    Favour,
    Demote,
    NoReaders,
    NoWriters,
    OnlyAlarms,
}

rules! {
    #[derive(Default)]
    struct Steered { log: Log }
    facts Alarm;

    rule plain { Start => self.log.say("plain") }
    rule writes { Start => { self.log.say("writes"); insert!(Alarm) } }
    rule reads { Start, not Order, exists { either { Alarm } or { Start } } => self.log.say("reads") }
    #[salience(-15)]
    rule humble { Start => self.log.say("humble") }

    rule favour { Policy::Favour => prefer rules(reads, humble) by 10 }
    rule demote { Policy::Demote => prefer rules(plain, reads) by -20 }
    rule no_readers { Policy::NoReaders => block rules matching Alarm }
    rule no_writers { Policy::NoWriters => block rules changing Alarm }
    rule only_alarms { Policy::OnlyAlarms => block rules not mentioning Alarm }
}

fn steered(policies: &[Policy]) -> Engine<Steered> {
    let mut engine = Engine::<Steered>::default();
    engine.insert(Start);
    engine.extend(policies.iter().copied());
    engine
}

fn order_under(policies: &[Policy]) -> String {
    let mut engine = steered(policies);
    run!(engine)
}

#[test]
fn prefer_adds_to_salience_once_for_each_meta_rule() {
    assert_eq!(order_under(&[]), "plain, writes, reads, humble");
    assert_eq!(order_under(&[Policy::Favour, Policy::Favour]), "reads, plain, writes, humble");
    assert_eq!(order_under(&[Policy::Favour, Policy::Demote]), "writes, humble, reads, plain");
}

#[test]
fn a_selection_goes_by_the_types_that_rules_name() {
    assert_eq!(order_under(&[Policy::NoReaders]), "plain, writes, humble");
    assert_eq!(order_under(&[Policy::NoWriters]), "plain, reads, humble");
    assert_eq!(order_under(&[Policy::OnlyAlarms]), "writes, reads");
}

#[test]
fn a_block_ends_with_its_last_match_or_when_it_is_disabled() {
    let mut engine = steered(&[Policy::OnlyAlarms, Policy::NoWriters]);
    let [first, second] = [Policy::NoReaders; 2].map(|policy| engine.insert(policy));
    engine.retract(first).unwrap();
    assert_eq!(engine.run().unwrap().fired, 0);
    engine.retract(second).unwrap();
    assert_eq!(run!(engine), "reads");
    engine.disable(Steered::ONLY_ALARMS);
    assert_eq!(run!(engine), "plain, humble");
}
