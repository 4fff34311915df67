//! What a `rules!` block holds, and where it can stand.

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact)]
struct Ping(u32);

mod billing {
    #[derive(rete_runtime::Fact)]
    pub struct Order(pub u32);
}

mod shipping {
    #[derive(rete_runtime::Fact)]
    pub struct Order(pub u32);
}

mod vault {
    use rete_runtime::{Fact, rules};

    #[derive(PartialEq)]
    enum Lock {
        Open,
        Shut,
    }

    #[derive(Fact)]
    struct Door(Lock);

    #[derive(Fact)]
    pub struct Key;

    rules! {
        pub struct Vault;
        rule build { => insert!(Door(Lock::Shut)) }
        rule open { Key, door @ Door(Lock::Shut) => modify!(door { 0: Lock::Open }) }
        query is_open() -> bool { Door(Lock::Open) }
    }
}

#[test]
fn a_public_rule_set_may_have_private_facts() {
    let mut engine = Engine::new(vault::Vault);
    engine.run().unwrap();
    assert!(!engine.query().unwrap().is_open());
    engine.insert(vault::Key);
    engine.run().unwrap();
    assert!(engine.query().unwrap().is_open());
}

#[test]
fn items_come_in_any_order_and_have_constants() {
    #[derive(Fact)]
    struct Pong(u32);
    #[derive(Fact)]
    struct Unused;
    rules! {
        /// A documented struct.
        struct Rules;
        /// A documented query.
        query pinged() -> bool { Ping }
        /// A documented group.
        group late_night {
            /// A documented rule.
            rule answer_ping { Ping(n) => insert!(Pong(n)) }
        }
        /// Documented facts.
        facts Unused;
    }
    let mut engine = Engine::new(Rules);
    engine.insert(Unused);
    engine.insert(Ping(3));
    engine.focus(Rules::LATE_NIGHT);
    engine.run().unwrap();
    assert!(engine.query().unwrap().pinged());
    assert_eq!(engine.facts::<Pong>().map(|pong| pong.0).sum::<u32>(), 3);
    assert_eq!([Rules::LATE_NIGHT.name(), Rules::ANSWER_PING.name()], ["late_night", "answer_ping"]);
}

#[test]
fn a_rule_set_may_be_empty() {
    rules! { struct Rules; }
    assert_eq!(Engine::new(Rules).run().unwrap().fired, 0);
}

#[test]
fn one_type_may_have_two_paths_and_two_types_one_name() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        facts billing::Order as Bill, shipping::Order as Parcel;
        rule both { Bill(n), Parcel(n), Ping(n), self::Ping(n) => self.log.say(n) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 2].map(billing::Order));
    engine.extend([2, 3].map(shipping::Order));
    engine.extend([1, 2, 3].map(Ping));
    assert_eq!(run!(engine), "2");
}

#[test]
fn a_type_with_an_alias_still_answers_to_its_own_path() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        facts Ping, Ping as Call, billing::Order as Bill;
        rule bill { Ping(n) => insert!(billing::Order(n)) }
        rule both { Call(n), Bill(n), billing::Order(n), not shipping::Order(n) => self.log.say(n) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 2].map(Ping));
    engine.insert(shipping::Order(1));
    assert_eq!(run!(engine), "2");
}

#[test]
fn the_state_may_be_generic_and_may_borrow() {
    rules! {
        struct Rules<'a, W: std::fmt::Write> { out: &'a mut W }
        rule write { Ping(n) => write!(self.out, "<{n}>")? }
    }
    let mut out = String::new();
    let mut engine = Engine::new(Rules { out: &mut out });
    engine.extend([1, 2].map(Ping));
    engine.run().unwrap();
    drop(engine);
    assert_eq!(out, "<1><2>");
}

#[test]
fn actions_call_the_methods_of_the_state() {
    rules! {
        struct Tally(u32);
        rule add { Ping(n) => self.add(n * Self::WEIGHT) }
    }
    impl Tally {
        const WEIGHT: u32 = 10;

        fn add(&mut self, n: u32) {
            self.0 += n;
        }
    }
    let mut engine = Engine::new(Tally(0));
    engine.insert(Ping(2));
    engine.state_mut().0 = 1;
    engine.run().unwrap();
    assert_eq!(engine.state().0, 21);
    assert_eq!(engine.into_state().0, 21);
}

#[test]
fn variables_may_have_the_names_of_keywords_and_of_the_engines_parts() {
    #[derive(Fact)]
    struct Words {
        count: u8,
        over: u8,
        by: u8,
        row: u8,
        left: u8,
        right: u8,
        memory: u8,
        network: u8,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule add {
            block @ Words { count, over, by, row, left, right, memory, network } if left < right,
            let after = count + over + by,
            let sum: u8 = sum(values) over Words { by, row: values },
            => self.log.say(after + sum + row + memory + network + block.count)
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Words { count: 1, over: 2, by: 3, row: 4, left: 5, right: 6, memory: 7, network: 8 });
    assert_eq!(run!(engine), "30");
}

#[test]
fn self_is_the_struct_in_conditions_and_queries_too() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        #[salience(Self::URGENT)]
        rule at_limit { Ping(Self::LIMIT) => self.log.say("limit") }
        rule below { Ping(n @ < Self::LIMIT) if Self::is_odd(n) => self.log.say(n) }
        query room() -> Vec<u32> { Ping(n @ ..Self::LIMIT) => Self::LIMIT - n }
    }
    impl Rules {
        const LIMIT: u32 = 3;
        const URGENT: i64 = 1;

        fn is_odd(n: u32) -> bool {
            n % 2 == 1
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 2, 3].map(Ping));
    assert_eq!(run!(engine), "limit, 1");
    assert_eq!(engine.query().unwrap().room(), [2, 1]);
}

#[test]
fn constants_of_self_tell_a_head_from_a_pattern() {
    #[derive(Fact)]
    #[fact(set)]
    struct Level(u8);
    rules! {
        struct Rules;
        rule fallback { not Level(Self::HIGH) => infer Level(Self::LOW) }
    }
    impl Rules {
        const LOW: u8 = 1;
        const HIGH: u8 = 2;
    }
    let mut engine = Engine::new(Rules);
    engine.run().unwrap();
    assert_eq!(Vec::from_iter(engine.facts::<Level>().map(|level| level.0)), [Rules::LOW]);
}
