//! Chooses among rules when more than their order decides: a strategy, a computed salience, `need` or a meta-rule.
//!
//! Each rule is listed by its best match, so to hide or re-rank it costs nothing for each match. A match that has
//! ended stays listed until it comes first, which only ever flatters its rule.

use alloc::{collections::BTreeSet, vec::Vec};
use core::mem;

use super::{
    Code, Full, Joins, Program, agenda, key_plan,
    memory::is_current_row,
    program::{NEEDS, Node, UNGROUPED},
    rank, recall,
    store::{Array, Entry, RowId, State, from_word},
};
use crate::{
    matcher::{Agenda, Candidate, Extent, Facts},
    plan::{Criterion, Effect},
};

/// A rule's place on the agenda, the least first: two words of salience, what the criteria look at, and the rule.
type Priority = Vec<u64>;

#[derive(Clone, Default)]
pub(super) struct Listings {
    /// By rule, once any is listed or steered.
    rules: Array<Listing>,
    /// For each tier, a binary heap of the rules that are listed.
    tiers: Array<Vec<u32>>,
}

#[derive(Clone, Default)]
struct Listing {
    priority: Priority,
    best: Entry,
    /// Its place in its tier's heap.
    place: Option<usize>,
    /// What meta-rules add to its salience, and how many hide it.
    boost: i128,
    blocks: u32,
    /// Whether it is a meta-rule that is in force.
    steers: bool,
}

impl Listings {
    fn start(&mut self, program: &Program) {
        if self.rules.is_empty() {
            self.rules.resize(program.rules.len(), Listing::default());
            self.tiers.resize(program.tiers.len(), Vec::new());
        }
    }

    /// Moves the rule at a place in a heap to where it belongs.
    fn sift(&mut self, tier: u32, mut at: usize) {
        let Self { rules, tiers } = self;
        let heap = &mut tiers[tier];
        loop {
            let priority = |at: usize| &rules[heap[at]].priority[..];
            let parent = at.checked_sub(1).map(|at| at / 2).filter(|&parent| priority(at) < priority(parent));
            let child = || (2 * at + 1..heap.len().min(2 * at + 3)).min_by_key(|&child| priority(child));
            let Some(other) = parent.or_else(|| child().filter(|&child| priority(child) < priority(at))) else { break };
            heap.swap(at, other);
            rules[heap[at]].place = Some(at);
            at = other;
        }
        rules[heap[at]].place = Some(at);
    }

    /// Lists a rule by a match whose priority it has, or else not at all.
    fn set(&mut self, tier: u32, rule: u32, best: Option<Entry>) {
        let (heap, listing) = (&mut self.tiers[tier], &mut self.rules[rule]);
        let at = match (listing.place.take(), best) {
            (None, None) => return,
            (Some(at), None) => {
                heap.swap_remove(at);
                at
            }
            (place, Some(best)) => {
                listing.best = best;
                heap.extend(place.is_none().then_some(rule));
                place.unwrap_or(heap.len() - 1)
            }
        };
        if at < heap.len() {
            self.sift(tier, at);
        }
    }
}

fn salience_words(salience: i128) -> [u64; 2] {
    [rank::flip((salience >> 64) as u64), !(salience as u64)]
}

/// The place of a match among those of its tier, but for its order within its rule. It reuses the room of another.
pub(super) fn priority(joins: &Joins, id: RowId, mut priority: Priority) -> Priority {
    let node = joins.rows[id].node;
    let index = joins.program.node(node).rule.expect("only a rule's rows are on the agenda");
    let (rule, mut key) = (&joins.program.rules[index], joins.rows.words(id));
    let action = rule.action.expect("only a rule with an action is on the agenda");
    let computed =
        action.computed.and_then(|_| key.split_off_first()).map(|word| rank::flip(from_word(word)).cast_signed());
    let boost = joins.listings.rules.get(index).map_or(0, |listing| listing.boost);
    priority.clear();
    priority.extend(salience_words(i128::from(computed.unwrap_or(action.salience)) + boost));
    for &criterion in joins.plan().strategy {
        let words = key.split_off(..key_plan::width(criterion, rule.key.stamps)).unwrap_or_default();
        let stamps = if criterion == Criterion::Recency {
            words.iter().position(|word| from_word(word) == rank::NO_STAMP)
        } else {
            None
        };
        priority.extend(words[..stamps.unwrap_or(words.len())].iter().map(from_word));
        match criterion {
            Criterion::Recency => priority.push(rank::NO_STAMP),
            Criterion::Specificity => priority.push(!u64::from(action.specificity)),
            Criterion::Simplicity => priority.push(action.specificity.into()),
            Criterion::LeastUsed => priority.push(joins.nodes[node].firings.1),
            Criterion::Order => priority.push(index.into()),
            _ => {}
        }
    }
    priority.push(index.into());
    priority
}

/// Whether a rule's matches are hidden by `disable` or `block`.
#[inline]
pub(super) fn is_hidden(joins: &Joins, rule: u32) -> bool {
    joins.settings.disabled.contains(rule) || joins.listings.rules.get(rule).is_some_and(|listing| listing.blocks > 0)
}

