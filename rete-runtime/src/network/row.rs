//! Reads rows: for generated code, and to find what a match is made of.

use alloc::vec::Vec;
use core::{cmp::Ordering, hash::BuildHasher};

use foldhash::fast::FoldHasher;

use super::{Network, storage::LOW};
use crate::{
    element::Element,
    plan::{Kind, NodeId, Part},
    program::{group, port, reduction},
};

/// One thing that a match is made of.
#[derive(Clone, Copy)]
pub(crate) enum Ingredient {
    /// A fact's token, and the source that matched it.
    Fact {
        token: u32,
        source: NodeId,
    },
    Element(Element),
    Branch(u32),
    Group {
        token: u32,
        members: &'static [Part],
    },
}

/// What generated code reads. Rows, groups, reductions and ports are addresses in the arena.
impl Network {
    /// One column of a row.
    #[inline]
    #[must_use]
    pub fn cell(&self, row: u32, column: u32) -> u32 {
        self.arena[row + column]
    }

    /// The element that begins at this address in a row.
    #[inline]
    #[must_use]
    pub fn element(&self, columns: u32) -> Element {
        Element::from_words(self.arena.read(columns))
    }

    /// The most elements that a `for` could make matches of.
    #[inline]
    #[must_use]
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The row of the token that has this port.
    #[inline]
    #[must_use]
    pub fn row_of(&self, port: u32) -> u32 {
        port - self.program.node(self.arena.consumer(port)).port_to_row
    }

    /// The port of a group's oldest member.
    #[inline]
    #[must_use]
    pub fn first_member(&self, group: u32) -> u32 {
        self.arena.end(group + group::MEMBERS, LOW).expect("a group has a member")
    }

    /// The port of a reduction's best member.
    #[inline]
    #[must_use]
    pub fn best_member(&self, reduction: u32) -> u32 {
        self.arena.end(reduction + reduction::MEMBERS, LOW).expect("a choice has a member")
    }

    /// The branch of an `either` that a port belongs to.
    #[must_use]
    pub fn branch_of(&self, port: u32) -> u32 {
        match self.program.kind(self.arena.consumer(port)) {
            Kind::Enrol { branch, .. } | Kind::Branch { branch, .. } => *branch,
            _ => unreachable!("only the ends of branches have their ports in rows"),
        }
    }

    /// The group that a reduction reduces.
    #[inline]
    #[must_use]
    pub fn reduced(&self, reduction: u32) -> u32 {
        self.token_of(reduction)
    }

    /// The demand that a group was formed for.
    #[inline]
    #[must_use]
    pub fn scope_of(&self, group: u32) -> u32 {
        self.arena[group + group::SCOPE]
    }

    /// The group in which an `Enrol` node put a row.
    #[inline]
    #[must_use]
    pub fn enrolled(&self, row: u32, enrol: NodeId) -> u32 {
        self.arena[row + self.program.node(enrol).port_to_row + port::OWNER]
    }

    /// How many members a reduction has.
    #[inline]
    #[must_use]
    pub fn members(&self, reduction: u32) -> usize {
        self.arena[reduction + reduction::COUNT] as usize
    }

    /// The number of a reduction's state in its fold.
    #[inline]
    #[must_use]
    pub fn fold_state(&self, reduction: u32) -> u32 {
        self.arena[reduction + reduction::STATE] - 1
    }

    /// The number by which older facts sort first.
    #[inline]
    #[must_use]
    pub fn birth(&self, ty: u32, slot: u32) -> u64 {
        self.arena.serial(self.fact_token(ty, slot))
    }

    /// `now!`.
    #[inline]
    #[must_use]
    pub fn now(&self) -> u64 {
        self.clocks.present()
    }

    /// A hasher for the key of a join.
    #[inline]
    #[must_use]
    pub fn hasher(&self) -> FoldHasher<'static> {
        self.hasher.build_hasher()
    }
}

