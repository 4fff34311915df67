include!("../shop.rs");

rules! {
    rule before_the_struct { Order => {} }
}

rules! {
    #[strategy(recensy, random, alphabetical)]
    struct Shop;

    rul misspelt { Order => {} }
    pub rule visible { Order => {} }
    rule { Order => {} }
    rule no_braces;

    #[salence(1)]
    rule misspelt_attribute { Order { id: 1 } => {} }
    #[no_loop]
    rule unknown_attribute { Order { id: 2 } => {} }
    #[once]
    #[repeat]
    rule both { Order { id: 3 } => {} }
    #[auto_focus]
    rule ungrouped { Order { id: 4 } => {} }
    #[once]
    rule not_on_the_agenda { Order { id } => infer Discount { order: id, percent: 1 } }
    #[once]
    query attribute_on_a_query() -> bool { Order }

    rule twice { Order { id: 5 } => {} }
    rule twice { Order { id: 6 } => {} }
    group twice {}
    query asked_twice() -> bool { Order }
    query asked_twice() -> bool { Hold }

    group late {
        query in_a_group() -> bool { Order }
    }
    group no_body;

    query no_parameters { Order }
    query wrong_output() -> u32 { Order { id } => id }
    query bool_with_a_value() -> bool { Order { id } => id }
    query no_value() -> Vec<u32> { Order }

    facts Order Hold;
    include "loyalty.rs";
}

fn main() {}
