//! From a snapshot to an engine. Nothing in a snapshot is trusted.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec::Vec,
};
use core::{fmt::Display, ops::Range};

use serde::{Deserialize, Deserializer, de::IgnoredAny};

use super::{
    Persistent, Saved, Snapshot, UnknownTypes,
    format::{Entry, HELD, Header, REMOVED, SavedChanges, SavedLimits, VARIANT, VERSION},
    tape::Tape,
    types::Codec,
    version1::{self, Births},
};
use crate::{
    Engine, Error, ErrorKind, GroupId, Limits, RuleSet,
    fact::{Identity, RawHandle, VARIANT_BIT},
    matcher::{Agenda, Clocks, Event, Extent, FactRef, Facts, Journal, Life, Matcher, Off, Past, oldest_first},
    memory::Memory,
    plan::{Effect, FactType, Plan},
};

/// No counter gets this far, and none that starts below it can overflow.
const COUNTER_LIMIT: u64 = 1 << 62;

fn bad(why: impl Display) -> Error {
    ErrorKind::BadSnapshot(format!("{why}")).into()
}

impl<R: RuleSet> Engine<R> {
    /// Reads a [`Snapshot`], and carries on from it with this state. No action fires.
    ///
    /// # Errors
    /// If it cannot be read, or as for [`from_snapshot`](Self::from_snapshot), which refuses unknown types.
    pub fn restore<'de>(state: R, deserializer: impl Deserializer<'de>) -> Result<Self, Error>
    where
        R: Persistent,
    {
        Self::from_snapshot(state, &Snapshot::deserialize(deserializer).map_err(bad)?, UnknownTypes::Refuse)
    }

    /// Carries on from a snapshot with this state. No action fires.
    ///
    /// The rule set may have changed. A rule that keeps its name, however it is edited, does not fire again for
    /// facts that it had fired for. A rule with a new name sees all of the facts.
    ///
    /// # Errors
    /// If the snapshot is damaged or of a later version, its facts do not fit their types, or the
    /// engine cannot settle.
    pub fn from_snapshot(state: R, snapshot: &Snapshot, unknown: UnknownTypes) -> Result<Self, Error>
    where
        R: Persistent,
    {
        let header = snapshot.verified_header()?;
        let mut engine = Self::new(state);
        let rules = rule_numbers(engine.matcher.plan(), &header);
        engine.restore_settings(&header, &rules);
        let lives = engine.load_facts(snapshot, &header, unknown, &rules)?;
        let births = (snapshot.version == 1).then(|| engine.births(&lives, &header));
        reinstate(&mut engine.matcher, lives, &header, header.stamp)?;
        engine.restore_changes(snapshot, &header)?;
        engine.restore_goals(&header)?;
        engine.restore_held(snapshot, unknown)?;
        match births {
            Some(births) => engine.recall_version_1(&snapshot.engine.read().map_err(bad)?, &rules, &births),
            None => engine.recall(&header, &rules),
        }
        engine.restore_agenda(&header, &rules)?;
        Ok(engine)
    }
}

impl<R: Persistent> Engine<R> {
    fn type_named(name: &str) -> Option<u32> {
        R::Memory::SAVED.iter().position(|saved| saved.name == name).map(|ty| ty as u32)
    }

    fn group_named(&self, name: &str) -> Option<GroupId<R>> {
        let groups = (0..).zip(self.matcher.plan().groups.iter().map(|group| &group.name));
        groups.into_iter().find(|&(_, &group)| group == name).map(|(index, group)| GroupId::new(index, group))
    }

    fn restore_settings(&mut self, header: &Header, rules: &[Option<u32>]) {
        let SavedLimits { firings, firings_per_fact, memory } = header.limits;
        self.set_limits(Limits { firings, firings_per_fact, memory: memory.try_into().unwrap_or(usize::MAX) });
        for name in &header.disabled_groups {
            if let Some(group) = self.group_named(name) {
                self.disable(group);
            }
        }
        for rule in header.rules.iter().zip(rules).filter(|(saved, _)| saved.disabled).filter_map(|(_, &rule)| rule) {
            self.matcher.switch(rule, Off::Rule, false);
        }
    }

    /// Fills the stores, and gives what the network has to be told.
    fn load_facts(
        &mut self,
        snapshot: &Snapshot,
        header: &Header,
        unknown: UnknownTypes,
        rules: &[Option<u32>],
    ) -> Result<Vec<Life>, Error> {
        let rule = |saved: Option<u32>| *rules.get(saved? as usize)?;
        let mut lives = Vec::new();
        for (name, tape) in snapshot.facts.iter().filter(|(name, _)| !name.ends_with(REMOVED) && !name.ends_with(HELD))
        {
            let known = Self::type_named(name).map(|ty| (ty, &R::Memory::SAVED[ty as usize].codec));
            let Some((ty, Codec::Facts { load, .. })) = known else {
                if unknown == UnknownTypes::Refuse && has_stated_facts(tape)? {
                    return Err(ErrorKind::UnknownType(name.clone()).into());
                }
                continue;
            };
            let slots = load(&mut self.memory, tape, self.matcher.plan().types[ty as usize].repair.is_some());
            let nested = header.nested.iter().find(|(own, _)| own == name).map_or(&[][..], |(_, nested)| nested);
            for (slot, entry) in (0..).zip(slots.map_err(|why| bad(format_args!("`{name}`: {why}")))?) {
                let Some(entry) = entry else { continue };
                lives.push(Life {
                    ty,
                    handle: RawHandle { birth: entry.born, origin: entry.origin, slot },
                    stated: !entry.inferred,
                    authors: (rule(entry.inserted_by), rule(entry.changed_by)),
                    changes: dated_changes(&entry, &self.matcher.plan().types[ty as usize], nested),
                });
            }
        }
        Ok(lives)
    }

