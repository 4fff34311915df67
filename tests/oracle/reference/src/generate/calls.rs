//! Makes sequences of calls.

use super::dice::Dice;
use crate::call::{Call, Control, Pick, Sabotage, Switch, Trouble};
use crate::interpret::follows_each_cycle;
use crate::program::Program;
use crate::schema::Kind;

pub fn sequence(dice: &mut Dice, program: &Program, has_edit: bool) -> Vec<Call<Pick>> {
    let stated = |kind: &Kind| !matches!(kind, Kind::Reach | Kind::Aside);
    // A sequence that dwells on a few types fills their joins.
    let mut kinds = Vec::new();
    for kind in program.kinds.iter().copied().filter(stated) {
        let most = if program.concludes(kind) || kind == Kind::Flag { 2 } else { 5 };
        kinds.extend(std::iter::repeat_n(kind, 1 + dice.below(most)));
    }
    let timed = program.has_timers();
    let (opening, changing) = (dice.below(12), dice.pick(&[45, 60, 75]));
    let length = if dice.percent(8) { 150 } else { 40 };
    let call = |place| {
        let kind = dice.pick(&kinds);
        if place < opening {
            Call::Insert(dice.fact(kind))
        } else if dice.percent(changing) {
            change(dice, kind)
        } else {
            Call::Control(dice.retry(|dice| control(dice, program, timed)))
        }
    };
    let mut calls: Vec<_> = (0..opening + length).map(call).chain([Call::Control(Control::Agenda)]).collect();
    for _ in 0..if dice.percent(10) { 12 } else { 0 } {
        calls.insert(dice.below(calls.len()), Call::Control(Control::Restore));
    }
    // Only a clone shares reference data.
    for _ in 0..if program.reference.is_empty() { 0 } else { 8 } {
        calls.insert(dice.below(calls.len()), Call::Control(Control::Fork));
    }
    for _ in 0..if program.defers() { 8 } else { 0 } {
        calls.insert(
            dice.below(calls.len()),
            Call::Control(dice.pick(&[Control::Resume, Control::Resume, Control::GiveUp])),
        );
    }
    for _ in 0..if has_edit { 1 + dice.below(5) } else { 0 } {
        calls.insert(dice.below(calls.len()), Call::Control(Control::Upgrade));
    }
    // A rule is seldom enabled again by chance.
    for _ in 0..if dice.percent(30) { 4 } else { 0 } {
        let (rule, start) = (dice.below(program.rules.len()), dice.below(calls.len()));
        let end = calls.len().min(start + 1 + dice.below(12));
        for (place, on) in [(end, true), (start, false)].into_iter().filter(|_| !program.rules[rule].needs()) {
            calls.insert(place, Call::Control(Control::Switch(Switch::Rule(rule), on)));
        }
    }
    // Each held fact has a run of its own, which can be neither followed step by step nor resumed within its limit.
    let holds = timed && !follows_each_cycle(program) && dice.percent(30);
    for _ in 0..if holds { 12 } else { 0 } {
        let (place, kind) = (dice.below(calls.len()), dice.pick(&kinds));
        calls.insert(place, Call::InsertAt((place / 10 + dice.below(4)) as u64, dice.fact(kind)));
    }
    if dice.percent(40) {
        let sabotage = sabotage(dice, program);
        let sabotage = Sabotage { resumes: sabotage.resumes && !holds, ..sabotage };
        calls.insert(dice.below(30), Call::Control(Control::Sabotage(Some(sabotage))));
    }
    calls
}

fn sabotage(dice: &mut Dice, program: &Program) -> Sabotage {
    use Trouble::*;
    let resumes = dice.percent(70);
    let delay = dice.below(if resumes { 3 } else { 8 }) as u32;
    match dice.pick(&[Panic, Panic, Panic, Panic, Memory, Memory, Overflow]) {
        // Few rule sets can overflow, and a call gives them few chances.
        Memory | Overflow if program.can_overflow() => Sabotage { trouble: Overflow, delay: 0, resumes },
        Overflow => Sabotage { trouble: Panic, delay, resumes },
        trouble => Sabotage { trouble, delay, resumes },
    }
}

fn change(dice: &mut Dice, kind: Kind) -> Call<Pick> {
    let keys = if dice.percent(92) { (1 << kind.keys()) - 1 } else { 0 };
    let keep = keys | dice.below(256) as u8 & if dice.percent(70) { !0 } else { 0 };
    let pick = Pick { kind, place: dice.below(60), or_gone: dice.percent(6), keep };
    let mutable = !kind.is_set() || dice.percent(3);
    match dice.below(20) {
        0..4 if mutable => Call::Modify(pick, dice.fact(kind)),
        4..7 if mutable => Call::Replace(pick, dice.fact(kind)),
        7 if mutable => Call::Take(pick),
        7..12 => Call::Retract(pick),
        _ => Call::Insert(dice.fact(kind)),
    }
}

fn control(dice: &mut Dice, program: &Program, timed: bool) -> Option<Control> {
    if timed && dice.percent(25) {
        return Some(Control::Advance(dice.pick(&[0, 1, 1, 2, 2, 3])));
    }
    Some(match dice.below(50) {
        0..12 => Control::Run,
        12..17 => Control::RunFor(dice.pick(&[0, 2, 3, 5])),
        17..22 => Control::Step,
        22..25 => Control::Agenda,
        25..27 if !program.has_open_agenda() => Control::Fire(dice.below(8)),
        27..29 if !program.has_open_agenda() => Control::Skip(dice.below(8)),
        29..34 => Control::Focus(dice.any(0..program.groups())?),
        34..36 => {
            let switchable = |&index: &usize| !program.rules[index].needs();
            let rules = (0..program.rules.len()).filter(switchable).map(Switch::Rule);
            Control::Switch(dice.any(rules.chain((0..program.groups()).map(Switch::Group)))?, dice.percent(55))
        }
        36..41 => {
            let (query, asked) = dice.any(program.queries.iter().enumerate())?;
            let arguments = asked.parameters.iter().map(|ty| dice.value(*ty)).collect();
            let prove = program.must_prove(asked) || dice.percent(20);
            // The interpreter has no goals that outlast their query.
            (!prove || !program.defers()).then_some(Control::Ask { query, arguments, prove })?
        }
        41 => Control::Fork,
        42 if dice.percent(25) => Control::Reset,
        43 | 44 => Control::Failing(dice.percent(50)),
        45 | 46 => Control::Explain(dice.below(program.rules.len())),
        47 => Control::Watch,
        48 | 49 => Control::Restore,
        _ => return None,
    })
}
