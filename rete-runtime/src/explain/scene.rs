//! An engine with its types forgotten, so that explanations are compiled once for all rule sets.

use alloc::{
    boxed::Box,
    string::{String, ToString},
    vec::Vec,
};

use super::{ShownFact, ShownRule};
use crate::{
    aggregate::Values,
    joins::Joins,
    matcher::{Candidate, FactRef, Ground, Matcher, Matching, ValueRef},
    memory::{Generated, Memory},
};

#[cfg(feature = "record")]
use crate::matcher::Stop;

/// What explanations read.
pub(crate) type Scene<'a> = Box<dyn Showing + 'a>;

/// A matcher with its facts and code. [`Matching`] says what most of the methods do.
pub(crate) trait Showing {
    fn matcher(&self) -> &dyn Matcher;
    #[cfg(feature = "record")]
    fn matcher_mut(&mut self) -> &mut dyn Matcher;
    fn show(&self, fact: FactRef) -> Option<String>;
    fn grounds_of_match(&mut self, of: Candidate, most: usize) -> Vec<Ground>;
    fn grounds_of_inference(&mut self, fact: FactRef, most: usize) -> Option<(u32, Vec<Ground>)>;
    fn value(&mut self, aggregate: ValueRef) -> Option<String>;
    #[cfg(feature = "record")]
    fn preview(&mut self, most: usize) -> Result<Vec<Candidate>, Stop>;

    /// A fact as it is now, unless it is a goal or is gone.
    fn fact(&self, fact: FactRef) -> Option<ShownFact> {
        let id = self.matcher().public_id(fact)?;
        Some(ShownFact { id, text: self.show(fact).unwrap_or_else(|| id.to_string()) })
    }

    fn rule(&self, rule: u32) -> ShownRule {
        ShownRule::new(self.matcher().plan().rule(rule))
    }
}

pub(crate) fn scene<'a, M: Memory>(memory: &'a mut M, values: &'a mut Values, matcher: &'a mut Joins) -> Scene<'a> {
    Box::new(Typed { memory, values, matcher })
}

struct Typed<'a, M: Memory> {
    memory: &'a mut M,
    values: &'a mut Values,
    matcher: &'a mut Joins,
}

impl<M: Memory> Typed<'_, M> {
    fn with<T>(&mut self, work: impl FnOnce(&mut Joins, Generated<'_, M>) -> T) -> T {
        work(self.matcher, Generated { memory: self.memory, values: self.values })
    }
}

impl<M: Memory> Showing for Typed<'_, M> {
    fn matcher(&self) -> &dyn Matcher {
        self.matcher
    }

    #[cfg(feature = "record")]
    fn matcher_mut(&mut self) -> &mut dyn Matcher {
        self.matcher
    }

    fn show(&self, fact: FactRef) -> Option<String> {
        (M::TYPES[fact.ty as usize].show)(self.memory, fact.slot)
    }

    fn grounds_of_match(&mut self, of: Candidate, most: usize) -> Vec<Ground> {
        self.with(|matcher, code| matcher.grounds_of_match(code, of, most))
    }

    fn grounds_of_inference(&mut self, fact: FactRef, most: usize) -> Option<(u32, Vec<Ground>)> {
        self.with(|matcher, code| matcher.grounds_of_inference(code, fact, most))
    }

    fn value(&mut self, aggregate: ValueRef) -> Option<String> {
        self.with(|matcher, code| matcher.describe_value(code, aggregate))
    }

    #[cfg(feature = "record")]
    fn preview(&mut self, most: usize) -> Result<Vec<Candidate>, Stop> {
        self.with(|matcher, code| matcher.preview(code, most))
    }
}
