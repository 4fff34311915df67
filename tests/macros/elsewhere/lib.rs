//! Facts and fragments for another crate to include.

#![no_std]

extern crate alloc;
extern crate engine;

use engine::{Fact, rules};

#[path = "../strict.rs"]
pub mod strict;

/// What a customer has spent.
#[derive(Fact)]
pub struct Spent(pub u32, pub u64);

/// A customer who gets the best terms.
#[derive(Fact, Debug, PartialEq)]
#[fact(set)]
pub struct Gold(pub u32);

rules! {
    /// Says who is a gold customer.
    fragment tiers;

    rule gold { $crate::Spent(customer, >= 1000) => infer $crate::Gold(customer) }

    // Decided here, and this crate is never built for tests.
    #[cfg(test)]
    rule everyone { $crate::Spent(customer, _) => infer $crate::Gold(customer) }
}

rules! {
    /// Greets gold customers. The rule set needs a `log`.
    fragment loyalty;

    include $crate::tiers;

    rule greet { Gold(customer) => self.log.push(format!("welcome, {customer}")) }
}
