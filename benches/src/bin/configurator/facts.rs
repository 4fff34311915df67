//! A catalogue of parts, and an order for machines made of them.

use rete_runtime::Fact;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Update,
    Complete,
    Check,
    Remove,
    Place,
    Total,
    Power,
    Mount,
    Quote,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Phase {
    pub is: Step,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Then {
    pub done: Step,
    pub next: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Processor,
    Memory,
    Disk,
    Card,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Part {
    pub sku: u32,
    pub kind: Kind,
    pub slots: u32,
    pub watts: u32,
    pub price: u32,
}

/// What a machine gets if it has no part of that kind.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Standard {
    pub kind: Kind,
    pub sku: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Replaced {
    pub sku: u32,
    pub by: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Requires {
    pub sku: u32,
    pub needs: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Clash {
    pub keep: u32,
    pub drop: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Supply {
    pub watts: u32,
    pub price: u32,
}

/// It has no `supply` or `rack` while those are 0.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Machine {
    pub id: u32,
    pub site: u32,
    pub watts: u32,
    pub price: u32,
    pub supply: u32,
    pub rack: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    Asked,
    Known,
    Refused,
    Placed,
    Counted,
}

/// `kind` and `slots` are those of its part, once it is known.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Line {
    pub machine: u32,
    pub sku: u32,
    pub state: State,
    pub kind: Kind,
    pub slots: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Chassis {
    pub machine: u32,
    pub number: u32,
    pub free: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Rack {
    pub site: u32,
    pub number: u32,
    pub spare: u32,
}