    fn restore_changes(&mut self, snapshot: &Snapshot, header: &Header) -> Result<(), Error> {
        for saved in &header.changes {
            let Some(ty) = Self::type_named(&saved.name) else { continue };
            *self.matcher.journal(ty) = journal(saved);
            if let Codec::Facts { load_removed, .. } = R::Memory::SAVED[ty as usize].codec
                && let Some(tape) = snapshot.facts.get(&format!("{}{REMOVED}", saved.name))
            {
                load_removed(&mut self.memory, tape)
                    .map_err(|why| bad(format_args!("a removed `{}`: {why}", saved.name)))?;
            }
        }
        Ok(())
    }

    fn restore_held(&mut self, snapshot: &Snapshot, unknown: UnknownTypes) -> Result<(), Error> {
        for (name, tape) in snapshot.facts.iter().filter_map(|(name, tape)| Some((name.strip_suffix(HELD)?, tape))) {
            match Self::type_named(name).map(|ty| &R::Memory::SAVED[ty as usize].codec) {
                Some(Codec::Facts { load_held, .. }) => load_held(&mut self.memory, &mut self.held, tape)
                    .map_err(|why| bad(format_args!("a held `{name}`: {why}")))?,
                _ if unknown == UnknownTypes::Refuse => return Err(ErrorKind::UnknownType(name.into()).into()),
                _ => {}
            }
        }
        self.matcher.set_held(self.held.places.len());
        Ok(())
    }

    /// Derives the goals again, which gives them new births, and then starts over with their old ones.
    fn restore_goals(&mut self, header: &Header) -> Result<(), Error> {
        let mut births = BTreeMap::new();
        for saved in &header.goals {
            let ty = Self::type_named(&saved.name);
            births.extend(saved.births.iter().filter_map(|&(digest, birth)| Some(((ty?, digest), birth))));
        }
        if births.is_empty() {
            return Ok(());
        }
        self.cycle(Extent::Facts)?;
        let types = 0..R::Memory::SAVED.len() as u32;
        let mut lives = lives(&self.matcher, types.clone());
        let mut stamp = header.stamp;
        for Life { ty, handle, .. } in &mut lives {
            if let Codec::Goals { digest } = R::Memory::SAVED[*ty as usize].codec
                && let Some(birth) = births.remove(&(*ty, digest(&self.memory, handle.slot)))
            {
                handle.birth = birth;
            } else {
                stamp = stamp.max(handle.birth);
            }
        }
        let journals: Vec<_> = types.clone().map(|ty| self.matcher.journal(ty).0.take()).collect();
        self.reset_matcher();
        reinstate(&mut self.matcher, lives, header, stamp)?;
        types.zip(journals).for_each(|(ty, journal)| self.matcher.journal(ty).0 = journal);
        Ok(())
    }

    /// The saved rules that are still rules with actions, each with its number.
    fn acting<'a, T>(&self, saved: &'a [T], rules: &[Option<u32>]) -> Vec<(&'a T, u32)> {
        let acts = |&rule: &u32| matches!(self.matcher.plan().rule(rule).effect, Effect::Act(_));
        saved.iter().zip(rules).filter_map(|(saved, rule)| Some((saved, rule.filter(acts)?))).collect()
    }

    fn recall(&mut self, header: &Header, rules: &[Option<u32>]) {
        for (saved, rule) in self.acting(&header.rules, rules) {
            if let Some(history) = &saved.history {
                let recall = history.recall(&self.matcher, rule, |ty| R::Memory::SAVED[ty as usize].name);
                self.matcher.recall(rule, recall);
            }
        }
    }

    fn births(&self, lives: &[Life], header: &Header) -> Births {
        let digest = |life: &Life| (R::Memory::TYPES[life.ty as usize].digest)(&self.memory, life.handle.slot);
        let answer = |life: &Life| if self.matcher.plan().types[life.ty as usize].answer { digest(life) } else { 0 };
        let mut births = Births::new();
        births.extend(lives.iter().map(|life| (life.handle.birth, (life.ty, answer(life)))));
        for (ty, goals) in header.goals.iter().filter_map(|goals| Some((Self::type_named(&goals.name)?, goals))) {
            births.extend(goals.births.iter().map(|&(_, birth)| (birth, (ty, 0))));
        }
        births
    }

    fn recall_version_1(&mut self, header: &version1::Header, rules: &[Option<u32>], births: &Births) {
        for (saved, rule) in self.acting(&header.rules, rules) {
            if let Some(recall) = saved.recall(&self.matcher, rule, births) {
                self.matcher.recall(rule, recall);
            }
        }
    }

    fn restore_agenda(&mut self, header: &Header, rules: &[Option<u32>]) -> Result<(), Error> {
        for (saved, rule) in self.acting(&header.rules, rules) {
            self.matcher.set_firings(rule, (saved.times_fired, saved.last_fired));
        }
        self.settle_matcher(Extent::Facts)?;
        let focus = header.focus.iter().filter_map(|name| self.group_named(name)).map(|group| group.index).collect();
        let known: BTreeSet<u32> = rules.iter().flatten().copied().collect();
        self.matcher.refocus(focus, &|rule| !known.contains(&rule));
        Ok(())
    }
}

