//! Typed queries, and the view that asks them.

use std::thread;

use rete_runtime::{Engine, ErrorKind, Fact, Handle, Limits, rules};

use crate::support::panics;

#[derive(Fact, Debug, Clone, PartialEq)]
struct Order {
    id: u32,
    customer: String,
    total: u64,
}

#[derive(Fact)]
struct Paid(u32);

rules! {
    #[derive(Default)]
    struct Shop { fired: u32 }

    rule notice { Order => self.fired += 1 }

    query orders_of(customer: &str) -> Vec<&Order> { order @ Order { customer } => order }
    query first_over(limit: u64) -> Option<&str> { Order { customer, total: > limit } => customer.as_str() }
    query is_paid(id: u32) -> bool { Order { id }, Paid(id) }
    query handle_of(id: u32) -> Option<Handle<Order>> { order @ Order { id } => handle!(order) }
    query unpaid(customer: &str) -> Option<u64> {
        let owed: u64 = sum(total) over { Order { id, customer, total }, not Paid(id) } => owed
    }
    query totals() -> Vec<(&String, u64)> {
        let spent: u64 = sum(total) over Order { customer, total } by customer => (customer, spent)
    }
    query largest(low: u64, high: u64) -> Option<&Order> {
        highest(total) over order @ Order { total } if low <= total && total < high => order
    }
    query among(ids: &[u32]) -> Vec<u64> { for id in ids, Order { id, total } => total }
    query passing(test: &dyn Fn(&Order) -> bool) -> Vec<u32> { order @ Order { id } if test(order) => id }
    query paid_or_over(limit: u64) -> Vec<u32> {
        Order { id, total }, either { exists Paid(id) } or { if total > limit } => id
    }
    query pairs(customer: &str) -> Vec<(u32, u32)> { Order { id: a, customer }, Order { id: b @ != a, customer } => (a, b) }
    query names() -> Option<Vec<String>> { let names: Vec<String> = collect(customer) over Order { customer } => names.clone() }
}

fn shop() -> Engine<Shop> {
    let mut engine = Engine::<Shop>::default();
    let orders = [(3, "ada", 50), (1, "ben", 200), (2, "ada", 120)];
    engine.extend(orders.map(|(id, customer, total)| Order { id, customer: customer.into(), total }));
    engine.insert(Paid(2));
    engine
}

#[test]
fn a_query_gives_all_matches_the_first_or_whether_there_is_one() {
    let mut engine = shop();
    let view = engine.query().unwrap();
    assert_eq!(Vec::from_iter(view.orders_of("ada").iter().map(|order| order.id)), [3, 2]);
    assert!(view.orders_of("cy").is_empty());
    assert_eq!((view.first_over(100), view.first_over(200)), (Some("ben"), None));
    assert_eq!((view.is_paid(2), view.is_paid(1)), (true, false));
    assert_eq!(view.pairs("ada"), [(3, 2), (2, 3)]);
    assert_eq!(engine.state().fired, 0);
}

#[test]
fn a_query_may_use_any_condition_and_any_type_of_parameter() {
    let mut engine = shop();
    let view = engine.query().unwrap();
    assert_eq!((view.unpaid("ada"), view.unpaid("cy")), (Some(50), Some(0)));
    assert_eq!(view.totals(), [(&"ada".into(), 170), (&"ben".into(), 200)]);
    assert_eq!(view.largest(50, 200).map(|order| order.id), Some(2));
    assert_eq!(view.among(&[2, 9, 3, 2]), [120, 50, 120]);
    assert_eq!(view.passing(&|order| order.id % 2 == 1), [3, 1]);
    assert_eq!(view.paid_or_over(100), [1, 2]);
    assert_eq!(view.names().unwrap(), ["ada", "ben", "ada"]);
}

#[test]
fn a_result_borrows_from_the_engine_and_not_from_the_parameters_or_the_view() {
    let mut engine = shop();
    let orders = {
        let name = String::from("ben");
        engine.query().unwrap().orders_of(&name)
    };
    assert_eq!(orders[0].total, 200);
}

#[test]
fn a_query_follows_changes_and_keeps_the_order_of_age() {
    let mut engine = shop();
    let oldest = engine.query().unwrap().handle_of(3).unwrap();
    engine.modify(oldest, |order| (order.customer, order.total) = ("ben".into(), 900)).unwrap();
    let view = engine.query().unwrap();
    assert_eq!(Vec::from_iter(view.orders_of("ben").iter().map(|order| order.id)), [3, 1]);
    assert_eq!(view.largest(0, 1000).map(|order| order.id), Some(3));
}

#[test]
fn view_needs_a_settled_engine() {
    let mut engine = shop();
    fails!(engine.view(), ErrorKind::Unsettled);
    engine.run().unwrap();
    assert!(engine.view().unwrap().is_paid(2));
    let paid = engine.entries::<Paid>().next().unwrap().0;
    engine.retract(paid).unwrap();
    assert!(engine.view().map_or(true, |view| !view.is_paid(2)));
    engine.insert(Paid(1));
    fails!(engine.view(), ErrorKind::Unsettled);
}

#[test]
fn many_threads_ask_one_view_at_once() {
    let mut engine = Engine::<Shop>::default();
    engine.extend((0..400).map(|id| Order { id, customer: (id % 4).to_string(), total: 1 + u64::from(id % 4) }));
    let view = engine.query().unwrap();
    let owed = thread::scope(|scope| {
        let threads = ["0", "1", "2", "3"].map(|customer| scope.spawn(move || view.unpaid(customer)));
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(owed, [100, 200, 300, 400].map(Some));
    let shared = &engine;
    assert!(thread::scope(|scope| scope.spawn(|| shared.view().unwrap().handle_of(399).is_some()).join().unwrap()));
}

#[test]
fn a_query_may_have_no_pattern_or_start_with_any_condition() {
    rules! {
        struct Rules;
        query always() -> bool {}
        query is_even(n: u32) -> bool { if n.is_multiple_of(2) }
        query below(n: u32) -> Vec<u32> { for id in 0..n, not Paid(id) => id }
        query none_paid() -> bool { not Paid }
        query either(n: u32) -> Option<u32> { either { Paid(id @ > n) } or { let id = n } => id }
        query due(at: u64) -> Option<u32> { Paid(id), after at + u64::from(id) => id }
    }
    let mut engine = Engine::new(Rules);
    engine.extend([3, 1].map(Paid));
    engine.run_until(5).unwrap();
    let view = engine.query().unwrap();
    assert_eq!([view.always(), view.is_even(2), view.is_even(3), view.none_paid()], [true, true, false, false]);
    assert_eq!(view.below(4), [0, 2]);
    assert_eq!([view.either(0), view.either(7)], [Some(3), Some(7)]);
    assert_eq!([view.due(2), view.due(4), view.due(5)], [Some(3), Some(1), None]);
}

#[test]
fn a_query_with_more_answers_than_the_limit_on_memory_panics() {
    rules! {
        struct Rules;
        query pairs() -> Vec<u32> { Paid(a), Paid(b) => a + b }
        query any_pair() -> bool { Paid, Paid }
    }
    let mut engine = Engine::new(Rules);
    engine.set_limits(Limits { memory: 500, ..Limits::default() });
    engine.extend((0..40).map(Paid));
    let view = engine.query().unwrap();
    assert!(view.any_pair() && panics(|| view.pairs()));
}
