//! Counts what really happened, so that a generator which stops reaching a construct is noticed.

use std::collections::BTreeMap;

use rete_reference::call::{Call, Reply};
use rete_reference::coverage::{constructs, variant};
use rete_reference::program::Program;
use rete_runtime::plumbing::Effect;
use rete_runtime::plumbing::joins::{JoinPlan, Joins};

use crate::choices::choices;

/// Each of these must take effect at least [`OFTEN`] times. A line is a family and its members.
const EXPECTED: &str = "
    fact Item Pair Flag Note Bag Kit Event Ticket Lease Account Cell Paint Edge Tag Mark Link Shade Cost Alarm Reach Price
    field Any Bind Same Is OneOf Within BindFrom Present First SpotX Second Compare
    expr Field Digest Handle Signed Length SixOver Compare And Or Array UpTo Fragile Checked Scale Distinct Halves Pieces
    condition Pattern Need If Let For Not Exists Forall Either Aggregate Best After During
    inNot Pattern Not Either Aggregate
    inExists Pattern Not Either
    inForall Pattern Not Either Aggregate
    inEither Pattern If Let For Not Exists Forall Either Aggregate Best
    inAggregate Pattern For Not Exists Either Aggregate Best
    inBest Pattern Not Either Aggregate
    whole Count CountDistinct Sum Collect Min Max Mean Squares Spread Best Top
    by Count CountDistinct Sum Collect Min Max Mean Squares Spread Best Top
    then Act Infer Prefer Block
    selection Named Matching Changing Mentioning
    step Insert Retract Write Bump Overwrite Focus Halt Defer Fail Return
    rule once repeat auto_focus group static_salience dynamic_salience chain
    rule recursive backward gate shared_start reference expiring_blocker
    plan start pair chain tokens shared product product_of_tokens not exists same_witnesses ordered_negation
    plan query_range query_by_age after during long_chain inlined_part shortcut scan range token_range computed_key
    plan window best_witness dependent_negation scope absence total by top merge union fused
    plan query_oldest_in_range barring_not range_of_results
    plan anchor guarded_key sleeping_collector lazy_collector shared_loops detour best_of_key two_values
    adaptation beta_memories valves valves_by_depth cursors bars index view ordered_view windows_view fixed_view verdicts group_tree
    strategy Recency Specificity Simplicity Depth Breadth LeastUsed Order Random Lex Mea
    call Insert InsertAt Modify Replace Retract Take Run RunFor Step Advance Agenda Fire Skip
    call Focus Switch Ask Explain Watch Fork Restore Upgrade Resume GiveUp Reset
    error Stale SetFact KeyChanged OnlyInferred WrittenTwice Action Condition Runaway Needed
    interruption Expression Expiry Salience Action Closure Observer Hash Eq Ord Clone
    interruption AggregateAdd AggregateRemove AggregateValue Overflow Memory
";

const OFTEN: u64 = 10;

#[derive(Default)]
pub struct Tally(BTreeMap<String, u64>);

impl Tally {
    /// Counts a call that failed, or that had something to do.
    pub fn note_call<F: std::fmt::Debug>(&mut self, call: &Call<F>, reply: &Reply<F>) {
        let name = match (call, reply) {
            (_, Reply::Failed(fault)) => format!("error:{fault:?}"),
            (_, Reply::Ran { fired: 0, .. }) => return,
            (_, Reply::Agenda(list)) if list.is_empty() => return,
            (_, Reply::Rows(rows)) if rows.is_empty() => return,
            (Call::Control(control), _) => format!("call:{}", variant(control)),
            _ => format!("call:{}", variant(call)),
        };
        self.add(name, 1);
    }

    /// Counts a call after which the engine was past one of its thresholds of size.
    pub fn note_adaptations(&mut self, joins: &Joins) {
        joins.adaptations().for_each(|name| self.add(format!("adaptation:{name}"), 1));
    }

    /// Counts an injected panic or error.
    pub fn note_interruption(&mut self, cause: &str) {
        self.add(format!("interruption:{cause}"), 1);
    }

    /// Credits the effects of each rule to every construct in it.
    pub fn note_effects(&mut self, program: &Program, effects: &[u64]) {
        for (rule, &count) in effects.iter().enumerate() {
            for name in constructs(program, rule) {
                self.add(name, count);
            }
            self.add(format!("rules:{}", if count > 0 { "effective" } else { "idle" }), 1);
        }
    }

    /// Credits them to every choice that the planner has made for the rule.
    pub fn note_choices(&mut self, plan: &JoinPlan, effects: &[u64]) {
        for sorted in plan.sorted {
            self.add(format!("plan:{}", if sorted.order.is_some() { "query_range" } else { "query_by_age" }), 1);
            self.add("plan:query_oldest_in_range".into(), sorted.by_age.into());
        }
        for (rule, &count) in plan.plan.rules.iter().zip(effects) {
            let is_anchored = matches!(&rule.effect, Effect::Act(action) if !action.anchors.is_empty());
            let choices = choices(plan, rule.end).into_iter().chain(is_anchored.then_some("anchor"));
            choices.for_each(|choice| self.add(format!("plan:{choice}"), count));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (name, count) in other.0 {
            self.add(name, count);
        }
    }

    /// The constructs that took effect too seldom.
    pub fn rare(&self) -> Vec<String> {
        let families = EXPECTED.lines().filter_map(|line| line.trim().split_once(' '));
        let names =
            families.flat_map(|(family, members)| members.split(' ').map(move |member| format!("{family}:{member}")));
        names.filter(|name| self.0.get(name).is_none_or(|count| *count < OFTEN)).collect()
    }

    fn add(&mut self, name: String, count: u64) {
        *self.0.entry(name).or_default() += count;
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|(name, count)| writeln!(out, "{count:>9} {name}"))
    }
}
