//! Ordinary Rust in a rule means what it does elsewhere.

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact, Clone)]
struct Item {
    sku: u32,
    stock: u32,
}

#[derive(Fact)]
struct Cart {
    lines: Vec<u32>,
    limit: u32,
}

#[test]
fn a_local_is_not_the_fact_that_it_shadows() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        #[allow(scanning_join)]
        rule ship {
            item @ Item, Cart { lines } if lines.contains(&item.sku) && lines.iter().any(|item| *item > 0)
            => self.log.say(item.sku)
        }
    }
    let mut engine = Engine::<Rules>::default();
    let item = engine.insert(Item { sku: 7, stock: 1 });
    engine.insert(Cart { lines: vec![7, 8], limit: 0 });
    assert_eq!(run!(engine), "7");
    engine.modify(item, |item| item.stock += 1).unwrap();
    assert_eq!(run!(engine), "");
    engine.modify(item, |item| item.sku = 8).unwrap();
    assert_eq!(run!(engine), "8");
}

#[test]
fn a_variable_is_seen_wherever_no_local_hides_it() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule initial { Item { sku } => { let sku = sku + 1; self.log.say(sku) } }
        rule after_a_block { Item { sku } => { { let sku = 2; self.log.say(sku); } self.log.say(sku) } }
        rule looped { Item { sku } => for sku in sku..8 { self.log.say(sku) } }
        rule otherwise { Item { sku } => if let Some(sku) = None::<u32> { self.log.say(sku) } else { self.log.say(sku) } }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Item { sku: 7, stock: 1 });
    assert_eq!(run!(engine), "8, 2, 7, 7, 7");
}

#[test]
fn casts_and_fields_of_copies_come_out_of_either() {
    #[derive(Fact)]
    struct Spot {
        at: (u64, u64),
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule each { either { item @ Item, let v = item.stock as u64 } or { Spot { at }, let v = at.1 } => self.log.say(v) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Item { sku: 7, stock: 1 });
    assert_eq!(run!(engine), "1");
    engine.insert(Spot { at: (2, 3) });
    assert_eq!(run!(engine), "3");
}

#[test]
fn constants_traits_and_factories_are_no_fact_types() {
    mod defaults {
        pub const ITEM: super::Item = super::Item { sku: 1, stock: 0 };
    }
    struct Factory;
    impl Factory {
        fn item(sku: u32) -> Item {
            Item { sku, stock: 0 }
        }
    }
    rules! {
        struct Rules;
        facts Item;
        rule fill { => { insert!(defaults::ITEM); let item = Factory::item(2); insert!(Clone::clone(&item)) } }
    }
    let mut engine = Engine::new(Rules);
    engine.run().unwrap();
    assert_eq!(engine.count::<Item>(), 2);
}

#[test]
fn one_side_of_a_comparison_can_take_its_type_from_the_other() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule over { Cart { lines, limit } if limit < lines.iter().sum() => self.log.say(limit) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([2, 3].map(|limit| Cart { lines: vec![1, 2], limit }));
    assert_eq!(run!(engine), "2");
}

#[test]
fn binding_modes_and_late_format_strings_are_understood() {
    #[derive(Fact)]
    struct Note {
        text: Option<String>,
        page: u32,
    }
    macro_rules! tagged {
        ($tag:literal; $text:literal) => {
            format!($text) + $tag
        };
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule read { Note { text: Some(ref text), ref page }, let mut next = page + 1 => self.log.say(tagged!("!"; "{text} {next}")) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Note { text: Some("see".into()), page: 1 });
    assert_eq!(run!(engine), "see 2!");
}

#[test]
fn alternatives_in_several_fields_are_all_tested() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule low { Item { sku: 1 | 2, stock: 1 | 2 } => self.log.say("low") }
        rule high { Item { sku: 2 | 3, stock: 2 | 3 } => self.log.say("high") }
    }
    let mut engine = Engine::<Rules>::default();
    for (sku, stock, said) in [(1, 3, ""), (3, 1, ""), (2, 1, "low"), (2, 3, "high"), (2, 2, "low, high")] {
        engine.insert(Item { sku, stock });
        assert_eq!(run!(engine), said);
    }
}
