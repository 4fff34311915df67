//! Makes marks again from their memos, on the facts and groups that now have their names.

use alloc::vec::Vec;
use core::{iter, mem};

use hashbrown::HashMap;

use super::{Cause, Fate, Memo, marks::keeper_of_marks};
use crate::{
    network::{Cycle, Network},
    plan::NodeId,
    program::{Filler, Linked, Slot, fact, group, word},
};

/// The tokens that the marks of one rule can rest on.
#[derive(Default)]
pub(super) struct Parents {
    /// By type, and by birth or, for an answer, by value.
    facts: HashMap<(u32, u64), u32>,
    /// By the node that reduces them, by key or oldest member, and by each word in their owners or by none.
    groups: HashMap<(NodeId, u64, u64), Vec<u32>>,
}

impl Cycle<'_> {
    pub(super) fn parents(&mut self, sink: &Linked) -> Parents {
        let (network, mut parents) = (&*self.network, Parents::default());
        for slot in sink.naming.parents() {
            if let Filler::Group(reduce) = slot.filler
                && sink.listing.once
            {
                network
                    .tokens(network.program.node(reduce).input)
                    .into_iter()
                    .for_each(|group| parents.add(network, reduce, group));
            }
            for (ty, fact) in
                slot.filler.ty().into_iter().flat_map(|ty| network.fact_tokens(ty).map(move |fact| (ty, fact)))
            {
                parents.facts.insert((ty, network.arena.serial(fact)), fact);
                if slot.filler == Filler::Answer(ty) {
                    parents
                        .facts
                        .insert((ty, word::of_hash(self.code.digest(ty, network.arena[fact + fact::SLOT]))), fact);
                }
            }
        }
        parents
    }

    /// Makes the marks that a rule has to recall.
    pub(super) fn recall_marks(&mut self, sink: &Linked) {
        let is_mark = |memo: &Memo| matches!(memo.fate, Fate::Marked(_));
        if !self.network.recall_of(sink.listing.rule).is_some_and(|recall| recall.memos.iter().any(is_mark)) {
            return;
        }
        let (parents, network) = (self.parents(sink), &mut *self.network);
        let Some((recall, _)) = network.recalls.open.get_mut(&sink.listing.rule) else { return };
        let (marks, others) = mem::take(&mut recall.memos).into_iter().partition(is_mark);
        recall.memos = others;
        let (is_current, seen) = (recall.cause == Cause::Restore, recall.seen(network.clocks.stamp));
        for Memo { name, fate } in marks {
            if let Fate::Marked(since) = fate {
                let has_added = |slot: &Slot| matches!(slot.filler, Filler::Fact(_)) && name[slot.at] == word::ANY;
                let since = if since == 0 && sink.naming.slots.iter().any(has_added) { seen } else { since };
                network.remark(sink, name, since, &parents, is_current);
            }
        }
    }
}

impl Network {
    /// A group, and then its owners from the innermost on.
    fn outwards(&self, group: u32) -> impl Iterator<Item = u32> {
        iter::successors(Some(group), |&group| self.owner_of(group))
    }

    /// What the owners of a group are made of, from the outermost on.
    fn words_in_owners(&self, group: u32) -> impl Iterator<Item = u64> {
        let owners = Vec::from_iter(self.outwards(group).skip(1));
        owners.into_iter().rev().flat_map(|owner| self.contents_of(self.first_member(owner)).0)
    }

    /// The memos of all marks, with their rules. Each knows a group by the oldest member that it has now.
    #[cfg(feature = "serde")]
    pub(in crate::network) fn memos_of_marks(&self) -> impl Iterator<Item = (u32, Memo)> {
        use crate::program::{Role, token};
        self.all_marks().map(|(sink, mark)| {
            let (mut name, since) = self.read_mark(sink, mark);
            for slot in sink.naming.slots.iter().filter(|slot| matches!(slot.filler, Filler::Group(_))) {
                let (words, is_settled) = (&mut name[slot.at..], !self.is_paused(sink.id));
                let group = Some(words[word::TOKEN])
                    .filter(|&token| is_settled && word::is_value(token))
                    .map(|token| token as u32);
                if let Some(group) =
                    group.filter(|group| self.program.node(self.arena[group + token::NODE]).role == Role::Group)
                {
                    words[word::OLDEST] = self.oldest_in(self.outwards(group));
                }
            }
            (sink.listing.rule, Memo { name: name.into_vec(), fate: Fate::Marked(since) })
        })
    }

