//! What a network knows that cannot be worked out again from the values of its facts: when each fact
//! came and changed, and which matches have fired. It is given and taken in terms of births alone.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::slice;

use super::{Clocks, Cycle, Event, Goal, Network, Stop, once::Mark};
use crate::{
    fact::{RawHandle, VARIANT_BIT},
    plan::{Criterion, Effect, Kind, NodeId, Outlet, Part, Purpose, Role, fact, group, port, state, token},
};

/// The network's side of one fact.
pub(crate) struct Life {
    pub ty: u32,
    pub handle: RawHandle,
    pub stated: bool,
    /// The rules whose actions inserted it, and last changed it.
    pub authors: (Option<u32>, Option<u32>),
    /// The stamp and bit of each field that has changed, oldest first.
    pub changes: Vec<(u64, u32)>,
}

/// The past of one rule. A match is known by its age, which no other match of the rule has.
#[derive(Default)]
pub(crate) struct Past {
    /// The matches that have fired and still hold.
    pub fired: Vec<Vec<u64>>,
    /// The `#[once]` marks: births, positions, branches, and groups' names after their lengths.
    pub marks: Vec<Vec<u64>>,
    /// The other matches with the cycles in which they appeared, if the strategy looks at those.
    pub waiting: Vec<(Vec<u64>, u64)>,
}

/// The tokens that marks can rest on.
struct Parents {
    facts: BTreeMap<u64, u32>,
    groups: BTreeMap<Vec<u64>, u32>,
}

impl Cycle<'_> {
    /// The past of each rule that has one. The network must be settled.
    pub fn pasts(&mut self) -> Result<BTreeMap<u32, Past>, Stop> {
        let pasts = self.network.pasts();
        // Restoring has to match these rules in full, so whatever would stop that stops this.
        self.wake(pasts.keys().copied())?;
        Ok(pasts)
    }

    /// Takes what has fired off the agenda of a network that has just settled for the first time.
    pub fn relive(&mut self, pasts: &BTreeMap<u32, Past>) -> Result<(), Stop> {
        let acts = |rule: u32| matches!(self.network.rule(rule).effect, Effect::Act(_));
        let has_past = |past: &Past| past.fired.len() + past.marks.len() + past.waiting.len() > 0;
        let pasts: Vec<_> = pasts.iter().filter(|&(&rule, past)| acts(rule) && has_past(past)).collect();
        self.wake(pasts.iter().map(|&(&rule, _)| rule))?;
        let mut parents = None;
        for (&rule, past) in pasts {
            for mark in &past.marks {
                self.network.restore_mark(rule, mark, parents.get_or_insert_with(|| self.network.parents()));
            }
            self.release_fired(self.network.rule(rule).end, &past.fired)?;
            self.network.restore_agenda(rule, past);
        }
        Ok(())
    }

    /// Gives the sleeping nodes of these rules their turns, and leaves other rules asleep.
    fn wake(&mut self, rules: impl Iterator<Item = u32>) -> Result<(), Stop> {
        let plan = self.network.program.plan;
        let mut needed: BTreeSet<NodeId> = rules.map(|rule| plan.rules[rule as usize].end).collect();
        for id in (plan.lazy_from..plan.nodes.len() as u32).rev() {
            let node = &plan.nodes[id as usize];
            let serves = match node.kind {
                Kind::Enrol { group: other, .. }
                | Kind::Branch { union: other, .. }
                | Kind::Member { reduce: other, .. }
                | Kind::Valve { sink: other, .. } => other,
                _ => id,
            };
            if needed.contains(&serves) {
                needed.extend([Some(id), node.input, node.gate].into_iter().flatten());
                if let Kind::Join(join) = &node.kind {
                    needed.extend(join.probes.iter().map(|probe| probe.index));
                }
            }
        }
        needed.range(plan.lazy_from..).try_for_each(|&node| self.turn(node, Goal::Matches))
    }

    /// Opens a rule's valves just far enough for these matches to reach its sink.
    fn release_fired(&mut self, sink: NodeId, fired: &[Vec<u64>]) -> Result<(), Stop> {
        let program = self.network.program;
        let valves = &program.node(sink).valves;
        if valves.is_empty() || self.network.live_tokens(program.node(sink).input) == 0 {
            return Ok(());
        }
        let numbers: BTreeSet<u64> = fired.iter().flatten().copied().collect();
        for (part, &valve) in valves.iter().enumerate() {
            let network = &*self.network;
            let held = (1..).zip(network.arena.sorted(program.node(valve).state + state::WAITING));
            let wanted = held.filter(|&(_, port)| network.age_of(port).iter().all(|number| numbers.contains(number)));
            for _ in 0..wanted.last().map_or(0, |(count, _)| count) {
                self.network.release(sink, part)?;
            }
        }
        self.turn(sink, Goal::Matches)
    }
}

