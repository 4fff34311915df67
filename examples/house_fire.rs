//! Two ways to say what matters most: a meta-rule about other rules, and a ranking of objects used as salience.

use rete_runtime::{Engine, Error, Fact, rules};

#[derive(Fact, Debug)]
struct Fire;

#[derive(Fact, Debug)]
struct Light {
    on: bool,
}

#[derive(Fact, Debug)]
struct Child {
    inside: bool,
}

rules! {
    #[derive(Default)]
    struct Leaving { done: Vec<&'static str> }

    rule switch_off {
        light @ Light { on: true },
        => { modify!(light { on: false }); self.done.push("switch off the light"); }
    }

    rule take_along {
        child @ Child { inside: true },
        => { modify!(child { inside: false }); self.done.push("take the child out"); }
    }

    /// This names no rule, so it also covers those that are written later.
    rule children_first { Fire => prefer rules mentioning Child by 10 }
}

fn leave_the_house(on_fire: bool) -> Result<Vec<&'static str>, Error> {
    let mut engine = Engine::new(Leaving::default());
    engine.insert(Light { on: true });
    engine.insert(Child { inside: true });
    engine.extend(on_fire.then_some(Fire));
    engine.run()?;
    Ok(engine.into_state().done)
}

#[derive(Fact, Debug)]
struct Noticed(&'static str);

#[derive(Fact, Debug)]
struct Rank {
    object: &'static str,
    rank: i64,
}

rules! {
    #[derive(Default)]
    struct Attention { order: Vec<&'static str> }

    #[salience(rank)]
    rule attend { Noticed(object), Rank { object, rank } => self.order.push(object) }
}

/// Those of the objects that have a rank, the highest first.
fn by_rank(objects: impl IntoIterator<Item = &'static str>) -> Result<Vec<&'static str>, Error> {
    let ranks = [("light", 1), ("child", 10), ("I", 0), ("everybody", 2)];
    let mut engine = Engine::new(Attention::default());
    engine.extend(ranks.map(|(object, rank)| Rank { object, rank }));
    engine.extend(objects.into_iter().map(Noticed));
    engine.run()?;
    Ok(engine.into_state().order)
}

const SENTENCE: &str = "I know everybody laughs at me";

fn main() -> Result<(), Error> {
    println!("On any day:  {}", leave_the_house(false)?.join(", then "));
    println!("In a fire:   {}", leave_the_house(true)?.join(", then "));
    println!("By rank:     {}", by_rank(["light", "child"])?.join(", then "));
    println!("Keywords of {SENTENCE:?}: {}", by_rank(SENTENCE.split(' '))?.join(", then "));
    Ok(())
}

#[test]
fn the_meta_rule_puts_the_child_first_only_in_a_fire() -> Result<(), Error> {
    assert_eq!(leave_the_house(false)?, ["switch off the light", "take the child out"]);
    assert_eq!(leave_the_house(true)?, ["take the child out", "switch off the light"]);
    Ok(())
}

#[test]
fn the_ranking_picks_the_child_and_everybody() -> Result<(), Error> {
    assert_eq!(by_rank(["light", "child"])?, ["child", "light"]);
    assert_eq!(by_rank(SENTENCE.split(' '))?, ["everybody", "I"]);
    Ok(())
}
