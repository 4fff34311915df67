//! Chooses among rules when more than their order decides: a strategy, a computed salience, `need` or a meta-rule.
//!
//! Each rule is listed by its best match, so to hide or re-rank it costs nothing for each match. A match that has
//! ended stays listed until it comes first, which only ever flatters its rule.

use alloc::{collections::BTreeSet, vec::Vec};
use core::{cmp::Reverse, mem};

use super::{
    Code, Full, Joins, Program, agenda,
    key_plan::{NO_STAMP, Term},
    memory::is_current_row,
    program::{NEEDS, Node, Rule, UNGROUPED},
    rank, recall,
    store::{Array, Entry, RowId, State, from_word},
};
use crate::{
    matcher::{Agenda, Candidate, Extent, Facts},
    plan::Effect,
    recycle::Recycle,
};

/// A rule's place on the agenda, the least first: its salience, and then what the criteria look at, and the rule.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority(Reverse<i128>, Vec<u64>);

#[derive(Clone, Default)]
pub(super) struct Listings {
    /// By rule, once any is listed or steered.
    rules: Array<Listing>,
    /// For each tier, the rules that are listed, the best last. Most come and go at that end.
    tiers: Array<Vec<u32>>,
}

#[derive(Clone, Default)]
struct Listing {
    priority: Priority,
    /// If it is listed.
    best: Option<Entry>,
    /// What meta-rules add to its salience, and how many hide it.
    boost: i128,
    blocks: u32,
    /// Whether it is a meta-rule that is in force.
    steers: bool,
}

impl Listings {
    #[inline]
    fn start(&mut self, program: &Program) {
        if self.rules.is_empty() {
            self.rules.resize(program.rules.len(), Listing::default());
            self.tiers.resize(program.tiers.len(), Vec::new());
        }
    }

    /// Lists a rule by a match whose priority it has, or else not at all.
    #[inline]
    fn set(&mut self, tier: u32, rule: u32, best: Option<Entry>) {
        let Self { rules, tiers } = self;
        let listed = &mut tiers[tier];
        if mem::replace(&mut rules[rule].best, best).is_some() && listed.pop_if(|last| *last == rule).is_none() {
            listed.iter().rposition(|&other| other == rule).into_iter().for_each(|at| _ = listed.remove(at));
        }
        let is_worse = |other: &u32| rules[*other].priority > rules[rule].priority;
        match best {
            None => {}
            Some(_) if listed.last().is_none_or(is_worse) => listed.push(rule),
            Some(_) => listed.insert(listed.partition_point(is_worse), rule),
        }
    }
}

impl Recycle for Listings {
    fn empty(&mut self) {
        self.tiers.iter_mut().for_each(Vec::clear);
        for listing in self.rules.iter_mut() {
            *listing = Listing { priority: mem::take(&mut listing.priority), ..Listing::default() };
        }
    }
}

/// The place of a match among those of its tier, but for its order within its rule. It reuses the room of another.
#[inline]
pub(super) fn priority(joins: &Joins, rule: u32, id: RowId, Priority(_, mut words): Priority) -> Priority {
    let (Rule { key: plan, action, end, .. }, key) = (&joins.program.rules[rule], joins.rows.words(id));
    let action = action.expect("only a rule with an action is on the agenda");
    let salience = plan.salience.map_or(action.salience, |_| rank::flip(from_word(&key[0])).cast_signed());
    words.clear();
    words.extend(plan.priority.iter().map(|&term| match term {
        Term::Key(at) => from_word(&key[at as usize]),
        Term::Constant(number) => number,
        Term::LastFiring => joins.nodes[*end].firings.1,
    }));
    // The criteria after `recency` have to line up, however many stamps a branch has.
    if let Some(start) = plan.recency.filter(|_| plan.facts.is_none()) {
        let padding = key[start..start + plan.stamps].iter().filter(|word| from_word(word) == NO_STAMP).count();
        let end = plan.priority.iter().take_while(|&&term| term != Term::Constant(NO_STAMP)).count();
        words.drain(end - padding..end);
    }
    Priority(Reverse(i128::from(salience) + joins.listings.rules.get(rule).map_or(0, |listing| listing.boost)), words)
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
        joins.listings.rules[rule].priority = priority(joins, rule, id, room);
    }
    // It is live now, so it needs no second look until something goes out of date.
    let best = best.map(|id| Entry { tick: joins.tick.advance(), id: id.0 });
    joins.listings.set(joins.program.rules[rule].tier, rule, best);
    joins.schedule.set_queued(node.id, joins.nodes[node.id].has_cursors);
    Ok(())
}

/// The best match of a tier's listed rules, if it comes before all that a node with this prospect could lead to.
#[cfg_attr(not(debug_assertions), inline(always))]
fn leader(
    joins: &mut Joins,
    code: &mut dyn Code,
    tier: u32,
    prospect: Option<(i64, u32)>,
) -> Result<Option<Candidate>, Full> {
    while let Some(&rule) = joins.listings.tiers[tier].last() {
        let Listing { priority: Priority(own, _), best, .. } = &joins.listings.rules[rule];
        if prospect
            .is_some_and(|(salience, first)| salience == i64::MAX || (*own, rule) >= (Reverse(salience.into()), first))
        {
            break;
        }
        if let Some(best) = *best
            && is_current_row(joins, best)
            && joins.rows[RowId(best.id)].state == State::Open
            && !is_hidden(joins, rule)
        {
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
    joins.nodes[node.id].has_held = true;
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
