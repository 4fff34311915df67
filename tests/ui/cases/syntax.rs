include!("../shop.rs");

rules! {
    struct Shop;

    rule not_a_condition { 5 => {} }
    rule misspelt_keyword { exist Order => {} }
    rule test_with_no_if { Order { total }, total > 5 => {} }
    rule empty_braces { not {} => {} }
    rule arrow_in_not { not { Order => Hold } => {} }
    rule forall_with_no_arrow { forall { Order, Hold } => {} }
    rule bare_branch { either Order or Hold => {} }
    rule one_branch { either { Order } => {} }
    rule no_range { during 5 => {} }
    rule no_over { highest(total) Order { total } => {} }
    rule not_a_pattern { Order { total: * } => {} }
    rule not_a_field { Order { "total": 5 } => {} }
    rule not_a_constant { Order { total: .. } => {} }
    rule bar_or_bits { Order { total: > 1 | 2 } => {} }
    rule two_rests { Order { items: [.., 1, ..] } => {} }
    rule named_rest { Pair(rest @ ..) => {} }
    rule two_mistakes { Order { total = 5 }, Hold { customer > 1 } => {} }

    rule nothing_to_do { Order => }
    rule not_a_head { Order => infer discount() }
    rule no_amount { Order => prefer rules(nothing_to_do) }
    rule no_selection { Order => block everything }
    rule no_fact { Order => retract!() }
    rule no_change { order @ Order => modify!(order) }
    rule no_group { Order => focus!("late") }
    rule halt_with_a_value { Order => halt!(1) }
    rule broken_rust { Order { total } => { let twice = total * ; show(twice) } }

    rule too_deep { if !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!true => {} }
}

fn main() {}