impl Snapshot {
    fn verified_header(&self) -> Result<Header, Error> {
        if !(1..=VERSION).contains(&self.version) {
            return Err(bad(format_args!("it has version {}, and this runtime reads 1 to {VERSION}", self.version)));
        }
        if self.checksum.is_some_and(|checksum| checksum != self.contents_checksum()) {
            return Err(bad("its checksum does not match, so it was damaged or edited"));
        }
        let header: Header = self.engine.read().map_err(bad)?;
        let counters = header.rules.iter().map(|rule| rule.times_fired);
        if counters.chain([header.stamp, header.cycle, header.firings]).any(|counter| counter >= COUNTER_LIMIT) {
            return Err(bad("a counter is out of range"));
        }
        match header.rules.iter().find(|rule| rule.history.as_ref().is_some_and(|history| !history.is_whole())) {
            Some(rule) => Err(bad(format_args!("a match of the rule {:?} does not fit its slots", rule.name))),
            None => Ok(header),
        }
    }
}

/// The number that each saved rule has now, if there is still a rule of its name.
fn rule_numbers(plan: &Plan, header: &Header) -> Vec<Option<u32>> {
    let written: BTreeMap<&str, u32> = plan.written_rules().map(|(index, rule)| (rule.name, index)).collect();
    header.rules.iter().map(|rule| written.get(&*rule.name).copied()).collect()
}

/// Tells an empty network of the stored facts, none of whose stamps is after `stamp`.
fn reinstate(matcher: &mut dyn Matcher, mut lives: Vec<Life>, header: &Header, stamp: u64) -> Result<(), Error> {
    lives.sort_unstable_by_key(|life| life.handle.birth);
    let mut older = 0;
    for Life { handle: RawHandle { birth, .. }, changes, .. } in &lives {
        let is_possible = |date: u64, after: u64| after < date && date <= stamp;
        if !is_possible(*birth, older) || !changes.iter().all(|&(changed, _)| is_possible(changed, *birth)) {
            return Err(bad(format_args!("fact #{birth} has an impossible stamp")));
        }
        older = *birth;
    }
    let &Header { now, start, cycle, firings, .. } = header;
    matcher.reinstate(&lives, Clocks { stamp, settled: stamp, cycle, firings, now, start });
    Ok(())
}

fn journal(saved: &SavedChanges) -> Journal {
    let lists = [(&saved.added, Event::Added), (&saved.changed, Event::Changed), (&saved.removed, Event::Removed)];
    let events = lists.into_iter().flat_map(|(list, event)| list.iter().map(move |handle| (handle.raw, event)));
    Journal(Some(events.collect()))
}

fn has_stated_facts(tape: &Tape) -> Result<bool, Error> {
    let entries: Vec<Option<Entry<IgnoredAny>>> = tape.read().map_err(bad)?;
    Ok(entries.iter().flatten().any(|entry| !entry.inferred))
}

/// The stamp and bit of each change to a field that the type still has, oldest first. A nested field that the
/// snapshot does not date is taken to have changed with the field that it lies in.
fn dated_changes(entry: &Entry<()>, ty: &FactType, dated: &[String]) -> Vec<(u64, u32)> {
    let mut changes = Vec::new();
    for (name, stamp) in entry.changed.iter().filter(|_| ty.identity != Identity::Set) {
        let lies_in = |path: &str| path.split('.').next() == Some(name) && !dated.iter().any(|own| own == path);
        let fields = ty.fields.iter().chain(ty.nested).zip(0..).chain([(&VARIANT, VARIANT_BIT)]);
        changes.extend(fields.filter(|&(field, _)| field == name || lies_in(field)).map(|(_, bit)| (*stamp, bit)));
    }
    changes.sort_unstable();
    changes
}

/// The matcher's side of each fact of some types.
fn lives(matcher: &dyn Matcher, types: Range<u32>) -> Vec<Life> {
    let life = |(fact, handle): (FactRef, RawHandle)| Life {
        ty: fact.ty,
        handle,
        stated: matcher.is_stated(fact),
        authors: matcher.authors(fact),
        changes: matcher.dated_changes(fact),
    };
    types.flat_map(|ty| oldest_first(matcher, ty)).map(life).collect()
}
