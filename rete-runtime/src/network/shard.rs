//! What an engine that is one worker among several asks of its network.

use super::{Candidate, Ingredient, Network};
use crate::plan::{Kind, Part};

impl Network {
    /// The first answer that `ask` gives for the type and slot of a fact in a match. Of a group, it tries one member.
    pub(crate) fn find_in_match<T>(&self, of: Candidate, ask: &impl Fn(u32, u32) -> Option<T>) -> Option<T> {
        self.find_in_row(self.rule(of.rule()).parts, self.row_of(of.port), ask)
    }

    fn find_in_row<T>(&self, parts: &'static [Part], row: u32, ask: &impl Fn(u32, u32) -> Option<T>) -> Option<T> {
        let mut found = None;
        self.ingredients(self, parts, row, &mut |ingredient| match ingredient {
            _ if found.is_some() => {}
            Ingredient::Fact { token, .. } => found = ask(self.type_of(token), self.handle_of(token).slot),
            Ingredient::Group { token, members } => {
                found = self.find_in_row(members, self.row_of(self.first_member(token)), ask);
            }
            _ => {}
        });
        found
    }

    /// The rule of the node whose turn it is, unless that node works for all rules.
    pub(crate) fn busy_rule(&self) -> Option<u32> {
        let node = &self.program.plan.nodes[self.schedule.first()? as usize];
        (!matches!(node.kind, Kind::Announce | Kind::Repair | Kind::Publish)).then_some(node.rule)
    }
}
