//! The words that pictures of the network put on its nodes.

use proc_macro2::TokenStream;

use crate::{
    check::{FieldName, Op, Part, Sequence, Shape, Step, Term},
    names::member_name,
    syntax::{
        Operator, Source,
        path::{spelling, variant},
    },
};

/// For the node that gives outer rows what a nested condition found.
pub const RESULTS: &str = "with its results";

/// Conditions as they are written.
pub fn of_steps(steps: &[&Step]) -> String {
    steps.iter().map(|step| step.source.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// Tests and keys, in terms of fields. Rules that share a node need not name its variables alike.
pub fn of_terms<'a>(terms: impl IntoIterator<Item = &'a Term>, separator: &str) -> String {
    terms.into_iter().map(of_term).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(separator)
}

fn of_term(term: &Term) -> String {
    let subject = || term.args.first().map(of_term).unwrap_or_default();
    let after_subject = |sign: &str, text: String| match subject() {
        subject if subject.is_empty() => text,
        subject => format!("{subject}{sign}{text}"),
    };
    match &term.op {
        Op::Fact(_) => String::new(),
        Op::Field(FieldName(field)) | Op::Input(_, _, FieldName(field)) | Op::Part(Part::Field(_, field)) => {
            member(subject(), &member_name(field))
        }
        Op::Constant(code) | Op::Code(code, ..) => written(&code.tokens),
        Op::Fits(Shape::Struct(path, _)) if term.args[0].is_fact() && variant(path).is_none() => String::new(),
        Op::Fits(Shape::Struct(path, _)) => after_subject(": ", spelling(path)),
        Op::Fits(Shape::Sequence(sequence)) => after_subject(": ", elements(sequence, None)),
        Op::Fits(Shape::Bytes(bytes)) => after_subject(": ", bytes.token().to_string()),
        Op::Part(Part::FromEnd(path, after)) => {
            after_subject(" as ", format!("{}(.., it{})", spelling(path), ", _".repeat(*after)))
        }
        Op::Part(Part::Element(sequence, position)) => after_subject(" as ", elements(sequence, Some(*position))),
        Op::IsConstant(constant) => after_subject(": ", written(&constant.tokens)),
        Op::IsText(text) => after_subject(": ", format!("{text:?}")),
        Op::Compare(operator) => of_terms(&term.args, sign(*operator)),
        Op::All => of_terms(&term.args, " && "),
        Op::Not => format!("!({})", of_terms(&term.args, "")),
        Op::Any => format!("({})", of_terms(&term.args, " || ")),
        Op::Peel
        | Op::Slice
        | Op::After(_)
        | Op::Typed(_)
        | Op::AsInput(..)
        | Op::GroupKey
        | Op::Computes
        | Op::Tried => subject(),
        Op::Fails => format!("{} fails", subject()),
        _ => "…".to_owned(),
    }
}

fn written(tokens: &TokenStream) -> String {
    Source::new(tokens.clone()).text
}

/// `total`, `address.city` or `.0`.
fn member(owner: String, name: &str) -> String {
    if owner.is_empty() && !name.starts_with(|c: char| c.is_ascii_digit()) {
        name.to_owned()
    } else {
        owner + "." + name
    }
}

/// `(_, _)` or `[it, ..]`.
fn elements(sequence: &Sequence, chosen: Option<usize>) -> String {
    let each = (0..sequence.length).map(|at| match (chosen == Some(at), sequence.rest == Some(at)) {
        (true, true) => "it @ ..",
        (true, false) => "it",
        (false, true) => "..",
        (false, false) => "_",
    });
    let list = each.collect::<Vec<_>>().join(", ");
    if sequence.is_slice { format!("[{list}]") } else { format!("({list})") }
}

fn sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Equal => " == ",
        Operator::NotEqual => " != ",
        Operator::Less => " < ",
        Operator::LessOrEqual => " <= ",
        Operator::Greater => " > ",
        Operator::GreaterOrEqual => " >= ",
    }
}
