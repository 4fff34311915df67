//! `why` gives a finite proof down to stated facts.

use fastrand::Rng;
use rete_runtime::{
    Engine, ErrorKind, Fact, FactId,
    explain::{Premise, Proof, Reason},
    rules,
};

use crate::{assert_prints, unplaced};

#[derive(Fact, Debug)]
struct Start(u32);
#[derive(Fact, Debug)]
struct Edge(u32, u32);
#[derive(Fact, Debug)]
struct Closed(u32);
#[derive(Fact, Debug)]
#[fact(set)]
struct Reached(u32);
#[derive(Fact, Debug)]
#[fact(set)]
struct Both(u32, u32);

const START_LINE: u32 = line!() + 3;
rules! {
    struct Flood;
    rule start { Start(node) => infer Reached(node) }
    rule spread { Reached(a), Edge(a, b), not Closed(b) => infer Reached(b) }
    rule both { Reached(a), Reached(b) if b == a + 100 => infer Both(a, b) }
}

fn why_reached(engine: &mut Engine<Flood>, node: u32) -> Proof {
    engine.run().unwrap();
    engine.why(engine.find::<Reached>(&Reached(node)).unwrap()).unwrap()
}

#[test]
fn a_proof_is_data() {
    let mut engine = Engine::new(Flood);
    let start = engine.insert(Start(1));
    let proof = why_reached(&mut engine, 1);
    let (Reason::Inferred(rule), [Premise::Fact(premise)]) = (proof.reason(), proof.premises()) else {
        panic!("{proof}")
    };
    assert_eq!((rule.name, rule.file, rule.line), ("start", file!(), START_LINE));
    assert_eq!((premise.fact().id, premise.reason()), (FactId::from(start), Reason::Stated));
    assert_eq!(
        proof.to_string(),
        format!("Reached(1): inferred by `start` ({}:{START_LINE})\n└─ Start(1): stated", file!())
    );
}

#[test]
fn a_proof_in_a_cycle_ends_at_stated_facts_and_shows_absences() {
    let mut engine = Engine::new(Flood);
    engine.extend([Edge(1, 2), Edge(2, 1)]);
    let start = engine.insert(Start(1));
    engine.run().unwrap();
    engine.replace(start, Start(2)).unwrap();
    assert_prints(
        why_reached(&mut engine, 1),
        "
        Reached(1): inferred by `spread`
        ├─ Reached(2): inferred by `start`
        │  └─ Start(2): stated
        ├─ Edge(2, 1): stated
        └─ not Closed(b): holds",
    );
    engine.insert(Reached(1));
    assert_eq!(why_reached(&mut engine, 1).to_string(), "Reached(1): stated");
}

#[test]
fn a_shared_premise_is_proved_once() {
    let mut engine = Engine::new(Flood);
    engine.insert(Start(1));
    engine.insert(Edge(1, 101));
    engine.run().unwrap();
    let proof = engine.why(engine.find::<Both>(&Both(1, 101)).unwrap()).unwrap();
    assert_eq!(proof.steps().count(), 5);
    assert_prints(
        proof,
        "
        Both(1, 101): inferred by `both`
        ├─ Reached(1): inferred by `start`
        │  └─ Start(1): stated
        └─ Reached(101): inferred by `spread`
           ├─ Reached(1): inferred by `start`, see above
           ├─ Edge(1, 101): stated
           └─ not Closed(b): holds",
    );
}

#[test]
fn a_deep_proof_goes_on_in_another_tree() {
    let mut engine = Engine::new(Flood);
    engine.insert(Start(0));
    engine.extend((0..13).map(|node| Edge(node, node + 1)));
    let text = unplaced(why_reached(&mut engine, 13));
    let (first, second) = text.split_once("\n\n").unwrap();
    assert!(first.contains("Reached(1): inferred by `spread`, see below"), "{text}");
    assert!(second.starts_with("Reached(1): inferred by `spread`\n├─ Reached(0)"), "{text}");
}

#[test]
fn after_any_changes_each_step_of_each_proof_is_sound() {
    let (mut engine, mut dice, mut edges) = (Engine::new(Flood), Rng::with_seed(4), Vec::new());
    let start = engine.insert(Start(0));
    for _ in 0..300 {
        match dice.usize(..30) {
            at if at < edges.len() => engine.retract(edges.swap_remove(at)).unwrap(),
            27.. => engine.replace(start, Start(dice.u32(..7))).unwrap(),
            _ => edges.push(engine.insert(Edge(dice.u32(..7), dice.u32(..7)))),
        }
        engine.run().unwrap();
        for node in engine.facts::<Reached>().map(|reached| reached.0).collect::<Vec<_>>() {
            let (mut proof, mut node) = (why_reached(&mut engine, node), node);
            while let [Premise::Fact(earlier), Premise::Fact(edge), _] = proof.premises() {
                let (_, edge) = engine.entries::<Edge>().find(|&(id, _)| edge.fact().id == FactId::from(id)).unwrap();
                assert_eq!((edge.1, &earlier.fact().text), (node, &format!("Reached({})", edge.0)));
                (proof, node) = (earlier.clone(), edge.0);
            }
            assert_eq!(proof.premises()[0].facts()[0].fact().text, format!("Start({node})"));
        }
    }
}

