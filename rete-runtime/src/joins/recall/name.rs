//! Works out the name of a match from its row.

use core::slice;

use smallvec::SmallVec;

use super::marks::Parent;
use crate::{
    compare::Digests,
    element::Element,
    hash::{combine, stir},
    joins::{
        Code, Joins, collect, parts, rank,
        store::{RowId, from_word},
    },
    matcher::{FactRef, Facts},
    plan::{Anchor, Filler, Part, Slot, slots_in, word},
};

pub(in crate::joins) type Name = SmallVec<[u64; 16]>;

/// One part of a match, with its slot.
#[derive(Clone, Copy)]
pub(super) struct Filling<'a> {
    pub slot: Slot,
    /// The number of that.
    pub number: usize,
    pub part: &'static Part,
    pub row: &'a [u32],
    /// Whether it is in the branch that stands for the match, and not just in another that holds it too.
    pub leads: bool,
}

/// Visits the parts of a match that have slots, in every branch that holds it.
pub(super) fn fillings<'a>(joins: &'a Joins, rule: u32, row: &'a [u32], visit: &mut impl FnMut(Filling<'a>)) {
    let (rule, slots) = (&joins.program.rules[rule], &joins.program.rules[rule].naming.slots);
    walk(joins, (rule.parts, 0), row, true, &mut |number, part, row, leads| {
        visit(Filling { slot: slots[number], number, part, row, leads })
    });
}

fn walk<'a>(
    joins: &'a Joins,
    (parts, mut number): (&'static [Part], usize),
    row: &'a [u32],
    leads: bool,
    visit: &mut impl FnMut(usize, &'static Part, &'a [u32], bool),
) {
    for part in parts {
        match *part {
            Part::Holds { .. } => {}
            Part::Best { column, collector, parts, .. } => {
                walk(joins, (parts, number), joins.best_of(collector, row[column as usize]), leads, visit);
            }
            Part::Either { column, collector, arms, .. } => {
                visit(number, part, row, leads);
                for (at, member) in joins.groups[collector].list(row[column as usize]).enumerate() {
                    let branch = usize::from(joins.groups[collector].members[member].feed);
                    let first = number + 1 + arms[..branch].iter().map(|arm| slots_in(arm.parts)).sum::<usize>();
                    walk(joins, (arms[branch].parts, first), joins.member(collector, member), leads && at == 0, visit);
                }
            }
            _ => {
                visit(number, part, row, leads);
                number += 1;
                continue;
            }
        }
        number += slots_in(slice::from_ref(part));
    }
}

/// The name of an activation. This runs no user code, and so serves while the match goes.
#[inline]
pub(in crate::joins) fn name_of(joins: &Joins, rule: u32, id: RowId) -> Name {
    // A name that is not stored is the ages, with which the key ends.
    let words = joins.rows.words(id);
    words[words.len() - joins.program.rules[rule].naming.length..].iter().map(from_word).collect()
}

/// Appends the name of a match that has just come.
pub(in crate::joins) fn write_name(joins: &Joins, code: &mut dyn Code, rule: u32, row: &[u32], words: &mut rank::Key) {
    let (linked, start) = (&joins.program.rules[rule], words.len());
    words.resize(start + linked.naming.length, word::ABSENT);
    let name = &mut words[start..];
    fillings(joins, rule, row, &mut |filling| fill(joins, code, filling, &mut name[filling.slot.at..]));
    for anchor in linked.action.iter().flat_map(|action| action.anchors) {
        let at = linked.naming.slots[anchor.slot as usize].at;
        if name[at] != word::ABSENT {
            let mut owners = Owners::new();
            fillings(joins, rule, row, &mut |Filling { number, part, row, leads, .. }| {
                owners.extend(
                    (leads && anchor.owners.contains(&(number as u32)))
                        .then(|| lasting_word(joins, code, part, row))
                        .flatten(),
                );
            });
            code.values().keys.prefix.clear();
            code.values().keys.prefix.extend(in_order(owners));
            let (_, group) = collect::look_up(joins, code, anchor.collector, Some(anchor.key), row);
            name[at + word::ANCHOR] = group.map_or(word::UNKNOWN, |group| anchor_word(joins, anchor, group));
        }
    }
}

