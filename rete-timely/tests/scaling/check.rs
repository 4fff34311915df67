//! Which rule sets can be sharded, and what is said of the others.

#![allow(dead_code, reason = "these rule sets are checked and never run")]

use std::panic::catch_unwind;

use rete_runtime::{Fact, rules};
use rete_timely::assert_shardable;

#[derive(Fact)]
struct Card {
    #[fact(shard)]
    id: u32,
    owner: u32,
}
#[derive(Fact)]
struct Pay {
    #[fact(shard)]
    card: u32,
    shop: u32,
    cents: u32,
}
#[derive(Fact)]
enum Event {
    Lost(#[fact(shard)] u32, u32),
    Found(u32, #[fact(shard)] u32),
}
#[derive(Fact)]
struct Reading<K> {
    #[fact(shard)]
    device: K,
}
#[derive(Fact)]
#[fact(set)]
struct Hot {
    #[fact(shard)]
    card: u32,
    shop: u32,
}
#[derive(Fact)]
struct Watch {
    card: u32,
}
#[derive(Fact)]
#[fact(set)]
struct Listed(u32);

rules! {
    #[strategy(lex)]
    struct Fine;
    backward Hot { card };

    rule alone { Pay { cents: > 5 } => {} }
    rule by_variable { Card { id }, Pay { card: id }, not Hot { card: id }, Reading::<u32> { device: id } => {} }
    rule by_guard { one @ Card { .. }, Pay { card } if card == one.id => {} }
    rule by_let { Card { id }, let same = id, Pay { card: == same } => {} }
    rule by_reference { Watch { card }, not Pay { card }, Card { id: card } => {} }
    rule by_exists { Watch { card }, exists Pay { card } => {} }
    rule by_variant { Event::Lost(card, _), Event::Found(_, card) => {} }
    rule by_group { let n = count_distinct(shop) over Pay { card, shop } by card, Card { id: card }, if n > 1 => {} }
    rule by_best { highest(cents) over Pay { card, cents, shop } by card => infer Hot { card, shop } }
    rule by_either { either { Pay { card } } or { Card { id: card } }, not Event::Lost(card, _) => {} }
    rule deeply { Card { id }, forall { Pay { card: id, shop } => not Hot { card: id, shop } } => {} }
    rule by_field { pay @ Pay { .. } => infer Hot { card: pay.card, shop: 0 } }
    rule reference { Watch { card } => infer Listed(card) }
}

// Keys may agree in all of these ways.
const _: () = assert_shardable::<Fine>();

macro_rules! refused {
    ($($test:ident: $(#[$attribute:meta])? { $($items:tt)* } => $why:literal;)*) => {$(
        #[test]
        fn $test() {
            rules! { $(#[$attribute])? struct Rules; $($items)* }
            let refusal = catch_unwind(assert_shardable::<Rules>).unwrap_err().downcast::<String>().unwrap();
            assert!(refusal.starts_with(concat!("`Rules` cannot be sharded: ", $why)), "{refusal}");
        }
    )*};
}

refused! {
    join_on_another_field: { rule good { Pay { .. } => {} } rule r { Card { owner }, Pay { card: owner } => {} } }
        => "rule `r` does not join `Card` and `Pay` on their shard fields";
    no_join: { rule r { Pay { shop }, Pay { shop } => {} } } => "rule `r` does not join `Pay` and `Pay`";
    the_other_field_of_a_variant: { rule r { Event::Lost(card, _), Event::Found(card, _) => {} } }
        => "rule `r` does not join `Event` and `Event`";
    one_of_two_alternatives: { rule r { Card { id }, Pay { card } if card == id || card == 0 => {} } }
        => "rule `r` does not join `Card` and `Pay`";
    negation_across_keys: { rule r { Card { owner }, not Pay { shop: owner } => {} } }
        => "rule `r` looks at `Pay` across keys; give its shard field `card`";
    equal_only_inside_a_negation: { rule r { Card { id }, Pay { card }, not Watch { card } if card == id => {} } }
        => "rule `r` does not join `Card` and `Pay`";
    group_by_another_field: { rule r { let n = count() over Pay { shop } by shop, if n > 1 => {} } }
        => "rule `r` looks at `Pay` across keys";
    best_of_all_keys: { rule r { highest(cents) over Pay { card, cents }, Card { id: card } => {} } }
        => "rule `r` looks at `Pay` across keys";
    groups_of_all_keys: { rule r { Card { .. }, not { let n = count() over Pay { card } by card, if n > 1 } => {} } }
        => "rule `r` looks at `Pay` across keys";
    absence_alone: { rule r { Watch { card }, not Pay { card } => {} } } => "rule `r` can match where there is no `Pay`";
    count_alone: { rule r { Watch { card }, let n = count() over Pay { card }, if n < 3 => {} } }
        => "rule `r` can match where there is no `Pay`";
    branch_of_reference_data: { rule r { either { Pay { card } } or { Watch { card } } => _ = card } }
        => "rule `r` can match where there is no `Pay`";
    reference_data_alone: { rule r { Watch { .. } => {} } } => "rule `r` acts on reference data alone";
    head_with_another_key: { rule r { Pay { card, shop } => infer Hot { card: shop, shop: card } } }
        => "rule `r` may infer `Hot` for another key";
    head_of_reference_data: { rule r { Pay { card } => infer Listed(card) } } => "rule `r` infers the reference data `Listed`";
    head_from_reference_data: { rule r { Watch { card } => infer Hot { card, shop: 0 } } }
        => "rule `r` infers the sharded `Hot` from reference data alone";
    halting: { rule r { Pay { .. } => halt!() } } => "rule `r` calls `halt!`";
    focusing: { rule r { Pay { .. } => focus!(g) } group g { rule s { Pay { .. } => {} } } } => "rule `r` sets or waits for the focus";
    grouped: { group g { #[auto_focus] rule r { Pay { .. } => {} } } } => "rule `r` sets or waits for the focus";
    steering: { rule s { Pay { .. } => {} } rule r { Card { .. } => block rules(s) } } => "rule `r` is a meta-rule";
    fetching: { backward Hot { card }; rule r { need Hot { card } => insert!(Hot { card, shop: 0 }) } } => "rule `r` has a `need`";
    shared_goals: { backward Hot { shop }; } => "keys would share the answers of `backward Hot`";
    shuffling: #[strategy(random(1))] { rule r { Pay { .. } => {} } } => "the strategy `random`";
    taking_turns: #[strategy(least_used)] { rule r { Pay { .. } => {} } } => "the strategy `least_used`";
}
