//! Why a rule does not fire.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use super::{
    Line, Scene, ShownFact, ShownRule,
    tree::{abridge, branch},
    write_list,
};
use crate::{
    matcher::{Matcher, Tally},
    plan::Effect,
};

/// How far a rule's matches get, and what keeps them from firing.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct WhyNot {
    /// The rule.
    pub rule: ShownRule,
    /// The answer in short.
    pub verdict: Verdict,
    /// Its conditions, in the order written, unless it is disabled.
    pub conditions: Vec<Stage>,
}

/// One condition of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Stage {
    /// The condition as written.
    pub text: &'static str,
    /// Its line.
    pub line: u32,
    /// How many matches it and the conditions before it have together.
    pub matches: u64,
    /// For a `not` or `forall`, the facts that stop matches here, oldest first.
    pub blockers: Vec<ShownFact>,
}

/// What stands between a rule and its effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Verdict {
    /// Matches run out at the condition with this index.
    NoMatch(usize),
    /// It or its group is disabled, so its conditions are not evaluated.
    Disabled,
    /// It has unfired matches, which these meta-rules hide.
    Blocked(Vec<ShownRule>),
    /// It has unfired matches, but this group is not on the focus stack.
    OutOfFocus(&'static str),
    /// Every match has fired, or was skipped.
    Fired,
    /// Nothing: a match is on the agenda.
    Waiting,
    /// Nothing: it is an `infer` rule or a meta-rule, and is in force.
    InForce,
}

impl WhyNot {
    /// Reads the verdict on the written rule `rule` from its tallies.
    pub(crate) fn new(scene: &Scene<'_>, rule: u32, tallies: Vec<Tally>) -> Self {
        let stage = |tally: Tally| Stage {
            text: tally.condition.text,
            line: tally.condition.line,
            matches: tally.matches,
            blockers: tally.blockers.into_iter().filter_map(|fact| scene.fact(fact)).collect(),
        };
        let conditions: Vec<Stage> = tallies.into_iter().map(stage).collect();
        let verdict = match conditions.iter().position(|stage| stage.matches == 0) {
            Some(index) => Verdict::NoMatch(index),
            None => Verdict::on_matches(scene.matcher(), rule),
        };
        Self { rule: scene.rule(rule), verdict, conditions }
    }

    /// The condition at which matches run out, if they do.
    #[must_use]
    pub fn failing(&self) -> Option<&Stage> {
        self.conditions.iter().find(|stage| stage.matches == 0)
    }
}

impl Verdict {
    fn on_matches(matcher: &dyn Matcher, index: u32) -> Self {
        let rule = matcher.plan().rule(index);
        let action = match &rule.effect {
            Effect::Act(action) => Some(action),
            _ => None,
        };
        let is_exempt = action.is_some_and(|action| action.need);
        if matcher.disabled().contains(index) {
            Self::Disabled
        } else if action.is_none() {
            Self::InForce
        } else if !matcher.has_match(index) {
            Self::Fired
        } else if let blocking @ [_, ..] = &matcher.blocking(index)[..] {
            Self::Blocked(blocking.iter().map(|&rule| ShownRule::new(matcher.plan().rule(rule))).collect())
        } else if let Some(group) = rule.group.filter(|group| !is_exempt && !matcher.focus().contains(group)) {
            Self::OutOfFocus(matcher.plan().groups[group as usize].name)
        } else {
            Self::Waiting
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMatch(_) => f.write_str("has no match"),
            Self::Disabled => f.write_str("is disabled"),
            Self::Blocked(rules) => {
                let mut separators = core::iter::once("is blocked by").chain(core::iter::repeat(" and"));
                rules.iter().zip(&mut separators).try_for_each(|(rule, separator)| write!(f, "{separator} {rule}"))
            }
            Self::OutOfFocus(group) => write!(f, "waits for its group `{group}` to get the focus"),
            Self::Fired => f.write_str("has no match left: each fired or was skipped"),
            Self::Waiting => f.write_str("is on the agenda"),
            Self::InForce => f.write_str("is in force"),
        }
    }
}

impl fmt::Display for WhyNot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rule, self.verdict)?;
        let count = |(index, stage): (usize, &Stage)| match (&self.verdict, stage.matches) {
            (&Verdict::NoMatch(failing), _) if index > failing => "not reached".into(),
            (_, 1) => "1 match".into(),
            (_, matches) => format!("{matches} matches"),
        };
        let counts: Vec<String> = self.conditions.iter().enumerate().map(count).collect();
        let width = counts.iter().map(String::len).max().unwrap_or(0);
        for (index, (Stage { text, line, blockers, .. }, count)) in self.conditions.iter().zip(counts).enumerate() {
            let (head, below) = branch(index + 1 == self.conditions.len());
            let mark = if self.verdict == Verdict::NoMatch(index) { "  <- runs out here" } else { "" };
            write!(f, "\n{head}{count:width$}  {} (line {line}){mark}", Line(text))?;
            let (blockers, rest) = abridge(f, blockers);
            write_list(f, below, blockers.iter().map(|fact| format!("blocked by {fact}")).chain(rest))?;
        }
        Ok(())
    }
}

impl fmt::Debug for WhyNot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
