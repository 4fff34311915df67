//! Rule sets that span modules and crates.

use elsewhere::{Gold, Spent};
use rete_runtime::{Engine, Fact, rules};

#[derive(Fact)]
struct Order(u32);

mod billing {
    rete_runtime::rules! {
        fragment charges;

        include crate::fragments::shipping::dispatch;

        #[salience(1)]
        rule charge { Order(id) => self.log.push(format!("charge {id} at {RATE}")) }

        query orders() -> Vec<u32> { Order(id) => id }
    }
}

mod shipping {
    rete_runtime::rules! {
        fragment dispatch;

        include crate::fragments::billing::charges;

        rule ship { Order(id) => self.log.push(format!("ship {id}")) }

        group returns {
            #[cfg(test)]
            rule refund { order @ Order => retract!(order) }
        }
    }
}

const RATE: u32 = 20;

rules! {
    #[derive(Default)]
    struct Shop { log: Vec<String> }

    rule first { Order => self.log.push("first".into()) }
    include shipping::dispatch;
    include billing::charges;
    rule last { Order => self.log.push("last".into()) }
}

#[test]
fn a_fragment_stands_where_it_is_first_included_and_comes_in_once() {
    let mut engine = Engine::new(Shop::default());
    engine.insert(Order(7));
    engine.run().unwrap();
    assert_eq!(engine.state().log, ["charge 7 at 20", "first", "ship 7", "last"]);
}

#[test]
fn a_fragment_brings_its_constants_groups_and_queries() {
    let mut engine = Engine::new(Shop::default());
    engine.insert(Order(7));
    assert_eq!(engine.query().unwrap().orders(), [7]);
    engine.disable(Shop::CHARGE);
    engine.focus(Shop::RETURNS);
    assert_eq!(engine.run().unwrap().fired, 1);
    assert_eq!(engine.count::<Order>(), 0);
}

#[test]
fn names_resolve_where_the_fragment_is_included() {
    const RATE: u32 = 5;
    rules! {
        struct Outlet { log: Vec<String> }
        include billing::charges;
    }
    let mut engine = Engine::new(Outlet { log: Vec::new() });
    engine.insert(Order(1));
    engine.step().unwrap();
    assert_eq!(engine.state().log, ["charge 1 at 5"]);
}

#[test]
fn fragments_of_another_crate_share_the_network_and_the_agenda() {
    rules! {
        struct Club { log: Vec<String> }

        include elsewhere::loyalty;

        rule plain { Spent(customer, _), not Gold(customer) => self.log.push(format!("hello, {customer}")) }
    }
    let mut engine = Engine::new(Club { log: Vec::new() });
    engine.extend([Spent(1, 10), Spent(2, 5000)]);
    engine.run().unwrap();
    assert_eq!(engine.state().log, ["welcome, 2", "hello, 1"]);
}
