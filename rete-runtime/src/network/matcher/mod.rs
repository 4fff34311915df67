//! The network as a [`Matcher`]. Outside, a fact is known by its slot and a match by its row, and in here by tokens.

mod agenda;
mod facts;
mod inspect;

#[cfg(feature = "serde")]
use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

use super::{Code, Cycle, Key, Network};
#[cfg(feature = "serde")]
use crate::matcher::Memos;
use crate::{
    matcher::{Candidate, Clocks, Extent, FactRef, Ground, Matcher, Matching, Obstacle, Stop, Tally},
    plan::Reduction,
};

impl Matcher for Network {
    #[inline]
    fn clocks(&self) -> &Clocks {
        &self.clocks
    }

    fn clocks_mut(&mut self) -> &mut Clocks {
        &mut self.clocks
    }

    fn advance(&mut self, now: u64) {
        self.start();
        self.advance(now);
    }

    fn next_deadline(&mut self) -> Option<u64> {
        Self::next_deadline(self)
    }

    fn deadlines(&self) -> u64 {
        self.deadlines()
    }

    fn rule_of_next_deadline(&mut self) -> Option<u32> {
        Self::next_deadline(self).map(|_| Self::rule_of_next_deadline(self))
    }

    fn origin(&self) -> u32 {
        self.origin
    }

    #[inline]
    fn set_origin(&mut self, origin: u32) {
        self.origin = origin;
    }

    fn limit(&self) -> usize {
        self.limit
    }

    #[inline]
    fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    fn reset(&mut self) {
        self.clear();
    }

    fn is_settled(&self) -> bool {
        self.arena.is_started() && self.is_current_below(self.lazy_from())
    }

    fn is_interrupted(&self) -> bool {
        self.interrupted
    }
}

impl Network {
    #[inline]
    fn cycle<T>(
        &mut self,
        code: &mut dyn Code,
        work: impl FnOnce(&mut Cycle<'_>) -> Result<T, super::Stop>,
    ) -> Result<T, Stop> {
        work(&mut Cycle { network: self, code, outer: None }).map_err(|stop| self.blame(&stop))
    }

    #[cold]
    pub(crate) fn blame(&self, stop: &super::Stop) -> Stop {
        let (obstacle, node) = match *stop {
            super::Stop::Memory(node) => (Obstacle::Memory(self.limit), node),
            super::Stop::Overflow(node) => (Obstacle::Overflow(self.culprits.clone()), node),
            super::Stop::Incomparable(node) => (Obstacle::Incomparable(self.culprits.clone()), node),
        };
        Stop::new(obstacle, self.user_of(node))
    }
}

impl<C: Code> Matching<C> for Network {
    #[inline]
    fn settle(&mut self, mut code: C, extent: Extent) -> Result<(), Stop> {
        self.cycle(&mut code, |cycle| cycle.settle(extent))
    }

    fn agenda(&mut self, mut code: C) -> Result<Vec<Candidate>, Stop> {
        self.cycle(&mut code, |cycle| {
            cycle.catch_up(Extent::Matches)?;
            (0..cycle.network.program.plan.rules.len() as u32).try_for_each(|rule| cycle.multiply_out(rule))
        })?;
        Ok(self.listed(usize::MAX).into_iter().map(Candidate::from).collect())
    }

    #[cfg(feature = "record")]
    fn preview(&mut self, mut code: C, most: usize) -> Result<Vec<Candidate>, Stop> {
        Ok(self.cycle(&mut code, |cycle| cycle.preview(most))?.into_iter().map(Candidate::from).collect())
    }

    fn locate(&mut self, mut code: C, rule: u32, key: &[u32]) -> Result<Option<Candidate>, Stop> {
        let sink = self.sink_of(rule);
        let find = |network: &Self| {
            let port = network.find_match(sink, Key::new(key)).filter(|_| !network.is_hidden(rule))?;
            Some(Candidate::from(super::Candidate { sink, port }))
        };
        // The next match to fire is found without evaluating any rule that comes after it.
        if let Some(found) = find(self).filter(|_| self.is_current_below(sink.id + 1)) {
            return Ok(Some(found));
        }
        self.cycle(&mut code, |cycle| cycle.catch_up(Extent::Matches).and_then(|()| cycle.multiply_out(rule)))?;
        Ok(find(self))
    }

    fn tally(&mut self, mut code: C, rule: u32) -> Result<Vec<Tally>, Stop> {
        self.cycle(&mut code, |cycle| cycle.bring_up([rule], true).map(|()| cycle.tally(rule)))
    }

    fn grounds_of_match(&mut self, mut code: C, of: Candidate, most: usize) -> Vec<Ground> {
        Self::grounds_of_match(self, &mut code, self.port_of(of), most)
    }

    fn grounds_of_inference(&mut self, mut code: C, fact: FactRef, most: usize) -> Option<(u32, Vec<Ground>)> {
        Self::grounds_of_inference(self, &mut code, self.token_at(fact), most)
    }

    fn describe_value(&mut self, mut code: C, reduction: u32) -> Option<String> {
        match self.reduction_of(reduction) {
            Reduction::Fold(fold) | Reduction::Extreme(fold) => {
                code.values().fold(fold).describe(self.fold_state(reduction)).map(|value| format!("{value:?}"))
            }
            Reduction::Count => Some(format!("{}", self.members(reduction))),
            Reduction::Absent | Reduction::Present | Reduction::Best => None,
        }
    }

    #[cfg(feature = "serde")]
    fn memos(&mut self, mut code: C) -> Result<BTreeMap<u32, Memos>, Stop> {
        self.cycle(&mut code, |cycle| cycle.memos())
    }
}
