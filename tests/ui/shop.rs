// The facts that the cases share.

use rete_runtime::{Fact, rules};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tier {
    Gold,
    Silver,
}

#[derive(Fact, Clone)]
struct Customer {
    #[fact(key)]
    id: u32,
    name: String,
    tier: Tier,
}

#[derive(Fact, Clone)]
struct Order {
    id: u32,
    customer: u32,
    total: u64,
    items: Vec<u32>,
}

#[derive(Fact)]
struct Hold {
    customer: u32,
}

#[derive(Fact, Clone)]
#[fact(set)]
struct Discount {
    order: u32,
    percent: u8,
}

#[derive(Fact)]
enum Event {
    Login { user: u32 },
    Logout { user: u32 },
}

#[derive(Fact)]
struct Pair(u32, u32);

fn show<T>(_: T) {}
