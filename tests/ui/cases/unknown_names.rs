include!("../shop.rs");

const LIMIT: u64 = 100;

rules! {
    struct Shop;

    rule field { Order { totl: > 100 } => {} }
    rule constant_field { Order { custmer: 1 } => {} }
    rule joined_field { Order { customer }, Hold { custmer: customer } => {} }
    rule ignored_field { Order { itms: _ } => {} }
    rule field_of_a_variant { Event::Login { usr: 1 } => {} }
    rule field_in_an_action { order @ Order => show(order.totl) }
    rule field_in_modify { order @ Order => modify!(order { totl: 0 }) }
    rule field_in_a_head { Order { id } => infer Discount { order: id, percnt: 1 } }
    rule variant { Customer { tier: Tier::Gld } => {} }
    rule variant_of_a_fact { Event::Logn { user } => show(user) }
    rule constant { Order { total: LIMT } => {} }
    rule fact_type { Custmer { id: customer }, Hold { customer } => {} }
    rule variable { Order { total } => show(totl) }
    rule variable_used_elsewhere { Order { total } if total > 1 => show(totl) }
    rule aggregate { let n: u64 = summ(total) over Order { total } => show(n) }

    group checkout {
        rule confirm { Order => {} }
    }
    rule group_name { Hold => focus!(chekout) }
    rule rule_name { Hold => block rules(confrm) }
    rule selected_type { Hold => block rules matching Ordr }
    rule broken { Order { total = 1 } => {} }
    rule selects_a_broken_rule { Hold => block rules(broken) }
}

fn main() {}
