//! The table of one decision in a DMN model. The elements have the same names in every version of DMN.

use roxmltree::{Document, Node, ParsingOptions};

use super::decode;
use crate::{
    error::{LoadError, Problems, Quoted},
    limits::{MOST_CELLS, MOST_COLUMNS, MOST_ROWS, at_most},
    names,
    policy::{Aggregation, Policy},
    source::{Column, Notation, Source},
};

const MOST_ATTRIBUTES: usize = 1_000;
const POLICIES: [(&str, Policy); 7] = [
    ("UNIQUE", Policy::Unique),
    ("ANY", Policy::Any),
    ("FIRST", Policy::First),
    ("PRIORITY", Policy::Priority),
    ("RULE ORDER", Policy::RuleOrder),
    ("OUTPUT ORDER", Policy::OutputOrder),
    ("COLLECT", Policy::Collect),
];
const AGGREGATIONS: [(&str, Aggregation); 4] =
    [("SUM", Aggregation::Sum), ("MIN", Aggregation::Min), ("MAX", Aggregation::Max), ("COUNT", Aggregation::Count)];

fn children<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// The text of an expression or of tests.
fn text(node: Node<'_, '_>) -> String {
    let pieces = children(node, "text").flat_map(|text| text.children()).filter(Node::is_text);
    String::from_iter(pieces.filter_map(|piece| piece.text())).trim().into()
}

fn text_of(node: Node<'_, '_>, child: &'static str) -> Option<String> {
    children(node, child).next().map(text).filter(|text| !text.is_empty())
}

fn choice<T: Copy>(table: Node<'_, '_>, attribute: &str, choices: &[(&str, T)]) -> Result<Option<T>, LoadError> {
    let Some(written) = table.attribute(attribute) else { return Ok(None) };
    let names = Vec::from_iter(choices.iter().map(|&(name, _)| name));
    let unknown =
        || LoadError::of(format!("the {attribute} {} is unknown{}", Quoted(written), names::suggest(written, &names)));
    names::find(written, &names).map(|at| Some(choices[at].1)).ok_or_else(unknown)
}

fn find_table<'a, 'x>(document: &'a Document<'x>, name: &str) -> Result<Node<'a, 'x>, LoadError> {
    let decisions = Vec::from_iter(children(document.root_element(), "decision"));
    let names = Vec::from_iter(decisions.iter().map(|decision| decision.attribute("name").unwrap_or_default()));
    let found =
        names::find(name, &names).or_else(|| decisions.iter().position(|own| own.attribute("id") == Some(name)));
    let Some(at) = found else {
        let choices = if names.is_empty() { ", or any other".into() } else { names::suggest(name, &names) };
        return Err(LoadError::of(format!("the model has no decision {}{choices}", Quoted(name))));
    };
    if names.iter().filter(|&&other| other == name).count() > 1 {
        return Err(LoadError::of(format!("several decisions are named {}; give the id of one", Quoted(name))));
    }
    let table = children(decisions[at], "decisionTable").next();
    let table = table.ok_or_else(|| LoadError::of(format!("the decision {} is not a decision table", Quoted(name))))?;
    let mut languages =
        table.descendants().chain([document.root_element()]).filter_map(|node| node.attribute("expressionLanguage"));
    match languages.find(|language| !language.to_lowercase().contains("feel")) {
        Some(other) => {
            Err(LoadError::of(format!("the table has expressions in {}, which is not supported", Quoted(other))))
        }
        None => Ok(table),
    }
}

/// `input` is the name of the input type, which an input expression may begin with.
pub fn read(bytes: &[u8], decision: &str, input: &str, problems: &mut Problems) -> Result<Source, LoadError> {
    let xml = decode(bytes, "save it as UTF-8")?;
    // The parser's time is quadratic in the attributes of one element.
    at_most(
        xml.split('<').map(|tag| tag.matches('=').count()).max().unwrap_or(0),
        MOST_ATTRIBUTES,
        "`=` in one element",
    )?;
    let options = ParsingOptions { nodes_limit: MOST_CELLS as u32, ..ParsingOptions::default() };
    let unreadable = |error| LoadError::of(format!("the file cannot be read as XML: {error}"));
    let document = Document::parse_with_options(xml.trim_start(), options).map_err(unreadable)?;
    let table = find_table(&document, decision)?;
    at_most(children(table, "rule").count(), MOST_ROWS, "rows")?;
    at_most(children(table, "input").chain(children(table, "output")).count(), MOST_COLUMNS, "columns")?;

    let inputs = children(table, "input").map(|node| {
        let expression = text_of(node, "inputExpression").unwrap_or_default();
        let path = expression.split_once('.').filter(|(owner, _)| names::find(owner, &[input]).is_some());
        let name = path.map_or(&*expression, |(_, field)| field);
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_' || letter == ' ') {
            let message = format!("an input has to be the name of a field, alone or after `{input}.`");
            let header = Some(name).filter(|name| !name.is_empty()).or(node.attribute("label"));
            problems.add(None, header, message + "; other FEEL is not supported");
        }
        Column { header: name.into(), values: text_of(node, "inputValues"), ..Column::default() }
    });
    let inputs = inputs.collect();
    problems.check()?;
    let is_only_output = children(table, "output").count() == 1;
    let outputs = children(table, "output").map(|node| Column {
        header: node
            .attribute("name")
            .or(node.attribute("label").filter(|_| !is_only_output))
            .unwrap_or_default()
            .into(),
        values: text_of(node, "outputValues").filter(|values| values != "-" && values != "not(null)"),
        default: text_of(node, "defaultOutputEntry"),
        ..Column::default()
    });
    let policy = choice(table, "hitPolicy", &POLICIES)?.unwrap_or(Policy::Unique);
    let aggregation = choice(table, "aggregation", &AGGREGATIONS)?;
    if aggregation.is_some() && policy != Policy::Collect {
        return Err(LoadError::of("only a table under COLLECT can have an aggregation"));
    }
    let mut source =
        Source { policy, aggregation, notation: Notation::Feel, rows: Vec::new(), inputs, outputs: outputs.collect() };

    for (rule, number) in children(table, "rule").zip(1..) {
        let [inputs, outputs] =
            ["inputEntry", "outputEntry"].map(|name| Vec::from_iter(children(rule, name).map(text)));
        if (inputs.len(), outputs.len()) != (source.inputs.len(), source.outputs.len()) {
            problems.add(Some(number), None, "it does not have one entry for each input and each output");
            continue;
        }
        source.rows.push(number);
        let columns = source.inputs.iter_mut().chain(&mut source.outputs);
        columns.zip(inputs.iter().chain(&outputs)).for_each(|(column, cell)| column.cells.push(cell));
    }
    Ok(source)
}
