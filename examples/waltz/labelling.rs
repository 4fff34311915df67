//! Runs the rules on a drawing, and checks what they made of it.

use std::collections::HashMap;

use rete_runtime::{Engine, Error};

use super::drawing::Drawing;
use super::facts::{Edge, Label, Line, Phase, Step};
use super::rules::Waltz;

/// Labels the drawing, and gives the number of firings.
pub fn label(engine: &mut Engine<Waltz>, drawing: &Drawing) -> Result<u64, Error> {
    engine.insert(Phase { is: Step::Split });
    engine.extend(drawing.lines.iter().map(|&(from, to)| Line { from, to }));
    Ok(engine.run()?.fired)
}

/// Checks that the rules finished, and that each line has the same label from both its ends.
pub fn check(engine: &Engine<Waltz>, drawing: &Drawing) -> Result<(), String> {
    if engine.facts::<Phase>().any(|phase| phase.is != Step::Done) {
        return Err("the leftmost and rightmost points must each be a corner or an arrow".into());
    }
    let labels: HashMap<_, _> = engine.facts::<Edge>().map(|edge| ((edge.from, edge.to), edge.label)).collect();
    for &(p, q) in &drawing.lines {
        let (there, back) = (labels[&(p, q)], labels[&(q, p)]);
        if there != back {
            return Err(format!("no solid looks like this: a line is {there:?} at {p} but {back:?} at {q}"));
        }
    }
    Ok(())
}

/// How many edges have each label. A line is two edges.
pub fn tally(engine: &Engine<Waltz>) -> [(&'static str, usize); 4] {
    let count = |label| engine.facts::<Edge>().filter(|e| e.label == label).count();
    [
        ("convex", count(Label::Convex)),
        ("concave", count(Label::Concave)),
        ("outline", count(Label::Outline)),
        ("unknown", count(Label::Unknown)),
    ]
}
