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
    struct Shop { stranger: rete_runtime::Handle<Stranger> }

    rule not_a_fact { Order { id }, Note { order: id } => {} }
    rule not_a_set { Order { customer } => infer Hold { customer } }
    rule namesakes { billing::Hold => {} }
    rule unknown_insert { Order => { let stranger = Stranger; insert!(stranger) } }
    rule unknown_handle { Order => retract!(self.stranger) }
    query anyone() -> bool { Customer }
}

fn use_it(engine: &mut rete_runtime::Engine<Shop>) {
    engine.insert(Stranger);
    engine.query().unwrap().anyon();
    engine.find::<Customer>("Ada");
}

rules! {
    struct Unsaved;

    facts Hold;
}

#[derive(Fact, serde::Serialize, serde::Deserialize)]
struct Label(&'static str);

rules! {
    struct Borrowing;

    facts Label;
}

struct Factory;

impl Factory {
    fn hold(customer: u32) -> Hold {
        Hold { customer }
    }
}

rules! {
    struct Works;

    rule not_a_constructor { Order { customer }, not Hold { customer } => insert!(Factory::hold(customer)) }
}

fn main() {
    rete_runtime::Engine::new(Unsaved).snapshot();
    rete_runtime::Engine::new(Borrowing).snapshot();
    rete_runtime::Engine::new(Unsaved).disable("ship");
}
