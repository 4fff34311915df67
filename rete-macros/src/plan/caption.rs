//! The words that pictures of the network put on its nodes.

use syn::Member;

use crate::{
    check::{Op, Step, Term},
    names::member_name,
    syntax::{Code, Operator, Source},
};

/// Conditions as they are written.
pub fn of_steps(steps: &[&Step]) -> String {
    steps.iter().map(|step| step.source.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// Tests and keys, in terms of fields. Rules that share a node need not name its variables alike.
pub fn of_terms<'a>(terms: impl IntoIterator<Item = &'a Term>, separator: &str) -> String {
    terms.into_iter().map(of_term).collect::<Vec<_>>().join(separator)
}

fn of_term(term: &Term) -> String {
    let subject = || term.args.first().map(of_term).unwrap_or_default();
    let after_subject = |sign: &str, text: String| match subject() {
        subject if subject.is_empty() => text,
        subject => format!("{subject}{sign}{text}"),
    };
    match &term.op {
        Op::Fact(_) => String::new(),
        Op::Field(field) | Op::Input(_, _, field) => match &field.0 {
            Member::Named(_) => after_subject(".", member_name(&field.0)),
            Member::Unnamed(position) => format!("{}.{}", subject(), position.index),
        },
        Op::Constant(code) | Op::Code(code, ..) => written(code),
        Op::Fits(code) | Op::IsConstant(code) => after_subject(": ", written(code)),
        Op::Part(code) => after_subject(": ", written(code).replace("__part", "it")),
        Op::IsText(text) => after_subject(": ", format!("{text:?}")),
        Op::Compare(operator) => of_terms(&term.args, sign(*operator)),
        Op::All => of_terms(&term.args, " && "),
        Op::Any => format!("({})", of_terms(&term.args, " || ")),
        Op::Peel | Op::Slice | Op::After(_) | Op::Typed(_) | Op::GroupKey => subject(),
        _ => "…".to_owned(),
    }
}

fn written(code: &Code) -> String {
    Source::new(code.tokens.clone()).text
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
