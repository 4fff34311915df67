include!("../shop.rs");

#[derive(Fact)]
#[fact(set)]
struct Config {
    level: u8,
}

#[derive(Fact)]
#[fact(set)]
struct Open;

#[derive(Fact)]
#[fact(set)]
struct Busy;

#[derive(Fact)]
#[fact(set)]
struct Closed;

#[derive(Fact)]
#[fact(set)]
struct Reach {
    from: u32,
    to: u32,
}

#[derive(Fact)]
#[fact(set)]
struct Price {
    weight: f64,
}

#[derive(Fact)]
struct Parcel {
    weight: f64,
}

const LOW: u8 = 1;
const DEFAULT: u8 = 1;

rules! {
    struct Cycles;

    rule default_config { not Config => infer Config { level: 1 } }

    rule open { not Closed => infer Open }
    rule busy { Open => infer Busy }
    rule close { Busy => infer Closed }

    rule one_more { let n = count() over Discount => infer Discount { order: n as u32, percent: 1 } }
}

rules! {
    struct Constants;

    rule alike { not Config { level: LOW } => infer Config { level: DEFAULT } }
}

rules! {
    struct Goals;

    backward Reach { from };
    backward Reach { from };
    backward Price { weight };
    backward Discount { ordr };

    rule unbound_input { Reach { from, to: 1 } => show(from) }
    rule head_with_no_input { Pair => infer Reach::default() }
    rule need_of_a_forward_type { need Order { id } => show(id) }
    rule nested_need { not need Reach { from: 1 } => {} }
    rule need_with_no_action { need Reach { from } => infer Config { level: from as u8 } }
    rule float_input { Parcel { weight }, Price { weight } => {} }
    query reaches(from: u32, to: u32) -> bool { Reach { from, to } }
}

rules! {
    struct CycleOfGoals;

    backward Reach { from };

    rule stuck { Discount { order }, not Reach { from: order } => infer Discount { order: order + 1, percent: 0 } }
    rule reach { Pair(from, to) => infer Reach { from, to } }
}

fn main() {
    rete_runtime::Engine::new(Goals).query().unwrap().reaches(1, 2);
}
