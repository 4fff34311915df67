use rete_runtime::{Fact, rules};

#[derive(Fact)]
#[fact(expires)]
struct Unsaid(u64);

#[derive(Fact)]
struct OnField(#[fact(expires = 5)] u64);

#[derive(Fact)]
#[fact(expires = ta + 60)]
struct Misspelt {
    at: u64,
}

#[derive(Fact)]
#[fact(expires = 60)]
struct Lifetime;

#[derive(Fact)]
#[fact(expires = now!() + 60)]
struct Clocked;

#[derive(Fact)]
#[fact(expires = at + 60)]
enum Signal {
    Beat { at: u64 },
    Stop,
}

#[derive(Fact)]
struct NoSet(#[fact(min)] u64);

#[derive(Fact)]
#[fact(set)]
struct Twice(#[fact(min)] u64, #[fact(max)] u64);

#[derive(Fact)]
struct Order {
    id: u32,
    total: u64,
}

#[derive(Fact)]
#[fact(set, expires = self.0)]
struct Fresh(u64);

#[derive(Fact)]
#[fact(set)]
struct Cheapest(#[fact(min)] u64);

rules! {
    struct Shop;
    facts Cheapest;
    rule fresh { Order { total } => infer Fresh(total) }
}

rules! {
    struct Counts;
    rule three { highest(total, id, 3) over Order { id, total } => {} }
    rule inner { highest(total, id as usize) over Order { id, total } => {} }
    rule most { let _all: u64 = max(total, 3) over Order { total } => {} }
    rule narrow { Order { id }, highest(total, id) over Order { total } => {} }
}

fn main() {}
