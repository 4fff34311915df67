include!("../shop.rs");

rules! {
    struct Shop;

    rule join { Order { customer }, Customer { name: customer } => {} }
    rule join_of_integers { Order { total }, Hold { customer: total } => {} }
    rule comparison { Customer { name }, Order { total: > name } => {} }
    rule comparison_in_a_guard { Customer { name }, Order { total } if total == name => {} }
    rule no_order { Customer { tier: > Tier::Silver } => {} }
    rule number_for_a_string { Customer { name: 5 } => {} }
    rule string_for_a_number { Order { total: "many" } => {} }
    rule float_for_an_integer { Order { total: > 1.5 } => {} }
    rule variant_for_a_number { Order { total: Tier::Gold } => {} }
    rule option_for_a_number { Order { total: Some(total) } => show(total) }
    rule guard { Order { total } if total => {} }
    rule binding { Order { total }, let half: u8 = total / 2 => show(half) }
    rule elements { Order { total }, for item in total => show(item) }
    rule time { Customer { name }, after name => {} }
    #[salience(name)]
    rule salience { Customer { name } => {} }
    rule modified { order @ Order => modify!(order { total: "none" }) }
    rule head { Customer { name } => infer Discount { order: name, percent: 1 } }
    query parameter(customer: &str) -> bool { Order { customer } }
    query result() -> Vec<String> { Order { id } => id }
}

fn main() {}
