//! Reads what a row is made of, through the groups in it. All of it has to be up to date.

use core::slice;

use smallvec::SmallVec;

use super::{
    Joins,
    store::{Member, RowId, sees_members},
};
use crate::{element::Element, matcher::FactRef, plan::Part};

/// One thing that a match is made of.
#[derive(Clone, Copy)]
pub(super) enum Ingredient {
    /// A fact, and the alpha memory that it came from.
    Fact(FactRef, u32),
    Element(Element),
    Branch(u32),
    /// A `by` group: its collector, its number, and what its members are made of.
    Group(u32, u32, &'static [Part]),
}

/// What generated code reads of a group, given its collector.
impl Joins {
    /// The columns of a member.
    #[inline]
    pub(super) fn member(&self, collector: u32, member: u32) -> &[u32] {
        let Member { entry, is_token, .. } = &self.groups[collector].members[member];
        if *is_token { self.rows.slots(RowId(entry.id)) } else { slice::from_ref(&entry.id) }
    }

    /// The columns of its first member.
    #[inline]
    #[must_use]
    pub fn first_of(&self, collector: u32, group: u32) -> &[u32] {
        self.member(collector, self.groups[collector].groups[group].first)
    }

    /// The member that a result of `highest` or `lowest` stands for.
    #[inline]
    pub(super) fn chosen(&self, collector: u32, result: u32) -> u32 {
        if self.program.collector(collector).is_top() { result } else { self.groups[collector].ranking(result, 1).best }
    }

    /// The columns of that.
    #[inline]
    #[must_use]
    pub fn best_of(&self, collector: u32, result: u32) -> &[u32] {
        self.member(collector, self.chosen(collector, result))
    }

    /// The scope that the group of a member was formed for.
    #[inline]
    #[must_use]
    pub fn scope_of_member(&self, collector: u32, member: u32) -> u32 {
        self.scope_of(collector, self.groups[collector].members[member].group)
    }

    /// The branch that its first member comes from.
    #[inline]
    #[must_use]
    pub fn branch_of(&self, collector: u32, group: u32) -> u32 {
        let groups = &self.groups[collector];
        groups.members[groups.groups[group].first].feed.into()
    }

    /// The scope that it was formed for.
    #[inline]
    #[must_use]
    pub fn scope_of(&self, collector: u32, group: u32) -> u32 {
        self.groups[collector].groups[group].scope
    }

    /// How many members one of its accumulators sees.
    #[inline]
    #[must_use]
    pub fn count_of(&self, collector: u32, accumulator: u32, group: u32) -> usize {
        let group = &self.groups[collector].groups[group];
        if sees_members(accumulator as usize, group.joins_itself) { group.shown_count as usize } else { 0 }
    }
}

/// Visits what a row is made of, in the order written.
pub(super) fn ingredients(joins: &Joins, parts: &'static [Part], row: &[u32], visit: &mut impl FnMut(Ingredient)) {
    for part in parts {
        let cell = |column: u32| row[column as usize];
        match *part {
            Part::Fact { column, ty, alpha } => visit(Ingredient::Fact(FactRef { ty, slot: cell(column) }, alpha)),
            Part::Element { column } => visit(Ingredient::Element(Element::at(&row[column as usize..]))),
            Part::Either { column, collector, arms, .. } => {
                let branch = joins.branch_of(collector, cell(column));
                visit(Ingredient::Branch(branch));
                ingredients(joins, arms[branch as usize].parts, joins.first_of(collector, cell(column)), visit);
            }
            Part::Group { column, collector, members } => visit(Ingredient::Group(collector, cell(column), members)),
            Part::Best { column, collector, parts, .. } => {
                ingredients(joins, parts, joins.best_of(collector, cell(column)), visit);
            }
            Part::Value { .. } | Part::Holds { .. } => {}
        }
    }
}

/// Visits the facts of a row, each with its alpha memory.
#[inline]
pub(super) fn facts(joins: &Joins, parts: &'static [Part], row: &[u32], visit: &mut impl FnMut(FactRef, u32)) {
    ingredients(joins, parts, row, &mut |ingredient| {
        if let Ingredient::Fact(fact, alpha) = ingredient {
            visit(fact, alpha);
        }
    });
}

/// Visits the numbers by which older matches sort first, each with what it is of. A group has those of its oldest member.
pub(super) fn ages(joins: &Joins, parts: &'static [Part], row: &[u32], visit: &mut impl FnMut(u64, Ingredient)) {
    ingredients(joins, parts, row, &mut |ingredient| match ingredient {
        Ingredient::Fact(FactRef { ty, slot }, _) => visit(joins.birth(ty, slot), ingredient),
        Ingredient::Element(Element { position: index, .. }) | Ingredient::Branch(index) => {
            visit(index.into(), ingredient)
        }
        Ingredient::Group(collector, group, members) => ages(joins, members, joins.first_of(collector, group), visit),
    });
}

/// Those numbers.
#[inline]
pub(super) fn age(joins: &Joins, parts: &'static [Part], row: &[u32]) -> SmallVec<[u64; 6]> {
    let mut age = SmallVec::new();
    ages(joins, parts, row, &mut |number, _| age.push(number));
    age
}

/// The stamp of a fact's last change in a field that an alpha memory reads, or else its birth.
#[inline]
pub(super) fn stamp(joins: &Joins, FactRef { ty, slot }: FactRef, alpha: u32) -> u64 {
    joins.tables[ty].stamp(slot, &joins.program.alpha(alpha).source.reads)
}
