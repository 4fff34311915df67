//! Every construct, under the strictest lints and with the prelude's names taken. Two crates compile this file.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused, rust_2018_idioms, unused_qualifications, unused_results, trivial_casts)]
#![deny(clippy::all, clippy::pedantic)]

use alloc::{string::String, vec::Vec};

use self::shop::{Customer, Event, Item, Order, Shop, Status};
use crate::engine::{Engine, Error};

/// The facts and rules.
pub mod shop {
    use alloc::{format, string::String as Text, vec::Vec};

    use crate::engine::{Fact, rules};

    #[allow(dead_code, non_camel_case_types, unused_macros)]
    mod impostors {
        pub struct Some;
        pub struct None;
        pub struct Ok;
        pub struct Err;
        pub struct Result;
        pub struct Box;
        pub struct String;
        pub struct usize;
        pub struct str;
        pub trait Clone {}
        pub trait Copy {}
        pub trait Default {}
        pub trait Sized {}
        pub trait Send {}
        pub trait PartialEq {}
        pub trait Into {}
        pub trait Iterator {}
        pub trait IntoIterator {}
        pub mod core {}
        pub mod std {}
        pub fn drop() {}
    }
    #[allow(unused_imports, clippy::wildcard_imports)]
    use impostors::*;

    const LARGE: u64 = 100;

    /// How far an order has come.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Status {
        /// Just placed.
        New,
        /// Accepted.
        Confirmed,
    }

    /// A product, and how many of it.
    #[derive(Clone)]
    pub struct Item(pub Text, pub u32);

    /// Someone who orders.
    #[derive(Fact)]
    pub struct Customer {
        #[fact(key)]
        pub(super) id: u32,
        pub(super) name: Text,
        pub(super) rating: f64,
    }

    /// What a customer wants.
    #[derive(Fact, Clone)]
    pub struct Order {
        pub(super) id: u32,
        pub(super) customer: u32,
        pub(super) total: u64,
        pub(super) status: Status,
        pub(super) items: Vec<Item>,
    }

    /// What happens in the shop.
    #[derive(Fact)]
    pub enum Event {
        /// It opens at this time.
        Opens(u64),
        /// A customer is barred.
        Bars {
            /// Who.
            customer: u32,
        },
    }

    #[derive(Fact)]
    struct Reading<T>(T);

    #[derive(Fact)]
    #[fact(set)]
    struct Large(u32);

    #[derive(Fact)]
    #[fact(set)]
    struct Refers {
        from: u32,
        to: u32,
    }

    #[derive(Fact)]
    #[fact(set)]
    struct Reach {
        from: u32,
        to: u32,
    }

    #[derive(Fact)]
    struct Price {
        #[fact(key)]
        sku: Text,
        #[fact(key)]
        size: u32,
        cents: u32,
    }

    rules! {
        /// The rule set.
        #[strategy(order, recency, random(7))]
        pub struct Shop { pub(super) log: Vec<Text> }

        facts Reading<f64>;
        backward Reach { from };
        backward Price { sku, size };

        /// Accepts an order.
        rule confirm {
            order @ Order { id, customer, status: Status::New, items: [_, ..] },
            Customer { id: customer, name, rating: > 0.5 },
            not Event::Bars { customer },
            => {
                modify!(order { status: Status::Confirmed });
                self.log.push(format!("{name}: order {id} confirmed"));
            }
        }

        rule large { Order { id, total: > LARGE } => infer Large(id) }

        #[salience(-i64::from(amount))]
        rule pack {
            order @ Order { id, status: Status::Confirmed },
            for Item(sku @ ("tea" | "coffee"), amount) in &order.items,
            either { Large(id), let factor = 1 } or { exists Reading(_), let factor = 2 },
            => self.log.push(format!("{id}: {} of {sku}", amount * factor))
        }

        #[once]
        #[salience(-5)]
        rule totals {
            let spent: u64 = sum(total) over Order { customer, total } by customer,
            Customer { id: customer, name },
            let most: u64 = max(each) over Order { customer, total: each },
            let all: Vec<u32> = collect(order) over Order { id: order },
            let usual: f64 = mean(rating) over Customer { rating },
            let kinds = count_distinct(buyer) over Order { customer: buyer },
            if most <= spent && (all.len() >= kinds || usual > 0.0),
            forall { Order { id, customer } => Large(id) },
            => self.log.push(format!("{name} spent {spent}"))
        }

        group closing {
            #[auto_focus]
            rule late {
                event @ Event::Opens(at),
                after at + 8,
                => {
                    retract!(event);
                    if now!() == 0 {
                        return;
                    }
                    self.log.push("late".into());
                    focus!(closing);
                }
            }

            #[repeat]
            rule halve {
                highest(total) over order @ Order { total: total @ 1000.. },
                during 0..5,
                => modify!(order, |order| order.total /= 2)
            }
        }

        rule twins {
            first @ Customer { rating },
            second @ Customer { rating },
            if handle!(first) < handle!(second),
            => {
                insert!(Refers { from: first.id, to: u32::try_from(second.name.len())? });
                halt!();
            }
        }

        rule step { Refers { from, to } => infer Reach { from, to } }
        rule further { Refers { from, to: via }, Reach { from: via, to } => infer Reach { from, to } }
        rule fetch { need Price { sku, size } => insert!(Price { sku: sku.clone(), size, cents: 1 }) }

        rule hurry { Reading(> 1.0) => prefer rules matching Order by 3 }
        rule rest { Reading(< 0.0) => block rules(twins) }

        /// Whether referrals lead from one customer to another.
        query reaches(from: u32, to: u32) -> bool { Reach { from, to } }
        query named(name: &::core::primitive::str) -> Option<&Customer> { customer @ Customer { name } => customer }
        query prices(size: u32) -> Vec<u32> { Price { sku: "tea", size, cents } => cents }
    }

    rules! {
        /// The least that a rule set can be.
        pub struct Empty;
    }
}

/// What the rules log for one order.
///
/// # Errors
/// If a rule fails.
pub fn run() -> Result<Vec<String>, Error> {
    let mut engine = Engine::new(Shop { log: Vec::new() });
    let items = alloc::vec![Item("tea".into(), 2)];
    engine.extend([Customer { id: 1, name: "Ada".into(), rating: 0.9 }]);
    engine.extend([Order { id: 7, customer: 1, total: 250, status: Status::New, items }]);
    engine.extend([Event::Opens(1), Event::Bars { customer: 2 }]);
    engine.run_until(10).map(|_| engine.into_state().log)
}
