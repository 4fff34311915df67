//! Lets only the best of rival facts hold, for `#[fact(min)]` and `#[fact(max)]`.
//!
//! A *beaten* fact keeps its slot and its derivations, but has no record, so no rule sees it. One that is better than
//! the holder takes its place, and the holder is withdrawn with all that rests on it. What was withdrawn so is about to
//! be reached again, at least as well. So the next best take over only once nothing improves any more. For shortest
//! paths this is Bellman-Ford in rounds, with Tarjan's disassembly of subtrees.

use alloc::vec::Vec;
use core::{hint, mem};

use super::{
    contests::Contests,
    standing::{BEATEN, STATED, SUPPORTED, WITHDRAWN},
    support::{derivation, find, forget, inference, repair, rest_on, tell, withdraw},
};
use crate::{
    joins::{
        Code, Full, Joins, life,
        store::{NONE, Tick},
    },
    matcher::{FactRef, Facts, Obstacle},
    plan::NodeId,
};

/// How many arrivals are looked up together.
const BATCH: usize = 64;

/// The announce node of the last stratum that concludes a type, if only its best facts hold.
#[inline]
fn elector(joins: &Joins, ty: u32) -> Option<NodeId> {
    joins.program.types[ty].elector
}

fn contests(joins: &mut Joins, ty: u32) -> &mut Contests {
    joins.inferences.contests.entry(ty).or_default()
}

/// The contest that a fact is a candidate in.
pub(super) fn contest_of(joins: &Joins, fact: FactRef) -> Option<u32> {
    elector(joins, fact.ty).and_then(|_| joins.inferences.contests.get(&fact.ty)?.of(fact.slot))
}

fn is_holder(joins: &Joins, fact: FactRef) -> bool {
    contest_of(joins, fact).is_some_and(|id| joins.inferences.contests[&fact.ty].all[id].holder == fact.slot)
}

/// Makes room for more facts of a type to stand, if it is to be had.
#[inline]
pub(super) fn expect(joins: &mut Joins, ty: u32, more: usize) -> bool {
    elector(joins, ty).is_none() || contests(joins, ty).arrivals.try_reserve(more).is_ok()
}

/// Has a fact that was just derived or stated wait for an election, if it has to. Gives whether it does.
pub(super) fn stand(joins: &mut Joins, fact: FactRef) -> bool {
    let Some(node) = elector(joins, fact.ty).filter(|_| !is_holder(joins, fact)) else { return false };
    joins.inferences.of(fact).flags |= BEATEN;
    contests(joins, fact.ty).arrivals.push_back(fact.slot);
    joins.schedule.set_behind(node, true);
    true
}

/// Notes that a fact has been withdrawn, which may have been a holder.
pub(super) fn vacate(joins: &mut Joins, fact: FactRef) {
    if let Some(node) = elector(joins, fact.ty).filter(|_| is_holder(joins, fact)) {
        let contests = contests(joins, fact.ty);
        contests.of(fact.slot).into_iter().for_each(|id| contests.vacate(id));
        joins.schedule.set_behind(node, true);
    }
}

/// Whether an announce node needs another turn, once the facts that it has elected have been joined.
#[inline]
pub(in crate::joins) fn has_elections(joins: &Joins, node: NodeId) -> bool {
    joins.inferences.has_contests()
        && joins.inferences.contests.iter().any(|(&ty, own)| elector(joins, ty) == Some(node) && own.has_work())
}

/// Holds one round of the elections that fall to an announce node.
#[inline(never)]
pub(super) fn elect(joins: &mut Joins, code: &mut dyn Code, node: NodeId) -> Result<(), Full> {
    let types =
        Vec::from_iter(joins.inferences.contests.keys().copied().filter(|&ty| elector(joins, ty) == Some(node)));
    types.iter().try_for_each(|&ty| enter_arrivals(joins, code, ty))?;
    let before = joins.tick;
    for vacant in [false, true] {
        if vacant && (joins.tick != before || !joins.inferences.chore(node).news.is_empty()) {
            return Ok(());
        }
        for &ty in &types {
            while let Some(id) = contests(joins, ty).next(vacant) {
                decide(joins, code, (ty, id), node, vacant)?;
                contests(joins, ty).finish(vacant);
            }
        }
    }
    types.into_iter().for_each(|ty| drop_dead(joins, code, ty));
    Ok(())
}

fn enter_arrivals(joins: &mut Joins, code: &dyn Code, ty: u32) -> Result<(), Full> {
    let (rivals, mut hashes) = (code.rivals(ty), Vec::new());
    while let inferences = &joins.inferences
        && let own = &inferences.contests[&ty]
        && !own.arrivals.is_empty()
    {
        // One that was stated may have been retracted again.
        let stands = |slot| inferences.get(FactRef { ty, slot }).is_some_and(|own| own.is(BEATEN));
        hashes.extend(own.arrivals.iter().take(BATCH).map(|&slot| (slot, stands(slot).then(|| rivals.hash(slot)))));
        hint::black_box(hashes.iter().filter_map(|&(_, hash)| hash).fold(0, |all, hash| all ^ own.peek(hash)));
        let own = contests(joins, ty);
        for (slot, hash) in hashes.drain(..) {
            hash.map_or(Some(()), |hash| own.enter(slot, hash, rivals)).ok_or(Full)?;
            own.arrivals.pop_front();
        }
    }
    Ok(())
}

