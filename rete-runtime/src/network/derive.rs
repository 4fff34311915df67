//! Turns the matches of `infer` rules into facts.
//!
//! Finding out whether a conclusion is known misses the cache several times in a large memory. So a node's matches
//! are concluded in batches, and each step reads ahead for the whole batch, which lets the misses overlap.

use core::{hint::black_box, mem};

use super::{
    Count, Cycle, Network, Stop,
    infer::Derivation,
    storage::{Batch, Match},
};
use crate::{
    fact::Verdict,
    plan::{Leaf, NodeId},
    program::{Linked, fact, port, state},
};

const BATCH: usize = 128;

impl Cycle<'_> {
    /// Derives from the pending rows of a rule, oldest first.
    #[inline(never)]
    pub(super) fn derive_pending(&mut self, node: &Linked) -> Result<(), Stop> {
        let network = &mut *self.network;
        let (mut rows, mut ages) = (mem::take(&mut network.batch.rows), mem::take(&mut network.scratch.key));
        let parts = network.rule(network.program.plan.nodes[node.id as usize].rule).parts;
        rows.clear();
        ages.clear();
        for port in network.arena.cells(node.state + state::PENDING) {
            let start = ages.len();
            network.age(network, parts, network.row_of(port), &mut ages);
            rows.push((port, start..ages.len()));
        }
        rows.sort_unstable_by(|(_, a), (_, b)| ages[a.clone()].cmp(&ages[b.clone()]));
        network.scratch.key = ages;
        for &(port, _) in &rows {
            self.derive(node.id, port, 0, 0)?;
            self.network.arena.withdraw(port);
        }
        self.network.batch.rows = rows;
        Ok(())
    }

    /// Concludes a rule's heads, within this turn, from the row with `port` and the token `right` that holds `value`.
    #[inline]
    pub(super) fn derive(&mut self, node: NodeId, port: u32, right: u32, value: u32) -> Result<(), Stop> {
        let batch = &mut self.network.batch;
        (batch.node, batch.noted) = (node, self.network.serial);
        batch.matches.push(Match { port, right, value });
        if batch.matches.len() < BATCH { Ok(()) } else { self.conclude() }
    }

    /// Ends a node's turn.
    #[inline]
    pub(super) fn finish_deriving(&mut self) -> Result<(), Stop> {
        if self.network.batch.matches.is_empty() { Ok(()) } else { self.conclude() }
    }

    #[inline(never)]
    fn conclude(&mut self) -> Result<(), Stop> {
        let (program, node, count) = (self.network.program, self.network.batch.node, self.network.batch.matches.len());
        let (rule, shape) = (program.plan.nodes[node as usize].rule, program.node(node));
        let (inference, support) = (self.network.inference(rule), program.node(program.support));
        if self.network.disabled.contains(inference.written) {
            self.network.batch.clear();
            return Ok(());
        }
        self.network.make_room_for(node, support, 1)?;
        let most = count * inference.heads.len();
        for &(ty, _) in inference.heads {
            let (slots, tokens) = (self.code.proposals(ty).reserve(most), &mut self.network.tables[ty as usize].tokens);
            slots
                .and_then(|slots| tokens.try_reserve(slots.saturating_sub(tokens.len())).ok())
                .ok_or(Stop::Memory(node))?;
        }
        self.network.batch.verdicts.clear();
        for &(ty, head) in inference.heads {
            self.propose(ty, head, shape.port_to_row);
        }
        for index in 0..count {
            let Match { port, right, .. } = self.network.batch.matches[index];
            let derivation = Derivation { rule, left: port - shape.port, right };
            for (head, &(ty, _)) in inference.heads.iter().enumerate() {
                let slot = match self.network.batch.verdicts[head * count + index] {
                    Verdict::Known(slot) => slot,
                    Verdict::New(number) => {
                        self.network.make_room_for(node, support, 3)?;
                        self.code.proposals(ty).admit(number)
                    }
                };
                self.network.uphold(ty, slot, derivation, inference.announce);
            }
        }
        self.network.meter.add(node, Count::Firings, count as u64);
        self.network.batch.clear();
        inference.heads.iter().for_each(|&(ty, _)| self.code.proposals(ty).dismiss());
        Ok(())
    }

    /// Adds the verdicts on one head, and brings the tokens of the known facts into the cache.
    #[inline]
    fn propose(&mut self, ty: u32, head: Leaf, port_to_row: u32) {
        let network = &mut *self.network;
        for &Match { port, value, .. } in &network.batch.matches {
            self.code.call(head, network, port - port_to_row, value);
        }
        let Batch { matches, verdicts, known, .. } = &mut network.batch;
        let first = verdicts.len();
        self.code.proposals(ty).judge(matches.len(), verdicts);
        let tokens = &network.tables[ty as usize].tokens;
        known.clear();
        known.extend(verdicts[first..].iter().filter_map(|verdict| match *verdict {
            Verdict::Known(slot) => Some(tokens[slot as usize]),
            Verdict::New(_) => None,
        }));
        // This loop has no branch to mispredict, so its misses overlap.
        black_box(known.iter().fold(0, |read, fact| read ^ network.arena.long(fact + fact::FLAGS)));
    }

    /// Has the rows of a batch that failed wait for their node again, since they may yet lose their reason.
    pub(super) fn return_batch(&mut self) {
        let Batch { node, noted, matches, .. } = mem::take(&mut self.network.batch);
        if matches.is_empty() {
            return;
        }
        let program = self.network.program;
        for Match { port, .. } in matches {
            if self.network.arena.serial(port - program.node(node).port) <= noted {
                self.network.derive_again(node, port);
            }
        }
        for &(ty, _) in self.network.inference(program.plan.nodes[node as usize].rule).heads {
            self.code.proposals(ty).dismiss();
        }
    }
}

impl Network {
    /// Has a row of a rule's last node find all of its matches anew.
    pub(super) fn derive_again(&mut self, node: NodeId, port: u32) {
        self.pend(port);
        if self.program.node(node).port_size > port::SEEN {
            self.arena.set_long(port + port::SEEN, 0);
        }
    }
}
