include!("../shop.rs");

#[derive(Fact)]
struct Stock(Vec<u32>);

#[derive(Fact)]
struct Limits {
    most: u32,
}

impl Limits {
    fn allow(&self, id: u32) -> bool {
        id < self.most
    }
}

fn near(a: u32, b: u32) -> bool {
    a.abs_diff(b) < 5
}

rules! {
    struct Shop;

    rule ranges { Order { total: > 100, total: < 50 } => {} }
    rule variants { Customer { tier: Tier::Gold, tier } if tier == Tier::Silver => {} }
    rule opposites { Pair(a, b) if a < b, if b < a => {} }
    rule negated { Hold { customer }, not Hold { customer } => {} }
    query never() -> bool { Hold, not Hold }

    rule original { Order { id: 1 } => show(1) }
    rule copy { Order { id: 1 } => show(1) }

    rule bare_id { Order { id }, Customer { id } => {} }
    rule scan { Hold { customer }, Order { id } if near(id, customer) => {} }

    rule scan_either { Hold { customer }, Order { id, customer: buyer } if id == customer || buyer == customer => {} }

    #[deny(never_matches)]
    rule denied { Pair, not Pair => {} }

    #[allow(never_matches)]
    rule quiet_never { Order, not Order => {} }
    #[allow(duplicate_rule)]
    rule quiet_copy { Order { id: 1 } => show(1) }
    #[allow(joined_by_id)]
    rule quiet_id { Customer { id }, Order { id } => {} }
    #[allow(scanning_join, unused_variables)]
    group quiet {
        rule quiet_scan { Hold { customer }, Customer { id } if near(id, customer) => { let idle = 3; } }
    }

    rule unused_local { Pair => { let idle = 1; } }
    #[expect(unused_variables)]
    rule expected { Pair(> 1, _) => { let idle = 2; } }

    rule either_value { Order { total: 1 | 2, total: > 1 } => {} }
    rule two_facts { Order { total: > 100 }, Order { total: < 50 } => {} }
    rule narrower_not { Order { customer }, not Order { customer, total: > 5 } => {} }
    rule meant_join { Order { id }, Customer { id: id } => show(id) }
    rule indexed { Hold { customer }, Order { id, customer } if near(id, customer) => {} }

    rule dropped_error { Customer { name } => name.parse::<u32>() }
    rule dropped_error_in_a_block { Customer { name } => { show(name); name.parse::<u32>() } }

    rule rank { Order { total }, let below = count() over Order { total: < total } => show(below) }
    rule rank_by_key { Order { customer, total }, let below = count() over Order { customer, total: < total } => show(below) }
    rule above_a_limit { Pair(limit, _), let above = count() over Order { id: > limit } => show(above) }

    rule wrapped_lookup { Order { id }, Stock(all) if all.binary_search(&id).is_ok() => {} }
    rule named_lookup { Order { items }, Hold { customer } if items.contains(&customer) => {} }
    rule lookup_in_a_fact { limits @ Limits, Order { id } if limits.allow(id) => {} }
    rule scan_by_method { Hold { customer }, Order { id } if id.abs_diff(customer) < 5 => {} }
}

fn main() {}
