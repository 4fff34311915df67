//! Finds the memos of the matches that have just come to a sink.

use alloc::{vec, vec::Vec};

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{Cause, Fate, Memo, Recall, name::Name};
use crate::{
    network::{Cycle, Ingredient, Network, Stop, sink::RANKED},
    plan::{Part, Reduction},
    program::{Filler, Linked, Slot, View, fact, port, reduction, state, word},
};

/// A match that has just come.
struct Arrival {
    port: u32,
    name: Name,
    has_memo: bool,
    fate: Option<Fate>,
}

/// One way to pair matches with memos.
#[derive(Clone, Copy, PartialEq)]
enum PairBy {
    Value,
    /// For a key that prints otherwise than it did, or not at all.
    Oldest,
    /// The same for an element, and for a snapshot of version 1.
    Place,
    /// For an edit that has moved facts to other slots, or changed what comes out of an `either`.
    Contents,
}

impl PairBy {
    fn view(self, sink: &Linked) -> &View {
        match self {
            Self::Value => &sink.naming.by_value,
            Self::Oldest => &sink.naming.by_oldest,
            Self::Place => &sink.naming.by_place,
            Self::Contents => &sink.naming.by_contents,
        }
    }

    /// What a name shows in the view with this number.
    fn key(self, (number, view): (usize, &View), name: &[u64]) -> (usize, Name) {
        let mut words: Name = view.iter().map(|&at| name[at]).filter(|&word| word != word::ABSENT).collect();
        if self != Self::Contents {
            return (number, words);
        }
        words.sort_unstable();
        (0, words)
    }
}

impl Cycle<'_> {
    /// Gives the pending matches of a rule the fates that they had. All user code runs before the first is changed.
    #[cold]
    pub(in crate::network) fn recall(&mut self, sink: &'static Linked) -> Result<(), Stop> {
        self.recall_marks(sink);
        self.release_recalled(sink)?;
        let arena = &self.network.arena;
        let ports: Vec<u32> =
            arena.cells(sink.state + state::PENDING).filter(|&port| arena.progress(port) == 0).collect();
        let arrival = |port| Arrival { port, name: self.name_match(sink, port), has_memo: false, fate: None };
        let mut arrivals: Vec<Arrival> = ports.into_iter().map(arrival).collect();
        let is_edited = self.network.recall_of(sink.listing.rule).is_some_and(|recall| recall.is_edited);
        let parents = (is_edited && !sink.listing.once).then(|| self.parents(sink));
        let network = &mut *self.network;
        let recall = network.close_recall(sink);
        let leftovers =
            recall.iter().flat_map(|recall| network.pair_all(sink, recall, &mut arrivals)).collect::<Vec<_>>();
        network.use_marks(sink, &mut arrivals);
        arrivals.iter().for_each(|arrival| network.take_over(sink, arrival));
        if let Some((recall, parents)) = recall.as_ref().zip(parents) {
            for memo in leftovers.into_iter().filter(|memo| can_wait(sink, memo)) {
                network.remark(sink, memo.name.clone(), recall.seen(network.clocks.stamp), &parents, false);
            }
            // A match that another branch gives these facts must not use a mark up later.
            for arrival in arrivals.iter().filter(|arrival| arrival.fate != Some(Fate::Fired)) {
                Vec::from_iter(network.marks_for(sink, &arrival.name))
                    .into_iter()
                    .for_each(|mark| network.delete(mark));
            }
        }
        Ok(())
    }

    /// Has the valves of a rule let through all that it may recall.
    fn release_recalled(&mut self, sink: &Linked) -> Result<(), Stop> {
        if sink.valves.is_empty() {
            return Ok(());
        }
        let network = &mut *self.network;
        let recall = network.recall_of(sink.listing.rule);
        let (cause, memos) = recall.map_or((Cause::Retest, &[][..]), |recall| (recall.cause, &recall.memos));
        let has_marks = !sink.listing.once && network.live_tokens(sink.marks) > 0;
        let known: HashSet<u64> =
            memos.iter().flat_map(|memo| sink.naming.slots.iter().map(|slot| memo.name[slot.at])).collect();
        let is_open = |slot: &&Slot| {
            // An answer may be born again, and an element may print otherwise after an equal write.
            let is_unsure =
                matches!(slot.filler, Filler::Answer(_)) || slot.filler == Filler::Element && cause != Cause::Restore;
            memos.iter().any(|memo| is_unsure || memo.name[slot.at] >= word::UNKNOWN)
                || has_marks && network.is_open_in_marks(sink, slot)
        };
        let open: Vec<Filler> = sink.naming.slots.iter().filter(is_open).map(|slot| slot.filler).collect();
        let is_wanted = |network: &Network, ingredient| match ingredient {
            Ingredient::Fact { token, .. } => {
                known.contains(&network.arena.serial(token))
                    || open.iter().any(|open| open.ty() == Some(network.type_of(token)))
                    || has_marks && network.arena[token + fact::MARKS] != 0
            }
            Ingredient::Element(element) => {
                has_marks || known.contains(&word::of_hash(element.identity())) || open.contains(&Filler::Element)
            }
            Ingredient::Branch(_) | Ingredient::Group { .. } => has_marks || !known.is_empty(),
        };
        let is_first_try = network.recalls.interrupted.insert(sink.id);
        self.release_wanted(sink, is_first_try && cause == Cause::Retest, is_wanted)?;
        self.network.recalls.interrupted.remove(&sink.id);
        Ok(())
    }
}

