//! What the order book holds.

use rete_runtime::Fact;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tier {
    Basic,
    Silver,
    Gold,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    New,
    Paid,
    Shipped,
    Returned,
}

#[derive(Fact, Clone)]
pub struct Customer {
    #[fact(key)]
    pub id: u32,
    pub name: String,
    pub region: String,
    pub tier: Tier,
}

#[derive(Fact, Clone)]
pub struct Order {
    #[fact(key)]
    pub id: u32,
    pub customer: u32,
    pub product: String,
    pub total: u32,
    pub status: Status,
}

#[derive(Fact)]
pub struct Hold {
    #[fact(key)]
    pub customer: u32,
}

#[derive(Fact)]
pub struct Recall {
    pub product: String,
}

#[derive(Fact, PartialEq, Eq, Hash)]
pub struct Embargo {
    pub region: String,
    pub product: String,
}

pub enum Change {
    AddCustomer(Customer),
    AddOrder(Order),
    AddRecall(Recall),
    AddEmbargo(Embargo),
    RemoveOrder(u32),
    SetStatus(u32, Status),
    SetTier(u32, Tier),
    AddHold(u32),
    RemoveHold(u32),
}
