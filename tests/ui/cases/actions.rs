include!("../shop.rs");

rules! {
    struct Shop;

    rule key { customer @ Customer => modify!(customer { id: 0 }) }
    rule key_by_closure { customer @ Customer => modify!(customer, |customer| customer.id = 0) }
    rule set_fact { discount @ Discount => modify!(discount { percent: 0 }) }
    rule set_fact_by_closure { discount @ Discount => modify!(discount, |discount| discount.percent = 0) }
    rule closure_needs_clone { hold @ Hold => modify!(hold, |hold| hold.customer = 0) }
    rule retract_a_value { Order { id } => retract!(id) }
    rule retract_a_field { Customer { name } => retract!(name) }
    rule modify_a_value { Order { id } => modify!(id { total: 0 }) }
    rule handle_of_a_value { Order { id } => show(handle!(id)) }
    rule insert_a_value { Order { id } => insert!(id) }
    rule assignment { order @ Order => order.total = 0 }

    rule feeds_itself { order @ Order { total } => modify!(order { total: total * 9 / 10 }) }
    rule feeds_itself_by_closure { order @ Order { total: > 5 } => modify!(order, |order| order.total += 1) }
}

fn main() {}
