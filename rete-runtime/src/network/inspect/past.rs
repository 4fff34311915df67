//! What a network knows that cannot be worked out again from the values of its facts: when each fact
//! came and changed, and which matches have fired. It is given and taken in terms of births alone.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use super::name::{Name, Piece};
use crate::{
    fact::{RawHandle, VARIANT_BIT},
    network::{Candidate, Clocks, Cycle, Event, Network, Stop},
    plan::{Criterion, Effect, Kind, NodeId},
    program::{Linked, Outlet, fact, port, state, token},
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

/// The past of one rule.
#[derive(Default)]
pub(crate) struct Past {
    /// The matches that have fired and still hold.
    pub fired: Vec<Name>,
    /// The `#[once]` marks.
    pub marks: Vec<Name>,
    /// The other matches with the cycles in which they appeared, if the strategy looks at those.
    pub waiting: Vec<(Name, u64)>,
}

impl Cycle<'_> {
    /// The past of each rule that has one. The network must be settled.
    pub fn pasts(&mut self) -> Result<BTreeMap<u32, Past>, Stop> {
        let pasts = self.network.pasts();
        // Restoring has to match these rules in full, so whatever would stop that stops this.
        self.bring_up(pasts.keys().copied(), false)?;
        Ok(pasts)
    }

    /// Takes what has fired off the agenda of a network that has just settled for the first time.
    pub fn relive(&mut self, pasts: &BTreeMap<u32, Past>) -> Result<(), Stop> {
        let acts = |rule: u32| matches!(self.network.rule(rule).effect, Effect::Act(_));
        let has_past = |past: &Past| past.fired.len() + past.marks.len() + past.waiting.len() > 0;
        let pasts: Vec<_> = pasts.iter().filter(|&(&rule, past)| acts(rule) && has_past(past)).collect();
        self.bring_up(pasts.iter().map(|&(&rule, _)| rule), false)?;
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

    /// Opens a rule's valves just far enough for these matches to reach its sink.
    fn release_fired(&mut self, sink: NodeId, fired: &[Name]) -> Result<(), Stop> {
        let program = self.network.program;
        let valves = &program.node(sink).valves;
        if valves.is_empty() || self.network.live_tokens(program.node(sink).input) == 0 {
            return Ok(());
        }
        let pieces: BTreeSet<&Piece> = fired.iter().flatten().collect();
        for &valve in valves {
            let network = &*self.network;
            let held = network.arena.sorted(program.node(valve).state + state::WAITING);
            let is_wanted = |&port: &u32| network.match_name(port).iter().all(|piece| pieces.contains(piece));
            held.filter(is_wanted)
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|port| self.network.release(program.node(sink), port))?;
        }
        self.turn(sink, false)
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
        let sources = self.arena.children(fact).filter_map(|child| {
            match self.program.plan.nodes.get(self.arena[child + token::NODE] as usize)?.kind {
                Kind::Source { reads, .. } => Some((reads, self.arena.long(child + token::STAMP))),
                _ => None,
            }
        });
        let sources: Vec<_> = sources.collect();
        let date = |bit: u32| sources.iter().filter(|(reads, _)| reads >> bit & 1 != 0).map(|&(_, stamp)| stamp).min();
        let bits = (0..self.program.plan.types[self.type_of(fact) as usize].fields.len() as u32).chain([VARIANT_BIT]);
        let dates = bits.filter_map(|bit| Some((date(bit)?, bit)));
        let mut changes: Vec<_> = dates.filter(|&(stamp, _)| stamp > self.arena.serial(fact)).collect();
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
            let sink = self.sink_of(rule);
            self.reconsider(sink);
            self.arena.set_long(sink.state + state::TIMES_FIRED, times);
            self.arena.set_long(sink.state + state::LAST_FIRED, last);
        }
    }

    /// Sets the focus. Of the `#[auto_focus]` rules with a match, only the new ones add to it.
    pub(crate) fn refocus(&mut self, focus: Vec<u32>, is_new: impl Fn(u32) -> bool) {
        self.focus = focus;
        for (index, rule) in (0..).zip(self.program.plan.rules) {
            if matches!(rule.effect, Effect::Act(_)) && is_new(index) {
                self.attract(self.sink_of(index));
            }
        }
        self.follow_attraction();
    }

    /// The cycle in which the match with this port appeared, if the strategy looks at that.
    fn cycle_of(&self, sink: &Linked, port: u32) -> Option<u64> {
        self.criteria(sink, port + port::KEY).find_map(|(criterion, at)| match criterion {
            Criterion::Depth => Some(!self.arena.long(at)),
            Criterion::Breadth => Some(self.arena.long(at)),
            _ => None,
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
                if self.arena.is_idle(port) {
                    pasts.entry(node.rule).or_default().fired.push(self.match_name(port));
                } else if let Some(cycle) = self.cycle_of(program.node(consumer), port) {
                    let waiting = (self.match_name(port), cycle);
                    pasts.entry(node.rule).or_default().waiting.push(waiting);
                }
            }
        }
        let marking = (0..).zip(program.plan.rules).filter(|(_, rule)| matches!(rule.effect, Effect::Act(_)));
        let marking: BTreeMap<NodeId, u32> =
            marking.filter_map(|(index, rule)| Some((program.node(rule.end).marks?, index))).collect();
        for &mark in &self.marks {
            let node = self.arena[mark + token::NODE];
            pasts.entry(marking[&node]).or_default().marks.push(self.mark_name(marking[&node], mark));
        }
        for past in pasts.values_mut() {
            past.fired.sort_unstable();
            past.marks.sort_unstable();
            past.waiting.sort_unstable();
        }
        pasts
    }

    fn restore_agenda(&mut self, rule: u32, past: &Past) {
        let sink = self.sink_of(rule);
        let fired: BTreeSet<&Name> = past.fired.iter().collect();
        let cycles: BTreeMap<&Name, u64> = past.waiting.iter().map(|(name, cycle)| (name, *cycle)).collect();
        self.reconsider(sink);
        for port in self.matches(sink.id).collect::<Vec<_>>() {
            let name = self.match_name(port);
            if self.is_marked(sink.id, self.row_of(port)) {
                self.arena.withdraw(port);
            } else if fired.contains(&name) {
                // A match may have gone on to another branch since it was marked. Only a rule that had no marks gets new ones.
                let spent = Candidate { sink, port };
                if past.marks.is_empty() { self.spend(spent, false) } else { self.retire(spent) }
            } else if let Some(&cycle) = cycles.get(&name) {
                self.pend(port);
                self.set_cycle(sink, port + port::KEY, cycle);
            }
        }
    }
}
