//! The file that `check.py` edits. It puts each case's text in the place of the comment in the rule set.

use rete_runtime::{Engine, Fact, rules};

#[derive(Clone, Copy, PartialEq)]
pub enum Tier {
    Gold,
    Silver,
}

#[derive(Fact)]
pub struct Customer {
    pub id: u32,
    pub name: String,
    pub tier: Tier,
}

#[derive(Fact, Clone)]
pub struct Order {
    pub number: u32,
    pub customer: u32,
    /// In cents.
    pub total: u64,
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    pub sku: String,
}

#[derive(Fact)]
#[fact(set)]
pub struct Discount {
    pub order: u32,
    pub percent: u8,
}

rules! {
    pub struct Shop { pub mails: Vec<String> }

    rule large { Order { total: > 100 } => self.mails.clear() }

    // case

    query numbers() -> Vec<u32> { Order { number } => number }
}

pub fn numbers(engine: &mut Engine<Shop>) -> Vec<u32> {
    engine.query().unwrap().numbers()
}
