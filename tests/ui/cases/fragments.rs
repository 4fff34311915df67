include!("../shop.rs");

rules! {
    pub fragment visible;
}

rules! {
    fragment broken;

    rule no_comma { Order Hold => {} }
}

mod loyalty {
    rete_runtime::rules! {
        fragment rewards;

        rule reward { Customer { nme: "Ada" } => {} }
        rule unused { Order { total } => {} }
    }
}

rules! {
    struct Shop;

    include broken;
    include loyalty::rewards;

    rule reward { Order => {} }
}

rules! {
    struct Lost;

    include loyalty::reward;
}

fn main() {}
