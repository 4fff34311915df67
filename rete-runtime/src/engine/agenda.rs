//! Lists the agenda, and fires or drops a chosen match.

use alloc::vec::Vec;

use super::{Engine, Report};
use crate::{
    Activation, Error, ErrorKind, RuleSet,
    network::{Candidate, Extent, Key, Network},
    plan::Effect,
};

impl<R: RuleSet> Engine<R> {
    /// Settles, and lists the matches that could fire, in the order in which they would.
    ///
    /// # Errors
    /// If the engine cannot settle.
    pub fn agenda(&mut self) -> Result<Vec<Activation>, Error> {
        self.cycle(|cycle| {
            cycle.settle(Extent::Matches)?;
            (0..cycle.network.program.plan.rules.len() as u32).try_for_each(|rule| cycle.multiply_out(rule))
        })?;
        Ok(self.network.agenda(usize::MAX).into_iter().map(|each| Activation::new(&self.network, each)).collect())
    }

    /// Fires a chosen match, whatever its place on the agenda.
    ///
    /// # Errors
    /// If the match is not on the agenda, or its action fails.
    pub fn fire(&mut self, activation: &Activation) -> Result<Report, Error> {
        let chosen = self.locate(activation)?;
        let halted = self.fire_match(chosen)?;
        self.settle(Extent::Facts)?;
        Ok(Report { fired: 1, halted })
    }

    /// Drops a match from the agenda as if it had fired.
    ///
    /// # Errors
    /// If the match is not on the agenda.
    pub fn skip(&mut self, activation: &Activation) -> Result<(), Error> {
        let chosen = self.locate(activation)?;
        self.network.spend(chosen, false);
        Ok(())
    }

    fn locate(&mut self, activation: &Activation) -> Result<Candidate, Error> {
        let missing = || Error::from(ErrorKind::NotOnAgenda).in_rules([activation.rule()]);
        let rule = self.network.program.plan.rules.get(activation.index as usize);
        let end = rule.filter(|rule| matches!(rule.effect, Effect::Act(_))).ok_or_else(missing)?.end;
        let sink = self.network.program.node(end);
        let find = |network: &Network| {
            let found = Candidate { sink, port: network.find_match(sink, Key::new(&activation.key))? };
            (!network.is_hidden(found.rule()) && Activation::new(network, found) == *activation).then_some(found)
        };
        // The next match to fire is found without evaluating any rule that comes after it.
        self.settle(Extent::NextFiring)?;
        if let Some(found) = find(&self.network).filter(|_| self.network.is_current_below(end + 1)) {
            return Ok(found);
        }
        self.cycle(|cycle| cycle.catch_up(Extent::Matches).and_then(|()| cycle.multiply_out(activation.index)))?;
        find(&self.network).ok_or_else(missing)
    }
}
