//! Which matches of an `either` count as one.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Debug, Clone)]
struct Sale {
    shop: u32,
}
#[derive(Fact, Debug, Clone)]
struct Refund {
    shop: u32,
}
#[derive(Fact, Debug, Clone)]
struct Player {
    rank: u32,
}

#[test]
fn groups_whose_keys_stay_inside_are_each_a_match() {
    rules! {
        struct Shops;
        rule busy {
            either { let _sales = count() over Sale { shop } by shop } or { exists Refund },
            => {}
        }
    }
    let mut engine = Engine::new(Shops);
    engine.extend([Sale { shop: 1 }, Sale { shop: 2 }, Sale { shop: 2 }]);
    engine.insert(Refund { shop: 1 });
    assert_eq!(engine.run().unwrap().fired, 3);
}

#[test]
fn groups_whose_keys_come_out_count_once_for_each_value() {
    rules! {
        struct Shops { seen: Vec<u32> }
        rule active {
            either { let _sales = count() over Sale { shop } by shop }
            or { let _refunds = count() over Refund { shop } by shop },
            => self.seen.push(shop)
        }
    }
    let mut engine = Engine::new(Shops { seen: Vec::new() });
    engine.extend([Sale { shop: 1 }, Sale { shop: 2 }]);
    engine.extend([Refund { shop: 2 }, Refund { shop: 3 }]);
    engine.run().unwrap();
    assert_eq!(engine.state().seen, [1, 2, 3]);
}

#[test]
fn the_same_facts_under_swapped_names_are_two_matches() {
    rules! {
        struct Games { pairs: Vec<(u32, u32)> }
        rule pair {
            either { home @ Player { rank: 1 }, away @ Player { rank: 2 } }
            or { away @ Player { rank: 1 }, home @ Player { rank: 2 } },
            => self.pairs.push((home.rank, away.rank))
        }
    }
    let mut engine = Engine::new(Games { pairs: Vec::new() });
    engine.extend([Player { rank: 1 }, Player { rank: 2 }]);
    engine.run().unwrap();
    assert_eq!(engine.state().pairs, [(1, 2), (2, 1)]);
}

#[test]
fn once_takes_branches_that_differ_only_in_an_aggregate_for_one() {
    rules! {
        struct Shops { counts: Vec<usize> }
        #[once]
        rule tally {
            either { let n = count() over Sale } or { let n = count() over Refund },
            => self.counts.push(n)
        }
    }
    let mut engine = Engine::new(Shops { counts: Vec::new() });
    engine.insert(Sale { shop: 1 });
    engine.run().unwrap();
    assert_eq!(engine.state().counts, [1]);
}

#[test]
fn one_more_reason_for_a_match_does_not_fire_it_again() {
    rules! {
        struct Shops;
        rule review {
            either { exists Refund } or { let sales = count() over Sale, if sales >= 2 },
            => {}
        }
    }
    let mut engine = Engine::new(Shops);
    engine.insert(Refund { shop: 1 });
    engine.insert(Sale { shop: 1 });
    assert_eq!(engine.run().unwrap().fired, 1);
    engine.insert(Sale { shop: 1 });
    assert_eq!(engine.run().unwrap().fired, 0);
    engine.insert(Sale { shop: 1 });
    assert_eq!(engine.run().unwrap().fired, 1, "an aggregate that it held has changed");
}

#[test]
fn a_change_in_any_inner_branch_makes_the_match_new() {
    rules! {
        struct Games;
        rule call {
            either { either { Player } or { Player { rank: 1.. } } } or { Sale },
            => {}
        }
    }
    let mut engine = Engine::new(Games);
    let player = engine.insert(Player { rank: 1 });
    assert_eq!(engine.run().unwrap().fired, 1);
    engine.modify(player, |player| player.rank = 2).unwrap();
    assert_eq!(engine.run().unwrap().fired, 1);
}

#[test]
fn a_match_can_go_in_the_cycle_in_which_an_inner_either_changes_branch() {
    rules! {
        struct Games;
        rule trading { either { exists Sale } or { exists Refund } => {} }
        rule call {
            Player { rank },
            either { either { exists Sale } or { exists Refund } } or { exists Sale { shop: rank } },
            => {}
        }
    }
    let mut engine = Engine::new(Games);
    engine.insert(Refund { shop: 9 });
    engine.run().unwrap();
    let before = engine.stats().partial_matches;
    for rank in 0..30 {
        let (sale, player) = (engine.insert(Sale { shop: 9 }), engine.insert(Player { rank }));
        assert_eq!(engine.run().unwrap().fired, 1);
        engine.retract(sale).unwrap();
        engine.retract(player).unwrap();
        assert_eq!(engine.run().unwrap().fired, 0);
        assert!(engine.stats().partial_matches < before + 20, "only what waits for a sweep is left");
    }
}

#[test]
fn a_scope_can_go_while_its_groups_are_members_of_one_another() {
    rules! {
        struct Shops;
        rule busy {
            Player { rank },
            either { let _n = count() over Sale { shop } if shop > rank by shop }
            or { let _n = count() over Refund { shop } if shop > rank by shop },
            => _ = shop
        }
    }
    let mut engine = Engine::new(Shops);
    engine.insert(Sale { shop: 5 });
    for _ in 0..3 {
        let player = engine.insert(Player { rank: 1 });
        assert_eq!(engine.run().unwrap().fired, 1);
        engine.retract(player).unwrap();
        assert_eq!(engine.run().unwrap().fired, 0);
    }
}
