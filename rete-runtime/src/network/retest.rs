//! Follows a write that `==` calls no change, but that code may tell, as it can `7.5` from `7.50`.
//!
//! All that was matched through such a field is deleted and matched again. The matches that come back are
//! [recalled](super::recall), so no action fires again. An inferred fact that comes back takes its new form.

use super::{Cycle, Network, infer::Derivation};
use crate::{
    fact::{Differences, Mask},
    plan::NodeId,
    program::{fact, token},
};

impl Network {
    /// The fields of a type in which a change of form matters.
    #[inline]
    pub(crate) fn retested_fields(&self, ty: u32) -> Mask {
        self.program.node(self.program.facts + ty).retested
    }

    /// Notes a write to a fact, by the action of `editor` or else from outside.
    #[inline]
    pub(crate) fn write(&mut self, fact: u32, Differences { values, forms }: Differences, editor: Option<u32>) {
        self.change(fact, values, editor);
        if forms != 0 {
            self.retest(fact, forms);
        }
    }

    #[cold]
    fn retest(&mut self, fact: u32, fields: Mask) {
        let (program, ty, slot) = (self.program, self.type_of(fact), self.arena[fact + fact::SLOT]);
        for source in program.node(program.facts + ty).retesters.iter().map(|&source| program.node(source)) {
            if source.retested & fields != 0 && self.arena[source.awake] != 0 {
                self.begin_retest();
                self.token_in(source.id, fact).into_iter().for_each(|token| self.delete(token));
                self.miss(source.id, slot);
                self.tables[ty as usize].revisions += 1;
            }
        }
    }

    /// Has a fact that is only inferred, and may now be so by another derivation, take the form that this gives it.
    #[inline]
    pub(super) fn follow_support(&mut self, fact: u32) {
        if self.program.node(self.arena[fact + token::NODE]).has_forms
            && let Some(support) = self.support_of(fact)
        {
            let inference = self.inference(support.rule);
            self.reforms.insert((inference.announce, self.type_of(fact), self.handle_of(fact)));
            self.schedule.add(inference.announce);
        }
    }
}

impl Cycle<'_> {
    /// Gives the facts that wait for a stratum's `Announce` node their forms.
    #[cold]
    pub(super) fn reform(&mut self, announce: NodeId) {
        while let Some(&(node, ty, handle)) = self.network.reforms.first().filter(|&&(node, ..)| node <= announce) {
            if let Some(fact) = self.network.resolve(ty, handle)
                && let Some(support) = self.network.support_of(fact)
                && self.network.inference(support.rule).announce == node
                && let fields @ 1.. = self.adopt_form(ty, handle.slot, support)
            {
                self.network.touch(fact);
                self.network.retest(fact, fields);
            }
            self.network.reforms.remove(&(node, ty, handle));
        }
    }

    fn adopt_form(&mut self, ty: u32, slot: u32, Derivation { rule, left, right }: Derivation) -> Mask {
        let (network, code) = (&*self.network, &mut *self.code);
        let last_cell = |(row, width): (u32, u32)| network.cell(row, width - 1);
        let (row, value) = (network.row_in(left).0, if right == 0 { 0 } else { last_cell(network.row_in(right)) });
        let mut heads = network.inference(rule).heads.iter().filter(|&&(own, _)| own == ty);
        let adopt = |&(_, head): &(u32, u32)| {
            code.call(head, network, row, value);
            code.proposals(ty).adopt_form(slot)
        };
        heads.find_map(adopt).unwrap_or(0)
    }
}
