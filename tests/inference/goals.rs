//! Goals pass through every kind of condition and head.

use rete_runtime::{Engine, Fact, rules};

use crate::sorted;

#[derive(Fact)]
struct Edge(u32, u32);
#[derive(Fact)]
struct Batch(Vec<u32>);
#[derive(Fact)]
#[fact(set)]
struct Even(u32);
#[derive(Fact)]
#[fact(set)]
struct Odd(u32);
#[derive(Fact)]
#[fact(set)]
struct Sum {
    total: u32,
    of: (u32, u32),
}
#[derive(Fact)]
#[fact(set)]
struct Degree(u32, usize);

rules! {
    struct Numbers;
    backward Even { 0 };
    backward Odd { 0 };
    backward Sum { total };
    backward Degree { 0 };

    rule zero { => infer Even(0) }
    rule even { if n > 0, Odd(== n - 1) => infer Even(n) }
    rule odd { if n > 0, Even(== n - 1) => infer Odd(n) }
    rule sum { Edge(a, b) => infer Sum { total: a + b, of: (a, b) } }
    rule degree { let n = count() over Edge(node, _) => infer Degree(node, n) }

    query evens() -> Vec<u32> { Batch(items), for n in items, Even(n) => n }
    query all_odd() -> bool { forall { Edge(a, _) => Odd(a) } }
    query parities(n: u32) -> Vec<&'static str> {
        either { Even(n), let name = "even" } or { Odd(n), let name = "odd" } => name
    }
    query summands(total: u32) -> Vec<(u32, u32)> { Sum { total, of } => of }
    query degree(node: u32) -> Option<usize> { Degree(node, n) => n }
}

#[test]
fn for_forall_and_either_set_goals() {
    let mut engine = Engine::new(Numbers);
    engine.insert(Batch(vec![7, 4, 0, 4]));
    engine.extend([Edge(1, 0), Edge(5, 0)]);
    assert_eq!(engine.prove().evens().unwrap(), [4, 0, 4]);
    assert_eq!(engine.prove().parities(9).unwrap(), ["odd"]);
    assert!(engine.prove().all_odd().unwrap());
    engine.insert(Edge(2, 0));
    assert!(!engine.prove().all_odd().unwrap());
}

#[test]
fn a_head_may_compute_its_input_or_aggregate_for_it() {
    let mut engine = Engine::new(Numbers);
    engine.extend([Edge(1, 4), Edge(2, 3), Edge(2, 2)]);
    assert_eq!(engine.prove().summands(5).unwrap(), [(1, 4), (2, 3)]);
    assert_eq!([2, 9].map(|node| engine.prove().degree(node).unwrap()), [Some(2), Some(0)]);
}

#[derive(Fact)]
#[fact(set)]
struct Reach(u32, u32);
#[derive(Fact)]
#[fact(set)]
struct Safe(u32);

#[test]
fn a_goal_may_follow_a_conclusion_that_negates_its_type() {
    rules! {
        struct Routes(Vec<(u32, u32)>);
        backward Reach { 0 };
        rule edge { Edge(a, b) => infer Reach(a, b) }
        rule onward { Reach(a, b), Edge(b, c) => infer Reach(a, c) }
        rule safe { Edge(a, _), not Reach(a, 0) => infer Safe(a) }
        rule report { Edge(a, b), Safe(a), Reach(b, c) => self.0.push((a, c)) }
    }
    let mut engine = Engine::new(Routes(Vec::new()));
    engine.extend([Edge(1, 2), Edge(2, 3), Edge(4, 5), Edge(5, 0)]);
    engine.run().unwrap();
    assert_eq!(sorted(engine.facts::<Safe>().map(|safe| safe.0)), [1, 2]);
    assert_eq!(engine.state().0, [(1, 3)]);
}

#[derive(Fact, Clone)]
struct Rate {
    #[fact(key)]
    currency: String,
    value: f64,
}

#[test]
fn a_type_that_is_only_fetched_need_not_be_a_set() {
    rules! {
        struct Rates;
        backward Rate { currency };
        rule fetch { need Rate { currency } => insert!(Rate { currency: currency.clone(), value: 1.5 }) }
        query rate(currency: &str) -> Option<f64> { Rate { currency, value } => value }
    }
    let mut engine = Engine::new(Rates);
    assert_eq!(engine.prove().rate("EUR").unwrap(), Some(1.5));
    engine.insert(Rate { currency: "EUR".into(), value: 2.0 });
    assert_eq!(engine.prove().rate("EUR").unwrap(), Some(2.0));
}
