include!("../shop.rs");

rules! {
    struct Shop;

    rule used_once { Order { total } => {} }
    rule misspelt_join { Order { customer }, Hold { customer: custmer } => {} }
    rule unused_fact { order @ Order => {} }
    query unused_parameter(customer: u32) -> bool { Order }

    rule used_before_it_is_bound { if total > 5, Order { total } => {} }
    rule bound_after_not { not Hold { customer }, Order { customer } => show(customer) }
    rule shadowed { Order { total }, let total = total * 2 => show(total) }

    rule outside_not { not Hold { customer } => show(customer) }
    rule outside_exists { exists Hold { customer } => println!("{customer}") }
    rule outside_forall { forall { Order { customer } => Hold { customer } } => show(customer) }
    rule outside_over { let n = count() over Order { customer } => show((n, customer)) }
    rule some_branches { either { Hold { customer } } or { Order } => show(customer) }
    rule some_alternatives { Order { items: [item] | [] } => show(item) }

    rule state_in_a_condition { Order { total } if total > self.limit => {} }
    query state_in_a_query() -> Vec<u64> { Order => self.limit }
    rule change_in_a_condition { order @ Order, let () = retract!(order) => {} }
    rule clock_in_a_condition { Order { total } if total > now!() => {} }
}

fn main() {}
