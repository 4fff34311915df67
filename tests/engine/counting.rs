//! What `why_not` counts where several conditions share a node.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Debug, Clone)]
struct Order {
    id: u32,
}
#[derive(Fact, Debug, Clone)]
struct Hold {
    order: u32,
}

#[test]
fn a_not_that_a_let_follows_counts_the_rows_that_pass() {
    rules! {
        struct Shop;
        rule ship { Order { id }, not Hold { order: id }, let _next = id + 1 => {} }
    }
    let mut engine = Engine::new(Shop);
    engine.extend([1, 2, 3].map(|id| Order { id }));
    engine.insert(Hold { order: 1 });
    let why_not = engine.why_not(Shop::SHIP).unwrap();
    assert_eq!(Vec::from_iter(why_not.conditions.iter().map(|stage| stage.matches)), [3, 2, 2]);
}

#[test]
fn a_test_after_a_nested_not_has_its_own_count_and_no_blockers() {
    rules! {
        struct Shop;
        rule ship { Order { id }, not { Hold { order: id }, Order { id: > id } }, if id > 2 => {} }
    }
    let mut engine = Engine::new(Shop);
    engine.extend([1, 2, 3].map(|id| Order { id }));
    engine.insert(Hold { order: 1 });
    let why_not = engine.why_not(Shop::SHIP).unwrap();
    let stages = why_not.conditions.iter().map(|stage| (stage.matches, stage.blockers.len()));
    assert_eq!(Vec::from_iter(stages), [(3, 0), (2, 3), (1, 0)]);
}
