//! However a rule is edited, it does not fire again for facts that it had fired for, and it does fire for others.

use rete_runtime::{Engine, Fact, rules};
use serde::{Deserialize, Serialize};

use super::FORMATS;

#[derive(Fact, Serialize, Deserialize)]
struct Customer {
    id: u32,
}

#[derive(Fact, Serialize, Deserialize)]
struct Order {
    customer: u32,
    total: u32,
}

/// Runs the rule `old` on customers 1 and 2, with orders of 5, 50 and 60 by the first and of 7 by the second. Checks
/// what the rule `new` says after a restore, and after each further step.
macro_rules! assert_edit {
    ({ $($old:tt)* } to { $($new:tt)* } says $said:expr $(, then $step:expr, says $next:expr)*) => {{
        rules! { struct Old; facts Customer, Order; $($old)* }
        rules! { struct New; facts Customer, Order; $($new)* }
        for format in FORMATS {
            let mut engine = Engine::new(Old);
            engine.extend([1, 2].map(|id| Customer { id }));
            engine.extend([(1, 5), (1, 50), (1, 60), (2, 7)].map(|(customer, total)| Order { customer, total }));
            said(&mut engine);
            // The second snapshot has to keep all that the first gave the edited rule.
            let mut engine = format.reopen(&mut format.reopen(&mut engine, New), New);
            assert_eq!(said(&mut engine), $said);
            $(
                let step: fn(&mut Engine<New>) = $step;
                step(&mut engine);
                assert_eq!(said(&mut engine), $next);
            )*
        }
    }};
}

thread_local!(static SAID: std::cell::RefCell<Vec<String>> = const { std::cell::RefCell::new(Vec::new()) });

fn say(line: impl std::fmt::Display) {
    SAID.with_borrow_mut(|said| said.push(line.to_string()));
}

fn said<R: rete_runtime::RuleSet>(engine: &mut Engine<R>) -> String {
    engine.run().unwrap();
    SAID.take().join(", ")
}

#[test]
fn an_element_is_added_to_a_list() {
    assert_edit!(
        { rule tell { Customer { id: 1 }, for team in ["sales", "billing"] => say(team) } }
        to { rule tell { Customer { id: 1 }, for team in ["legal", "sales", "billing"] => say(team) } }
        says "legal"
    );
}

#[test]
fn a_group_loses_its_oldest_member() {
    assert_edit!(
        { rule bonus { let n = count() over Order { customer } by customer, if n >= 2 => say(customer) } }
        to { rule bonus { let n = count() over Order { customer, total: > 6 } by customer, if n >= 1 => say(customer) } }
        says "2"
    );
}

