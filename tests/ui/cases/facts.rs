include!("../shop.rs");

struct Note {
    order: u32,
}

#[derive(Fact)]
struct Stranger;

mod billing {
    #[derive(rete_runtime::Fact)]
    pub struct Hold;
}

rules! {
    struct Shop;

    rule not_a_fact { Order { id }, Note { order: id } => {} }
    rule not_a_set { Order { customer } => infer Hold { customer } }
    rule namesakes { billing::Hold => {} }
    rule unknown_insert { Order => { let stranger = Stranger; insert!(stranger) } }
    query anyone() -> bool { Customer }
}

fn main() {
    let mut engine = rete_runtime::Engine::new(Shop);
    engine.insert(Stranger);
    engine.query().unwrap().anyon();
    engine.find::<Customer>("Ada");
}
