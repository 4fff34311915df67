//! Lists the agenda, and fires or drops a chosen match.

use alloc::vec::Vec;

use super::{Engine, Report};
use crate::{
    Activation, Error, ErrorKind, RuleSet,
    matcher::{Agenda, Candidate, Extent, Facts, Matching},
    plan::Effect,
};

impl<R: RuleSet> Engine<R> {
    /// Settles, and lists the matches that could fire, in the order in which they would.
    ///
    /// # Errors
    /// If the engine cannot settle.
    pub fn agenda(&mut self) -> Result<Vec<Activation>, Error> {
        self.retry_dropped();
        self.expire()?;
        self.matching(|matcher, code| matcher.settle(code, Extent::Facts))?;
        self.refuse_failure()?;
        let mut agenda = self.matching(|matcher, code| matcher.agenda(code))?;
        agenda.retain(|each| self.waiting() == 0 || self.has_need(each.rule));
        Ok(agenda.into_iter().map(|each| Activation::new(&self.matcher, each)).collect())
    }

    /// Fires a chosen match, whatever its place on the agenda.
    ///
    /// # Errors
    /// If the match is not on the agenda, has to wait for an answer, or its action fails.
    pub fn fire(&mut self, activation: &Activation) -> Result<Report, Error> {
        let chosen = self.locate(activation)?;
        if !self.has_need(chosen.rule) {
            self.refuse_while_waiting()?;
        }
        let halted = self.fire_match(chosen)?;
        self.settle(Extent::Facts)?;
        Ok(Report { fired: 1, halted, waiting: self.waiting() })
    }

    /// Drops a match from the agenda as if it had fired.
    ///
    /// # Errors
    /// If the match is not on the agenda.
    pub fn skip(&mut self, activation: &Activation) -> Result<(), Error> {
        let chosen = self.locate(activation)?;
        self.matcher.spend(chosen, false);
        Ok(())
    }

    fn has_need(&self, rule: u32) -> bool {
        matches!(&self.matcher.plan().rule(rule).effect, Effect::Act(action) if action.need)
    }

    fn locate(&mut self, activation: &Activation) -> Result<Candidate, Error> {
        let missing = || Error::from(ErrorKind::NotOnAgenda).in_rules([activation.rule()]);
        let rule = self.matcher.plan().rules.get(activation.index as usize);
        rule.filter(|rule| matches!(rule.effect, Effect::Act(_))).ok_or_else(missing)?;
        self.settle(Extent::NextFiring)?;
        let found = self.matching(|matcher, code| matcher.locate(code, activation.index, &activation.key))?;
        found.filter(|&found| Activation::new(&self.matcher, found) == *activation).ok_or_else(missing)
    }
}
