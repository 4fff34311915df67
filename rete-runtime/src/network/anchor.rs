//! Keeps the `#[once]` marks on a `by` group while the match before it changes branch.
//!
//! That match is the group's owner, and another branch makes another owner with other groups. So their marks rest on
//! an anchor: a token for a key and the owner's facts, which lasts until a cycle ends with no such group.

use alloc::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::{Ingredient, Network};
use crate::{
    hash::{combine, stir},
    plan::{Kind, NodeId, Purpose},
    program::{group, token, word},
};

/// The anchors of each `Group` node, by their hashes.
#[derive(Clone, Default)]
pub(super) struct Anchors {
    /// Each one's token, and how many groups it has.
    all: BTreeMap<(NodeId, u64), (u32, u32)>,
    /// Those that have lost a group since their node's last turn.
    idle: BTreeSet<(NodeId, u64)>,
}

impl Network {
    fn has_purpose(&self, token: u32, wanted: Purpose) -> bool {
        matches!(*self.program.kind(self.arena[token + token::NODE]), Kind::Group { purpose, .. } if purpose == wanted)
    }

    /// The owner that a group was formed for.
    pub(super) fn owner_of(&self, group: u32) -> Option<u32> {
        Some(self.scope_of(group)).filter(|&scope| self.has_purpose(scope, Purpose::Owner))
    }

    /// The births, elements and keys in an owner's match, as `#[once]` compares them, and whether it took a branch.
    pub(super) fn contents_of(&self, member: u32) -> (impl Iterator<Item = u64> + use<>, bool) {
        let (mut words, mut has_branch) = (SmallVec::<[_; 8]>::new(), false);
        self.ingredients(self, self.origin_of(member).1, self.row_of(member), &mut |ingredient| match ingredient {
            Ingredient::Fact { token, .. } => words.push((2 + self.type_of(token), self.arena.serial(token))),
            Ingredient::Element(element) => words.push((0, word::of_hash(element.identity()))),
            Ingredient::Group { token, .. } => words.push((1, self.arena.long(token + group::DIGEST))),
            Ingredient::Branch(_) => has_branch = true,
        });
        words.sort_by_key(|&(class, _)| class);
        (words.into_iter().map(|(_, word)| word), has_branch)
    }

    /// Gives a new owner its hash.
    pub(super) fn name_owner(&mut self, owner: u32, member: u32) {
        let (outer, (words, has_branch)) = (self.owner_of(owner), self.contents_of(member));
        let of_outer = |offset: u32| outer.map_or(0, |outer| self.arena.long(outer + offset));
        let digest = word::of_hash(words.fold(of_outer(group::DIGEST), stir));
        let anchor = if has_branch || of_outer(group::ANCHOR) != 0 { digest } else { 0 };
        self.arena.set_long(owner + group::DIGEST, digest);
        self.arena.set_long(owner + group::ANCHOR, anchor);
    }

    /// Gives a new `by` group its anchor, if its owner has a branch.
    pub(super) fn join_anchor(&mut self, group: u32) {
        let owner = self.owner_of(group).filter(|_| self.has_purpose(group, Purpose::By));
        let Some(owner @ 1..) = owner.map(|owner| self.arena.long(owner + group::ANCHOR)) else { return };
        let hash = word::of_hash(combine(owner, self.arena.long(group + group::DIGEST)));
        let key = (self.arena[group + token::NODE], hash);
        let known = self.anchors.all.get(&key).copied();
        let (anchor, groups) = known.unwrap_or_else(|| (self.spawn(self.program.node(self.program.anchor), &[]), 0));
        self.anchors.all.insert(key, (anchor, groups + 1));
        self.arena.set_long(group + group::ANCHOR, hash);
    }

    /// The token that the marks on a `by` group rest on.
    #[inline]
    pub(super) fn anchor_of(&self, group: u32) -> u32 {
        match self.arena.long(group + group::ANCHOR) {
            0 => group,
            hash => self.anchors.all[&(self.arena[group + token::NODE], hash)].0,
        }
    }

    /// Notes that a group is going.
    #[inline]
    pub(super) fn leave_anchor(&mut self, group: u32) {
        if self.anchors.all.is_empty() || !self.has_purpose(group, Purpose::By) {
            return;
        }
        let key = (self.arena[group + token::NODE], self.arena.long(group + group::ANCHOR));
        if let Some((_, groups)) = self.anchors.all.get_mut(&key) {
            *groups -= 1;
            self.anchors.idle.insert(key);
            self.schedule.add(key.0);
        }
    }

    #[inline]
    pub(super) fn drop_idle_anchors(&mut self, node: NodeId) {
        while !self.anchors.idle.is_empty()
            && let Some(&key) = self.anchors.idle.range((node, 0)..(node + 1, 0)).next()
        {
            self.anchors.idle.remove(&key);
            if let (anchor, 0) = self.anchors.all[&key] {
                self.anchors.all.remove(&key);
                self.delete(anchor);
            }
        }
    }
}
