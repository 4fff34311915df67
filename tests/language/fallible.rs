//! `?` in a condition, a salience or a head.

use std::{collections::BTreeSet, num::ParseIntError};

use rete_runtime::{Engine, ErrorKind, Fact, FactId, RuleSet, rules};

#[derive(Fact, Clone, Debug)]
struct Line {
    text: &'static str,
}

#[derive(Fact)]
struct Limit(u32);

#[derive(Fact, Debug, PartialEq)]
#[fact(set)]
struct Number(u32);

#[derive(Fact)]
#[fact(set)]
struct Square {
    of: u32,
    is: u32,
}

fn number(text: &str) -> Result<u32, ParseIntError> {
    text.parse()
}

rules! {
    #[derive(Default)]
    struct Everywhere { log: Vec<String> }
    backward Square { of };

    rule guard { Line { text } if number(text)? > 1 => self.log.push(format!("guard {text}")) }
    rule test { Limit(most), Line { text }, if number(text)? == most => self.log.push(format!("test {text}")) }
    rule field { Line { text }, Limit(< number(text)? | == 99) => self.log.push(format!("field {text}")) }
    rule binding { Line { text }, let most: u32 = text.parse()?, Limit(most) => self.log.push(format!("binding {most}")) }
    rule elements { Line { text }, for n in 2..number(text)? => self.log.push(format!("elements {n}")) }
    rule timer { Line { text }, after u64::from(number(text)?) => self.log.push("timer".into()) }
    rule negated { Limit(most), not Line { text } if number(text)? > most + 1 => self.log.push("negated".into()) }
    rule all { forall { Line { text } => if number(text)? < 9 } => self.log.push("all".into()) }
    rule branch { either { Limit(7) } or { Line { text }, if number(text)? == 3 } => self.log.push("branch".into()) }
    rule total { let all: u32 = sum(number(text)?) over Line { text } => self.log.push(format!("total {all}")) }
    rule best { highest(number(text)?) over Line { text } => self.log.push(format!("best {text}")) }
    #[salience(-i64::from(number(text)?))]
    rule ranked { Line { text } => self.log.push(format!("ranked {text}")) }
    rule head { Line { text } => infer Number(number(text)?) }
    rule goal { Line { text }, Square { of: == number(text)?, is } => self.log.push(format!("goal {is}")) }

    rule square { if of < 100 => infer Square { of, is: of * of } }
}

fn engine() -> Engine<Everywhere> {
    let mut engine = Engine::new(Everywhere::default());
    engine.insert(Limit(2));
    engine.extend(["3", "2"].map(|text| Line { text }));
    engine
}

#[test]
fn where_nothing_fails_it_gives_the_value() {
    let mut engine = engine();
    engine.run().unwrap();
    let fired = "guard 3, guard 2, test 2, field 3, binding 2, elements 2, negated, all, branch, total 5, best 3, \
        goal 9, goal 4, ranked 2, ranked 3";
    assert_eq!(engine.state().log.join(", "), fired);
    assert_eq!(Vec::from_iter(engine.facts::<Number>()), [&Number(3), &Number(2)]);
}

#[test]
fn each_error_names_its_rule_and_stands_until_that_is_disabled() {
    let (mut engine, mut blamed) = (engine(), Vec::new());
    let bad = FactId::from(engine.insert(Line { text: "two" }));
    while let Err(error) = engine.run() {
        let ErrorKind::Condition(cause) = error.kind() else { panic!("{error}") };
        assert!(cause.is::<ParseIntError>() && error.facts().contains(&bad), "{error}");
        assert_eq!(engine.query().err().unwrap().to_string(), error.to_string());
        assert!(engine.view().is_err() && engine.agenda().is_err() && engine.state().log.is_empty());
        blamed.push(error.rules()[0]);
        engine.disable(Everywhere::rule(error.rules()[0]).unwrap());
    }
    let fallible = Everywhere::rules().map(|rule| rule.name()).filter(|&name| name != "square");
    assert_eq!(BTreeSet::from_iter(blamed), fallible.collect());
}

#[test]
fn once_the_fact_is_mended_nothing_is_lost() {
    let (mut engine, mut clean) = (engine(), engine());
    let line = engine.insert(Line { text: "two" });
    let message = "rule `guard`: a condition failed: invalid digit found in string; the facts are Line#4";
    assert_eq!(engine.run().unwrap_err().to_string(), message);
    engine.replace(line, Line { text: "" }).unwrap();
    assert!(engine.run().unwrap_err().to_string().contains("empty string"));

    engine.replace(line, Line { text: "1" }).unwrap();
    clean.insert(Line { text: "1" });
    assert_eq!(engine.run().unwrap(), clean.run().unwrap());
    assert_eq!(engine.state().log, clean.state().log);
}

#[test]
fn it_meets_only_what_has_passed_the_conditions_before_it() {
    rules! {
        struct Careful;
        rule filtered { Line { text } if text != "two" && number(text)? > 1 => () }
        rule waiting { Limit(_), Line { text } if number(text)? > 1 => () }
        rule closure { Line { text } if (|| Some(number(text).ok()? > 1))() == Some(true) => () }
        query closures() -> bool { Line { text } if (|| Some(number(text).ok()? > 1))().is_none() }
    }
    let mut engine = Engine::new(Careful);
    engine.insert(Line { text: "two" });
    assert_eq!(engine.run().unwrap().fired, 0);
    assert!(engine.query().unwrap().closures());
    engine.insert(Limit(0));
    assert_eq!(engine.run().unwrap_err().rules(), ["waiting"]);
}

#[test]
fn an_error_is_that_of_its_own_fact_though_another_reads_alike() {
    #[derive(Debug)]
    struct Bad(u32);
    impl std::error::Error for Bad {}
    impl std::fmt::Display for Bad {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("bad")
        }
    }
    #[derive(Fact)]
    struct Entry(u32);
    rules! {
        struct Reader;
        rule read { Entry(number), if Err(Bad(number))? => {} }
    }
    let mut engine = Engine::new(Reader);
    let [first, _] = [1, 2].map(|number| engine.insert(Entry(number)));
    engine.run().unwrap_err();
    engine.retract(first).unwrap();
    let error = engine.run().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Condition(cause) if matches!(cause.downcast_ref(), Some(Bad(2)))));
}
