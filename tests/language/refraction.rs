//! A match fires once. What makes it new again.

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact, Clone, Default)]
struct Order {
    total: u32,
    rush: bool,
    note: u32,
}

impl Order {
    fn is_open(&self) -> bool {
        self.total < 100
    }
}

#[derive(Fact)]
struct Hold;

rules! {
    #[derive(Default)]
    struct Readers { log: Log }
    rule named { Order { total: _total } => self.log.say("named") }
    rule ignored { Order { total: _ } => self.log.say("ignored") }
    rule in_guard { order @ Order if !order.rush || order.total > 0 => self.log.say("guard") }
    rule in_action { order @ Order => self.log.say(format!("action {}", order.total)) }
    rule by_method { order @ Order if order.is_open() => self.log.say("method") }
    rule by_handle { order @ Order if handle!(order) == handle!(order) => self.log.say("handle") }
    #[salience(-i64::from(order.note) - 1)]
    rule in_salience { order @ Order => self.log.say("salience") }
}

#[test]
fn only_a_change_to_a_field_that_is_read_makes_a_match_new() {
    let mut engine = Engine::<Readers>::default();
    let order = engine.insert(Order::default());
    assert_eq!(run!(engine), "named, ignored, guard, action 0, method, handle, salience");
    engine.modify(order, |order| order.total = 1).unwrap();
    assert_eq!(run!(engine), "named, guard, method");
    engine.modify(order, |order| order.rush = true).unwrap();
    assert_eq!(run!(engine), "guard, method");
    engine.modify(order, |order| order.note = 1).unwrap();
    assert_eq!(run!(engine), "method, salience");
    engine.modify(order, |order| order.total = 1).unwrap();
    assert_eq!(run!(engine), "");
}

#[test]
fn a_change_counts_even_if_it_is_undone() {
    let mut engine = Engine::<Readers>::default();
    let order = engine.insert(Order::default());
    run!(engine);
    [true, false].into_iter().try_for_each(|rush| engine.modify(order, |order| order.rush = rush)).unwrap();
    assert_eq!(run!(engine), "guard, method");
}

#[test]
fn a_field_in_an_action_has_its_current_value() {
    let mut engine = Engine::<Readers>::default();
    let order = engine.insert(Order::default());
    engine.agenda().unwrap();
    engine.modify(order, |order| order.total = 7).unwrap();
    assert!(run!(engine).contains("action 7"));
}

#[test]
fn a_field_with_no_equality_changes_whenever_it_is_written() {
    struct Blob;
    #[derive(Fact)]
    struct File {
        blob: Blob,
        size: u8,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule watch { File { blob: _blob } => self.log.say("blob") }
        rule resize { Order { rush: false }, file @ File => modify!(file { size: file.size + 1 }) }
        rule rewrite { Order { rush: true }, file @ File => modify!(file { blob: Blob }) }
    }
    let mut engine = Engine::<Rules>::default();
    let file = engine.insert(File { blob: Blob, size: 0 });
    engine.insert(Order::default());
    assert_eq!(run!(engine), "blob");
    engine.insert(Order { rush: true, ..Order::default() });
    assert_eq!(run!(engine), "blob");
    engine.replace(file, File { blob: Blob, size: 1 }).unwrap();
    assert_eq!(run!(engine), "blob");
}

#[test]
fn a_match_is_new_after_a_cycle_without_it() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule free { Order, not Hold => self.log.say("free") }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Order::default());
    assert_eq!(run!(engine), "free");

    let unseen = engine.insert(Hold);
    engine.retract(unseen).unwrap();
    assert_eq!(run!(engine), "");

    let seen = engine.insert(Hold);
    engine.query().unwrap();
    engine.retract(seen).unwrap();
    assert_eq!(run!(engine), "free");
}

#[test]
fn once_lasts_as_long_as_the_facts_and_groups_do() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        #[once]
        rule order { Order { total }, not Hold => self.log.say(total) }
        #[once]
        rule group { let n = count() over Order { rush } by rush => self.log.say(format!("{rush}×{n}")) }
    }
    let mut engine = Engine::<Rules>::default();
    let first = engine.insert(Order::default());
    assert_eq!(run!(engine), "0, false×1");
    engine.modify(first, |order| order.total = 1).unwrap();
    let hold = engine.insert(Hold);
    assert_eq!(run!(engine), "");
    engine.retract(hold).unwrap();
    let second = engine.insert(Order { total: 2, ..Order::default() });
    assert_eq!(run!(engine), "2");

    engine.retract(first).and(engine.retract(second)).unwrap();
    assert_eq!(run!(engine), "");
    engine.insert(Order { total: 3, ..Order::default() });
    assert_eq!(run!(engine), "3, false×1");
}

#[test]
fn a_rule_may_feed_itself_if_it_says_so_or_has_a_way_to_stop() {
    #[derive(Fact, Clone)]
    struct Counter(u8, u32, bool);
    #[derive(Fact)]
    struct Done;
    rules! {
        struct Rules;
        #[repeat]
        rule repeats { c @ Counter(0, n, _) if n < 5 => modify!(c { 1: n + 1 }) }
        #[once]
        rule once { c @ Counter(1, 0.., _) => modify!(c, |c| c.1 += 1) }
        rule retracts { hold @ Hold, c @ Counter(2, n, _) => { modify!(c { 1: n + 1 }); retract!(hold) } }
        rule negates { c @ Counter(3, n, _), not Done => { modify!(c { 1: n + 1 }); insert!(Done) } }
        rule flags { c @ Counter(4, n, false) => modify!(c { 1: n + 1, 2: true }) }
        rule unread { c @ Counter(5, ..) => modify!(c { 1: c.1 + 1 }) }
        rule halts { c @ Counter(6, n, _) => { modify!(c { 1: n + 1 }); halt!() } }
    }
    let mut engine = Engine::new(Rules);
    engine.extend((0..7).map(|kind| Counter(kind, 0, false)));
    engine.insert(Hold);
    engine.run().unwrap();
    assert_eq!(Vec::from_iter(engine.facts::<Counter>().map(|counter| counter.1)), [5, 1, 1, 1, 1, 1, 1]);
}

#[test]
fn once_is_once_for_its_facts_whatever_the_branch() {
    rules! {
        struct Shop;
        #[once]
        rule discount {
            order @ Order { total },
            either { if total > 950, let percent = 10_u32 } or { if total <= 950, exists Hold, let percent = 5_u32 },
            => modify!(order { total: total * (100 - percent) / 100 })
        }
    }
    let mut engine = Engine::new(Shop);
    let order = engine.insert(Order { total: 1000, ..Order::default() });
    engine.insert(Hold);
    engine.run().unwrap();
    assert_eq!(engine.get(order).unwrap().total, 900);
}