/// Lists a rule that has caught up by its best match.
fn list(joins: &mut Joins, code: &mut dyn Code, rule: u32) -> Result<(), Full> {
    let node = joins.program.end(rule);
    let best = if is_hidden(joins, rule) || joins.is_asleep(node) { None } else { agenda::best(joins, code, node.id)? };
    if let Some(id) = best {
        let room = mem::take(&mut joins.listings.rules[rule].priority);
        joins.listings.rules[rule].priority = priority(joins, id, room);
    }
    let best = best.map(|id| Entry { tick: joins.rows[id].tick, id: id.0 });
    joins.listings.set(joins.program.rules[rule].tier, rule, best);
    joins.schedule.set_queued(node.id, joins.nodes[node.id].has_cursors);
    Ok(())
}

/// The best match of a tier's listed rules, if it comes before all that a node with this prospect could lead to.
#[inline]
fn leader(
    joins: &mut Joins,
    code: &mut dyn Code,
    tier: u32,
    prospect: Option<(i64, u32)>,
) -> Result<Option<Candidate>, Full> {
    while let Some(&rule) = joins.listings.tiers[tier].first() {
        let Listing { priority, best, .. } = &joins.listings.rules[rule];
        if prospect.is_some_and(|(salience, first)| {
            salience == i64::MAX || ([priority[0], priority[1]], rule) >= (salience_words(salience.into()), first)
        }) {
            break;
        }
        if is_current_row(joins, *best) && joins.rows[RowId(best.id)].state == State::Open && !is_hidden(joins, rule) {
            return Ok(Some(Candidate { rule, row: best.id }));
        }
        list(joins, code, rule)?;
    }
    Ok(None)
}

fn best_in(joins: &mut Joins, code: &mut impl Code, tier: u32) -> Result<Option<Candidate>, Full> {
    let mut nodes = joins.program.tiers[tier].clone();
    while let Some((node, is_behind)) = joins.schedule.first(nodes.clone()) {
        let node = joins.program.node(node);
        if let Some(best) = leader(joins, code, tier, Some(node.prospect))? {
            return Ok(Some(best));
        }
        if is_behind {
            agenda::catch_up(joins, code, node)?;
        }
        node.rule.into_iter().try_for_each(|rule| list(joins, code, rule))?;
        nodes.start = node.id + 1;
    }
    leader(joins, code, tier, None)
}

/// The match to fire next, and how many groups keep the focus for it. Rules with `need` count whatever the extent.
#[inline(never)]
pub(super) fn find_next(
    joins: &mut Joins,
    code: &mut impl Code,
    extent: Extent,
) -> Result<Option<(Candidate, usize)>, Full> {
    joins.listings.start(joins.program);
    let (mut depth, mut tier) = (joins.focus.len(), NEEDS);
    loop {
        if !joins.program.tiers[tier].is_empty()
            && let Some(best) = best_in(joins, code, tier)?
        {
            recall::reserve_mark(joins, best.rule)?;
            return Ok(Some((best, depth)));
        }
        if tier == UNGROUPED || extent == Extent::Facts {
            return Ok(None);
        }
        depth -= usize::from(tier != NEEDS);
        tier = agenda::tier(joins, depth);
    }
}

/// The rules that a meta-rule steers, what it adds to their salience, and whether it hides them.
fn steering(joins: &Joins, rule: u32) -> (&'static [u32], i64, bool) {
    match joins.plan().rule(rule).effect {
        Effect::Prefer(selected, by) => (selected, by, false),
        Effect::Block(selected) => (selected, 0, true),
        _ => (&[], 0, false),
    }
}

/// Puts the meta-rule of a node in or out of force.
pub(super) fn steer(joins: &mut Joins, node: &Node) {
    let Some(rule) = node.rule else { return };
    joins.listings.start(joins.program);
    let steers =
        !joins.is_disabled(rule) && node.way.inputs.iter().all(|input| joins.memories[input.source.id].count > 0);
    if mem::replace(&mut joins.listings.rules[rule].steers, steers) == steers {
        return;
    }
    let ((selected, boost, blocks), sign) = (steering(joins, rule), if steers { 1 } else { -1 });
    for &other in selected {
        let (listing, linked) = (&mut joins.listings.rules[other], &joins.program.rules[other]);
        listing.boost += i128::from(boost) * i128::from(sign);
        listing.blocks = listing.blocks.wrapping_add_signed(sign * i32::from(blocks && linked.tier != NEEDS));
        joins.schedule.set_queued(linked.end, true);
    }
}

/// The meta-rules in force that hide a rule's matches.
pub(super) fn blocking(joins: &Joins, rule: u32) -> Vec<u32> {
    let blocks = |&meta: &u32| matches!(steering(joins, meta), (selected, _, true) if selected.contains(&rule));
    let in_force = (0..joins.listings.rules.end()).filter(|&meta| joins.listings.rules[meta].steers);
    in_force.filter(blocks).filter(|_| is_hidden(joins, rule)).collect()
}

/// Gives the focus to the groups of the `#[auto_focus]` rules that got a match. The first written ends on top.
pub(super) fn follow_attraction(joins: &mut Joins) {
    let is_open = |entry: &Entry| is_current_row(joins, *entry) && joins.rows[RowId(entry.id)].state == State::Open;
    let rules = joins
        .attracting
        .iter()
        .copied()
        .filter(is_open)
        .filter_map(|entry| joins.program.node(joins.rows[RowId(entry.id)].node).rule);
    for rule in BTreeSet::from_iter(rules.filter(|&rule| !is_hidden(joins, rule))).into_iter().rev() {
        joins.plan().rule(rule).group.into_iter().for_each(|group| joins.push_focus(group));
    }
    joins.attracting.clear();
}