    /// Makes a mark, if all that it rested on is there. `is_current` says that its groups have not changed since.
    pub(super) fn remark(
        &mut self,
        sink: &Linked,
        mut name: Vec<u64>,
        since: u64,
        parents: &Parents,
        is_current: bool,
    ) {
        let (mut tokens, mut slots) = (Vec::new(), Vec::from_iter(sink.naming.parents().copied()));
        slots.retain(|slot| !matches!(name[slot.at], word::ABSENT | word::ANY));
        // Owners are told by their facts and outer groups, so those come first.
        slots.sort_by_key(|slot| slot.filler.ty().is_none());
        for Slot { filler, at, .. } in slots {
            let found = match filler {
                // Only for `#[once]` does it matter how long a group lasts.
                Filler::Group(_) if !sink.listing.once => {
                    name[at + word::TOKEN] = word::UNKNOWN;
                    if name[at] == word::UNKNOWN {
                        return;
                    }
                    continue;
                }
                Filler::Group(reduce) => {
                    let oldest = (is_current || name[at] == word::UNKNOWN).then_some(name[at + word::OLDEST]);
                    let others = sink
                        .naming
                        .slots
                        .iter()
                        .filter(|slot| slot.at != at && !matches!(slot.filler, Filler::Either | Filler::Value));
                    let others: Vec<u64> = others.map(|slot| name[slot.at]).collect();
                    [name[at]].into_iter().chain(oldest).find_map(|key| parents.group(self, (reduce, key), &others))
                }
                _ => name[at..][..filler.width()]
                    .iter()
                    .find_map(|&word| parents.facts.get(&(filler.ty()?, word)).copied()),
            };
            let Some(token) = found else { return };
            if filler.ty().is_some() {
                name[at] = self.arena.serial(token);
                tokens.push(keeper_of_marks(token));
            } else {
                (name[at], name[at + word::TOKEN]) =
                    (self.arena.long(token + group::DIGEST), self.anchor_of(token).into());
                tokens.push(self.anchor_of(token));
            }
        }
        self.put_vague_mark(sink, &name, &tokens, since);
    }
}

impl Parents {
    fn add(&mut self, network: &Network, reduce: NodeId, group: u32) {
        let keys = [
            network.arena.long(group + group::DIGEST),
            network.oldest_in([group]),
            network.oldest_in(network.outwards(group)),
        ];
        for word in network.words_in_owners(group).chain([word::ABSENT]) {
            keys.iter().for_each(|&key| self.groups.entry((reduce, key, word)).or_default().push(group));
        }
    }

    /// Of the groups with a key, the one whose owners are made of the first of the other slots' words.
    fn group(&self, network: &Network, (reduce, key): (NodeId, u64), others: &[u64]) -> Option<u32> {
        let fit = |group: u32| {
            let mut slots = Vec::new();
            for word in network.words_in_owners(group) {
                slots.push((0..others.len()).find(|&at| others[at] == word && !slots.contains(&Some(at))));
            }
            (slots.iter().filter(|slot| slot.is_none()).count(), slots, group)
        };
        let lists = others.iter().chain([&word::ABSENT]).filter_map(|&word| self.groups.get(&(reduce, key, word)));
        let (strangers, _, group) = lists.min_by_key(|list| list.len())?.iter().copied().map(fit).min()?;
        (strangers <= others.iter().filter(|&&word| word >= word::UNKNOWN).count()).then_some(group)
    }
}
