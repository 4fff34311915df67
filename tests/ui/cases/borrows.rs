include!("../shop.rs");

rules! {
    struct Shop;

    rule facts { let all: Vec<&Order> = collect(order) over order @ Order => show(all) }
    rule fields { let all: Vec<&String> = collect(name) over Customer { name } => show(all) }
    rule computed { let first: &str = min(name.trim()) over Customer { name } => show(first) }
}

fn main() {}
