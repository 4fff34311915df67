//! What an engine that is one worker among several asks of its network.

use crate::{network::Network, plan::Kind};

impl Network {
    /// The first rule that uses the node whose turn it is, or the source that a fact was being tested for.
    pub(crate) fn busy_rule(&self) -> Option<u32> {
        let busy = self.schedule.first()?;
        match (self.program.kind(busy), self.program.kind(self.testing)) {
            (Kind::Announce, Kind::Source { .. }) => Some(self.user_of(self.testing)),
            (Kind::Announce | Kind::Repair | Kind::Publish, _) => None,
            _ => Some(self.user_of(busy)),
        }
    }
}
