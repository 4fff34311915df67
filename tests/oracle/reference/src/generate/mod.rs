//! Makes valid rule sets, and calls on them, from a seed.

mod actions;
mod calls;
mod conditions;
mod dice;
mod edits;
mod goals;
mod patterns;
mod rule_set;
mod scope;

use self::dice::Dice;
use self::rule_set::{Composer, Theme};
use crate::call::{Call, Pick};
use crate::program::{Criterion, Program};

/// The seed of the test command.
pub const DEFAULT_SEED: u64 = 1;

/// How many rule sets the test command makes. The last of each so many are flat.
pub const SETS: usize = 280;
const FLAT_SETS: usize = 80;

/// One generated rule set.
pub struct Case {
    /// What the interpreter runs.
    pub program: Program,
    /// What is compiled: the program, and perhaps another that must behave just as it does.
    pub builds: Vec<Program>,
    /// Another version, to which snapshots go and from which they come back.
    pub edited: Option<Program>,
}

/// Themes and strategies take turns. The lengths of their lists are coprime, so that all pairs meet.
const THEMES: [Theme; 14] = {
    use Theme::*;
    [
        Actions, Inference, Steering, Recursion, Time, Actions, Backward, Actions, Need, Time, Groups, Ranges,
        Recursion, Ranges,
    ]
};

const FIRST_CRITERIA: [Option<Criterion>; 13] = {
    use Criterion::*;
    [
        None,
        Some(Recency),
        Some(Depth),
        Some(Mea),
        None,
        Some(Specificity),
        Some(Breadth),
        Some(Lex),
        Some(LeastUsed),
        None,
        Some(Random),
        Some(Simplicity),
        Some(Order),
    ]
};

/// Flat rules are the ones that are matched lazily, which `depth` makes hardest.
const FLAT_CRITERIA: [Option<Criterion>; 5] =
    [None, Some(Criterion::Depth), None, Some(Criterion::Depth), Some(Criterion::Recency)];

/// The rule set with this number, which is the same however many others are made.
pub fn case(seed: u64, number: usize) -> Case {
    let mut dice = Dice::new(&[seed, number as u64]);
    let flat = number % SETS >= SETS - FLAT_SETS;
    let criteria = if flat { &FLAT_CRITERIA[..] } else { &FIRST_CRITERIA };
    let first = criteria[number % criteria.len()];
    let chained = first.is_some() && dice.percent(50);
    let last = dice.pick(&FIRST_CRITERIA).filter(|_| chained);
    let theme = if flat { Theme::Flat } else { THEMES[number % THEMES.len()] };
    let theme = match theme {
        Theme::Need if number.is_multiple_of(3) => Theme::Deferral,
        Theme::Actions if number % 3 == 1 => Theme::Failures,
        Theme::Recursion | Theme::Inference if number % 4 == 1 => Theme::Best,
        _ => theme,
    };
    let (program, unrelated) = Composer::new(dice, theme, first, last).compose();
    let mut builds = vec![program.clone()];
    let mut twin = program.clone();
    match if flat { [0, 2, 1, 2][number % 4] } else { number % 9 } {
        0 => twin.unoptimised = true,
        // One that shares a `?` would go on failing when the others are disabled.
        4 if theme != Theme::Failures => {
            twin.kinds.extend(unrelated.heads().iter().map(|head| head.shape.kind));
            twin.rules.push(unrelated);
        }
        // Under `random` a firing has to be told by its log, and a goal may not follow a negation of its own type.
        2 | 7 if !program.is_random() && program.backward.is_none() => {
            return Case { edited: Some(program.edited()), program, builds };
        }
        _ => return Case { program, builds, edited: None },
    }
    builds.push(twin);
    Case { program, builds, edited: None }
}

/// The call sequence with this number, for the rule set with that one.
pub fn calls(seed: u64, place: usize, number: usize, case: &Case) -> Vec<Call<Pick>> {
    calls::sequence(&mut Dice::new(&[seed, place as u64, number as u64]), &case.program, case.edited.is_some())
}
