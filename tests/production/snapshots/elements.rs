//! A restored hash collection has another order, and its elements are known all the same.

use std::collections::HashSet;

use rete_runtime::{Engine, Fact, rules};
use serde::{Deserialize, Serialize};

use super::FORMATS;

#[derive(Fact, Serialize, Deserialize)]
struct User {
    roles: HashSet<u32>,
}

rules! {
    struct Access(Vec<u32>);
    rule grant { User { roles }, for role in roles => self.0.push(role) }
}

#[test]
fn no_element_fires_again_and_none_is_lost() {
    for format in FORMATS {
        let mut engine = Engine::new(Access(Vec::new()));
        engine.insert(User { roles: (0..100).collect() });
        engine.run_for(50).unwrap();
        let mut engine = format.reopen(&mut engine, Access(Vec::new()));
        engine.run().unwrap();
        assert_eq!(engine.state().0, Vec::from_iter(50..100));
    }
}
