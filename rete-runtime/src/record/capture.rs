//! Turns what the network says has changed into steps.

use alloc::{collections::BTreeSet, format, string::String, vec, vec::Vec};
use core::mem;

use hashbrown::HashMap;

use super::{
    page::Recording,
    timeline::{AGENDA_LENGTH, Cause, Change, Match, Premise, Reason, State, Step, Timeline},
};
use crate::{
    Error, FactId,
    explain::Scene,
    matcher::{Basis, Candidate, FactRef, Graph, Ground, Matcher, oldest_first},
    observe::Witness,
    profile::Gauge,
};

/// About how large the page may get.
const MOST_BYTES: usize = 64_000_000;
/// About what a step, change, premise or match takes in the page, besides its text.
const ENTRY_BYTES: usize = 40;
/// How many of the facts behind an aggregate are kept.
const MOST_MEMBERS: usize = 20;

/// A recording under way.
pub(super) struct Recorder {
    graph: Graph,
    gauge: Gauge,
    timeline: Timeline,
    /// The step that is being put together. A `Debug` that panics leaves it to be carried on.
    step: Step,
    most_firings: u64,
    bytes: usize,
    /// The engine's origin at the last step. `reset` changes it.
    origin: Option<u32>,
    numbers: HashMap<FactId, usize>,
    /// What the last step left in each type and slot, and on the agenda and in the graph's nodes.
    memory: HashMap<FactRef, Known>,
    agenda: Vec<Match>,
    tokens: Vec<Option<u64>>,
}

struct Known {
    number: usize,
    basis: Basis,
    text: String,
    is_stated: bool,
}

impl Witness for Recorder {
    fn firing(&mut self, scene: &mut Scene<'_>, chosen: Candidate) {
        if self.timeline.firings == self.most_firings {
            self.cut("`start_recording_for` sets how many are kept.");
        }
        if self.is_running() {
            let grounds = scene.grounds_of_match(chosen, MOST_MEMBERS + 1);
            self.step.firing = Some(self.cause(scene, chosen.rule, &grounds));
        } else {
            scene.matcher_mut().meter().touched = None;
        }
        self.timeline.firings += 1;
    }

    fn settled(&mut self, scene: &mut Scene<'_>) -> Result<(), Error> {
        if self.is_running() {
            let agenda = scene.preview(AGENDA_LENGTH + 1);
            let agenda = agenda.map_err(|stop| Error::stopped(scene.matcher().plan(), stop))?;
            self.step(scene, &agenda);
        }
        Ok(())
    }
}

impl Recorder {
    pub(super) fn new(matcher: &mut dyn Matcher, most_firings: u64) -> Self {
        let graph = matcher.graph();
        Self {
            tokens: vec![None; graph.nodes.len()],
            graph,
            gauge: Gauge::start(matcher),
            timeline: Timeline::default(),
            step: Step::default(),
            most_firings,
            bytes: 0,
            origin: None,
            numbers: HashMap::new(),
            memory: HashMap::new(),
            agenda: Vec::new(),
        }
    }

    fn is_running(&self) -> bool {
        self.timeline.cut.is_none()
    }

    pub(super) fn cut(&mut self, reason: &str) {
        self.timeline.cut.get_or_insert_with(|| reason.into());
    }

    pub(super) fn finish(self, matcher: &mut dyn Matcher) -> Recording {
        matcher.meter().touched = None;
        Recording::new(matcher.plan(), self.graph, self.timeline, self.gauge.stop(matcher))
    }

    /// Ends a step, unless nothing has happened.
    fn step(&mut self, scene: &mut Scene<'_>, agenda: &[Candidate]) {
        for place in self.suspects(scene.matcher_mut()) {
            self.look_at(scene, place);
            if self.bytes > MOST_BYTES {
                break;
            }
        }
        if self.bytes > MOST_BYTES {
            scene.matcher_mut().meter().touched = None;
            return self.cut(&format!("It had reached its limit of {} MB.", MOST_BYTES / 1_000_000));
        }
        let matcher = scene.matcher_mut();
        (matcher.meter().touched, self.origin) = (Some(BTreeSet::new()), Some(matcher.origin()));
        let agenda: Vec<Match> =
            agenda.iter().map(|&each| (each.rule, self.numbers_of(matcher, &matcher.matched_facts(each)))).collect();
        if agenda != self.agenda || self.timeline.steps.is_empty() {
            self.bytes += ENTRY_BYTES * agenda.len().min(AGENDA_LENGTH);
            (self.step.agenda, self.agenda) = (Some(agenda.clone()), agenda);
        }
        if self.step.firing.is_none() && self.step.changes.is_empty() && self.step.agenda.is_none() {
            return;
        }
        for (index, (count, last)) in matcher.token_counts(&self.graph).into_iter().zip(&mut self.tokens).enumerate() {
            if mem::replace(last, count) != count {
                self.step.tokens.extend(count.map(|count| (index, count)));
            }
        }
        self.bytes += ENTRY_BYTES * (2 + self.step.tokens.len() / 4);
        self.step.now = matcher.now();
        self.timeline.steps.push(mem::take(&mut self.step));
    }

