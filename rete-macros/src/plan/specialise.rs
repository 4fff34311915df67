//! Decides which joins have their lookups and tests compiled into their loops.
//!
//! That is fastest, but each such loop adds to the build. Other joins find theirs in the plan, so all of one shape share
//! their loops.

use std::{collections::HashMap, mem};

use super::{Alpha, Input, Join, Joins, Lookup, Node, Probe, Trigger};
use crate::check::hash_of;

/// How many loops of a rule set are specialised. They take a few seconds to optimise.
const MOST_SPECIALISED: usize = 256;

/// Settles the loops of each join, once the indexes are settled. The first joins in firing order are specialised.
pub fn specialise(Joins { alphas, nodes, triggers, lookups, .. }: &mut Joins, optimised: bool) {
    let (planned, mut known, mut room) =
        (mem::take(triggers), HashMap::new(), if optimised { MOST_SPECIALISED } else { 0 });
    for join in nodes.iter_mut().flat_map(Node::joins_mut) {
        let (plain, rule) = &planned[join.trigger as usize];
        let special = specialised(plain.clone(), join, alphas);
        let loops = if known.contains_key(&hash_of(&special)) { 0 } else { special.nests.iter().flatten().count() };
        let trigger = match room.checked_sub(loops).filter(|_| !join.is_spare) {
            Some(left) => {
                room = left;
                special
            }
            None => generalised(plain.clone(), join),
        };
        for lookup in trigger.nests.iter().flatten().filter_map(|each| each.lookup.as_ref()) {
            if !lookups.contains(lookup) {
                lookups.push(lookup.clone());
            }
        }
        join.trigger = *known.entry(hash_of(&trigger)).or_insert_with(|| {
            triggers.push((trigger, *rule));
            triggers.len() as u32 - 1
        });
    }
}

fn specialised(mut trigger: Trigger, join: &Join, alphas: &[Alpha]) -> Trigger {
    for each in trigger.nests.iter_mut().flatten() {
        each.lookup = each.probe.and_then(|probe| lookup(&join.probes[probe as usize], alphas));
    }
    trigger
}

/// None unless it looks facts up by a key.
fn lookup(probe: &Probe, alphas: &[Alpha]) -> Option<Lookup> {
    let &Probe { input: Input::Alpha(alpha), index, key: Some(key), shortcut, ref fallback, .. } = probe else {
        return None;
    };
    let pairs = fallback.iter().flat_map(|(_, pairs)| pairs).copied().collect();
    let Alpha { ty, test, is_inferable, may_be_barred, .. } = alphas[alpha as usize];
    Some(Lookup { ty, takes_any: test.is_none() && !is_inferable && !may_be_barred, index, key, shortcut, pairs })
}

/// Moves the tests of some loops into their join's table, and forgets the types of their facts.
fn generalised(mut trigger: Trigger, join: &mut Join) -> Trigger {
    for test in trigger.nests.iter_mut().flatten().flat_map(|each| &mut each.tests).chain(&mut trigger.tests) {
        let known = join.tests.iter().position(|other| other == test);
        let place = known.unwrap_or(join.tests.len()) as u32;
        join.tests.extend(Some(mem::replace(test, place)).filter(|_| known.is_none()));
    }
    trigger.inputs.iter_mut().for_each(|(_, types)| types.fill(None));
    Trigger { is_specialised: false, ..trigger }
}