impl Network {
    pub(crate) fn life(&self, fact: u32) -> Life {
        Life {
            ty: self.type_of(fact),
            handle: self.handle_of(fact),
            stated: self.is_stated(fact),
            authors: self.authors(fact),
            changes: if self.program.stamped { self.dated_changes(fact) } else { Vec::new() },
        }
    }

    /// Only sources keep stamps. Dating each field by the oldest source that reads it gives every
    /// source its own stamp back.
    fn dated_changes(&self, fact: u32) -> Vec<(u64, u32)> {
        let sources = self.children(fact).filter_map(|child| {
            match self.program.plan.nodes.get(self.arena[child + token::NODE] as usize)?.kind {
                Kind::Source { reads, .. } => Some((reads, self.arena.long(child + token::STAMP))),
                _ => None,
            }
        });
        let sources: Vec<_> = sources.collect();
        let date = |bit: u32| sources.iter().filter(|(reads, _)| reads >> bit & 1 != 0).map(|&(_, stamp)| stamp).min();
        let bits = (0..self.program.plan.types[self.type_of(fact) as usize].fields.len() as u32).chain([VARIANT_BIT]);
        let dates = bits.filter_map(|bit| Some((date(bit)?, bit)));
        let mut changes: Vec<_> = dates.filter(|&(stamp, _)| stamp > self.serial_of(fact)).collect();
        changes.sort_unstable();
        changes
    }

    /// Adds facts, oldest first, to an empty network. One that is not stated stays if the next
    /// settling infers it.
    pub(crate) fn reinstate(&mut self, lives: &[Life], clocks: Clocks) {
        self.start();
        let origin = self.origin;
        self.clocks = clocks;
        for life in lives {
            (self.clocks.stamp, self.origin) = (life.handle.birth - 1, life.handle.origin);
            let fact = self.state(life.ty, life.handle.slot, None);
            for &(stamp, bit) in &life.changes {
                self.clocks.stamp = stamp - 1;
                self.change(fact, 1 << bit, None);
            }
            self.arena[fact + fact::AUTHOR] = life.authors.0.map_or(0, |rule| rule + 1);
            self.arena[fact + fact::EDITOR] = life.authors.1.map_or(0, |rule| rule + 1);
            if !life.stated {
                self.retract(fact);
            }
        }
        (self.clocks, self.origin) = (clocks, origin);
    }

    pub(crate) fn journal(&self, ty: u32) -> Option<&BTreeMap<RawHandle, Event>> {
        self.tables[ty as usize].journal.as_ref()
    }

    pub(crate) fn journal_mut(&mut self, ty: u32) -> &mut Option<BTreeMap<RawHandle, Event>> {
        &mut self.tables[ty as usize].journal
    }

    /// Sets how often a rule has fired, and the number of its last firing.
    pub(crate) fn set_firings(&mut self, rule: u32, times: u64, last: u64) {
        if times > 0 && matches!(self.rule(rule).effect, Effect::Act(_)) {
            let sink = self.rule(rule).end;
            self.unlist_rule(sink);
            self.schedule.add(sink);
            self.arena.set_long(self.program.node(sink).state + state::TIMES_FIRED, times);
            self.arena.set_long(self.program.node(sink).state + state::LAST_FIRED, last);
        }
    }

