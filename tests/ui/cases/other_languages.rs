include!("../shop.rs");

rules! {
    struct Shop;

    rule equals_in_a_guard { Order { total } if total = 5 => {} }
    rule equals_in_a_field { Order { total = 5 } => {} }
    rule equals_after_a_colon { Order { total: = 5 } => {} }
    rule comparison_with_no_colon { Order { total > 5 } => {} }
    rule two_comparisons { Order { total: > 1 && total < 5 } => {} }
    rule ampersands { Order && Hold => {} }
    rule ampersands_after_a_guard { Order { total } if total > 5 && Hold { customer: 1 } => {} }
    rule the_word_and { Order and Hold => {} }
    rule the_word_or { Order or Hold => {} }
    rule no_comma { Order { customer } Hold { customer } => {} }
    rule no_comma_in_fields { Order { id total } => {} }
    rule no_arrow { order @ Order, retract!(order) }
    rule no_action { Order }
    rule thin_arrow { Order -> {} }
    rule when_inside { when Order then {} }
    rule then_inside { Order then {} }
    rule question_mark { Order { id: ?id } => {} }
    rule dollar { $order: Order => {} }
    rule binder { order <- Order => {} }
    rule bang { !Hold => {} }
    rule parentheses { (Order (id 1)) => {} }
    rule the_word_where { Order { total } where total > 5 => {} }
    rule the_word_from { Order { items }, Pair from items => {} }
    rule salience_as_a_word salience 10 { Order => {} }
    rule "in quotes" when Order() then end

    rule dotted { Customer { address.state: "NY" } => {} }
    rule awaits { Order => if true { fetch().await } }

    rule unharmed { Customer { name } => show(name) }
}

// A broken rule costs its callers nothing.
fn main() {
    let mut engine = rete_runtime::Engine::new(Shop);
    engine.insert(Hold { customer: 1 });
    engine.disable(Shop::NO_COMMA);
}
