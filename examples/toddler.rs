//! The same four rules, run forward from the facts and backward from a question. Then a ladder of
//! rules on which a backward search with no memory is lost.

use rete_runtime::{
    Engine, Error, Fact, FactId, Handle,
    explain::{Premise, Proof},
    rules,
};

macro_rules! propositions {
    ($($name:ident),*) => {$(
        #[derive(Fact, Debug)]
        #[fact(set)]
        struct $name;
    )*};
}
propositions!(Toddler, Infant, Male, Female, Child, Boy, Girl);

rules! {
    fragment children;

    rule toddlers_are_children { Toddler => infer Child }
    rule infants_are_children { Infant => infer Child }
    rule male_children_are_boys { Child, Male => infer Boy }
    rule female_children_are_girls { Child, Female => infer Girl }
}

rules! {
    struct Forward;
    include children;
}

rules! {
    #[derive(Default)]
    struct Backward { answer: Option<Handle<Girl>> }
    include children;
    backward Child;
    backward Boy;
    backward Girl;

    /// Only what this question needs is derived.
    rule is_it_a_girl { girl @ Girl => self.answer = Some(handle!(girl)) }
}

/// Stated facts are wave 0, and a conclusion comes one wave after the last of its premises.
fn wave(proof: &Proof) -> usize {
    proof.premises().iter().flat_map(Premise::facts).map(|premise| wave(premise) + 1).max().unwrap_or(0)
}

/// The facts that each wave adds.
fn closure() -> Result<Vec<Vec<String>>, Error> {
    let mut engine = Engine::new(Forward);
    let mut facts = vec![engine.insert(Toddler).into(), engine.insert(Female).into()];
    engine.run()?;
    facts.extend(engine.find::<Child>(&Child).map(FactId::from));
    facts.extend(engine.find::<Boy>(&Boy).map(FactId::from));
    facts.extend(engine.find::<Girl>(&Girl).map(FactId::from));
    let mut waves = Vec::new();
    for fact in facts {
        let proof = engine.why(fact)?;
        waves.resize_with(waves.len().max(wave(&proof) + 1), Vec::new);
        waves[wave(&proof)].push(proof.fact().to_string());
    }
    Ok(waves)
}

fn prove_girl() -> Result<Option<Proof>, Error> {
    let mut engine = Engine::new(Backward::default());
    engine.insert(Toddler);
    engine.insert(Female);
    engine.run()?;
    engine.state().answer.map(|girl| engine.why(girl)).transpose()
}

#[derive(Fact, Debug)]
#[fact(set)]
struct P {
    rung: u32,
}

#[derive(Fact, Debug)]
#[fact(set)]
struct Q {
    rung: u32,
}

rules! {
    struct Ladder;
    backward P { rung };
    backward Q { rung };

    rule p_from_p { if rung > 0, P { rung: == rung - 1 } => infer P { rung } }
    rule p_from_q { if rung > 0, Q { rung: == rung - 1 } => infer P { rung } }
    rule q_from_p { if rung > 0, P { rung: == rung - 1 } => infer Q { rung } }
    rule q_from_q { if rung > 0, Q { rung: == rung - 1 } => infer Q { rung } }

    query holds(rung: u32) -> bool { P { rung } }
}

/// Whether p holds at this height, and the steps of matching that it took to find out. Each goal is solved once.
fn climb(height: u32, base: Option<Q>) -> Result<(bool, u64), Error> {
    let mut engine = Engine::new(Ladder);
    engine.extend(base);
    Ok((engine.prove().holds(height)?, engine.stats().work))
}

/// How many goals plain depth-first search tries before it gives up on either proposition of a rung.
fn depth_first(rung: u32) -> u64 {
    if rung == 0 { 1 } else { 1 + depth_first(rung - 1) + depth_first(rung - 1) }
}

fn main() -> Result<(), Error> {
    for (wave, facts) in closure()?.iter().enumerate() {
        println!("wave {wave}: {}", facts.join(", "));
    }
    match prove_girl()? {
        Some(proof) => println!("\n{proof}"),
        None => println!("\nGirl does not follow."),
    }
    println!("\nheight  holds  steps here  depth-first");
    for height in [10, 20, 1_000, 10_000] {
        let (holds, work) = climb(height, None)?;
        let plain = if height <= 20 { depth_first(height).to_string() } else { format!("over 2^{height}") };
        println!("{height:>6}  {holds:<5}  {work:>10}  {plain}");
    }
    let (holds, _) = climb(10_000, Some(Q { rung: 0 }))?;
    println!("With q0 stated, p10000 is {holds}.");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closure_adds_child_and_then_girl() -> Result<(), Error> {
        assert_eq!(closure()?, [&["Toddler", "Female"][..], &["Child"], &["Girl"]]);
        Ok(())
    }

    #[test]
    fn girl_is_proved_backward() -> Result<(), Error> {
        let proof = prove_girl()?.unwrap();
        let steps: Vec<_> = proof.steps().map(|step| (step.fact().text.as_str(), wave(step))).collect();
        assert_eq!(steps, [("Girl", 2), ("Child", 1), ("Toddler", 0), ("Female", 0)]);
        assert!(proof.to_string().starts_with("Girl: inferred by `female_children_are_girls`"), "{proof}");
        Ok(())
    }

    #[test]
    fn the_ladder_is_refuted_in_linear_work() -> Result<(), Error> {
        let ((low_holds, low), (high_holds, high)) = (climb(1_000, None)?, climb(10_000, None)?);
        assert!(!low_holds && !high_holds);
        assert!((9 * low..11 * low).contains(&high), "{low} steps at 1,000 and {high} at 10,000");
        assert!(climb(1_000, Some(Q { rung: 0 }))?.0);
        assert_eq!(depth_first(20), (1 << 21) - 1);
        Ok(())
    }
}
