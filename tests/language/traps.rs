//! Cases that rule engines are known to get wrong. Those of inference are with the tests of inference.

use rete_runtime::{Engine, ErrorKind, Fact, Limits, rules};

use crate::support::{Log, panics};

#[derive(Fact)]
struct Order {
    id: u32,
}

#[test]
fn one_rule_does_not_silence_another() {
    #[derive(Fact)]
    struct Ready;
    #[derive(Fact)]
    struct Hold;
    #[derive(Fact)]
    struct Rush;
    macro_rules! check {
        ($($name:ident { $($conditions:tt)* })*) => {{
            rules! {
                #[derive(Default)]
                struct Rules { log: Log }
                facts Rush;
                $(rule $name { exists { $($conditions)* } => self.log.say(stringify!($name)) })*
            }
            let mut engine = Engine::<Rules>::default();
            engine.insert(Ready);
            assert_eq!(run!(engine), "ship");
            let hold = engine.insert(Hold);
            assert_eq!(run!(engine), "");
            engine.retract(hold).unwrap();
            assert_eq!(run!(engine), "ship");
        }};
    }
    check!(ship { Ready, not Hold } hurry { Ready, Rush });
    check!(hurry { Ready, Rush } ship { Ready, not Hold });
    check!(ship { Ready, not Hold });
}

#[test]
fn a_negated_conjunction_keeps_the_outer_variable() {
    #[derive(Fact)]
    struct Line {
        order: u32,
        sku: char,
    }
    #[derive(Fact)]
    struct Stock {
        sku: char,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule by_not { Order { id }, not { Line { order: id, sku }, not Stock { sku } } => self.log.say(id) }
        rule by_forall { Order { id }, forall { Line { order: id, sku } => Stock { sku } } => self.log.say(id) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 2, 3].map(|id| Order { id }));
    engine.extend([Line { order: 1, sku: 'a' }, Line { order: 2, sku: 'b' }]);
    engine.insert(Stock { sku: 'a' });
    assert_eq!(run!(engine), "1, 3, 1, 3");
    engine.insert(Stock { sku: 'b' });
    assert_eq!(run!(engine), "2, 2");
}

#[test]
fn a_self_join_gives_each_pair_once() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule free { Order { id: a }, Order { id: b } => self.log.say(format!("{a}{b}")) }
        rule joined { Order { id: a }, Order { id: b } if a + b > 0 => self.log.say(format!("{a}+{b}")) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 2].map(|id| Order { id }));
    assert_eq!(run!(engine), "11, 12, 21, 22, 1+1, 1+2, 2+1, 2+2");
    engine.insert(Order { id: 3 });
    assert_eq!(run!(engine), "13, 23, 31, 32, 33, 1+3, 2+3, 3+1, 3+2, 3+3");
}

#[test]
fn either_does_not_fire_once_for_each_branch() {
    #[derive(Fact)]
    struct Vip(u32);
    #[derive(Fact)]
    struct Coupon(u32);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule favour { Order { id }, either { exists Vip(id) } or { exists Coupon(id) } => self.log.say(id) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Order { id: 1 });
    let (vip, coupon) = (engine.insert(Vip(1)), engine.insert(Coupon(1)));
    assert_eq!(run!(engine), "1");
    engine.retract(vip).unwrap();
    assert_eq!(run!(engine), "");
    engine.retract(coupon).unwrap();
    assert_eq!(run!(engine), "");
    engine.insert(Vip(1));
    assert_eq!(run!(engine), "1");
}

#[derive(Fact, Clone)]
struct Account {
    id: u32,
    balance: i64,
    memo: &'static str,
}

#[test]
fn the_fields_that_a_guard_reads_are_known() {
    #[derive(Fact)]
    struct Limit {
        max: i64,
    }
    fn exceeds(balance: i64, max: i64) -> bool {
        balance > max
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        #[allow(scanning_join)]
        rule warn {
            a @ Account, Limit { max } if exceeds(a.balance, max),
            => { self.log.say(a.balance); modify!(a { memo: "over" }) }
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Limit { max: 100 });
    let account = engine.insert(Account { id: 1, balance: 50, memo: "" });
    assert_eq!(run!(engine), "");
    let mut after = |edit: fn(&mut Account)| {
        engine.modify(account, edit).unwrap();
        run!(engine)
    };
    assert_eq!(after(|a| a.balance = 150), "150");
    assert_eq!(after(|a| a.memo = "called"), "");
    assert_eq!(after(|a| a.balance = 150), "");
    assert_eq!(after(|a| a.balance = 160), "160");
}

#[test]
fn two_rules_that_wake_each_other_stop() {
    #[derive(Fact)]
    struct Item {
        price: u32,
    }
    #[derive(Fact)]
    struct Flag(bool);
    rules! {
        struct Rules;
        #[once]
        rule add { item @ Item { price } => modify!(item { price: price + 10 }) }
        #[once]
        rule double { item @ Item { price } => modify!(item { price: price * 2 }) }
        rule raise { flag @ Flag(false) => modify!(flag { 0: true }) }
        rule lower { flag @ Flag(true) => modify!(flag { 0: false }) }
    }
    let mut engine = Engine::new(Rules);
    let item = engine.insert(Item { price: 100 });
    engine.run().unwrap();
    assert_eq!(engine.get(item).unwrap().price, 220);

    engine.set_limits(Limits { firings: 1000, ..Limits::default() });
    engine.insert(Flag(false));
    let error = fails!(engine.run(), ErrorKind::FiringLimit(_));
    assert!(error.to_string().starts_with("rules `raise`, `lower`: "), "{error}");
}

#[test]
fn no_rule_fires_on_a_retracted_fact() {
    #[derive(Fact)]
    struct Ticket {
        seat: u8,
    }
    #[derive(Fact)]
    struct Ban {
        seat: u8,
    }
    rules! {
        struct Rules;
        rule cancel { t @ Ticket { seat }, Ban { seat } => retract!(t) }
    }
    let mut engine = Engine::new(Rules);
    let old = engine.insert(Ticket { seat: 7 });
    engine.extend([7, 7].map(|seat| Ban { seat }));
    assert_eq!(engine.run().unwrap().fired, 1);
    let new = engine.insert(Ticket { seat: 8 });
    fails!(engine.retract(old), ErrorKind::StaleHandle(_));
    assert_eq!(engine.get(new).unwrap().seat, 8);
}

#[test]
fn ties_are_the_same_whatever_the_hash_seed() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule a { Order { id } => self.log.say(format!("A{id}")) }
        rule b { Order { id }, exists Order { id } => self.log.say(format!("B{id}")) }
    }
    // Each engine has a seed of its own.
    for _ in 0..20 {
        let mut engine = Engine::<Rules>::default();
        engine.extend([1, 2].map(|id| Order { id }));
        assert_eq!(run!(engine), "A1, A2, B1, B2");
    }
}

