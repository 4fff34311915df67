use std::collections::HashSet;

use rete_runtime::{Fact, rules};

struct Opaque(u32);

#[derive(Fact)]
struct User {
    roles: HashSet<u32>,
    marks: Vec<Opaque>,
}

rules! {
    struct Access(u32);

    rule in_order { User { marks }, for mark in marks => self.0 += mark.0 }
    rule in_any_order { User { roles }, for role in roles.iter().map(|&role| Opaque(role)) => self.0 += role.0 }
    rule numbered { User { roles }, for (at, role) in roles.iter().enumerate() => self.0 += role * at as u32 }
}

fn main() {}
