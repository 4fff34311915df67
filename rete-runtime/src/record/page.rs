//! Puts a finished recording, its script and its style into one page.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use serde::Serialize;

use super::{
    layout::Drawing,
    timeline::{AGENDA_LENGTH, Timeline},
};
use crate::{
    picture::Graph,
    plan::Plan,
    profile::{Profile, RuleCost},
};

/// A finished recording.
pub struct Recording {
    plan: &'static Plan,
    graph: Graph,
    timeline: Timeline,
    profile: Profile,
}

/// All that the page's script is given.
#[derive(Serialize)]
struct Data<'a> {
    name: &'static str,
    /// The name, file and line of each rule.
    rules: Vec<(&'static str, &'static str, u32)>,
    /// An agenda with one match more than this was cut short.
    agenda_length: usize,
    network: Drawing<'a>,
    profile: &'a [RuleCost],
    #[serde(flatten)]
    timeline: &'a Timeline,
}

impl Recording {
    pub(super) fn new(plan: &'static Plan, graph: Graph, timeline: Timeline, profile: Profile) -> Self {
        Self { plan, graph, timeline, profile }
    }

    /// Whether the page ends before the run did.
    #[must_use]
    pub fn is_cut(&self) -> bool {
        self.timeline.cut.is_some()
    }

    /// What each rule cost over the whole run. To show the agenda, a recording matches rules that could have slept.
    #[must_use]
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The page. It loads nothing from anywhere.
    #[must_use]
    pub fn html(&self) -> String {
        let data = Data {
            name: self.plan.name,
            rules: self.plan.rules.iter().map(|rule| (rule.name, rule.file, rule.line)).collect(),
            agenda_length: AGENDA_LENGTH,
            network: Drawing::new(&self.graph, self.profile.rules.iter().map(|cost| cost.rule)),
            profile: &self.profile.rules,
            timeline: &self.timeline,
        };
        // In JSON `<` occurs only within strings. With none left, no text can end the script element.
        let data = serde_json::to_string(&data).expect("the data is plain").replace('<', "\\u003c");
        format!(
            include_str!("page/page.html"),
            style = include_str!("page/style.css"),
            data = data,
            script = concat!(
                include_str!("page/timeline.js"),
                include_str!("page/facts.js"),
                include_str!("page/network.js"),
                include_str!("page/main.js"),
            ),
        )
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut recording = f.debug_struct("Recording");
        recording.field("rules", &self.plan.name).field("steps", &self.timeline.steps.len());
        recording.field("cut", &self.timeline.cut).finish_non_exhaustive()
    }
}
