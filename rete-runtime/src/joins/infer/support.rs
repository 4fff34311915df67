//! Gives inferred facts their supports, and withdraws those that have none. None of it runs user code.

use alloc::{collections::BTreeSet, vec::Vec};
use core::{hint, mem};

use super::{
    best,
    standing::{BEATEN, SILENCED, STATED, SUPPORTED, Standing, UNBORN, WITHDRAWN},
};
use crate::{
    joins::{
        Fields, Full, Joins, agenda, alpha,
        memory::are_unchanged,
        program::Column,
        store::{Derivation, NONE, State, Tick, Watcher, ones},
        watch,
    },
    matcher::{FactRef, Facts},
    plan::{Inference, NodeId},
};

/// The fewest cache misses that are worth overlapping.
pub(super) const WORTH_READING_AHEAD: usize = 4;

#[inline]
pub(super) fn derivation(joins: &Joins, id: u32) -> Option<Derivation<'_>> {
    joins.inferences.derivations.get(id, |node| joins.program.node(node).shape.cells)
}

/// How the rule that ends in a node takes part in its stratum.
#[inline]
pub(super) fn inference(joins: &Joins, node: NodeId) -> &'static Inference {
    joins.program.node(node).inference.expect("only `infer` rules derive")
}

#[inline(always)]
fn stands(joins: &Joins, Derivation { node, tick, cells, .. }: Derivation<'_>) -> bool {
    tick > joins.outdated
        || are_unchanged(joins, joins.program.node(node), cells, tick) && !joins.inferences.is_void(node, tick)
}

/// The derivation that a fact rests on, with its number, unless the fact is stated.
pub(in crate::joins) fn support(joins: &Joins, fact: FactRef) -> Option<(u32, Derivation<'_>)> {
    let standing = joins.inferences.get(fact).filter(|own| own.is(SUPPORTED) && !own.is(STATED))?;
    Some(standing.derivations).zip(derivation(joins, standing.derivations))
}

/// Whether a fact is going to be routed later, if it stays at all.
pub(in crate::joins) fn is_unannounced(joins: &Joins, fact: FactRef) -> bool {
    joins.inferences.get(fact).is_some_and(|own| own.is(WITHDRAWN) || joins.tables[fact.ty].is_staged(fact.slot))
}

/// Has a fact watch all that its first derivation was made from. Gives the node of that.
fn watch(joins: &mut Joins, fact: FactRef) -> Result<NodeId, Full> {
    let (first, Joins { program, rows, watches, inferences, .. }) = (joins.inferences.of(fact).derivations, joins);
    let own = inferences.derivations.get(first, |node| program.node(node).shape.cells).expect("it has a derivation");
    let watcher = Watcher { table: fact.ty, id: fact.slot };
    watch::add_cells(watches, (program, rows), watcher, (program.node(own.node), own.cells)).map(|()| own.node)
}

/// Has every fact watch its support anew.
pub(in crate::joins) fn watch_all(joins: &mut Joins) -> Result<(), Full> {
    for ty in 0..joins.program.types.end() {
        for fact in joins.inferences.facts_of(ty) {
            if joins.inferences.of(fact).is(SUPPORTED) {
                watch(joins, fact)?;
            }
        }
    }
    Ok(())
}

#[inline]
pub(super) fn doubt(joins: &mut Joins, fact: FactRef, repair: NodeId) {
    joins.inferences.chore(repair).doubts.push_back(fact);
    joins.schedule.set_behind(repair, true);
    joins.is_settled = false;
}

/// Has a fact look for another support, if its own has ended.
pub(in crate::joins) fn check_support(joins: &mut Joins, fact: FactRef) {
    let standing = *joins.inferences.of(fact);
    let Some(Derivation { node, next, cells, .. }) =
        derivation(joins, standing.derivations).filter(|&own| standing.is(SUPPORTED) && !stands(joins, own))
    else {
        return;
    };
    let width = cells.len();
    joins.inferences.derivations.free(standing.derivations, width);
    joins.watches.stale += joins.program.node(node).premises - 1;
    *joins.inferences.of(fact) = Standing { derivations: next, flags: standing.flags & !SUPPORTED };
    if !standing.is(STATED) {
        doubt(joins, fact, inference(joins, node).repair);
    }
}

