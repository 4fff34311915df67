include!("../shop.rs");

#[derive(Fact)]
struct Word<'a>(&'a str);

#[derive(Fact)]
struct Reading<T>(T);

#[derive(Fact)]
#[fact(set)]
struct Rate(u32);

#[derive(Fact)]
enum Secret {
    #[fact(redact)]
    Key(u32),
}

rules! {
    struct Shop<'a, T> { all: &'a [T] }
    reference Rate;

    rule borrowed { Word<'a>(text) => show(text) }
    rule generic { Reading<T>(value) => show(value) }
    rule converted { Pair(small, _), Order { total: == small.into() } => {} }
    rule deferred { Order => show(defer!()) }
    rule inferred { Hold { customer } => infer Rate(customer) }
    rule optional { Customer { name } if name.find('x')? > 1 => {} }
    rule misspelt { Event::Login { usr: 1 } => {} }
    query fallible() -> bool { Customer { name } if name.parse::<u32>()? > 1 }
}

rules! {
    struct Elided;
    rule borrowed { Word(text) => show(text) }
}

fn main() {}
