use rete_runtime::Fact;

#[derive(Fact)]
#[fact(key)]
struct KeyOnTheType;

#[derive(Fact)]
struct SetOnAField(#[fact(set)] u32);

#[derive(Fact)]
#[fact(sett)]
struct Misspelt;

#[derive(Fact)]
#[fact(set)]
struct Both {
    #[fact(key)]
    id: u32,
}

#[derive(Fact)]
enum KeyInAnEnum {
    Login(#[fact(key)] u32),
}

#[derive(Fact)]
union Bits {
    whole: u32,
}

struct Shape;

#[derive(Fact)]
struct NoHash {
    #[fact(key)]
    shape: Shape,
}

#[derive(Fact)]
struct Wide(
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
);

#[derive(Fact)]
struct TwoShards(#[fact(shard)] u32, #[fact(shard)] u32);

#[derive(Fact)]
enum HalfSharded {
    Login(#[fact(shard)] u32),
    Restart,
}

#[derive(Fact)]
struct ShardOutsideTheKey(#[fact(key)] u32, #[fact(shard)] u32);

#[derive(Fact)]
#[fact(shard)]
struct ShardOnTheType;

fn main() {}