    /// The places that may differ from the last step, oldest fact first.
    fn suspects(&self, matcher: &mut dyn Matcher) -> Vec<FactRef> {
        let mut places = matcher.meter().touched.clone().unwrap_or_default();
        if self.origin != Some(matcher.origin()) {
            places.extend(self.memory.keys());
            for ty in 0..matcher.plan().types.len() as u32 {
                places.extend(oldest_first(matcher, ty).map(|(fact, _)| fact));
            }
        }
        let mut places = Vec::from_iter(places);
        places.sort_by_cached_key(|&place| matcher.handle(place).map(|handle| handle.birth));
        places
    }

    fn look_at(&mut self, scene: &mut Scene<'_>, fact: FactRef) {
        let shown = scene.fact(fact);
        let number = shown.as_ref().map(|shown| self.number(shown.id));
        if self.memory.get(&fact).is_some_and(|known| Some(known.number) != number) {
            self.step.changes.extend(self.memory.remove(&fact).map(|gone| Change { fact: gone.number, state: None }));
            self.bytes += ENTRY_BYTES;
        }
        let Some((shown, number)) = shown.zip(number) else { return };
        let (text, basis, known) = (shown.text, scene.matcher().basis(fact), self.memory.get(&fact));
        if known.is_some_and(|known| known.basis == basis && known.text == text) {
            return;
        }
        let (was_stated, (author, editor)) =
            (known.is_some_and(|known| known.is_stated), scene.matcher().authors(fact));
        let reason = match (scene.grounds_of_inference(fact, MOST_MEMBERS + 1), editor.or(author)) {
            (Some((rule, grounds)), _) => Reason::Inferred(self.cause(scene, rule, &grounds)),
            (None, None) => Reason::Stated,
            (None, Some(rule)) if self.step.firing.is_none() => Reason::Earlier { rule },
            (None, Some(_)) if was_stated => Reason::Modified,
            (None, Some(_)) => Reason::Inserted,
        };
        self.bytes += 2 * ENTRY_BYTES + text.len();
        self.step.changes.push(Change { fact: number, state: Some(State { text: text.clone(), reason }) });
        self.memory.insert(fact, Known { number, basis, text, is_stated: scene.matcher().is_stated(fact) });
    }

    fn cause(&mut self, scene: &mut Scene<'_>, rule: u32, grounds: &[Ground]) -> Cause {
        let mut premises = Vec::new();
        for ground in grounds {
            let mut facts = self.numbers_of(scene.matcher(), ground.facts());
            let Ground::Condition { text, aggregate, .. } = *ground else {
                premises.extend(facts.into_iter().map(Premise::Fact));
                continue;
            };
            let value = aggregate.and_then(|aggregate| scene.value(aggregate));
            let more = facts.len() > MOST_MEMBERS;
            facts.truncate(MOST_MEMBERS);
            self.bytes += ENTRY_BYTES * (1 + facts.len() / 8) + text.len() + value.as_ref().map_or(0, String::len);
            premises.push(Premise::Condition { text, value, facts, more });
        }
        self.bytes += ENTRY_BYTES;
        Cause { rule, premises }
    }

    fn numbers_of(&mut self, matcher: &dyn Matcher, facts: &[FactRef]) -> Vec<usize> {
        facts.iter().filter_map(|&fact| matcher.public_id(fact)).map(|id| self.number(id)).collect()
    }

    fn number(&mut self, id: FactId) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.timeline.facts.push((id.type_name(), id.raw.birth));
            self.timeline.facts.len() - 1
        })
    }
}
