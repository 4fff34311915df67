use rete_runtime::{Fact, rules};

#[derive(Fact)]
struct N(u8);

rules! {
    struct Many;

    rule any {
        either { N(0) }
            or { N(1) } or { N(2) } or { N(3) } or { N(4) } or { N(5) } or { N(6) } or { N(7) } or { N(8) }
            or { N(9) } or { N(10) } or { N(11) } or { N(12) } or { N(13) } or { N(14) } or { N(15) } or { N(16) }
            or { N(17) } or { N(18) } or { N(19) } or { N(20) } or { N(21) } or { N(22) } or { N(23) } or { N(24) }
            or { N(25) } or { N(26) } or { N(27) } or { N(28) } or { N(29) } or { N(30) } or { N(31) }
            or { N(32) },
        => {}
    }
}

fn main() {}
