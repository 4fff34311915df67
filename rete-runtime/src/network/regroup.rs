//! A group's turn: it goes if it is empty, and else tells what was built on it of any change.

use core::mem;

use super::{Cycle, Network, storage::LOW};
use crate::{
    compare::Digests,
    hash::combine,
    plan::{Kind, Purpose},
    program::{Linked, Outlet, group, reduction, token, word},
};

impl Cycle<'_> {
    /// Settles the groups whose members changed.
    #[inline(never)]
    pub(super) fn regroup(&mut self, node: &Linked, purpose: Purpose) {
        while let Some(port) = self.network.next_pending(node) {
            let group = port - group::PORT;
            let Some(first) = self.network.arena.end(group + group::MEMBERS, LOW) else {
                self.network.arena.withdraw(port);
                self.network.delete_group(group);
                continue;
            };
            let arena = &self.network.arena;
            let (was, is) = (arena.long(group + group::FIRST), arena.serial(self.network.token_of(first)));
            let is_reformed = was != is && purpose != Purpose::Demand && self.read_key(group, first, was == 0);
            let network = &mut *self.network;
            network.arena.withdraw(port);
            network.arena.set_long(group + group::FIRST, is);
            network.arena[group + group::LEFT] = 0;
            if is_reformed {
                network.begin_retest();
            }
            // A retest may have changed anything that a merged match or an owner passes on.
            let is_retested = was != 0 && network.is_retesting() && matches!(purpose, Purpose::Merge | Purpose::Owner);
            if is_retested || network.arena.long(group + group::RENEWED) > network.clocks.cycle {
                network.renew(group);
                continue;
            }
            if is_reformed {
                network.renew_results(group, node);
            }
            if was != 0 && (node.has_values || was != is && matches!(purpose, Purpose::By | Purpose::Merge)) {
                network.rerank(group);
            }
        }
        self.network.drop_idle_anchors(node.id);
    }

    /// Notes what there is to know of a group's key from its first member. Gives whether its form has changed.
    #[inline]
    fn read_key(&mut self, group: u32, first: u32, is_new: bool) -> bool {
        let network = &mut *self.network;
        let Kind::Enrol { digest: Some(leaf), .. } = *network.program.kind(network.arena.consumer(first)) else {
            if is_new && self.outer.is_none() {
                network.name_owner(group, first);
            }
            return false;
        };
        let old_form = network.arena.long(group + group::FORM);
        if !is_new && old_form == 0 {
            return false;
        }
        self.code.call(leaf, network, network.row_of(first), 0);
        let Digests { hash, unordered, text, is_partial, form } = self.code.values().keys().digests;
        network.arena.set_long(group + group::FORM, form);
        if is_new {
            let text = if is_partial { combine(network.origin.into(), network.arena.serial(group)) } else { text };
            network.arena.set_long(group + group::DIGEST, word::of_hash(combine(hash, text)));
            network.arena.set_long(group + group::KEY_HASH, word::of_hash(unordered));
            network.join_anchor(group);
        }
        !is_new && (form != old_form || form == Digests::UNSEEN)
    }
}

impl Network {
    /// Has the rows that saw the results for a `by` group look again.
    fn renew_results(&mut self, group: u32, node: &Linked) {
        let program = self.program;
        for outlet in node.outlets.iter().filter(|outlet| matches!(program.kind(outlet.consumer), Kind::Reduce(_))) {
            self.renew_result(
                program.node(outlet.consumer),
                group + outlet.offset,
                self.has_result(group + outlet.offset),
            );
        }
    }

    /// Has everything that is ordered by the age of a token find its place again.
    pub(super) fn rerank(&mut self, root: u32) {
        let mut open = mem::take(&mut self.scratch.doomed);
        open.push(root);
        while let Some(token) = open.pop() {
            open.extend(self.arena.children(token));
            let program = self.program;
            for &Outlet { offset, consumer, .. } in &program.node(self.arena[token + token::NODE]).outlets {
                let port = token + offset;
                if !self.arena.is_sorted(port) {
                    self.rename_if_spent(port, program.node(consumer));
                    continue;
                }
                let owner = self.arena.tree_of(port);
                match program.kind(consumer) {
                    // Rows that only ask the same of a condition are in no order.
                    &Kind::Enrol { group, .. }
                        if matches!(
                            program.kind(group),
                            Kind::Group { purpose: Purpose::Demand | Purpose::Owner, .. }
                        ) =>
                    {
                        continue;
                    }
                    Kind::Enrol { .. } => self.arena.set_long(owner - group::MEMBERS + group::FIRST, u64::MAX),
                    Kind::Member { .. } => self.arena[owner - reduction::MEMBERS + reduction::RERANKED] = 1,
                    Kind::Sink { .. } => self.unlist_rule(program.node(consumer)),
                    Kind::Valve { .. } => {}
                    _ => continue,
                }
                self.pend(port);
            }
        }
        self.scratch.doomed = open;
    }
}
