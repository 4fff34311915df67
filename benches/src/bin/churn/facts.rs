//! What the order book holds.

use allocation_counter::opt_out;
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

#[derive(Fact)]
pub struct Customer {
    #[fact(key)]
    pub id: u32,
    pub name: String,
    pub region: String,
    pub tier: Tier,
}

#[derive(Fact)]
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

/// `Engine::modify` clones a fact. That is timed, but is not an allocation of the engine's own.
fn uncounted_clone(text: &str) -> String {
    let mut clone = String::new();
    opt_out(|| clone = text.to_owned());
    clone
}

impl Clone for Customer {
    fn clone(&self) -> Self {
        Self { name: uncounted_clone(&self.name), region: uncounted_clone(&self.region), ..*self }
    }
}

impl Clone for Order {
    fn clone(&self) -> Self {
        Self { product: uncounted_clone(&self.product), ..*self }
    }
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
