//! Rules that other macros write, and variables with awkward names.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact)]
struct Order {
    r#type: u32,
    total: u32,
    note: u32,
}

macro_rules! thresholds {
    ($set:ident, $fact:ty, $variable:ident, $($rule:ident: $limit:expr => $text:literal),*) => {
        rules! {
            #[derive(Default)]
            struct $set { log: Vec<String> }

            $(rule $rule { $fact { total: $variable } if total > 2 * $limit => self.log.push(format!($text)) })*
        }
    };
}

#[test]
fn a_macro_can_write_rules() {
    thresholds!(Limits, Order, total, small: 1 + 1 => "{total} is over 4", large: 2 + 1 => "{total} is over 6");
    let mut engine = Engine::new(Limits::default());
    engine.insert(Order { r#type: 0, total: 6, note: 0 });
    engine.run().unwrap();
    assert_eq!(engine.state().log, ["6 is over 4"]);
}

#[test]
fn a_keyword_can_be_a_name() {
    rules! {
        struct Raw(u32);

        rule r#match { Order { r#type, total: not, note: over } if not > over => self.0 = r#type }
    }
    let mut engine = Engine::new(Raw(0));
    engine.insert(Order { r#type: 9, total: 2, note: 1 });
    engine.run().unwrap();
    assert_eq!((engine.state().0, Raw::MATCH.name()), (9, "match"));
}

#[test]
fn the_result_of_a_query_can_use_any_field() {
    rules! {
        struct Notes;

        query notes() -> Vec<u32> { order @ Order { total: > 1 } => order.note }
    }
    let mut engine = Engine::new(Notes);
    let order = engine.insert(Order { r#type: 0, total: 2, note: 1 });
    assert_eq!(engine.query().unwrap().notes(), [1]);
    engine.replace(order, Order { r#type: 0, total: 2, note: 5 }).unwrap();
    assert_eq!(engine.query().unwrap().notes(), [5]);
}
