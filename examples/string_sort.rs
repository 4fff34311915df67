//! A production system that sorts a string: the agenda is the conflict set, and the first rule written wins.

use rete_runtime::{Engine, Error, Fact, rules};

#[derive(Fact, Debug)]
struct Cell {
    at: usize,
    letter: char,
}

rules! {
    struct Sort;

    rule ba_to_ab {
        left @ Cell { at, letter: 'b' },
        right @ Cell { at: == at + 1, letter: 'a' },
        => { modify!(left { letter: 'a' }); modify!(right { letter: 'b' }); }
    }

    rule ca_to_ac {
        left @ Cell { at, letter: 'c' },
        right @ Cell { at: == at + 1, letter: 'a' },
        => { modify!(left { letter: 'a' }); modify!(right { letter: 'c' }); }
    }

    rule cb_to_bc {
        left @ Cell { at, letter: 'c' },
        right @ Cell { at: == at + 1, letter: 'b' },
        => { modify!(left { letter: 'b' }); modify!(right { letter: 'c' }); }
    }
}

const RULES: [&str; 3] = [Sort::BA_TO_AB.name(), Sort::CA_TO_AC.name(), Sort::CB_TO_BC.name()];

/// Each string on the way, with the numbers of the rules that match it. The first of those fires.
fn sort(text: &str) -> Result<Vec<(String, Vec<usize>)>, Error> {
    let mut engine = Engine::new(Sort);
    engine.extend(text.chars().enumerate().map(|(at, letter)| Cell { at, letter }));
    let mut steps = Vec::new();
    loop {
        let agenda = engine.agenda()?;
        let numbers = agenda.iter().filter_map(|each| Some(RULES.iter().position(|&rule| rule == each.rule())? + 1));
        let mut conflict_set: Vec<usize> = numbers.collect();
        conflict_set.dedup();
        steps.push((engine.facts::<Cell>().map(|cell| cell.letter).collect(), conflict_set));
        if engine.step()?.fired == 0 {
            return Ok(steps);
        }
    }
}

fn main() -> Result<(), Error> {
    println!("string  conflict set  fires");
    for (text, conflict_set) in sort("cbaca")? {
        let fires = conflict_set.first().map_or("nothing".to_owned(), |&rule| format!("{rule} ({})", RULES[rule - 1]));
        println!("{text:<8}{:<14}{fires}", format!("{conflict_set:?}"));
    }
    Ok(())
}

#[test]
fn cbaca_is_sorted_by_rules_1_2_2_1_2_3() -> Result<(), Error> {
    let (strings, conflict_sets): (Vec<_>, Vec<_>) = sort("cbaca")?.into_iter().unzip();
    assert_eq!(strings, ["cbaca", "cabca", "acbca", "acbac", "acabc", "aacbc", "aabcc"]);
    assert_eq!(conflict_sets, [&[1, 2, 3][..], &[2], &[2, 3], &[1, 3], &[2], &[3], &[]]);
    Ok(())
}
