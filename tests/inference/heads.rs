//! However a head is spelt, its rule runs in the right order and gives backward what it gives forward.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Clone, PartialEq, Eq, Hash)]
struct Bid {
    who: u32,
    score: u32,
}
#[derive(Fact)]
#[fact(set)]
struct Winner(u32);

#[test]
fn a_goal_does_not_narrow_a_choice_or_a_count() {
    #[derive(Fact)]
    #[fact(set)]
    struct Rivals(u32, usize);
    rules! {
        struct Auction;
        backward Winner { 0 };
        backward Rivals { 0 };
        rule win { highest(score) over Bid { who, score } => infer Winner(who) }
        rule rivals { let n = count() over Bid { who } if who > 0, Bid { who } => infer Rivals(who, n) }
        query wins(who: u32) -> bool { Winner(who) }
        query bids(who: u32) -> Option<usize> { Rivals(who, n) => n }
    }
    let mut engine = Engine::new(Auction);
    engine.extend([Bid { who: 1, score: 5 }, Bid { who: 2, score: 9 }]);
    assert_eq!([1, 2].map(|who| engine.prove().wins(who).unwrap()), [false, true]);
    assert_eq!(engine.prove().bids(1).unwrap(), Some(2));
}

#[test]
fn an_input_may_be_converted_or_be_a_whole_fact() {
    #[derive(Fact)]
    #[fact(set)]
    struct Label(String);
    #[derive(Fact)]
    #[fact(set)]
    struct Wide(u64);
    #[derive(Fact)]
    #[fact(set)]
    struct Seen(Bid);
    rules! {
        struct Auction;
        backward Label { 0 };
        backward Wide { 0 };
        backward Seen { 0 };
        rule label { Bid { who } => infer Label(who.to_string()) }
        rule widen { Bid { who } => infer Wide(who.into()) }
        rule see { bid @ Bid => infer Seen(bid.clone()) }
        query known(who: u32) -> bool { Label(== who.to_string()), Wide(== u64::from(who)) }
        query seen(who: u32) -> bool { Seen(== Bid { who, score: 5 }) }
    }
    let mut engine = Engine::new(Auction);
    engine.insert(Bid { who: 1, score: 5 });
    assert_eq!([1, 2].map(|who| engine.prove().known(who).unwrap()), [true, false]);
    assert_eq!([1, 2].map(|who| engine.prove().seen(who).unwrap()), [true, false]);
}

#[test]
fn a_pattern_of_constants_sets_a_goal() {
    #[derive(Fact)]
    #[fact(set)]
    struct Double(Option<u32>, u32);
    rules! {
        struct Numbers;
        backward Double { 0 };
        rule double { let Some(n) = input => infer Double(input, 2 * n) }
        query six() -> Option<u32> { Double(Some(3), n) => n }
    }
    assert_eq!(Engine::new(Numbers).prove().six().unwrap(), Some(6));
}

#[test]
fn a_goal_with_alternatives_reaches_the_rule_of_each() {
    #[derive(Fact)]
    #[fact(set)]
    struct Paid(u32);
    rules! {
        struct Auction;
        backward Winner { 0 };
        rule second { => infer Winner(2) }
        rule pay { Bid { who }, Winner(who @ (1 | 2)) => infer Paid(who) }
    }
    let mut engine = Engine::new(Auction);
    engine.extend([1, 2, 3].map(|who| Bid { who, score: 0 }));
    engine.run().unwrap();
    assert_eq!(engine.count::<Paid>(), 1);
}

#[test]
fn capitals_may_spell_a_type_or_a_variant() {
    #[derive(Fact)]
    #[fact(set)]
    #[allow(clippy::upper_case_acronyms)]
    struct VIP;
    #[derive(Fact)]
    #[fact(set)]
    enum Grade {
        A,
        B,
    }
    rules! {
        struct School;
        rule honour { Grade::B => infer VIP }
        rule fallback { not Grade::A => infer Grade::B }
    }
    let mut engine = Engine::new(School);
    engine.run().unwrap();
    assert_eq!(engine.count::<VIP>(), 1);
    engine.insert(Grade::A);
    engine.run().unwrap();
    assert_eq!(engine.count::<VIP>(), 0);
}