fn fill(joins: &Joins, code: &mut dyn Code, Filling { slot, part, row, leads, .. }: Filling<'_>, words: &mut [u64]) {
    let cell = |column: u32| row[column as usize];
    match *part {
        Part::Value { column, collector, accumulator, .. } => {
            let Some(lane) = joins.program.collector(collector).accumulators[accumulator as usize].lane() else {
                return words[word::VALUE_HASH] = joins.count_of(collector, accumulator, cell(column)) as u64 + 1;
            };
            let (Digests { hash, text, is_partial, .. }, version) = code.lane(lane).digests(cell(column));
            words[word::VALUE_HASH] =
                word::of_hash(if is_partial { combine(joins.settings.origin.into(), version) } else { hash });
            (words[word::VALUE_TEXT], words[word::VERSION]) = (text, version);
        }
        _ if !leads => {}
        Part::Fact { column, ty, .. } => {
            words[word::IDENTITY] = joins.birth(ty, cell(column));
            if slot.filler == Filler::Answer(ty) {
                words[word::ANSWER] = word::of_hash(code.digest(ty, cell(column)));
            }
        }
        Part::Element { column } => {
            let element = Element::at(&row[column as usize..]);
            (words[word::IDENTITY], words[word::PLACE]) =
                (word::of_hash(element.identity()), u64::from(element.position) + 1);
        }
        Part::Either { column, collector, merged, arms } => {
            let branch = joins.branch_of(collector, cell(column));
            words[word::PLACE] = u64::from(branch) + 1;
            if arms[branch as usize].is_apart {
                words[word::IDENTITY] = word::of_hash(stir(0, branch.into()));
            } else if merged {
                words[word::IDENTITY] = joins.groups[collector].groups[cell(column)].digests.0;
            }
        }
        Part::Group { column, collector, members } => {
            (words[word::IDENTITY], words[word::KEY_HASH]) = joins.groups[collector].groups[cell(column)].digests;
            words[word::OLDEST] = word::of_ages(parts::age(joins, members, joins.first_of(collector, cell(column))));
        }
        Part::Best { .. } | Part::Holds { .. } => {}
    }
}

/// The words of an owner, each with its class.
type Owners = SmallVec<[(u32, u64); 8]>;

/// What a part adds to an owner. No change of a field alters that, nor an answer that goes and comes back.
fn lasting_word(joins: &Joins, code: &dyn Code, part: &Part, row: &[u32]) -> Option<(u32, u64)> {
    let cell = |column: u32| row[column as usize];
    match *part {
        Part::Element { column } => Some((0, word::of_hash(Element::at(&row[column as usize..]).identity()))),
        Part::Group { column, collector, .. } => {
            let group = &joins.groups[collector].groups[cell(column)];
            Some((1, if group.is_nameless { group.digests.1 } else { group.digests.0 }))
        }
        Part::Fact { column, ty, .. } if joins.plan().types[ty as usize].answer => {
            Some((2 + ty, word::of_hash(code.digest(ty, cell(column)))))
        }
        Part::Fact { column, ty, .. } => Some((2 + ty, joins.birth(ty, cell(column)))),
        _ => None,
    }
}

/// No branch shows in this order.
fn in_order(mut owners: Owners) -> impl Iterator<Item = u64> {
    owners.sort_by_key(|&(class, _)| class);
    owners.into_iter().map(|(_, word)| word).chain([word::ABSENT])
}

/// What tells the owner in a row from others.
pub(in crate::joins) fn owner_words(
    joins: &Joins,
    code: &dyn Code,
    parts: &'static [Part],
    row: &[u32],
) -> impl Iterator<Item = u64> + use<> {
    let mut owners = Owners::new();
    walk(joins, (parts, 0), row, true, &mut |_, part, row, leads| {
        owners.extend(lasting_word(joins, code, part, row).filter(|_| leads))
    });
    in_order(owners)
}

/// Stands for one of an anchor's groups, and for no later one with its number.
pub(super) fn anchor_word(joins: &Joins, anchor: &Anchor, group: u32) -> u64 {
    joins.birth(joins.program.table_of(anchor.collector), group) << 32 | u64::from(group)
}

/// The anchor that a name has for the slot with this number.
pub(super) fn anchor_in(joins: &Joins, rule: u32, number: usize, name: &[u64]) -> Option<Parent> {
    let rule = &joins.program.rules[rule];
    let anchor = rule.action?.anchors.iter().find(|anchor| anchor.slot as usize == number)?;
    let own = Some(name[rule.naming.slots[number].at + word::ANCHOR]).filter(|&own| word::is_value(own))?;
    Some((FactRef { ty: joins.program.table_of(anchor.collector), slot: own as u32 }, own >> 32))
}