impl Network {
    /// Visits what a row is made of, in the order written. `home` holds the facts.
    pub(crate) fn ingredients(
        &self,
        home: &Network,
        parts: &'static [Part],
        row: u32,
        visit: &mut impl FnMut(Ingredient),
    ) {
        for part in parts {
            match *part {
                Part::Fact { column, ty, source } => {
                    visit(Ingredient::Fact { token: home.fact_token(ty, self.cell(row, column)), source });
                }
                Part::Element { column } => visit(Ingredient::Element(self.element(row + column))),
                Part::Either { column, merged, arms } => {
                    let port = self.arm_of(row, column, merged);
                    let index = self.branch_of(port);
                    visit(Ingredient::Branch(index));
                    self.ingredients(home, arms[index as usize].parts, self.row_of(port), visit);
                }
                Part::Group { column, members, .. } => {
                    visit(Ingredient::Group { token: self.reduced(self.cell(row, column)), members });
                }
                Part::Best { column, parts, .. } => {
                    self.ingredients(home, parts, self.row_of(self.best_member(self.cell(row, column))), visit);
                }
                Part::Value { .. } | Part::Holds { .. } => {}
            }
        }
    }

    /// Appends the numbers by which older matches sort first. No two matches of a rule have the same.
    pub(crate) fn age(&self, home: &Network, parts: &'static [Part], row: u32, key: &mut Vec<u64>) {
        self.ages(home, parts, row, &mut |age, _| key.push(age));
    }

    /// Visits those numbers, each with the ingredient that it is of. A group has those of its oldest member.
    pub(super) fn ages(
        &self,
        home: &Network,
        parts: &'static [Part],
        row: u32,
        visit: &mut impl FnMut(u64, Ingredient),
    ) {
        self.ingredients(home, parts, row, &mut |ingredient| match ingredient {
            Ingredient::Fact { token, .. } => visit(home.arena.serial(token), ingredient),
            Ingredient::Element(Element { position: index, .. }) | Ingredient::Branch(index) => {
                visit(index.into(), ingredient)
            }
            Ingredient::Group { token, members } => {
                self.ages(home, members, self.row_of(self.first_member(token)), visit)
            }
        });
    }

    /// Orders two rows as their ages would, looking no further than their first difference.
    pub(super) fn compare_ages(&self, home: &Network, parts: &'static [Part], a: u32, b: u32) -> Ordering {
        let order = |part: &Part| {
            let cells = |column: u32| (self.cell(a, column), self.cell(b, column));
            let within = |parts, (a, b): (u32, u32)| self.compare_ages(home, parts, self.row_of(a), self.row_of(b));
            match *part {
                Part::Fact { column, ty, .. } => home.birth(ty, cells(column).0).cmp(&home.birth(ty, cells(column).1)),
                Part::Element { column } => self.element(a + column).position.cmp(&self.element(b + column).position),
                Part::Either { column, merged, arms } => {
                    let ports = (self.arm_of(a, column, merged), self.arm_of(b, column, merged));
                    let branch = self.branch_of(ports.0);
                    branch.cmp(&self.branch_of(ports.1)).then_with(|| within(arms[branch as usize].parts, ports))
                }
                Part::Group { column, members, .. } => {
                    let first = |reduction| self.first_member(self.reduced(reduction));
                    within(members, (first(cells(column).0), first(cells(column).1)))
                }
                Part::Best { column, parts, .. } => {
                    within(parts, (self.best_member(cells(column).0), self.best_member(cells(column).1)))
                }
                Part::Value { .. } | Part::Holds { .. } => Ordering::Equal,
            }
        };
        parts.iter().map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// The port of the branch's match that stands for the `either` in a column.
    pub(super) fn arm_of(&self, row: u32, column: u32, merged: bool) -> u32 {
        let cell = self.cell(row, column);
        if merged { self.first_member(cell) } else { cell }
    }

    /// Visits the stamps of a row's facts, in the order written.
    pub(super) fn stamps(&self, parts: &'static [Part], row: u32, visit: &mut impl FnMut(u64)) {
        self.ingredients(self, parts, row, &mut |ingredient| {
            if let Ingredient::Fact { token, source } = ingredient {
                visit(self.arena.stamp(token, source));
            }
        });
    }
}
