include!("../shop.rs");

#[derive(Fact)]
struct Parcel {
    shape: Shape,
    weight: Weight,
}

#[derive(PartialEq, PartialOrd)]
struct Weight(u32);

struct Shape;

rules! {
    struct Shop;

    rule no_type { let spent = sum(total) over Order { total } => show(spent) }
    rule no_value { let spent: u64 = sum() over Order => show(spent) }
    rule count_of_a_value { let n = count(total) over Order { total } => show(n) }
    rule two_values { let n: u64 = sum(id, total) over Order { id, total } => show(n) }
    rule not_a_call { let n: u64 = total over Order { total } => show(n) }
    rule pattern { let (a, b) = max((id, total)) over Order { id, total } => show((a, b)) }
    rule outer_variable { Order { total }, let spent: u64 = sum(total) over Order { total } => show(spent) }
    rule unknown_group { let n = count() over Order { customer } by custmer => show(n) }

    rule wrong_type { let spent: u32 = sum(total) over Order { total } => show(spent) }
    rule wrong_type_of_count { let n: u8 = count() over Order => show(n) }
    rule no_sum { let all: Tier = sum(tier) over Customer { tier } => show(all) }
    rule no_mean { let usual: f64 = mean(tier) over Customer { tier } => show(usual) }
    rule no_order { highest(tier) over Customer { tier } => show(tier) }
    rule no_collection { let all: u32 = collect(id) over Order { id } => show(all) }
    rule no_clone { let heavy: Weight = max(weight) over Parcel { weight } => show(heavy) }
    rule no_key { let n = count() over Parcel { shape } by shape => show((n, shape)) }
    rule no_aggregate { let n: u64 = Shape(total) over Order { total } => show(n) }
}

fn main() {}