#[derive(Fact)]
struct Sale {
    shop: u8,
    v: f64,
}

rules! {
    #[derive(Default)]
    struct Sales { log: Log }
    rule count { let n = count() over Sale { shop: 1 } => self.log.say(format!("count {n}")) }
    rule sum { let total: f64 = sum(v) over Sale { shop: 1, v } => self.log.say(format!("sum {total:?}")) }
    rule max { let most: f64 = max(v) over Sale { shop: 1, v } => self.log.say(format!("max {most:?}")) }
    rule group { let n = count() over Sale { shop } by shop => self.log.say(format!("{shop}×{n}")) }
    query groups() -> Vec<(u8, f64)> { let total: f64 = sum(v) over Sale { shop, v } by shop => (shop, total) }
}

#[test]
fn groups_go_with_their_members() {
    let mut engine = Engine::<Sales>::default();
    assert_eq!(run!(engine), "count 0, sum 0.0");
    let sale = engine.insert(Sale { shop: 1, v: 5.0 });
    assert_eq!(run!(engine), "count 1, sum 5.0, max 5.0, 1×1");
    engine.retract(sale).unwrap();
    assert_eq!(run!(engine), "count 0, sum 0.0");
    assert!(engine.query().unwrap().groups().is_empty());
}

#[test]
fn float_sums_do_not_drift() {
    for (kept, gone) in [(1.0, 1e16), (0.2, 0.1), (1.0, f64::INFINITY), (1.0, f64::NAN)] {
        let mut engine = Engine::<Sales>::default();
        let [gone, _] = [gone, kept].map(|v| engine.insert(Sale { shop: 1, v }));
        run!(engine);
        engine.retract(gone).unwrap();
        assert!(run!(engine).contains(&format!("sum {kept:?},")));
    }
}

#[test]
fn a_second_run_changes_no_answer() {
    let mut engine = Engine::<Sales>::default();
    engine.extend([(1, 0.1), (2, 0.2), (1, 0.3)].map(|(shop, v)| Sale { shop, v }));
    engine.run().unwrap();
    let before = engine.query().unwrap().groups();
    assert_eq!(engine.run().unwrap().fired, 0);
    assert_eq!(engine.query().unwrap().groups(), before);
}

#[test]
fn one_bad_fact_does_not_spoil_the_engine() {
    #[derive(Fact)]
    struct Ratio {
        n: i32,
        d: i32,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule large { Ratio { n, d } if n / d > 1 => self.log.say(n) }
    }
    let mut engine = Engine::<Rules>::default();
    let bad = engine.insert(Ratio { n: 4, d: 0 });
    engine.insert(Ratio { n: 6, d: 2 });
    assert!(panics(|| engine.run()));
    engine.retract(bad).unwrap();
    assert_eq!(run!(engine), "6");
}

#[test]
fn a_transfer_to_oneself_mints_no_money() {
    #[derive(Fact)]
    struct Transfer {
        from: u32,
        to: u32,
        by_closure: bool,
    }
    rules! {
        struct Rules;
        rule fields {
            t @ Transfer { from, to, by_closure: false }, a @ Account { id: from }, b @ Account { id: to },
            => { modify!(a { balance: a.balance - 5 }); modify!(b { balance: b.balance + 5 }); retract!(t) }
        }
        rule closures {
            t @ Transfer { from, to, by_closure: true }, a @ Account { id: from }, b @ Account { id: to },
            => { modify!(a, |a| a.balance -= 5); modify!(b, |b| b.balance += 5); retract!(t) }
        }
    }
    for by_closure in [false, true] {
        let mut engine = Engine::new(Rules);
        let account = engine.insert(Account { id: 1, balance: 50, memo: "" });
        engine.insert(Transfer { from: 1, to: 1, by_closure });
        assert_eq!(engine.run().is_ok(), by_closure);
        assert_eq!(engine.get(account).unwrap().balance, 50);
    }
}
