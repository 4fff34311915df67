//! Works out the name of a match from its row.

use smallvec::{SmallVec, smallvec};

use crate::{
    compare::Digests,
    hash::{combine, stir},
    network::{Code, Cycle, Network, sink::SPENT},
    plan::{Part, Reduction},
    program::{Filler, Linked, Slot, group, port, reduction, slots_in, word},
};

pub(super) type Name = SmallVec<[u64; 8]>;

/// Stands for the ages in a group's oldest member.
#[cfg(feature = "serde")]
pub(crate) fn age_digest(ages: impl IntoIterator<Item = u64>) -> u64 {
    word::of_hash(ages.into_iter().fold(0, stir))
}

/// One part of a match, with its slot.
#[derive(Clone, Copy)]
pub(super) struct Filling {
    pub slot: Slot,
    pub part: &'static Part,
    pub row: u32,
    /// Whether it is in the branch that stands for the match, and not just in another that holds it too.
    pub leads: bool,
}

impl Cycle<'_> {
    /// Names the match with this port, which keeps the name if its row alone does not tell it.
    #[inline]
    pub(in crate::network) fn name_match(&mut self, sink: &Linked, port: u32) -> Name {
        let network = &mut *self.network;
        if !sink.naming.is_stored {
            return network.name_of(sink, port);
        }
        let mut name: Name = smallvec![word::ABSENT; sink.naming.length];
        network.fillings(sink, port, &mut |filling| {
            let words = &mut name[filling.slot.at..];
            network.fill(filling, words);
            network.fill_by_code(self.code, filling, words);
        });
        network.file_sibling(sink, port, Some(&name));
        network.write_name(name_in(sink, port), &name);
        name
    }
}

/// The address of the name that a port keeps.
#[inline]
fn name_in(sink: &Linked, port: u32) -> u32 {
    port + port::KEY + 2 * sink.ranked.length
}

impl Network {
    /// The name of a match that has been admitted. This runs no user code, and so serves while the match goes.
    #[inline]
    pub(super) fn name_of(&self, sink: &Linked, port: u32) -> Name {
        if sink.naming.is_stored {
            return self.read_name(sink, name_in(sink, port));
        }
        let mut name: Name = smallvec![word::ABSENT; sink.naming.length];
        self.fillings(sink, port, &mut |filling| self.fill(filling, &mut name[filling.slot.at..]));
        name
    }

    pub(super) fn read_name(&self, sink: &Linked, start: u32) -> Name {
        (0..sink.naming.length as u32).map(|at| self.arena.long(start + 2 * at)).collect()
    }

    #[inline]
    pub(super) fn write_name(&mut self, start: u32, name: &[u64]) {
        let mut words = self.arena.local();
        name.iter().zip(0..).for_each(|(&word, at)| words.set_long(start + 2 * at, word));
    }

    /// Has a port that keeps the name of a fired match get a new one.
    #[inline]
    pub(in crate::network) fn rename_if_spent(&mut self, port: u32, consumer: &Linked) {
        if consumer.naming.is_stored && self.arena.is_idle(port) {
            self.arena.set_progress(port, SPENT);
            self.pend(port);
        }
    }

    /// Visits the parts of a match that have slots, in every branch that holds it.
    #[inline]
    pub(super) fn fillings(&self, sink: &Linked, port: u32, visit: &mut impl FnMut(Filling)) {
        self.fillings_in(self.rule(sink.listing.rule).parts, &sink.naming.slots, port - sink.port_to_row, true, visit);
    }

    fn fillings_in(
        &self,
        parts: &'static [Part],
        mut slots: &[Slot],
        row: u32,
        leads: bool,
        visit: &mut impl FnMut(Filling),
    ) {
        for part in parts {
            if !matches!(part, Part::Holds { .. } | Part::Best { .. }) {
                visit(Filling { slot: slots[0], part, row, leads });
                slots = &slots[1..];
            }
            match *part {
                Part::Best { column, parts, .. } => {
                    self.fillings_in(parts, slots, self.row_of(self.best_member(self.cell(row, column))), leads, visit);
                    slots = &slots[slots_in(parts)..];
                }
                Part::Either { column, merged, arms } => {
                    let start = |branch: usize| arms[..branch].iter().map(|arm| slots_in(arm.parts)).sum::<usize>();
                    let first = self.arm_of(row, column, merged);
                    let members = merged.then(|| self.arena.sorted(self.cell(row, column) + group::MEMBERS));
                    for port in members.into_iter().flatten().chain((!merged).then_some(first)) {
                        let (branch, leads) = (self.branch_of(port) as usize, leads && port == first);
                        self.fillings_in(arms[branch].parts, &slots[start(branch)..], self.row_of(port), leads, visit);
                    }
                    slots = &slots[start(arms.len())..];
                }
                _ => {}
            }
        }
    }

    #[inline]
    fn fill(&self, Filling { part, row, leads, .. }: Filling, words: &mut [u64]) {
        match *part {
            _ if !leads => {}
            Part::Fact { column, ty, .. } => words[word::IDENTITY] = self.birth(ty, self.cell(row, column)),
            Part::Element { column } => {
                let element = self.element(row + column);
                words[word::IDENTITY] = word::of_hash(element.identity());
                words[word::PLACE] = u64::from(element.position) + 1;
            }
            Part::Either { column, merged, arms } => {
                let branch = self.branch_of(self.arm_of(row, column, merged));
                words[word::PLACE] = u64::from(branch) + 1;
                if arms[branch as usize].is_apart {
                    words[word::IDENTITY] = word::of_hash(stir(0, branch.into()));
                } else if merged {
                    words[word::IDENTITY] = self.arena.long(self.cell(row, column) + group::DIGEST);
                }
            }
            Part::Group { column, .. } => {
                let group = self.reduced(self.cell(row, column));
                words[word::IDENTITY] = self.arena.long(group + group::DIGEST);
                words[word::KEY_HASH] = self.arena.long(group + group::KEY_HASH);
                words[word::OLDEST] = self.oldest_in([group]);
                words[word::TOKEN] = self.anchor_of(group).into();
            }
            _ => {}
        }
    }

    #[inline]
    fn fill_by_code(&self, code: &mut dyn Code, Filling { slot, part, row, leads }: Filling, words: &mut [u64]) {
        match (slot.filler, part) {
            (Filler::Answer(ty), &Part::Fact { column, .. }) if leads => {
                words[word::ANSWER] = word::of_hash(code.digest(ty, self.cell(row, column)));
            }
            (_, &Part::Value { column, .. }) => {
                let reduction = self.cell(row, column);
                let shown = self.arena.long(reduction + reduction::SHOWN);
                let (Reduction::Fold(fold) | Reduction::Extreme(fold)) = self.reduction_of(reduction) else {
                    return words[word::VALUE_HASH] = shown + 1;
                };
                let Digests { hash, text, is_partial, .. } =
                    code.values().fold(fold).digests(self.fold_state(reduction));
                words[word::VALUE_HASH] =
                    word::of_hash(if is_partial { combine(self.origin.into(), shown) } else { hash });
                (words[word::VALUE_TEXT], words[word::VERSION]) = (text, shown);
            }
            _ => {}
        }
    }

    /// Stands for the ages in the oldest members of these groups.
    pub(super) fn oldest_in(&self, groups: impl IntoIterator<Item = u32>) -> u64 {
        let mut digest = 0;
        for member in groups.into_iter().map(|group| self.first_member(group)) {
            self.ages(self, self.origin_of(member).1, self.row_of(member), &mut |age, _| digest = stir(digest, age));
        }
        word::of_hash(digest)
    }
}
