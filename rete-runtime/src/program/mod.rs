//! A plan made ready to run: the layout of each node's tokens and state, and when it may sleep.

mod gates;
mod layout;
mod linked;
mod linker;
mod naming;
mod wiring;

use alloc::{boxed::Box, vec::Vec};

use once_cell::race::OnceBox;

#[cfg(feature = "serde")]
pub(crate) use self::naming::Naming;
use self::wiring::Wiring;
pub(crate) use self::{
    layout::*,
    linked::{Closing, Linked, Outlet, Role, Watcher},
    naming::{Filler, Slot, View, slots_in, word},
};
use crate::plan::{Kind, NodeId, Plan};

/// A plan, linked on first use.
pub struct ProgramCell {
    plan: &'static Plan,
    program: OnceBox<Program>,
}

impl ProgramCell {
    /// Wraps a plan.
    #[must_use]
    pub const fn new(plan: &'static Plan) -> Self {
        Self { plan, program: OnceBox::new() }
    }

    /// The linked plan.
    pub fn get(&'static self) -> &'static Program {
        self.program.get_or_init(|| Box::new(Program::link(self.plan)))
    }
}

/// A plan with its layout in the arena.
pub struct Program {
    pub(crate) plan: &'static Plan,
    /// The plan's nodes, then those that only give a kind of token its shape.
    pub(crate) nodes: Vec<Linked>,
    pub(crate) wiring: Wiring,
    /// The first of the nodes of facts, one for each type.
    pub(crate) facts: NodeId,
    pub(crate) support: NodeId,
    /// The node of the tokens that outlast a `by` group whose owner changes branch.
    pub(crate) anchor: NodeId,
    pub(crate) publish: Option<NodeId>,
    /// The types that `infer` rules read.
    pub(crate) premises: Vec<u32>,
    /// Whether tokens of sources carry stamps.
    pub(crate) stamped: bool,
    /// Whether a fact has to keep its edits from the start: for stamps, or since a match may outlast one for a while.
    pub(crate) keeps_edits: bool,

    /// A tree of rules for the `need` rules, one for the ungrouped rules, and one for each group.
    pub(crate) tiers: u32,
    pub(crate) timers: u32,
    /// A list of facts for each type.
    pub(crate) ages: u32,
    /// Room for a row that belongs to no token.
    pub(crate) scratch_row: u32,
    /// Room for the key of that row.
    pub(crate) scratch_key: u32,
    /// The words before the first block.
    pub(crate) reserved: u32,
}

impl Program {
    #[inline(always)]
    pub(crate) fn node(&self, id: NodeId) -> &Linked {
        &self.nodes[id as usize]
    }

    #[inline]
    pub(crate) fn kind(&self, id: NodeId) -> &'static Kind {
        &self.plan.nodes[id as usize].kind
    }
}
