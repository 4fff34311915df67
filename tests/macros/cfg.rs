//! `#[cfg]` and `#[cfg_attr]` on items.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact)]
struct Tick(u32);

rules! {
    #[cfg_attr(test, derive(Default))]
    struct Switched { log: Vec<&'static str> }

    #[cfg(test)]
    rule twin { Tick => self.log.push("on") }
    #[cfg(not(test))]
    rule twin { Tick => self.log.push("off") }

    #[cfg(test)]
    #[cfg(false)]
    rule all_must_hold { Missing { nothing } => nowhere() }

    #[cfg_attr(test, cfg_attr(true, salience(5)), once)]
    #[cfg_attr(false, salience(-5))]
    rule urgent { Tick => self.log.push("urgent") }

    group extras {
        #[cfg(false)]
        rule absent { Tick => self.log.push("absent") }
        #[auto_focus]
        rule present { Tick => self.log.push("present") }
    }

    #[cfg(false)]
    group gone { rule inside { Missing => {} } }
    #[cfg(false)]
    facts Missing;
    #[cfg(false)]
    backward Missing { nothing };
    #[cfg(false)]
    include no::such::fragment;
    #[cfg(false)]
    query ticks() -> bool { Missing }
    #[cfg(test)]
    query ticks() -> Vec<u32> { Tick(number) => number }
}

rules! {
    #[cfg(false)]
    struct Switched;

    rule goes_with_its_struct { Missing => {} }
}

#[test]
fn every_kind_of_item_can_be_switched() {
    let mut engine = Engine::new(Switched::default());
    engine.insert(Tick(3));
    engine.run().unwrap();
    assert_eq!(engine.state().log, ["present", "urgent", "on"]);
    assert_eq!(engine.query().unwrap().ticks(), [3]);
}

/// Writes a rule set with a predicate for each subset of its arguments.
macro_rules! with_predicates {
    ([$(($($set:tt)*))*] $next:tt $($rest:tt)*) => {
        with_predicates!([$(($($set)*))* $(($($set)* $next,))*] $($rest)*);
    };
    ([$(($($set:tt)*))*]) => {
        rules! {
            struct Many;
            $(#[cfg(all(false, $($set)*))] facts Missing;)*
            rule only { Tick => {} }
        }
    };
}

#[test]
fn the_recursion_limit_does_not_bound_the_predicates() {
    with_predicates!([()] true false test unix windows miri doc doctest);
    let mut engine = Engine::new(Many);
    engine.insert(Tick(1));
    assert_eq!(engine.run().unwrap().fired, 1);
}