/// Goes through the derivations of a fact and drops those that have ended, up to the first that is `wanted`. It makes that
/// the first of the list.
pub(super) fn find(
    joins: &mut Joins,
    fact: FactRef,
    is_wanted: impl Fn(&Joins, Derivation<'_>) -> bool,
) -> Option<u32> {
    let (mut previous, mut id, mut passed) = (None, joins.inferences.of(fact).derivations, 0);
    while let Some(own) = derivation(joins, id) {
        // A support is dropped only once its fact has heard that it has ended.
        let is_support = previous.is_none() && joins.inferences.get(fact).is_some_and(|own| own.is(SUPPORTED));
        let (next, width, stands) = (own.next, own.cells.len(), is_support || stands(joins, own));
        let is_kept = stands && !is_wanted(joins, own);
        joins.settings.work += 1;
        if is_kept {
            (previous, id, passed) = (Some(id), next, passed + 1);
            continue;
        }
        let inferences = &mut joins.inferences;
        match previous {
            Some(previous) => *inferences.derivations.next_mut(previous) = next,
            None => inferences.of(fact).derivations = next,
        }
        if stands {
            *inferences.derivations.next_mut(id) = mem::replace(&mut inferences.of(fact).derivations, id);
            // The next search is not to pass the same ones again.
            previous.into_iter().for_each(|last| inferences.derivations.put_back(id, last, passed));
            return Some(id);
        }
        inferences.derivations.free(id, width);
        id = next;
    }
    None
}

pub(in crate::joins) fn drop_dead_derivations(joins: &mut Joins) {
    if joins.inferences.derivations.len() > 0
        && mem::replace(&mut joins.inferences.walked, joins.outdated) != joins.outdated
    {
        for ty in 0..joins.program.types.end() {
            joins.inferences.facts_of(ty).for_each(|fact| _ = find(joins, fact, |_, _| false));
        }
        joins.tick.advance();
    }
}

/// Makes the first derivation of a fact its support, unless it finds none that is wanted.
#[inline]
pub(super) fn rest_on(
    joins: &mut Joins,
    fact: FactRef,
    is_wanted: impl Fn(&Joins, Derivation<'_>) -> bool,
) -> Result<bool, Full> {
    if joins.inferences.of(fact).derivations == NONE || find(joins, fact, is_wanted).is_none() {
        return Ok(false);
    }
    let node = watch(joins, fact)?;
    let announce = inference(joins, node).announce;
    joins.inferences.chore(announce).news.try_reserve(1).map_err(|_| Full)?;
    regain(joins, fact, node);
    Ok(true)
}

/// Notes that the first derivation of a fact, which is of this node, is now its support.
pub(super) fn regain(joins: &mut Joins, fact: FactRef, node: NodeId) {
    joins.inferences.of(fact).flags |= SUPPORTED;
    joins.inferences.set_hidden(fact, false);
    joins.settings.meter.touch(fact);
    follow_support(joins, fact);
    revive(joins, fact, Some(inference(joins, node).announce));
}

/// Has a fact that is only inferred, and may now be so by another derivation, take the form that this gives it.
fn follow_support(joins: &mut Joins, fact: FactRef) {
    if let Some((_, own)) = support(joins, fact).filter(|_| joins.program.types[fact.ty].with_forms != 0) {
        let announce = inference(joins, own.node).announce;
        joins.inferences.reforms.insert((announce, fact));
        joins.schedule.set_behind(announce, true);
    }
}

/// Has the alpha memories hear of a fact at the turn of an announce node, or else when the next cycle begins.
#[inline]
pub(super) fn tell(joins: &mut Joins, fact: FactRef, since: Tick, announce: Option<NodeId>) {
    let Some(announce) = announce else { return joins.news.staged.push((fact, since)) };
    joins.inferences.chore(announce).news.push((fact, since));
    joins.schedule.set_behind(announce, true);
}

pub(super) fn withdraw(joins: &mut Joins, fact: FactRef) {
    joins.inferences.of(fact).flags |= WITHDRAWN;
    joins.inferences.withdrawn.push(fact);
    if joins.inferences.has_contests() {
        best::vacate(joins, fact);
    }
    joins.program.publish.into_iter().for_each(|publish| joins.schedule.set_behind(publish, true));
    let table = &mut joins.tables[fact.ty];
    if table.edit(fact.slot, Fields::SUPPORT, joins.tick.advance(), 0).is_some() {
        table.unstage(fact.slot);
    }
    joins.outdated = joins.tick;
    joins.garbage.debt += 1;
    let mut next = Some(0);
    while let Some(word) = next {
        for bit in ones(joins.tables[fact.ty].alphas(fact.slot, word)) {
            let alpha = joins.program.types[fact.ty].alphas[64 * word + bit].plan;
            if alpha.reads.meets(Fields::SUPPORT) {
                alpha::remove(joins, alpha, fact.slot);
            }
        }
        next = joins.tables[fact.ty].later_word_in_use(fact.slot, word);
    }
}

/// Gives a fact back to the alpha memories that lost it, if it was withdrawn.
fn revive(joins: &mut Joins, fact: FactRef, announce: Option<NodeId>) {
    let standing = *joins.inferences.of(fact);
    if standing.is(WITHDRAWN) {
        joins.inferences.of(fact).flags &= !(WITHDRAWN | SILENCED | UNBORN);
        let (before, tick) = (joins.tick, joins.tick.advance());
        if joins.tables[fact.ty].edit(fact.slot, Fields::SUPPORT, tick, 0).is_some() || standing.is(SILENCED) {
            tell(joins, fact, if standing.is(UNBORN) { Tick::START } else { before }, announce);
        }
    }
}

/// Finds support for the facts of one stratum that have lost theirs, or withdraws them.
pub(in crate::joins) fn repair(joins: &mut Joins, node: NodeId) -> Result<(), Full> {
    let withdrawn = joins.inferences.withdrawn.len();
    let start = *joins.inferences.chore(node).repairing.get_or_insert(withdrawn);
    let mut read = 0;
    while let Some(&fact) = joins.inferences.chore(node).doubts.front() {
        read = if read == 0 { read_ahead(joins, node) } else { read } - 1;
        let is_due = !joins.inferences.of(fact).is(STATED | SUPPORTED | WITHDRAWN) && joins.handle(fact).is_some();
        // All that follows from a fact came after its birth, or its last revival.
        let rank = joins.tables[fact.ty].last_change(fact.slot, Fields::SUPPORT);
        let is_sound = |joins: &Joins, Derivation { node, cells, .. }: Derivation<'_>| {
            let is_older =
                |own: &Column| joins.tables[own.ty].last_change(cells[usize::from(own.at)], own.reads) < rank;
            !inference(joins, node).recursive || joins.program.node(node).columns.iter().all(is_older)
        };
        joins.inferences.withdrawn.try_reserve(1).map_err(|_| Full)?;
        let is_doomed = is_due && (joins.inferences.of(fact).is(BEATEN) || !rest_on(joins, fact, is_sound)?);
        joins.inferences.chore(node).doubts.pop_front();
        if is_doomed {
            joins.settings.meter.touch(fact);
            withdraw(joins, fact);
        }
    }
    for at in start..joins.inferences.withdrawn.len() {
        let fact = joins.inferences.withdrawn[at];
        let standing = *joins.inferences.of(fact);
        if standing.derivations != NONE && !standing.is(STATED | SUPPORTED | BEATEN) {
            rest_on(joins, fact, |_, _| true)?;
        }
    }
    joins.inferences.chore(node).repairing = None;
    Ok(())
}

/// Reads the records of the next few facts in doubt, so that their cache misses overlap. Gives how many those are.
#[inline]
fn read_ahead(Joins { inferences, tables, .. }: &mut Joins, node: NodeId) -> usize {
    let doubts = &inferences.chore(node).doubts;
    if doubts.len() < WORTH_READING_AHEAD {
        return 1;
    }
    let next = doubts.iter().take(32);
    hint::black_box(next.clone().fold(0, |all, fact| all ^ tables[fact.ty].birth(fact.slot)));
    next.len()
}

/// The same for all strata, ahead of their turns.
pub(in crate::joins) fn repair_all(joins: &mut Joins) -> Result<(), Full> {
    (0..joins.program.nodes.end())
        .try_for_each(|node| if joins.inferences.has_doubts(node) { repair(joins, node) } else { Ok(()) })
}

/// Notes that a fact has been stated, which may have been there as inferred.
pub(in crate::joins) fn state(joins: &mut Joins, fact: FactRef, is_new: bool) {
    let ty = &joins.program.types[fact.ty];
    joins.inferences.revisions += u64::from(ty.is_premise);
    if ty.is_inferable {
        assert!(joins.inferences.reserve(fact.ty, fact.slot as usize), "there is no memory for another fact");
        debug_assert!(!is_new || joins.inferences.of(fact).flags & !BEATEN == 0);
        joins.inferences.of(fact).flags |= STATED;
        best::stand(joins, fact);
        joins.inferences.set_hidden(fact, false);
        joins.settings.meter.touch(fact);
        joins.is_settled = false;
        revive(joins, fact, None);
    }
}

/// Takes back the stating of a fact. Gives whether inference has to decide its fate.
pub(in crate::joins) fn unstate(joins: &mut Joins, fact: FactRef) -> bool {
    joins.inferences.revisions += u64::from(joins.program.types[fact.ty].is_premise);
    let Some(repair) = joins.plan().types[fact.ty as usize].repair else { return false };
    joins.inferences.of(fact).flags &= !STATED;
    joins.settings.meter.touch(fact);
    joins.is_settled = false;
    if joins.inferences.of(fact).is(SUPPORTED) {
        follow_support(joins, fact);
        return true;
    }
    let is_beaten = joins.inferences.of(fact).is(BEATEN);
    let is_derived = !is_beaten && find(joins, fact, |_, _| true).is_some();
    if !is_derived && joins.birth(fact.ty, fact.slot) > joins.clocks.settled {
        if best::contest_of(joins, fact).is_none() && (!is_beaten || joins.inferences.of(fact).derivations == NONE) {
            forget(joins, fact);
            return false;
        }
        if is_beaten && best::retire(joins, fact) {
            return true;
        }
    }
    joins.inferences.set_hidden(fact, !is_derived);
    doubt(joins, fact, repair);
    true
}

/// Frees all that is known of a fact that is being removed.
pub(super) fn forget(joins: &mut Joins, fact: FactRef) {
    joins.inferences.set_hidden(fact, false);
    let standing = mem::replace(joins.inferences.of(fact), Standing::BLANK);
    let mut id = standing.derivations;
    while let Some((next, width)) = derivation(joins, id).map(|own| (own.next, own.cells.len())) {
        joins.inferences.derivations.free(mem::replace(&mut id, next), width);
    }
    if standing.is(SILENCED) {
        joins.tables[fact.ty].unstage(fact.slot);
    }
}

/// Withdraws all that a rule derived, or has it derive everything again.
pub(in crate::joins) fn switch(joins: &mut Joins, rule: u32, enabled: bool) {
    let node = joins.program.rules[rule].end;
    if enabled {
        joins.nodes[node].restarts = true;
        joins.switched_after.entry(node).and_modify(|switches| switches.beta = Tick::START);
        return joins.schedule.set_behind(node, true);
    }
    joins.inferences.voided.insert(node, joins.tick);
    joins.outdated = joins.tick;
    joins.tick.advance();
    while let Some(id) = agenda::top(joins, node) {
        joins.rows[id].state = State::Blocked;
    }
    let types = BTreeSet::from_iter(inference(joins, node).heads.iter().map(|&(ty, _)| ty));
    for fact in Vec::from_iter(types.into_iter().map(|ty| joins.inferences.facts_of(ty))).into_iter().flatten() {
        joins.garbage.debt += usize::from(joins.inferences.of(fact).derivations != NONE);
        let was_supported = joins.inferences.of(fact).is(SUPPORTED);
        check_support(joins, fact);
        // No premise has ended, and so none has dropped its link.
        joins.watches.stale += usize::from(was_supported && !joins.inferences.of(fact).is(SUPPORTED));
    }
}