    /// Sets the focus. Of the `#[auto_focus]` rules with a match, only the new ones add to it.
    pub(crate) fn refocus(&mut self, focus: Vec<u32>, is_new: impl Fn(u32) -> bool) {
        self.focus = focus;
        for (index, rule) in (0..).zip(self.program.plan.rules) {
            if matches!(rule.effect, Effect::Act(_)) && is_new(index) {
                self.attract(rule.end);
            }
        }
        self.follow_attraction();
    }

    /// The age of the match with this port of a sink or valve.
    fn age_of(&self, port: u32) -> Vec<u64> {
        let (Kind::Sink { ranking } | Kind::Valve { ranking, .. }) = self.program.kind(self.consumer(port)) else {
            unreachable!("only sinks and valves rank matches")
        };
        let mut age = Vec::new();
        self.age(self, ranking.parts, self.row_of(port), &mut age);
        age
    }

    /// Where the cycle is in the key of a sink's port, each with the mask that it is stored under.
    fn cycle_words(&self, port: u32) -> impl Iterator<Item = (u32, u64)> + use<> {
        let ranked = self.program.node(self.consumer(port)).ranked;
        let mut next = port + port::KEY + 2 * ranked.salience;
        self.program.plan.strategy.iter().filter_map(move |&criterion| {
            let word = next;
            next += 2 * ranked.width(criterion);
            match criterion {
                Criterion::Depth => Some((word, u64::MAX)),
                Criterion::Breadth => Some((word, 0)),
                _ => None,
            }
        })
    }

    fn pasts(&self) -> BTreeMap<u32, Past> {
        let (program, mut pasts) = (self.program, BTreeMap::<u32, Past>::new());
        for token in self.every_token() {
            for &Outlet { offset, consumer, .. } in &program.node(self.arena[token + token::NODE]).outlets {
                let (node, port) = (&program.plan.nodes[consumer as usize], token + offset);
                if !matches!((&node.kind, &self.rule(node.rule).effect), (Kind::Sink { .. }, Effect::Act(_))) {
                    continue;
                }
                if self.is_idle(port) {
                    pasts.entry(node.rule).or_default().fired.push(self.age_of(port));
                } else if let Some((word, mask)) = self.cycle_words(port).next() {
                    let waiting = (self.age_of(port), self.arena.long(word) ^ mask);
                    pasts.entry(node.rule).or_default().waiting.push(waiting);
                }
            }
        }
        let marking = (0..).zip(program.plan.rules).filter(|(_, rule)| matches!(rule.effect, Effect::Act(_)));
        let marking: BTreeMap<NodeId, u32> =
            marking.filter_map(|(index, rule)| Some((program.node(rule.end).marks?, index))).collect();
        for &mark in &self.marks {
            let node = self.arena[mark + token::NODE];
            let (rule, shape, mut name) = (marking[&node], program.node(node), Vec::new());
            let mut words = self.arena.slice(mark + shape.row + 1, shape.width - 1).iter();
            self.name_mark(self.rule(rule).parts, &mut words, &mut name);
            pasts.entry(rule).or_default().marks.push(name);
        }
        for past in pasts.values_mut() {
            past.fired.sort_unstable();
            past.marks.sort_unstable();
            past.waiting.sort_unstable();
        }
        pasts
    }

