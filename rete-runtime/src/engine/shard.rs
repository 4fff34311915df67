//! An engine as one worker among several. Only `rete-timely` makes it one.

use super::Engine;
use crate::{
    ErrorKind, Fact, Handle, Knows, RuleSet,
    action::Log,
    memory::{Generated, Has, Memory},
    network::{Candidate, Network},
    shard::Share,
};

/// From now on, makes it an error for an action to leave its key or to change reference data.
/// Gives the type of a fact that is here already and is another worker's, if there is one.
pub fn keep_to<R: RuleSet>(engine: &mut Engine<R>, share: Share) -> Option<&'static str> {
    engine.keeps_to_keys = true;
    let Engine { network, memory, .. } = engine;
    let has_stray = |&ty: &u32| {
        let slots = network.fact_tokens(ty).map(|fact| network.handle_of(fact).slot);
        slots.filter_map(|slot| (R::Memory::TYPES[ty as usize].keys.stored)(memory, slot)).any(|key| !share.holds(key))
    };
    (0..R::Memory::TYPES.len() as u32).find(has_stray).map(|ty| network.program.plan.types[ty as usize].name)
}

/// The fact that has the same key as this one, or is the same set fact.
pub fn find_like<R: Knows<T>, T: Fact>(engine: &Engine<R>, fact: &T) -> Option<Handle<T>> {
    engine.visible(engine.memory.store().locate(fact).1?)
}

/// The rule that the last panic came from, if that can be told.
pub fn rule_at_fault<R: RuleSet>(engine: &mut Engine<R>) -> Option<&'static str> {
    let network = &mut engine.network;
    network.start();
    // An action that panicked is still the next to fire.
    let rule = if network.is_interrupted() { network.busy_rule() } else { network.select().map(Candidate::rule) };
    rule.map(|rule| network.rule(rule).name)
}

/// Checks that all facts that an action changes have the key of its match, before and after.
pub(super) fn check_keys<M: Memory>(
    chosen: Candidate,
    log: &Log,
    (mut code, staged, network): (Generated<'_, M>, &mut M::Staged, &Network),
) -> Result<(), ErrorKind> {
    if log.changes.is_empty() {
        return Ok(());
    }
    let key_of = |memory: &M, fact: u32| {
        (M::TYPES[network.type_of(fact) as usize].keys.stored)(memory, network.handle_of(fact).slot)
    };
    let own = network
        .find_in_match(chosen, |fact| key_of(code.memory, fact))
        .or_else(|| network.facts_behind(&mut code, chosen).into_iter().find_map(|fact| key_of(code.memory, fact)));
    for change in &log.changes {
        let (ty, name) = (change.ty, network.program.plan.types[change.ty as usize].name);
        let before = change.slot.map(|slot| (M::TYPES[ty as usize].keys.stored)(code.memory, slot));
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
