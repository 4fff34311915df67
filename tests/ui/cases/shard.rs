use rete_runtime::Fact;

#[derive(Fact)]
#[fact(shard)]
struct OnTheType;

#[derive(Fact)]
struct Twice(#[fact(shard)] u32, #[fact(shard)] u32);

#[derive(Fact)]
enum Partly {
    Login(#[fact(shard)] u32),
    Tick,
}

#[derive(Fact)]
struct BesideTheKey {
    #[fact(key)]
    id: u32,
    #[fact(shard)]
    card: u32,
}

fn main() {}
