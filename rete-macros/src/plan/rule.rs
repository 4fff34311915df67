//! Plans whole rules: their chains, and the nodes in which those end.

use std::collections::BTreeSet;

use super::{
    Planner,
    chain::Chain,
    component::components,
    context::Context,
    identity::{has_branch_and_group, has_owned_group, slots},
    nested::as_one_join,
    table::{Inference, Kind, Leaf, Mode, NodeId, Ranking, Rule},
};
use crate::{
    check::{Action, Body, Effect, Salience, Step, StepId, StepKind, Stratum, Term},
    syntax::Criterion,
};

impl Rule {
    pub(super) fn new<'a>(end: NodeId, chain: &Chain, values: impl IntoIterator<Item = &'a Term>) -> Self {
        let values = values.into_iter().map(|value| chain.layout.place(value)).collect();
        Self { end, parts: chain.parts(), conditions: chain.conditions(), values, ..Self::default() }
    }
}

impl Planner<'_> {
    fn chain(&mut self, steps: &[&Step], context: Context<'_>) -> Chain {
        let mut chain = Chain::unit();
        self.extend(&mut chain, steps.iter().copied(), context, Mode::Each);
        chain
    }

    /// The parts that can be matched apart. There is at least one.
    fn independent_parts<'b>(&self, body: &'b Body, tied: &BTreeSet<StepId>) -> Vec<Vec<&'b Step>> {
        if self.optimised && !body.steps.is_empty() {
            components(&body.steps, tied)
        } else {
            vec![body.steps.iter().collect()]
        }
    }

    pub(super) fn action(&mut self, index: usize, action: &Action<'_>) -> Rule {
        let rule = &self.model.rules[index];
        self.main.rule = index as u32;
        let salience = match &action.salience {
            Salience::Computed(term) => Some(term),
            Salience::Literal(_) => None,
        };
        let (steps, once) = (&rule.body.steps, rule.written.once);
        let mut tied = salience.map(|term| term.steps.clone()).unwrap_or_default();
        // A group's owner is a match of all that stands before it.
        let last_owned = steps.iter().rposition(has_owned_group).filter(|_| once);
        tied.extend(last_owned.into_iter().flat_map(|last| &steps[..=last]).map(|step| step.id));
        let context = Context { owns_groups: last_owned.is_some(), ..Context::new(&rule.body) };
        let is_monotonic = self.model.written.strategy.iter().all(Criterion::is_monotonic);
        // These have to see each whole match when it comes: whether it is new, or is marked by another branch's group.
        let sees_each_match = rule.written.auto_focus || once && has_branch_and_group(steps);
        let parts = match is_monotonic && !sees_each_match {
            true => self.independent_parts(&rule.body, &tied),
            false => vec![rule.body.steps.iter().collect()],
        };
        // Marks outlive matches, and deadlines can be asked for, so those have to stay up to date.
        let may_sleep = !rule.written.once && !rule.body.any_step(|kind| matches!(kind, StepKind::Timer(..)));
        let smallest = (0..parts.len()).min_by_key(|&at| parts[at].len()).unwrap_or(0);
        let gate = self.chain(&parts[smallest], context);
        self.main.gate = may_sleep.then_some(gate.node);
        let chain = |(at, steps): (usize, &Vec<&Step>)| {
            if at == smallest { gate.clone() } else { self.chain(steps, context) }
        };
        let chains: Vec<Chain> = parts.iter().enumerate().map(chain).collect();
        let (whole, input) = match &chains[..] {
            [only] => (only.clone(), Some(only.node)),
            _ => (Chain::product(&chains), None),
        };
        if input.is_none() {
            let sink = self.main.next_id() + chains.len() as NodeId;
            for chain in &chains {
                let own = salience.filter(|term| !term.steps.is_empty() && chain.layout.fills(term));
                let ranking = self.ranking(chain, own, chain.first_fact() == whole.first_fact());
                self.main.push(Kind::Valve { sink, ranking }, Some(chain.node));
            }
        }
        // A valve sleeps with its part, whose groups may have lost their members meanwhile.
        self.main.gate = None;
        let ranking = self.ranking(&whole, salience, true);
        let sink = self.main.push(Kind::Sink { ranking }, input);
        Rule { slots: slots(steps), ..Rule::new(sink, &whole, action.variables.iter().map(|variable| &variable.term)) }
    }

    fn ranking(&mut self, chain: &Chain, salience: Option<&Term>, leads: bool) -> Ranking {
        let salience = salience.map(|term| self.main.leaf(Leaf::Salience(chain.layout.place(term))));
        Ranking { parts: chain.parts(), salience, leads }
    }

    pub(super) fn meta_rule(&mut self, index: usize) -> Rule {
        let body = &self.model.rules[index].body;
        self.main.rule = index as u32;
        let parts = self.independent_parts(body, &BTreeSet::new());
        let chains: Vec<Chain> = parts.iter().map(|steps| self.chain(steps, Context::new(body))).collect();
        let end = self.main.push(Kind::Steer { watches: chains.iter().map(|chain| chain.node).collect() }, None);
        Rule::new(end, &Chain::product(&chains), [])
    }

    /// A recursive stratum repairs before it derives, so that nothing is derived from a fact in doubt. Any other
    /// derives first, so that a fact whose reason is replaced within a cycle never loses its support.
    pub(super) fn stratum(&mut self, stratum: &Stratum, rules: &mut [Rule]) -> NodeId {
        self.main.rule = stratum.rules[0] as u32;
        let early = stratum.recursive.then(|| self.main.push(Kind::Repair, None));
        let heads: Vec<_> = stratum.rules.iter().map(|&index| self.inference(index, stratum.recursive)).collect();
        let repair = early.unwrap_or_else(|| self.main.push(Kind::Repair, None));
        let announce = self.main.push(Kind::Announce, None);
        for (&index, (rule, heads)) in stratum.rules.iter().zip(heads) {
            rules[index] =
                Rule { inference: Some(Inference { heads, repair, announce, recursive: stratum.recursive }), ..rule };
        }
        repair
    }

    fn inference(&mut self, index: usize, recursive: bool) -> (Rule, Vec<(usize, u32)>) {
        let rule = &self.model.rules[index];
        let Effect::Infer(heads) = &rule.effect else { unreachable!("a stratum holds `infer` rules") };
        self.main.rule = index as u32;
        let (mut chain, context) = (Chain::unit(), Context { infers: true, recursive, ..Context::new(&rule.body) });
        let last = if recursive && self.optimised { Mode::Derive } else { Mode::Each };
        let derives = self.extend(&mut chain, &rule.body.steps, context, last) && last == Mode::Derive;
        let end = if derives { chain.node } else { self.main.push(Kind::Derive, Some(chain.node)) };
        let heads =
            heads.iter().map(|head| (head.ty, self.main.leaf(Leaf::Head(head.ty, chain.layout.place(&head.fact)))));
        (Rule::new(end, &chain, []), heads.collect())
    }

    /// The rule's salience, if it can wait until it could be the next to fire: its place on the agenda is fixed, and
    /// only its fired matches have a history.
    pub(super) fn lazy_salience(&self, index: usize, action: &Action<'_>) -> Option<i64> {
        let rule = &self.model.rules[index];
        let is_plain = !rule.body.any_step(|kind| match kind {
            StepKind::Nested(nested) => as_one_join(nested).is_none() || rule.written.once || action.has_need,
            _ => matches!(kind, StepKind::Timer(..)),
        });
        match action.salience {
            Salience::Literal(salience) if self.fires_in_order && is_plain && rule.written.group.is_none() => {
                Some(salience)
            }
            _ => None,
        }
    }
}