/// Whether a fact is stated or has a derivation, which is then its first.
fn has_reason(joins: &mut Joins, fact: FactRef) -> bool {
    joins.inferences.of(fact).is(STATED) || find(joins, fact, |_, _| true).is_some()
}

/// Has the best candidate that has a reason hold. One that is worse than the last holder does so only in a `vacant` round.
fn decide(
    joins: &mut Joins,
    code: &mut dyn Code,
    (ty, id): (u32, u32),
    node: NodeId,
    vacant: bool,
) -> Result<(), Full> {
    loop {
        let own = contests(joins, ty);
        let Some(slot) = own.best(id, code.rivals(ty)) else { return Ok(()) };
        let (best, holder) = (FactRef { ty, slot }, own.all[id].holder);
        if slot == holder && !(vacant && joins.inferences.of(best).is(WITHDRAWN)) {
            return Ok(());
        }
        if has_reason(joins, best) && code.rivals(ty).is_ranked(slot) {
            if holder != NONE && holder != slot {
                unseat(joins, (FactRef { ty, slot: holder }, id), best)?;
            }
            seat(joins, best, node)?;
            contests(joins, ty).all[id].holder = slot;
            return Ok(());
        }
        contests(joins, ty).drop_best(id, code.rivals(ty));
        release(joins, code, best);
    }
}

/// Withdraws a holder unless it is stated, and fails if the fact that beats it rested on it.
fn unseat(joins: &mut Joins, (holder, contest): (FactRef, u32), better: FactRef) -> Result<(), Full> {
    contests(joins, holder.ty).all[contest].holder = NONE;
    let old = *joins.inferences.of(holder);
    joins.inferences.of(holder).flags = old.flags & !SUPPORTED | BEATEN;
    if let Some(support) = derivation(joins, old.derivations).filter(|_| old.is(SUPPORTED)) {
        joins.watches.stale += joins.program.node(support.node).premises;
    }
    if old.is(STATED | WITHDRAWN) {
        return Ok(());
    }
    let own = *joins.inferences.of(better);
    let source = derivation(joins, own.derivations).filter(|_| !own.is(STATED)).map(|own| own.node);
    withdraw(joins, holder);
    let last = joins.program.types[holder.ty].last_repair;
    repair(joins, source.map_or(last, |source| inference(joins, source).repair))?;
    joins.inferences.unseated += 1;
    // Rules that get better results from worse premises can unseat each other for ever.
    if !has_reason(joins, better) || joins.inferences.unseated > joins.settings.limit.max(1 << 20) {
        joins.inferences.unseated = 0;
        joins.busy = source.map(|source| joins.program.node(source).source.id).or(joins.busy);
        return Err(joins.fail(Obstacle::Improving(joins.public_ids([holder]))));
    }
    Ok(())
}

fn seat(joins: &mut Joins, fact: FactRef, node: NodeId) -> Result<(), Full> {
    if !joins.inferences.of(fact).is(STATED) {
        joins.inferences.chore(node).news.try_reserve(2).map_err(|_| Full)?;
        rest_on(joins, fact, |_, _| true)?;
        if joins.handle(fact).is_none() && life::begin(joins, fact, None).1 {
            tell(joins, fact, Tick::START, Some(node));
        }
    }
    joins.inferences.of(fact).flags &= !BEATEN;
    Ok(())
}

/// Frees a fact that is no longer a candidate. One with a record is left for the end of the cycle.
fn release(joins: &mut Joins, code: &mut dyn Code, fact: FactRef) {
    joins.inferences.of(fact).flags |= BEATEN;
    if joins.handle(fact).is_none() {
        forget(joins, fact);
        code.discard(fact.ty, fact.slot);
    }
}

/// Frees the candidates that have lost their reasons, once as many have come as there were the last time.
fn drop_dead(joins: &mut Joins, code: &mut dyn Code, ty: u32) {
    if contests(joins, ty).credit > 0 {
        return;
    }
    let is_dead = |joins: &mut Joins, fact| joins.handle(fact).is_none() && !has_reason(joins, fact);
    let dead = Vec::from_iter(joins.inferences.facts_of(ty).map(|fact| is_dead(joins, fact)));
    let own = contests(joins, ty);
    own.credit = dead.len() / 8 + 1;
    for slot in Vec::from_iter((0..own.all.end()).flat_map(|id| own.prune(id, |slot| !dead[slot as usize]))) {
        release(joins, code, FactRef { ty, slot });
    }
}

/// Ends the record of a withdrawn fact, if it has to stay as a candidate. Gives whether it does.
pub(super) fn retire(joins: &mut Joins, fact: FactRef) -> bool {
    if contest_of(joins, fact).is_none() {
        return false;
    }
    let derivations = mem::replace(&mut joins.inferences.of(fact).derivations, NONE);
    forget(joins, fact);
    life::end(joins, fact);
    let standing = joins.inferences.of(fact);
    (standing.derivations, standing.flags) = (derivations, BEATEN);
    true
}
