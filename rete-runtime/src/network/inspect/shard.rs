//! What an engine that is one worker among several asks of its network.

use alloc::vec::Vec;

use crate::{
    network::{Candidate, Code, Ground, Ingredient, Network},
    plan::Kind,
};

impl Network {
    /// The first answer that `ask` gives for a fact that a match holds.
    pub(crate) fn find_in_match<T>(&self, of: Candidate, ask: impl Fn(u32) -> Option<T>) -> Option<T> {
        let mut found = None;
        self.ingredients(self, self.rule(of.rule()).parts, self.row_of(of.port), &mut |ingredient| {
            if let (Ingredient::Fact { token, .. }, None) = (ingredient, &found) {
                found = ask(token);
            }
        });
        found
    }

    /// Some facts behind each of a match's conditions, its aggregates and `exists` among them.
    pub(crate) fn facts_behind(&self, code: &mut dyn Code, of: Candidate) -> Vec<u32> {
        self.grounds_of_match(code, of, 1).iter().flat_map(Ground::facts).copied().collect()
    }

    /// The first rule that uses the node whose turn it is, or the source that a fact was being tested for.
    pub(crate) fn busy_rule(&self) -> Option<u32> {
        let busy = self.schedule.first()?;
        match (self.program.kind(busy), self.program.kind(self.meter.testing)) {
            (Kind::Announce, Kind::Source { .. }) => Some(self.user_of(self.meter.testing)),
            (Kind::Announce | Kind::Repair | Kind::Publish, _) => None,
            _ => Some(self.user_of(busy)),
        }
    }
}
