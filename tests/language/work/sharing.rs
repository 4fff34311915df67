//! What more rules, branches and unrelated patterns add.

use rete_runtime::{Knows, rules};

use super::*;

#[derive(Fact)]
struct Code(u32, &'static str);

/// An engine with three rules for each constant: two that test it, and one that starts as all the others do.
macro_rules! engine_with {
    ($($number:ident $text:ident $alike:ident $n:literal $word:literal,)*) => {{
        rules! {
            struct Rules;
            $(
                rule $number { Code($n, _) => {} }
                rule $text { Code(_, $word) => {} }
                rule $alike { Ask { key }, Bid { key, amount }, Label(== amount.0, $n) => {} }
            )*
        }
        Engine::new(Rules)
    }};
}

#[test]
fn more_rules_cost_nothing_if_they_differ_in_a_constant_or_start_alike() {
    #[derive(Fact)]
    struct Label(u32, u32);
    fn costs<R: Knows<Code> + Knows<Ask> + Knows<Bid> + Knows<Label>>(mut engine: Engine<R>) -> [u64; 2] {
        engine.run().unwrap();
        let lookup = cost(&mut engine, |engine| engine.extend([Code(1, "b")]));
        let before = LOOKS.get();
        engine.extend((0..20).map(|key| ask(key, 0)));
        engine.extend((0..20).map(|key| bid(key, 0)));
        engine.extend((0..20).map(|n| Label(0, n)));
        engine.agenda().unwrap();
        [lookup, LOOKS.get() - before]
    }
    let few = costs(engine_with!(n0 t0 a0 0 "a", n1 t1 a1 1 "b",));
    let many = costs(engine_with!(
        n0 t0 a0 0 "a", n1 t1 a1 1 "b", n2 t2 a2 2 "c", n3 t3 a3 3 "d",
        n4 t4 a4 4 "e", n5 t5 a5 5 "f", n6 t6 a6 6 "g", n7 t7 a7 7 "h",
        n8 t8 a8 8 "i", n9 t9 a9 9 "j", n10 t10 a10 10 "k", n11 t11 a11 11 "l",
        n12 t12 a12 12 "m", n13 t13 a13 13 "n", n14 t14 a14 14 "o", n15 t15 a15 15 "p",
        n16 t16 a16 16 "q", n17 t17 a17 17 "r", n18 t18 a18 18 "s", n19 t19 a19 19 "t",
    ));
    assert_eq!(few, many);
}

#[test]
fn changing_a_field_wakes_only_the_patterns_that_read_it() {
    rules! {
        struct Rules;
        rule joined { Ask { key }, Bid { key } => {} }
        rule priced { Ask { amount: _amount } => {} }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        let only = engine.insert(ask(1, 1));
        cost(&mut engine, |engine| engine.extend((0..size).map(|n| bid(1, n))));
        cost(&mut engine, |engine| engine.replace(only, ask(1, 2)).unwrap())
    });
}

#[test]
fn patterns_that_share_no_variable_are_not_multiplied_out() {
    #[derive(Fact)]
    struct Counter(u32);
    #[derive(Fact)]
    struct Phase(bool);
    rules! {
        #[strategy(lex)]
        struct Rules;
        rule take {
            phase @ Phase(true), counter @ Counter(n), ask @ Ask { key }, Bid { key },
            => { retract!(ask); modify!(counter { 0: n + 1 }); modify!(phase { 0: false }) }
        }
        rule resume { phase @ Phase(false) => modify!(phase { 0: true }) }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        let counter = engine.insert(Counter(0));
        engine.insert(Phase(true));
        engine.extend((0..size).map(|key| ask(key, 0)));
        let work = cost(&mut engine, |engine| engine.extend((0..size).map(|key| bid(key, 0))));
        assert_eq!(engine.get(counter).unwrap().0, size);
        work
    });
}

#[test]
fn hiding_or_re_ranking_a_rule_costs_nothing_for_each_match() {
    rules! {
        struct Rules;
        rule first { Code => {} }
        rule serve { Bid => {} }
        rule hide { Ask { key: == Key(0) } => block rules(serve) }
        rule raise { Ask { key: == Key(1) } => prefer rules(serve) by 1 }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        engine.extend((0..size).map(|n| bid(0, n)));
        engine.agenda().unwrap();
        let before = engine.stats().work;
        for key in [0, 1] {
            let ask = engine.insert(ask(key, 0));
            assert_eq!(engine.step().unwrap().fired, u64::from(key));
            engine.retract(ask).unwrap();
        }
        engine.disable(Rules::SERVE);
        assert_eq!(engine.step().unwrap().fired, 0);
        engine.enable(Rules::SERVE);
        assert_eq!(engine.step().unwrap().fired, 1);
        engine.stats().work - before
    });
}

#[test]
fn twenty_eithers_are_not_multiplied_out() {
    macro_rules! eithers {
        ($($n:literal)*) => {
            rules! {
                struct Rules;
                rule all { Ask { key }, $(either { exists Bid { key, amount: Key($n) } } or { if key.0 > $n },)* => {} }
            }
        };
    }
    eithers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    let mut engine = Engine::new(Rules);
    engine.insert(ask(20, 0));
    engine.extend((0..20).map(|n| bid(20, n)));
    assert_eq!(engine.run().unwrap().fired, 1);
    assert!(engine.stats().work < 2000, "{:?}", engine.stats());
}

#[test]
fn twenty_eithers_may_each_use_a_value_from_the_one_before() {
    macro_rules! eithers {
        ($first:ident $last:ident: $($from:ident $to:ident,)*) => {
            rules! {
                #[derive(Default)]
                struct Steps(u32);
                rule collatz {
                    Code($first, _),
                    $(either { if $from % 2 == 0, let $to = $from / 2 } or { if $from % 2 == 1, let $to = 3 * $from + 1 },)*
                    => self.0 = $last
                }
            }
        };
    }
    eithers!(a u: a b, b c, c d, d e, e f, f g, g h, h i, i j, j k, k l, l m, m n, n o, o p, p q, q r, r s, s t, t u,);
    let mut engine = Engine::<Steps>::default();
    engine.insert(Code(27, ""));
    assert_eq!((engine.run().unwrap().fired, engine.state().0), (1, 274));
}
