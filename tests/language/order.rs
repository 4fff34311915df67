//! Which match fires: salience, the criteria of a strategy, and the default order.

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact, Clone)]
struct Goal(u8);

#[derive(Fact, Clone)]
struct Task {
    n: u8,
    note: u8,
}

fn task(n: u8) -> Task {
    Task { n, note: 0 }
}

/// The firings of three rules, from the least specific to the most, under a strategy.
/// Goal 1 and task 1 come in one cycle, then task 2 and goal 2 in another.
macro_rules! firings {
    ($($strategy:tt)*) => {{
        rules! {
            #[derive(Default)]
            $($strategy)*
            struct Rules { log: Log }
            rule middling { Goal(g), Task { n } => self.log.say(format!("m{g}{n}")) }
            rule simple { Task { n } => self.log.say(format!("s{n}")) }
            rule fussy { Task { n }, Goal(n) => self.log.say(format!("f{n}")) }
        }
        let mut engine = Engine::<Rules>::default();
        engine.insert(Goal(1));
        engine.insert(task(1));
        engine.query().unwrap();
        engine.insert(task(2));
        engine.insert(Goal(2));
        run!(engine)
    }};
}

#[test]
fn by_default_rules_go_top_to_bottom_and_facts_oldest_first() {
    assert_eq!(firings!(), "m11, m12, m21, m22, s1, s2, f1, f2");
}

#[test]
fn recency_prefers_newer_stamps_and_then_the_longer_list() {
    assert_eq!(firings!(#[strategy(recency)]), "m22, f2, m21, m12, s2, m11, f1, s1");
}

#[test]
fn specificity_and_simplicity_count_tests() {
    assert_eq!(firings!(#[strategy(specificity)]), "f1, f2, m11, m12, m21, m22, s1, s2");
    assert_eq!(firings!(#[strategy(simplicity)]), "s1, s2, m11, m12, m21, m22, f1, f2");
}

#[test]
fn depth_and_breadth_go_by_the_cycle_of_a_match() {
    assert_eq!(firings!(#[strategy(depth)]), "m12, m21, m22, s2, f2, m11, s1, f1");
    assert_eq!(firings!(#[strategy(breadth)]), "m11, s1, f1, m12, m21, m22, s2, f2");
}

#[test]
fn least_used_takes_rules_in_turn() {
    assert_eq!(firings!(#[strategy(least_used)]), "m11, s1, f1, m12, s2, f2, m21, m22");
}

#[test]
fn criteria_apply_in_the_order_given() {
    assert_eq!(firings!(#[strategy(order, recency)]), "m22, m21, m12, m11, s2, s1, f2, f1");
}

#[test]
fn lex_and_mea_are_those_of_ops5() {
    assert_eq!(firings!(#[strategy(lex)]), "f2, m22, m21, m12, s2, f1, m11, s1");
    assert_eq!(firings!(#[strategy(mea)]), "m22, m21, f2, s2, f1, s1, m12, m11");
}

#[test]
fn random_is_a_shuffle_that_its_seed_repeats() {
    let shuffle = || firings!(#[strategy(random(7))]);
    let (first, other) = (shuffle(), firings!(#[strategy(random(8))]));
    assert_eq!(first, shuffle());
    assert_ne!(first, other);
    let mut all = Vec::from_iter(first.split(", "));
    all.sort_unstable();
    assert_eq!(all, ["f1", "f2", "m11", "m12", "m21", "m22", "s1", "s2"]);
}

#[test]
fn a_stamp_moves_only_with_a_real_change_to_a_field_that_is_read() {
    rules! {
        #[derive(Default)]
        #[strategy(recency)]
        struct Rules { log: Log }
        rule show { Task { n } => self.log.say(n) }
    }
    let mut engine = Engine::<Rules>::default();
    let [a, b, c, _] = [1, 2, 3, 4].map(|n| engine.insert(task(n)));
    engine.modify(a, |task| task.n = 5).unwrap();
    engine.modify(b, |task| task.note = 1).unwrap();
    engine.modify(c, |task| task.n = 3).unwrap();
    assert_eq!(run!(engine), "5, 4, 3, 2");
}

#[test]
fn salience_comes_first_and_may_use_the_rules_variables() {
    const URGENT: i64 = 4;
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        #[salience(i64::MIN)]
        rule last { => self.log.say("last") }
        rule plain { => self.log.say("plain") }
        #[salience(i64::from(n) - 2)]
        rule task { Task { n } => self.log.say(n) }
        #[salience(URGENT)]
        rule urgent { => self.log.say("urgent") }
        #[salience(waiting as i64)]
        rule backlog { let waiting = count() over Task => self.log.say("backlog") }
    }
    let mut engine = Engine::<Rules>::default();
    let [first, ..] = [0, 2, 9].map(|n| engine.insert(task(n)));
    engine.insert(task(1));
    engine.agenda().unwrap();
    engine.modify(first, |task| task.n = 5).unwrap();
    assert_eq!(run!(engine), "9, urgent, backlog, 5, plain, 2, 1, last");
}

#[test]
fn a_branch_or_position_counts_where_it_is_written() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule mixed {
            for side in ['l', 'r'],
            either { Task { n } } or { Goal(n) },
            => self.log.say(format!("{side}{n}"))
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Goal(1));
    engine.extend([3, 2].map(task));
    assert_eq!(run!(engine), "l3, l2, l1, r3, r2, r1");
}
