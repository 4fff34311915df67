//! Finds the head of the agenda without multiplying out the rules whose parts share no variable.

use alloc::vec::Vec;

use crate::{
    network::{Candidate, Cycle, Extent, Stop},
    plan::{Kind, Ranking},
    program::Linked,
};

impl Cycle<'_> {
    /// The first matches on the agenda of a network that has settled. The cycle stays the same.
    pub fn preview(&mut self, most: usize) -> Result<Vec<Candidate>, Stop> {
        self.catch_up(Extent::Matches)?;
        let program = self.network.program;
        for (node, id) in program.plan.nodes.iter().zip(0..) {
            if let Kind::Sink { ranking } = &node.kind
                && !program.node(id).valves.is_empty()
                && !self.network.is_paused(id)
                && self.network.best_match(program.node(id)).is_some()
            {
                self.draw_best(program.node(id), ranking, most)?;
            }
        }
        let mut agenda = self.network.listed(most);
        agenda.truncate(most);
        Ok(agenda)
    }

    /// A sink is only sure to hold its best match. So each in turn is set aside, as if fired, and then all go back.
    fn draw_best(&mut self, sink: &'static Linked, ranking: &'static Ranking, most: usize) -> Result<(), Stop> {
        let (mut aside, mut drawn) = (Vec::new(), Ok(()));
        while drawn.is_ok()
            && aside.len() + 1 < most
            && let Some(best) = self.network.best_match(sink)
        {
            self.network.reconsider(sink);
            self.network.arena.withdraw(best);
            aside.push(best);
            drawn = self.sink(sink, ranking);
        }
        aside.into_iter().for_each(|port| self.network.pend(port));
        drawn?;
        self.turn(sink.id, false)
    }
}
