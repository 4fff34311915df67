//! An engine as one worker among several. Only `rete-timely` makes it one.

use super::Engine;
use crate::{
    ErrorKind, Fact, Handle, Knows, RuleSet,
    action::Log,
    aggregate::Values,
    joins::Joins,
    matcher::{Agenda, Candidate, FactRef, Facts, Ground, Inspect, Matcher, Matching, oldest_first},
    memory::{Generated, Has, Memory},
    shard::Share,
};

/// From now on, makes it an error for an action to leave its key or to change reference data.
/// Gives the type of a fact that is here already and is another worker's, if there is one.
pub fn keep_to<R: RuleSet>(engine: &mut Engine<R>, share: Share) -> Option<&'static str> {
    engine.keeps_to_keys = true;
    let Engine { matcher, memory, .. } = engine;
    let has_stray = |&ty: &u32| {
        let slots = oldest_first(matcher, ty).map(|(fact, _)| fact.slot);
        slots.filter_map(|slot| (R::Memory::TYPES[ty as usize].keys.stored)(memory, slot)).any(|key| !share.holds(key))
    };
    (0..R::Memory::TYPES.len() as u32).find(has_stray).map(|ty| matcher.plan().types[ty as usize].name)
}

/// The fact that has the same key as this one, or is the same set fact.
pub fn find_like<R: Knows<T>, T: Fact>(engine: &Engine<R>, fact: &T) -> Option<Handle<T>> {
    engine.visible(engine.memory.store().locate(fact).1?)
}

/// The rule that the last panic came from, if that can be told.
pub fn rule_at_fault<R: RuleSet>(engine: &mut Engine<R>) -> Option<&'static str> {
    let matcher = &mut engine.matcher;

    // An action that panicked is still the next to fire.
    let rule = if matcher.is_interrupted() { matcher.busy_rule() } else { matcher.select().map(|next| next.rule) };
    rule.map(|rule| matcher.plan().rule(rule).name)
}

/// Checks that all facts that an action changes have the key of its match, before and after.
pub(super) fn check_keys<M: Memory>(
    chosen: Candidate,
    log: &Log,
    (memory, values, staged, matcher): (&mut M, &mut Values, &mut M::Staged, &mut Joins),
) -> Result<(), ErrorKind> {
    if log.changes.is_empty() {
        return Ok(());
    }
    let key_of = |memory: &M, fact: FactRef| (M::TYPES[fact.ty as usize].keys.stored)(memory, fact.slot);
    let own = matcher.matched_facts(chosen).into_iter().find_map(|fact| key_of(memory, fact)).or_else(|| {
        let grounds = matcher.grounds_of_match(Generated { memory, values }, chosen, 1);
        grounds.iter().flat_map(Ground::facts).find_map(|&fact| key_of(memory, fact))
    });
    for change in &log.changes {
        let (ty, name) = (change.ty, matcher.plan().types[change.ty as usize].name);
        let before = change.slot.map(|slot| (M::TYPES[ty as usize].keys.stored)(memory, slot));
        let after = change.value.map(|value| (M::TYPES[ty as usize].keys.staged)(staged, value));
        for key in before.into_iter().chain(after) {
            let key = key.ok_or(ErrorKind::ReferenceChanged(name))?;
            let is_overwritten = after.is_none() && change.fields.values & key.field != 0;
            if is_overwritten || own.is_none_or(|own| own.hash != key.hash) {
                return Err(ErrorKind::LeftKey(name));
            }
        }
    }
    Ok(())
}
