//! The rules of Miss Manners: a depth-first search that adds one guest at a time to a row.

use rete_runtime::{Engine, Error, Fact, Limits, rules};

use super::party::{Party, Sex};

/// One hobby of one guest.
#[derive(Fact)]
struct Guest {
    name: u32,
    sex: Sex,
    hobby: u32,
}

#[derive(Fact)]
struct Table {
    seats: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Start,
    Extend,
    Copy,
    Check,
    Report,
}

#[derive(Fact)]
struct Phase {
    is: Step,
}

#[derive(Fact)]
struct NextId {
    id: u32,
}

/// A partial seating: its parent's, and then `last`.
#[derive(Fact)]
struct Row {
    id: u32,
    parent: u32,
    length: u32,
    last: u32,
    copied: bool,
}

#[derive(Fact)]
struct Seat {
    row: u32,
    name: u32,
    number: u32,
}

/// A way to extend a row that the search has already taken.
#[derive(Fact)]
struct Tried {
    row: u32,
    name: u32,
    hobby: u32,
}

#[derive(Fact)]
struct Seated {
    number: u32,
    name: u32,
}

rules! {
    /// Preferring the newest facts is what makes the search depth first.
    #[strategy(lex)]
    pub struct Manners;

    rule seat_first {
        phase @ Phase { is: Step::Start },
        Guest { name },
        next @ NextId { id: new },
        => {
            insert!(Row { id: new, parent: 0, length: 1, last: name, copied: true });
            insert!(Seat { row: new, name, number: 1 });
            modify!(next { id: new + 1 });
            modify!(phase { is: Step::Extend });
        }
    }

    rule extend_row {
        phase @ Phase { is: Step::Extend },
        Row { id: row, length, last, copied: true },
        Guest { name: last, sex, hobby },
        Guest { name, sex: != sex, hobby },
        next @ NextId { id: new },
        not Seat { row, name },
        not Tried { row, name, hobby },
        => {
            insert!(Row { id: new, parent: row, length: length + 1, last: name, copied: false });
            insert!(Seat { row: new, name, number: length + 1 });
            insert!(Tried { row, name, hobby });
            modify!(next { id: new + 1 });
            modify!(phase { is: Step::Copy });
        }
    }

    rule copy_seat {
        Phase { is: Step::Copy },
        Row { id: row, parent, copied: false },
        Seat { row: parent, name, number },
        not Seat { row, name },
        => insert!(Seat { row, name, number })
    }

    rule finish_copy {
        phase @ Phase { is: Step::Copy },
        row @ Row { copied: false },
        => {
            modify!(row { copied: true });
            modify!(phase { is: Step::Check });
        }
    }

    rule table_full {
        phase @ Phase { is: Step::Check },
        Table { seats },
        Row { length: seats },
        => modify!(phase { is: Step::Report })
    }

    rule keep_going {
        phase @ Phase { is: Step::Check },
        => modify!(phase { is: Step::Extend })
    }

    rule report_seat {
        Phase { is: Step::Report },
        Row { id: row, length: seats },
        Table { seats },
        seat @ Seat { row, name, number },
        => {
            retract!(seat);
            insert!(Seated { number, name });
        }
    }

    rule stop {
        Phase { is: Step::Report },
        => halt!()
    }
}

/// The firings after which to give up. Without backtracking a search takes about guests² / 2. With it, it may take
/// for ever.
pub fn patience(party: &Party) -> u64 {
    1_000_000 + (party.people.len() as u64).pow(2)
}

/// Searches for a seating that begins with the last guest, and gives the number of firings.
pub fn search(engine: &mut Engine<Manners>, party: &Party, limit: u64) -> Result<u64, Error> {
    let seats = party.people.len() as u32;
    engine.set_limits(Limits { firings: limit, ..Limits::default() });
    for (name, person) in (0..).zip(&party.people) {
        let sex = person.sex;
        for &hobby in &person.hobbies {
            engine.insert(Guest { name, sex, hobby });
        }
    }
    engine.insert(Table { seats });
    engine.insert(NextId { id: 1 });
    engine.insert(Phase { is: Step::Start });
    Ok(engine.run()?.fired)
}

/// The guests from the first seat to the last, as places in the party's list.
pub fn seating(engine: &Engine<Manners>) -> Vec<usize> {
    let mut seated: Vec<_> = engine.facts::<Seated>().collect();
    seated.sort_by_key(|seated| seated.number);
    seated.iter().map(|seated| seated.name as usize).collect()
}
