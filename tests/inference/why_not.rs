//! `why_not` counts a rule's matches after each condition, and says what keeps them from firing.

use rete_runtime::{Engine, Fact, RuleId, explain::Verdict, rules};

use crate::{assert_prints, unplaced};

#[derive(Fact, Debug)]
struct Order {
    id: u32,
    customer: u32,
    total: u64,
}
#[derive(Fact, Debug)]
struct Customer(u32);
#[derive(Fact, Debug)]
struct Hold(u32);
#[derive(Fact, Debug)]
struct Line(u32, &'static str);
#[derive(Fact, Debug)]
struct Stock(&'static str);
#[derive(Fact, Debug)]
struct Open;
#[derive(Fact, Debug)]
struct Strike;
#[derive(Fact, Debug)]
#[fact(set)]
struct Chain(u32);

const CONFIRM_LINE: u32 = line!() + 3;
rules! {
    struct Shop;
    rule confirm {
        Order { customer, total },
        if total > 100,
        Customer(customer),
        not Hold(customer),
        Open,
        => {}
    }
    rule pick { Order { id }, forall { Line(id, sku) => Stock(sku) } => {} }
    rule close { not { Order { customer }, Hold(customer) } => {} }
    rule fused {
        Customer(customer), Order { id, customer, total }, let net = total / 2, if net > 50, if id > 2,
        => {}
    }
    rule busy { Customer(customer), let n = count() over Order { customer }, if n > 1, after 5 => {} }
    rule chain { Chain(a), Order { id: a, customer }, if customer < a => infer Chain(customer) }
    rule strike { Strike => block rules(confirm) }
    group evening {
        rule sweep { Open => {} }
    }
}

fn shop() -> Engine<Shop> {
    let mut engine = Engine::new(Shop);
    let orders = [(1, 1, 500), (2, 1, 50), (3, 2, 300)];
    engine.extend(orders.map(|(id, customer, total)| Order { id, customer, total }));
    engine.insert(Customer(1));
    engine
}

fn counts(engine: &mut Engine<Shop>, rule: RuleId<Shop>) -> Vec<u64> {
    engine.why_not(rule).unwrap().conditions.iter().map(|stage| stage.matches).collect()
}

fn blockers(engine: &mut Engine<Shop>, rule: RuleId<Shop>) -> Vec<String> {
    engine.why_not(rule).unwrap().failing().unwrap().blockers.iter().map(ToString::to_string).collect()
}

#[test]
fn it_shows_where_matches_run_out_and_what_blocks_them() {
    let mut engine = shop();
    engine.extend([Hold(2), Hold(1)]);
    let report = engine.why_not(Shop::CONFIRM).unwrap();
    assert_eq!((report.rule.line, &report.verdict), (CONFIRM_LINE, &Verdict::NoMatch(3)));
    let failing = report.failing().unwrap();
    assert_eq!((failing.text, failing.line), ("not Hold(customer)", CONFIRM_LINE + 4));
    assert!(report.to_string().contains(&format!("not Hold(customer) (line {})", failing.line)));
    assert_prints(
        report,
        "
        `confirm` has no match
        ├─ 3 matches    Order { customer, total }
        ├─ 2 matches    if total > 100
        ├─ 1 match      Customer(customer)
        ├─ 0 matches    not Hold(customer)  <- runs out here
        │  └─ blocked by Hold(1)
        └─ not reached  Open",
    );
    assert_eq!(engine.stats().firings, 0);
}

#[test]
fn each_condition_is_counted_however_the_network_merges_them() {
    let mut engine = shop();
    assert_eq!(counts(&mut engine, Shop::CONFIRM), [3, 2, 1, 1, 0]);
    assert_eq!(counts(&mut engine, Shop::FUSED), [1, 2, 2, 1, 0]);
    assert_eq!(counts(&mut engine, Shop::BUSY), [1, 1, 1, 0]);
    engine.extend([Open, Open]);
    engine.insert(Customer(2));
    engine.insert(Chain(3));
    assert_eq!(counts(&mut engine, Shop::CONFIRM), [3, 2, 2, 2, 4]);
    assert_eq!(counts(&mut engine, Shop::FUSED), [2, 3, 3, 2, 1]);
    assert_eq!(counts(&mut engine, Shop::BUSY), [2, 2, 1, 0]);
    assert_eq!(counts(&mut engine, Shop::CHAIN), [3, 3, 2]);
}

#[test]
fn a_forall_is_blocked_by_its_counterexamples_and_a_conjunction_by_its_matches() {
    let mut engine = shop();
    engine.extend([Line(1, "ink"), Line(1, "pen"), Line(2, "pad"), Line(3, "pen"), Line(4, "pen")]);
    engine.insert(Stock("ink"));
    assert_eq!(blockers(&mut engine, Shop::PICK), [r#"Line(1, "pen")"#, r#"Line(2, "pad")"#, r#"Line(3, "pen")"#]);
    engine.extend([Hold(2), Hold(9)]);
    assert_eq!(blockers(&mut engine, Shop::CLOSE), ["Order { id: 3, customer: 2, total: 300 }", "Hold(2)"]);
}

#[test]
fn many_blockers_print_in_full_only_on_request() {
    let mut engine = shop();
    engine.extend((0..25).map(|_| Hold(1)));
    let report = engine.why_not(Shop::CONFIRM).unwrap();
    assert!(report.to_string().contains("├─ blocked by Hold(1)\n│  └─ and 15 more\n"), "{report}");
    assert_eq!(format!("{report:#}").matches("blocked by").count(), 25);
}

#[test]
fn a_rule_with_matches_gets_a_verdict() {
    let mut engine = shop();
    let verdict = |engine: &mut Engine<Shop>, rule| unplaced(engine.why_not(rule).unwrap().verdict);
    engine.insert(Open);
    assert_eq!(verdict(&mut engine, Shop::CONFIRM), "is on the agenda");
    assert_eq!(verdict(&mut engine, Shop::SWEEP), "waits for its group `evening` to get the focus");
    let strike = engine.insert(Strike);
    assert_eq!(verdict(&mut engine, Shop::CONFIRM), "is blocked by `strike`");
    assert_eq!(verdict(&mut engine, Shop::STRIKE), "is in force");
    engine.retract(strike).unwrap();
    engine.disable(Shop::CONFIRM);
    assert_eq!(verdict(&mut engine, Shop::CONFIRM), "is disabled");
    engine.enable(Shop::CONFIRM);
    engine.run().unwrap();
    assert_eq!(verdict(&mut engine, Shop::CONFIRM), "has no match left: each fired or was skipped");
}

#[test]
fn a_skipped_match_is_not_said_to_have_fired() {
    let mut engine = shop();
    engine.insert(Open);
    for activation in engine.agenda().unwrap() {
        engine.skip(&activation).unwrap();
    }
    let verdict = engine.why_not(Shop::CONFIRM).unwrap().verdict;
    assert_eq!(verdict.to_string(), "has no match left: each fired or was skipped");
    assert_eq!(engine.stats().firings, 0);
}

#[test]
fn asking_changes_no_firing() {
    let agenda = |asks: bool| {
        let mut engine = shop();
        if asks {
            engine.why_not(Shop::CONFIRM).unwrap();
        }
        engine.insert(Open);
        engine.agenda().unwrap().iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(agenda(true), agenda(false));
}