    fn restore_agenda(&mut self, rule: u32, past: &Past) {
        let sink = self.rule(rule).end;
        let fired: BTreeSet<&[u64]> = past.fired.iter().map(Vec::as_slice).collect();
        let cycles: BTreeMap<&[u64], u64> = past.waiting.iter().map(|(age, cycle)| (&age[..], *cycle)).collect();
        self.unlist_rule(sink);
        self.schedule.add(sink);
        for port in self.matches(sink).collect::<Vec<_>>() {
            let age = self.age_of(port);
            if self.is_marked(sink, self.row_of(port)) {
                self.withdraw(port);
            } else if fired.contains(&age[..]) {
                self.spend(self.candidate(sink, port), false);
            } else if let Some(&cycle) = cycles.get(&age[..]) {
                self.pend(port);
                self.cycle_words(port).for_each(|(word, mask)| self.arena.set_long(word, cycle ^ mask));
            }
        }
    }

    /// A `by` group is known by its oldest member, and by the oldest row that asks for its scope.
    fn group_name(&self, group: u32) -> Vec<u64> {
        let age = |member: u32| {
            let mut age = Vec::new();
            self.member_age(self, member, &mut age);
            age
        };
        let scope = Some(self.scope_of(group)).filter(|&scope| scope != self.unit);
        let askers = scope.into_iter().flat_map(|scope| self.arena.sorted(scope + group::MEMBERS));
        [age(self.first_member(group)), askers.map(age).min().unwrap_or_default()].concat()
    }

    /// Turns the words of a mark, which hold addresses, into numbers that mean the same in any engine.
    fn name_mark(&self, parts: &'static [Part], words: &mut slice::Iter<'_, u32>, name: &mut Vec<u64>) {
        for part in parts {
            let mut word = || *words.next().expect("a mark has a word for each part");
            match *part {
                Part::Fact { .. } => name.push(self.serial_of(word())),
                Part::Position { .. } => name.push(word().into()),
                Part::Either { arms, .. } => {
                    let class = word();
                    name.push(class.into());
                    self.name_mark(arms[class as usize].parts, words, name);
                }
                Part::Group { .. } => {
                    let group = self.group_name(word());
                    name.push(group.len() as u64);
                    name.extend(group);
                }
                Part::Best { parts, .. } => self.name_mark(parts, words, name),
                Part::Value { .. } | Part::Holds { .. } => {}
            }
        }
    }

    fn parents(&self) -> Parents {
        let mut parents = Parents { facts: BTreeMap::new(), groups: BTreeMap::new() };
        for token in self.every_token() {
            let node = self.arena[token + token::NODE];
            match self.program.node(node).role {
                Role::Fact => drop(parents.facts.insert(self.serial_of(token), token)),
                Role::Group if matches!(self.program.kind(node), Kind::Group { purpose: Purpose::By, .. }) => {
                    parents.groups.insert(self.group_name(token), token);
                }
                _ => {}
            }
        }
        parents
    }

    /// Makes a mark again, if the rule still has marks and all that it rested on is there.
    fn restore_mark(&mut self, rule: u32, mut name: &[u64], parents: &Parents) {
        let rule = self.rule(rule);
        let Some(mut mark) = self.program.node(rule.end).marks.map(Mark::new) else { return };
        if parents.resolve(rule.parts, &mut name, &mut mark).is_some() {
            self.put_mark(&self.sealed(mark));
        }
    }
}

impl Parents {
    /// The reverse of [`Network::name_mark`].
    fn resolve(&self, parts: &'static [Part], name: &mut &[u64], mark: &mut Mark) -> Option<()> {
        for part in parts {
            let mut number = || name.split_off_first().copied();
            match *part {
                Part::Fact { .. } => mark.rest_on(*self.facts.get(&number()?)?),
                Part::Position { .. } => mark.push(number()?.try_into().ok()?),
                Part::Either { arms, .. } => {
                    let class = u32::try_from(number()?).ok()?;
                    mark.push(class);
                    self.resolve(arms.get(class as usize)?.parts, name, mark)?;
                }
                Part::Group { .. } => {
                    let length = usize::try_from(number()?).ok()?;
                    mark.rest_on(*self.groups.get(name.split_off(..length)?)?);
                }
                Part::Best { parts, .. } => self.resolve(parts, name, mark)?,
                Part::Value { .. } | Part::Holds { .. } => {}
            }
        }
        Some(())
    }
}
