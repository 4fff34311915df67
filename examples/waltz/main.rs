//! Waltz: labels the lines of a drawing of solids as convex, concave or outline.
//!
//! `cargo run --release --example waltz -- [FILE]`
//!
//! The file is CSV with the columns `x1,y1,x2,y2` and a row for each line. Without one, a drawing
//! of boxes and wedges is made up.

mod drawing;
mod facts;
mod labelling;
mod rules;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use drawing::Drawing;
use rete_runtime::Engine;
use support::table;

fn main() -> ExitCode {
    support::main(Drawing::parse, || Drawing::generate(3_900), |drawing| describe(&drawing))
}

fn describe(drawing: &Drawing) -> Result<String, String> {
    let mut engine = Engine::new(rules::Waltz);
    let fired = labelling::label(&mut engine, drawing).map_err(|error| error.to_string())?;
    labelling::check(&engine, drawing)?;

    let lines = drawing.lines.len();
    let edges = labelling::tally(&engine).map(|(label, count)| format!("{count} {label}"));
    Ok(format!("A consistent labelling of {lines} lines, in {fired} firings.\nEdges: {}.", edges.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_has_three_convex_lines_inside_its_outline() {
        let text = "x1,y1,x2,y2\n0,0,4,0\n4,0,6,2\n6,2,6,6\n6,6,2,6\n2,6,0,4\n0,4,0,0\n\
                    4,4,0,4\n4,4,4,0\n4,4,6,6";
        let report = describe(&Drawing::parse(text).unwrap()).unwrap();
        let edges = "6 convex, 0 concave, 12 outline, 0 unknown.";
        assert!(report.ends_with(edges), "{report}");
    }

    #[test]
    fn a_generated_drawing_has_every_kind_of_junction() {
        use facts::{Junction, Kind};

        let (mut engine, drawing) = (Engine::new(rules::Waltz), Drawing::generate(100));
        labelling::label(&mut engine, &drawing).unwrap();
        labelling::check(&engine, &drawing).unwrap();
        for kind in [Kind::Corner, Kind::Tee, Kind::Fork, Kind::Arrow] {
            assert!(engine.facts::<Junction>().any(|j| j.kind == kind), "{kind:?}");
        }
    }

    #[test]
    fn bad_files_are_refused_with_the_line() {
        for (rows, cause) in [
            ("0,0,1,1\n0,0,1.5,2", "line 3: \"1.5\" is not a whole number"),
            ("0,0,1,10000", "line 2: \"10000\" is not a whole number"),
            ("1,1,1,1", "line 2: both ends"),
            ("0,0,1,1\n1,1,0,0", "line 3: (1, 1) is already joined"),
            ("0,0,1,1\n0,0,1,2\n0,0,1,3\n0,0,1,4", "line 5: more than"),
            ("0,0,1,1", "line 2: no other line"),
        ] {
            let error = Drawing::parse(&format!("x1,y1,x2,y2\n{rows}")).err();
            assert!(error.as_ref().unwrap().starts_with(cause), "{error:?}");
        }
    }
}