#[test]
fn patterns_change_places() {
    assert_edit!(
        { #[once] rule charge { Order { customer, total: total @ > 6 }, Customer { id: customer } => say(total) } }
        to { #[once] rule charge { Customer { id }, Order { customer: id, total } => say(total) } }
        says "5"
    );
}

#[test]
fn patterns_of_one_type_change_places() {
    assert_edit!(
        { rule rise { Order { customer, total: low @ < 10 }, Order { customer, total: high @ > 55 } => say(high - low) } }
        to { rule rise { Order { customer, total: high @ > 40 }, Order { customer, total: low @ < 10 } => say(high - low) } }
        says "45"
    );
}

#[test]
fn a_pattern_is_added() {
    assert_edit!(
        { rule ship { Order { total: total @ > 6 } => say(total) } }
        to { rule ship { Customer { id }, Order { customer: id, total } => say(total) } }
        says "5"
    );
}

#[test]
fn a_pattern_is_removed() {
    assert_edit!(
        { rule greet { Customer { id }, Order { customer: id, total: > 10 } => say(id) } }
        to { rule greet { Customer { id } => say(id) } }
        says "2"
    );
}

#[test]
fn a_test_becomes_an_either() {
    assert_edit!(
        { rule flag { Order { total }, if total > 55 => say(total) } }
        to { rule flag { Order { customer, total }, either { if total > 55 } or { if customer == 2 } => say(total) } }
        says "7"
    );
}

#[test]
fn an_added_condition_holds_only_later() {
    assert_edit!(
        { rule greet { Customer { id } => say(id) } }
        to { rule greet { Customer { id }, exists Order { customer: id, total: > 10 } => say(id) } }
        says "",
        then |engine| engine.extend([2, 3].map(|customer| Order { customer, total: 99 })), says "",
        then |engine| _ = engine.insert(Customer { id: 3 }), says "3"
    );
}

#[test]
fn a_renamed_rule_runs_afresh() {
    assert_edit!(
        { rule greet { Customer { id } => say(id) } }
        to { rule welcome { Customer { id } => say(id) } }
        says "1, 2"
    );
}

#[test]
fn an_added_pattern_holds_a_fact_that_came_after_the_edit() {
    assert_edit!(
        { #[once] rule thank { Customer { id } => say(id) } }
        to { #[once] rule thank { Customer { id }, Order { customer: id, total: total @ > 10 } => say(total) } }
        says "",
        then |engine| engine.extend([(1, 70), (2, 80)].map(|(customer, total)| Order { customer, total })), says "70, 80"
    );
    assert_edit!(
        { rule thank { Customer { id } => say(id) } }
        to { rule thank { Customer { id }, Order { customer: id, total: total @ > 10 } => say(total) } }
        says "",
        then |engine| engine.extend([(1, 70), (2, 80)].map(|(customer, total)| Order { customer, total })), says "70, 80"
    );
}

#[test]
fn a_condition_after_a_group_holds_only_later() {
    assert_edit!(
        { rule tally { let _n = count() over Order { customer } by customer => say(customer) } }
        to { rule tally { let _n = count() over Order { customer } by customer, exists Customer { id: == customer + 10 } => say(customer) } }
        says "",
        then |engine| _ = engine.insert(Customer { id: 11 }), says "",
        then |engine| _ = engine.insert(Order { customer: 2, total: 1 }), says "",
        then |engine| _ = engine.insert(Customer { id: 12 }), says "2"
    );
}

#[test]
fn branches_are_merged() {
    assert_edit!(
        { rule flag { either { Order { total: total @ < 6 } } or { Order { total: total @ > 55 } } => say(total) } }
        to { rule flag { Order { total: total @ (< 6 | > 45) } => say(total) } }
        says "50"
    );
    assert_edit!(
        { #[once] rule flag { either { Order { total, customer: 2 } } or { Order { total, customer: 1 }, if total > 55 } => say(total) } }
        to { #[once] rule flag { Order { total, customer }, either { if customer == 2 } or { if total > 45 } => say(total) } }
        says "50"
    );
}

#[test]
fn keys_change_places_or_become_others() {
    assert_edit!(
        { rule tally { let _n = count() over Order { customer, total } by (customer, total) => say(customer + total) } }
        to { rule tally { let _n = count() over Order { customer, total } by (total, customer) => say(customer + total) } }
        says ""
    );
    assert_edit!(
        { rule tally { let _n = count() over { Order { customer, total }, let _band = total / 50 } by customer => say(customer) } }
        to { rule tally { let _n = count() over { Order { total }, let band = total / 50 } by band => say(band) } }
        says "0, 1"
    );
}

#[test]
fn a_variant_is_put_before_the_others() {
    mod old {
        #[derive(Clone, Copy, Debug, Hash)]
        pub enum Team {
            Sales,
            Billing,
        }
    }
    #[derive(Clone, Copy, Debug, Hash)]
    enum Team {
        Legal,
        Sales,
        Billing,
    }
    assert_edit!(
        { rule tell { for team in [old::Team::Sales, old::Team::Billing] => say(format!("{team:?}")) } }
        to { rule tell { for team in [Team::Legal, Team::Sales, Team::Billing] => say(format!("{team:?}")) } }
        says "Legal"
    );
}

#[test]
fn an_aggregate_is_edited_while_its_rule_is_disabled() {
    rules! {
        struct Old;
        rule bill { let _sum: u32 = sum(total) over Order { customer, total } by customer => say(customer) }
    }
    rules! {
        struct New;
        rule bill { let _sum: u32 = sum(total * 2) over Order { customer, total } by customer => say(customer) }
    }
    for format in FORMATS {
        let mut engine = Engine::new(Old);
        engine.extend([1, 2].map(|customer| Order { customer, total: 5 }));
        assert_eq!(said(&mut engine), "1, 2");
        engine.disable(Old::BILL);
        engine.insert(Order { customer: 2, total: 5 });
        let mut engine = format.reopen(&mut engine, New);
        engine.enable(New::BILL);
        assert_eq!(said(&mut engine), "2");
    }
}

#[test]
fn once_keeps_its_marks_on_the_groups_of_the_right_facts() {
    rules! {
        struct Pairs;
        #[once]
        rule pair {
            Customer { id: a },
            Customer { id: b },
            let _n = count() over Order { customer, total } if total > 10 * a + b by customer,
            => say(format!("{a}{b} {customer}"))
        }
    }
    for format in FORMATS {
        let mut engine = Engine::new(Pairs);
        engine.extend([1, 2].map(|id| Customer { id }));
        let order = engine.insert(Order { customer: 9, total: 30 });
        assert_eq!(said(&mut engine), "11 9, 12 9, 21 9, 22 9");
        let mut engine = format.reopen(&mut engine, Pairs);
        for (total, expected) in [(13, ""), (30, "21 9, 22 9")] {
            engine.replace(order, Order { customer: 9, total }).unwrap();
            assert_eq!(said(&mut engine), expected);
        }
    }
}

#[test]
fn a_rule_that_waits_for_its_old_matches_holds_no_later_rule_back() {
    rules! {
        struct Old;
        facts Order;
        rule greet { Customer { id } => say(id) }
    }
    rules! {
        #[strategy(recency)]
        struct New;
        rule greet { Customer { id }, not Order { total: 0 } => say(id) }
        rule ship { Order { total } => say(total) }
    }
    let mut engine = Engine::new(Old);
    engine.insert(Customer { id: 1 });
    engine.insert(Order { customer: 1, total: 0 });
    said(&mut engine);
    let mut engine = FORMATS[0].reopen(&mut engine, New);
    assert_eq!(said(&mut engine), "0");
}

#[test]
fn a_once_rule_that_loses_a_pattern_while_disabled_keeps_its_mark_whatever_became_of_that_fact() {
    rules! { struct Old; #[once] rule tell { Customer { id }, Order { customer: id } => say(id) } }
    rules! { struct New; facts Order; #[once] rule tell { Customer { id } => say(id) } }
    for format in FORMATS {
        let mut engine = Engine::new(Old);
        let customer = engine.insert(Customer { id: 1 });
        let order = engine.insert(Order { customer: 1, total: 5 });
        assert_eq!(said(&mut engine), "1");
        engine.disable(Old::TELL);
        engine.retract(order).unwrap();
        let mut engine = format.reopen(&mut engine, New);
        engine.enable(New::TELL);
        engine.replace(customer, Customer { id: 2 }).unwrap();
        assert_eq!(said(&mut engine), "");
    }
}
