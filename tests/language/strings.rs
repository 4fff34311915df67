//! Every string type matches literals, and joins with every other.

use std::{borrow::Cow, rc::Rc, sync::Arc};

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact)]
struct Texts {
    owned: String,
    borrowed: &'static str,
    boxed: Box<str>,
    counted: Rc<str>,
    shared: Arc<str>,
    either: Cow<'static, str>,
    maybe: Option<String>,
}

#[derive(Fact)]
struct Word(String);

fn texts(text: &'static str) -> Texts {
    Texts {
        owned: text.into(),
        borrowed: text,
        boxed: text.into(),
        counted: text.into(),
        shared: text.into(),
        either: text.into(),
        maybe: Some(text.into()),
    }
}

#[test]
fn a_literal_matches_any_string_type() {
    const GREETING: &str = "hé";
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule all {
            Texts { owned: "hé", borrowed: "hé", boxed: "hé", counted: "hé", shared: "hé", either: "hé", maybe: Some("hé") },
            => self.log.say("all")
        }
        rule choice { Texts { owned: text @ ("" | "a\"b") } => self.log.say(format!("[{text}]")) }
        rule named { Texts { owned: GREETING, borrowed: GREETING, shared: GREETING } => self.log.say("named") }
        rule compared { Texts { owned: == GREETING, boxed: != "x", shared: > "h" } => self.log.say("compared") }
        rule guarded { Texts { owned, borrowed } if owned == "hé" && borrowed == "hé" => self.log.say("guarded") }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend(["he", "hé", "", "a\"b"].map(texts));
    assert_eq!(run!(engine), "all, [], [a\"b], named, compared, guarded");
}

#[test]
fn any_two_string_types_join() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule all {
            Word(word),
            Texts { owned: word, borrowed: word, boxed: word, counted: word, shared: word, either: word, maybe: Some(word) },
            => self.log.say(word)
        }
        rule backwards { Texts { counted }, not Word(counted) => self.log.say(format!("no {counted}")) }
        rule computed { Word(word), Texts { shared: == word.to_lowercase(), boxed } if boxed != word => self.log.say(word) }
        rule part { Word(word), let Some((_, rest)) = word.split_once(':'), Texts { either: rest } => self.log.say(word) }
        rule ordered { Word(word @ "b"), Texts { shared: before @ < word } => self.log.say(format!("{before} < b")) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend(["a", "b", "c"].map(texts));
    engine.extend(["b", "C", "x:a"].map(|word| Word(word.into())));
    assert_eq!(run!(engine), "b, no a, no c, C, x:a, a < b");
}

#[test]
fn strings_are_grouped_collected_and_ranked() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule parts {
            let n = count() over { Word(line), for part in line.split(' ') } by part,
            => self.log.say(format!("{part}×{n}"))
        }
        rule counted { let n = count() over Texts { counted } by counted => self.log.say(format!("{counted}×{n}")) }
        rule summary {
            let all: Vec<String> = collect(borrowed) over Texts { borrowed },
            let last: String = max(line) over Word(line),
            let kinds = count_distinct(shared) over Texts { shared },
            => self.log.say(format!("{} {last} {kinds}", all.concat()))
        }
        rule literals {
            let all: Vec<&str> = collect(borrowed) over Texts { borrowed },
            let first: &str = min(borrowed) over Texts { borrowed },
            => self.log.say(all.join(first))
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend(["to be", "be"].map(|line| Word(line.into())));
    engine.extend(["x", "y", "x"].map(texts));
    assert_eq!(run!(engine), "to×1, be×2, x×2, y×1, xyx to be 2, xxyxx");
}

#[test]
fn a_str_parameter_finds_any_string_field() {
    rules! {
        struct Rules;
        query owned(text: &str) -> bool { Texts { owned: text } }
        query shared(text: &str) -> bool { Texts { shared: text, maybe: Some(text) } }
        query borrowed(text: String) -> Option<&'static str> { Texts { borrowed: found @ == text } => found }
    }
    let mut engine = Engine::new(Rules);
    engine.extend(["a", "b"].map(texts));
    let (view, local) = (engine.query().unwrap(), String::from("b"));
    assert!(view.owned(&local) && view.shared(&local) && !view.owned("c"));
    assert_eq!(view.borrowed(local), Some("b"));
}

#[test]
fn an_optional_string_joins_through_some_and_compares_in_a_guard() {
    rules! {
        struct Optional;

        query joined() -> bool { Word(word), Texts { maybe: Some(word) } }
        query other_than_root() -> bool { Texts { maybe } if maybe.as_deref() != Some("root") }
    }

    let mut engine = Engine::new(Optional);
    engine.insert(Texts { maybe: Some("root".into()), ..texts("") });
    engine.insert(Word("root".into()));
    assert!(engine.query().unwrap().joined());
    assert!(!engine.query().unwrap().other_than_root());
    engine.insert(Texts { maybe: None, ..texts("") });
    assert!(engine.query().unwrap().other_than_root());
}
