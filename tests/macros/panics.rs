//! A panic in a rule names the rule's own line, and so does its backtrace.

use std::{
    backtrace::Backtrace,
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use rete_runtime::{Engine, Fact, rules};

/// The divisor is 0, and the number says which rule is to use it.
#[derive(Fact)]
struct Case(u32, u32);

#[derive(Fact)]
#[fact(set)]
struct Share(u32);

mod elsewhere {
    rete_runtime::rules! {
        fragment far;

        rule in_a_fragment { Case(7, divisor) => assert_eq!(divisor, 1) }
    }
}

rules! {
    struct Fragile;

    rule in_a_guard { Case(1, divisor) if 1 / divisor > 0 => {} }
    rule in_a_let { Case(2, divisor), let Some(1) = Some(1_u32.checked_div(divisor).unwrap()) => {} }
    rule in_a_head { Case(3, divisor) => infer Share(1 / divisor) }
    rule in_an_action { Case(4, divisor) => panic!("{divisor}") }
    rule in_modify { case @ Case(5, divisor) => modify!(case { 0: 1 / divisor }) }
    query in_a_query() -> Vec<u32> { Case(6, divisor) => 1 / divisor }
    include elsewhere::far;
}

thread_local! {
    /// The place and the backtrace of this thread's last panic.
    static LAST: RefCell<(String, String)> = RefCell::default();
}

fn panic_of(case: u32) -> (String, String) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let place = info.location().unwrap();
            LAST.set((format!("{}:{}", place.file(), place.line()), Backtrace::force_capture().to_string()));
            usual(info);
        }));
    });
    let mut engine = Engine::new(Fragile);
    engine.insert(Case(case, 0));
    let work = || engine.run().and_then(|_| Ok(engine.query()?.in_a_query()));
    assert!(panic::catch_unwind(AssertUnwindSafe(work)).is_err(), "case {case} panics");
    LAST.take()
}

#[test]
fn a_panic_names_the_line_of_its_rule() {
    for case in 1..=7 {
        let mut lines = include_str!("panics.rs").lines().zip(1..);
        let (text, line) = lines.find(|(text, _)| text.contains(&format!("Case({case},"))).unwrap();
        let rule = text.split([' ', '(']).find(|word| word.starts_with("in_")).unwrap();
        let (place, backtrace) = panic_of(case);
        assert_eq!(place, format!("{}:{line}", file!()), "{rule}");
        assert!(backtrace.contains(rule), "{rule} is not in {backtrace}");
        // A build with no debug information has no lines to show.
        if backtrace.contains("panics.rs:") {
            assert!(backtrace.contains(&format!("panics.rs:{line}:")), "line {line} is not in {backtrace}");
        }
    }
}
