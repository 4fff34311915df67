//! Prints a graph as a list, as DOT and as Mermaid.

use alloc::{format, string::String, vec, vec::Vec};
use core::fmt;

use super::{Graph, Node, NodeKind};
use crate::explain::Line;

const SOURCE_COLOUR: &str = "#dbeafe";
const RULE_COLOUR: &str = "#dcfce7";
const SHARED_COLOUR: &str = "#fef3c7";

impl Node {
    fn colour(&self) -> &'static str {
        match self.kind {
            NodeKind::Source(_) => SOURCE_COLOUR,
            NodeKind::Rule(_) => RULE_COLOUR,
            _ if self.is_shared() => SHARED_COLOUR,
            _ => "#ffffff",
        }
    }
}

impl Graph {
    /// The graph in Graphviz's language.
    #[must_use]
    pub fn dot(&self) -> String {
        let mut dot = format!("digraph \"{}\" {{\n", escape_dot(self.name));
        dot.push_str("  node [shape=box, fontname=\"Helvetica\", fontsize=11];\n");
        for (index, node) in self.nodes.iter().enumerate() {
            let label = node.label().iter().map(|line| escape_dot(line)).collect::<Vec<_>>().join("\\n");
            let style = if matches!(node.kind, NodeKind::Index { .. }) { "dashed" } else { "rounded" };
            let (colour, width) = (node.colour(), if node.is_shared() { 2 } else { 1 });
            dot += &format!(
                "  n{index} [label=\"{label}\", style=\"filled,{style}\", fillcolor=\"{colour}\", penwidth={width}];\n"
            );
        }
        dot.extend(self.edges.iter().map(|edge| format!("  n{} -> n{};\n", edge.from, edge.to)));
        dot + "}\n"
    }

    /// The graph as a Mermaid flowchart.
    #[must_use]
    pub fn mermaid(&self) -> String {
        let mut chart = String::from("flowchart TD\n");
        for (index, node) in self.nodes.iter().enumerate() {
            let label = node.label().iter().map(|line| escape_mermaid(line)).collect::<Vec<_>>().join("<br>");
            let (open, close) = if matches!(node.kind, NodeKind::Index { .. }) { ("[(", ")]") } else { ("(", ")") };
            let (colour, width) = (node.colour(), if node.is_shared() { 2 } else { 1 });
            chart += &format!("  n{index}{open}\"{label}\"{close}\n");
            chart += &format!("  style n{index} fill:{colour},color:#000000,stroke-width:{width}px\n");
        }
        chart.extend(self.edges.iter().map(|edge| format!("  n{} --> n{}\n", edge.from, edge.to)));
        chart
    }
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn escape_dot(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// What Mermaid acts on even as entity codes, in any case: formulas, line breaks, icons, links, a statement that it
/// finds inside quotes, and its own stand-ins for entities.
const MERMAID_SIGNS: [&str; 10] = ["$$", "\\n", ":fa-", "@", "www.", "://", "](", "direction ", "ﬂ°", "¶ß"];

/// Mermaid reads HTML, Markdown and directives in a label, so all doubtful signs become entity codes. An invisible word
/// joiner goes before the last character of those for which that is not enough.
fn escape_mermaid(text: &str) -> String {
    let (mut label, lower) = (String::new(), text.to_ascii_lowercase());
    for (at, c) in text.char_indices() {
        if MERMAID_SIGNS.iter().any(|sign| lower[..at + c.len_utf8()].ends_with(sign)) {
            label.push('\u{2060}');
        }
        if c.is_ascii_alphanumeric() || " ,.{}()=+-/?!@'".contains(c) || !(c.is_ascii() || c.is_whitespace()) {
            label.push(c);
        } else {
            label += &format!("#{};", u32::from(c));
        }
    }
    label
}

impl fmt::Display for NodeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Start => "start",
            Self::Source(ty) => ty,
            Self::Index { hashed: true, ordered: true } => "hashed and ordered index",
            Self::Index { hashed: true, .. } => "hashed index",
            Self::Index { ordered: true, .. } => "ordered index",
            Self::Index { .. } => "scanned list",
            Self::Join => "join",
            Self::Not => "not",
            Self::Exists => "exists",
            Self::Test => "test",
            Self::For => "for",
            Self::Timer => "timer",
            Self::Group => "group",
            Self::Either => "either",
            Self::Aggregate => "aggregate",
            Self::Rule(name) => return write!(f, "rule {name}"),
        })
    }
}

/// One line for each node: its number, kind, inputs and text, and who shares it.
impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut inputs = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().for_each(|edge| inputs[edge.to].push(format!("{}", edge.from)));
        write!(f, "network of {}", self.name)?;
        for (index, (node, inputs)) in self.nodes.iter().zip(inputs).enumerate() {
            write!(f, "\n{index:>3}  {}", node.kind)?;
            if !inputs.is_empty() {
                write!(f, " ({})", inputs.join(", "))?;
            }
            if !node.text.is_empty() {
                write!(f, ": {}", Line(&node.text))?;
            }
            match node.rules[..] {
                [] => f.write_str("  [for queries]")?,
                [_] => {}
                _ => write!(f, "  [shared by {}]", node.rules.join(", "))?,
            }
        }
        Ok(())
    }
}

/// The characters after which a label's text is wrapped.
const COLUMNS: usize = 30;
/// The lines after which it is cut short.
const LINES: usize = 6;

impl Node {
    /// Whether several rules use it.
    fn is_shared(&self) -> bool {
        self.rules.len() > 1
    }

    /// The lines that stand in its box: its kind, its text, and who shares it.
    pub(crate) fn label(&self) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in self.text.split_whitespace() {
            let word: String = word.chars().map(|c| if c.is_control() { '\u{FFFD}' } else { c }).collect();
            match lines.last_mut() {
                Some(line) if word == "}" || line.chars().count() + word.chars().count() < COLUMNS => {
                    line.extend([" ", &word])
                }
                _ => lines.push(word),
            }
        }
        if lines.len() > LINES {
            lines.splice(LINES - 1.., ["…".into()]);
        }
        lines.insert(0, format!("{}", self.kind));
        match self.rules.len() {
            0 => lines.push("for queries".into()),
            1 => {}
            count => lines.push(format!("shared by {count} rules")),
        }
        lines
    }
}