#[test]
fn a_fact_that_is_gone_has_no_proof() {
    let mut engine = Engine::new(Flood);
    let start = engine.insert(Start(1));
    engine.run().unwrap();
    let reached = engine.find::<Reached>(&Reached(1)).unwrap();
    engine.retract(start).unwrap();
    assert!(matches!(engine.why(reached).unwrap_err().kind(), ErrorKind::StaleHandle(_)));
    assert!(Engine::new(Flood).why(start).is_err());
}

#[derive(Fact, Debug)]
struct Sale(u32, u64);
#[derive(Fact, Debug)]
#[fact(set)]
struct Big(u32);
#[derive(Fact, Debug)]
#[fact(set)]
struct Award(&'static str);

rules! {
    struct Awards;
    rule big { Sale(shop, >= 100) => infer Big(shop) }
    rule turnover { let total: u64 = sum(amount) over Sale(shop, amount) by shop, if total > 150 => infer Award("turnover") }
    rule record { highest(amount) over Sale(_, amount) => infer Award("record") }
    rule variety { let n = count_distinct(shop) over Sale(shop, _), if n > 1 => infer Award("variety") }
    rule starter { Start(shop), exists Big(shop) => infer Award("starter") }
    rule linked { exists { Edge(_, shop), exists Big(shop) } => infer Award("linked") }
    rule tidy { Start(shop), either { Closed(shop) } or { forall { Sale(shop, n) => if n > 1 }, after 0 } => infer Award("tidy") }
}

fn why_award(sales: impl IntoIterator<Item = Sale>, name: &'static str) -> Proof {
    let mut engine = Engine::new(Awards);
    engine.extend(sales);
    engine.insert(Start(1));
    engine.insert(Edge(0, 1));
    engine.run().unwrap();
    engine.why(engine.find::<Award>(&Award(name)).unwrap()).unwrap()
}

const SALES: [Sale; 3] = [Sale(1, 60), Sale(2, 20), Sale(1, 100)];

#[test]
fn an_aggregate_shows_its_value_and_its_facts() {
    assert_prints(
        why_award(SALES, "turnover"),
        r#"
        Award("turnover"): inferred by `turnover`
        └─ let total: u64 = sum(amount) over Sale(shop, amount) by shop: gives 160
           ├─ Sale(1, 60): stated
           └─ Sale(1, 100): stated"#,
    );
    assert_prints(
        why_award(SALES, "record"),
        r#"
        Award("record"): inferred by `record`
        └─ highest(amount) over Sale(_, amount): holds
           └─ Sale(1, 100): stated"#,
    );
    assert_prints(
        why_award(SALES, "variety"),
        r#"
        Award("variety"): inferred by `variety`
        └─ let n = count_distinct(shop) over Sale(shop, _): gives 2
           ├─ Sale(1, 60): stated
           └─ Sale(2, 20): stated"#,
    );
}

#[test]
fn a_large_aggregate_prints_in_full_only_on_request() {
    let proof = why_award((0..50).map(|_| Sale(1, 10)), "turnover");
    assert_eq!(proof.premises()[0].facts().len(), 50);
    assert!(proof.to_string().ends_with("├─ Sale(1, 10): stated\n   └─ and 40 more"), "{proof}");
    assert_eq!(format!("{proof:#}").lines().count(), 52);
}

#[test]
fn an_exists_is_proved_by_one_match() {
    assert_prints(
        why_award(SALES, "starter"),
        r#"
        Award("starter"): inferred by `starter`
        ├─ Start(1): stated
        └─ exists Big(shop): holds
           └─ Big(1): inferred by `big`
              └─ Sale(1, 100): stated"#,
    );
    assert_prints(
        why_award(SALES, "linked"),
        r#"
        Award("linked"): inferred by `linked`
        └─ exists { Edge(_, shop), exists Big(shop) }: holds
           ├─ Edge(0, 1): stated
           └─ Big(1): inferred by `big`
              └─ Sale(1, 100): stated"#,
    );
}

#[test]
fn an_either_shows_the_branch_that_holds() {
    assert_prints(
        why_award(SALES, "tidy"),
        r#"
        Award("tidy"): inferred by `tidy`
        ├─ Start(1): stated
        ├─ forall { Sale(shop, n) => if n > 1 }: holds
        └─ after 0: holds"#,
    );
}

#[derive(Fact)]
struct Opaque;
#[derive(Fact)]
struct Note(&'static str);

impl std::fmt::Debug for Note {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

#[test]
fn a_fact_prints_on_one_line_with_or_without_debug() {
    rules! {
        struct Notes;
        facts Opaque, Note;
    }
    let mut engine = Engine::new(Notes);
    let (opaque, note) = (engine.insert(Opaque), engine.insert(Note("two\nlines")));
    assert_eq!(engine.why(opaque).unwrap().to_string(), "Opaque#1: stated");
    assert_eq!(engine.why(note).unwrap().to_string(), r"two\nlines: stated");
}