/// Whether a fired match that an edit has undone can be waited for. A mark has to know its values.
fn can_wait(sink: &Linked, Memo { name, fate }: &Memo) -> bool {
    let is_known = |slot: &Slot| slot.filler != Filler::Value || name[slot.at] != word::UNKNOWN;
    *fate == Fate::Fired && sink.naming.slots.iter().all(is_known)
}

impl Network {
    /// Gives the memos that no match has.
    fn pair_all<'a>(&self, sink: &Linked, recall: &'a Recall, arrivals: &mut [Arrival]) -> Vec<&'a Memo> {
        let mut left: Vec<&Memo> = recall.memos.iter().collect();
        let loose = recall.is_shuffled.then_some(PairBy::Contents);
        for pairing in [PairBy::Value, PairBy::Oldest, PairBy::Place].into_iter().chain(loose) {
            if !left.is_empty() && arrivals.iter().any(|arrival| !arrival.has_memo) {
                let mut is_used = self.pair(sink, recall, pairing, &left, arrivals).into_iter();
                left.retain(|_| is_used.next() == Some(false));
            }
        }
        left
    }

    /// Gives, for each memo, whether a match has it.
    fn pair(
        &self,
        sink: &Linked,
        recall: &Recall,
        pairing: PairBy,
        memos: &[&Memo],
        arrivals: &mut [Arrival],
    ) -> Vec<bool> {
        let (whole, mut is_used) = (pairing.view(sink), vec![false; memos.len()]);
        let (mut views, mut table) = (vec![whole.clone()], HashMap::<_, SmallVec<[usize; 1]>>::new());
        for (index, Memo { name, .. }) in memos.iter().enumerate() {
            if whole.iter().all(|&at| name[at] != word::UNKNOWN) {
                let own = || whole.iter().copied().filter(|&at| name[at] != word::ANY);
                let number = views.iter().take_while(|view| !view.iter().copied().eq(own())).count();
                views.extend((number == views.len()).then(|| own().collect()));
                table.entry(pairing.key((number, &views[number]), name)).or_default().push(index);
            }
        }
        for arrival in arrivals.iter_mut().filter(|arrival| !arrival.has_memo) {
            let found = views.iter().enumerate().filter_map(|view| table.get(&pairing.key(view, &arrival.name)));
            for &index in found.flatten() {
                let Memo { name, fate } = memos[index];
                // A guess is good for one match, unless the rule has gained a condition that makes several of it.
                if pairing != PairBy::Value && (arrival.has_memo || is_used[index] && !name.contains(&word::ANY)) {
                    continue;
                }
                if self.is_as_it_was(sink, arrival, name, (recall.cause, recall.since), pairing) {
                    arrival.fate = Some(arrival.fate.map_or(*fate, |other| other.min(*fate)));
                } else if pairing != PairBy::Value {
                    continue;
                }
                (arrival.has_memo, is_used[index]) = (true, true);
            }
        }
        is_used
    }

    /// Whether nothing has made a match new since it had the name `old`.
    fn is_as_it_was(
        &self,
        sink: &Linked,
        arrival: &Arrival,
        old: &[u64],
        (cause, since): (Cause, u64),
        pairing: PairBy,
    ) -> bool {
        let is_edited = |fact: u32, source| {
            let stamp = self.last_change(fact, self.program.node(source).reads);
            stamp > since.max(self.arena.serial(fact))
        };
        let mut is_new = cause == Cause::Pause && self.adds_new_fact(sink, |at| old[at], &arrival.name, since);
        self.fillings(sink, arrival.port, &mut |filling| {
            let (old, new, row) = (&old[filling.slot.at..], &arrival.name[filling.slot.at..], filling.row);
            match *filling.part {
                _ if old[0] == word::ANY => {}
                Part::Fact { column, ty, source } => {
                    is_new |= is_edited(self.fact_token(ty, self.cell(row, column)), source)
                }
                // The oldest member may have taken another key.
                Part::Group { column, members, .. } if pairing != PairBy::Value && filling.leads => {
                    let first = self.row_of(self.first_member(self.reduced(self.cell(row, column))));
                    self.ages(self, members, first, &mut |_, ingredient| {
                        is_new |= matches!(ingredient, Ingredient::Fact { token, source } if is_edited(token, source));
                    });
                }
                Part::Value { column, .. } if word::is_value(old[word::VALUE_HASH]) => {
                    let is_same = |at: usize| old[at] == new[at];
                    let has_changed =
                        || self.arena.long(self.cell(row, column) + reduction::CHANGED) > self.clocks.cycle;
                    is_new |= match cause {
                        _ if is_same(word::VERSION) && new[word::VERSION] != 0 => false,
                        Cause::Retest => !is_same(word::VALUE_HASH) || has_changed(),
                        Cause::Pause => !is_same(word::VALUE_HASH) || !is_same(word::VALUE_TEXT),
                        Cause::Restore => false,
                    };
                }
                // The aggregate was edited while its rule was disabled, so only its members can tell.
                Part::Value { column, .. } if old[word::VALUE_HASH] == word::UNKNOWN && cause == Cause::Pause => {
                    let reduction = self.cell(row, column);
                    let telling =
                        if matches!(self.reduction_of(reduction), Reduction::Extreme(_)) { 1 } else { usize::MAX };
                    for member in self.arena.sorted(reduction + reduction::MEMBERS).take(telling) {
                        self.ingredients(self, self.origin_of(member).1, self.row_of(member), &mut |ingredient| {
                            if let Ingredient::Fact { token, source } = ingredient {
                                let is_answer = self.program.plan.types[self.type_of(token) as usize].answer;
                                is_new |= !is_answer && (self.arena.serial(token) > since || is_edited(token, source));
                            }
                        });
                    }
                }
                _ => {}
            }
        });
        !is_new
    }

    /// Has the matches that a rule was waiting for use up their marks.
    fn use_marks(&mut self, sink: &Linked, arrivals: &mut [Arrival]) {
        if sink.listing.once || self.live_tokens(sink.marks) == 0 {
            return;
        }
        let mut used = Vec::new();
        for arrival in arrivals.iter_mut().filter(|arrival| arrival.fate != Some(Fate::Fired)) {
            let start = used.len();
            used.extend(self.marks_for(sink, &arrival.name));
            let is_in_force = |&mark: &u32| {
                let (name, since) = self.read_mark(sink, mark);
                self.is_as_it_was(sink, arrival, &name, (Cause::Pause, since), PairBy::Value)
            };
            arrival.fate = used[start..].iter().any(is_in_force).then_some(Fate::Fired).or(arrival.fate);
        }
        used.sort_unstable();
        used.dedup();
        used.into_iter().for_each(|mark| self.delete(mark));
    }

    fn take_over(&mut self, sink: &Linked, &Arrival { port, fate, .. }: &Arrival) {
        match fate {
            Some(Fate::Fired) => {
                self.arena.withdraw(port);
                if sink.listing.vigilant {
                    self.guard(port, sink.id);
                }
            }
            Some(Fate::Waiting(cycle)) => {
                self.arena.set_progress(port, RANKED);
                self.set_cycle(sink, port + port::KEY, cycle);
            }
            Some(Fate::Marked(_)) | None => {}
        }
    }
}
