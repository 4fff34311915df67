//! Runs the decision-table cases of the DMN Technology Compatibility Kit, which are not in this repository.
//!
//! ```text
//! cargo run -p rete-tables --features dmn --example dmn_tck -- path/to/0004-simpletable-U-test-01.xml ...
//! ```
//!
//! Each model has to lie beside its file of cases. The two structs have the names that compliance level 2 uses.

use std::{env, error::Error, fmt::Display, fs, path::Path, process::ExitCode};

use rete_tables::{Columns, Policy, Table};
use roxmltree::{Document, Node};
use rust_decimal::Decimal;
use serde::{Deserialize, de::DeserializeOwned};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Columns)]
struct Input {
    age: Option<Decimal>,
    risk_category: Option<String>,
    is_affordable: Option<bool>,
    num_of_years: Option<Decimal>,
}

#[derive(Deserialize)]
struct Approval {
    #[serde(alias = "Approved/Declined")]
    status: String,
    rate: String,
}

impl Display for Approval {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.status, self.rate)
    }
}

fn named<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants().filter(move |own| own.tag_name().name() == name)
}

fn values(node: Node<'_, '_>) -> String {
    Vec::from_iter(named(node, "value").filter_map(|value| value.text())).join(" ")
}

fn input(case: Node<'_, '_>) -> Result<Input> {
    let is_named = |node: &Node<'_, '_>, name| node.attribute("name").is_some_and(|own| own.eq_ignore_ascii_case(name));
    let value = |name| named(case, "inputNode").find(|node| is_named(node, name)).map(values);
    Ok(Input {
        age: value("Age").map(|text| text.parse()).transpose()?,
        risk_category: value("RiskCategory"),
        is_affordable: value("isAffordable").map(|text| text.parse()).transpose()?,
        num_of_years: value("NumOfYears").map(|text| text.parse()).transpose()?,
    })
}

fn decide<Out: DeserializeOwned + Display>(model: &[u8], decision: &str, input: &Input) -> Result<String> {
    let table = Table::<Input, Out>::from_dmn(model, decision)?;
    let results = match table.policy() {
        _ if table.aggregation().is_some() => Vec::from_iter(table.aggregate(input).map(|amount| amount.to_string())),
        Policy::RuleOrder | Policy::OutputOrder | Policy::Collect => table.all(input).map(Out::to_string).collect(),
        _ => Vec::from_iter(table.get(input).map(Out::to_string)),
    };
    Ok(results.join(" "))
}

/// Whether each case of a file passes.
fn run(path: &Path) -> Result<Vec<bool>> {
    let text = fs::read_to_string(path)?;
    let cases = Document::parse(&text)?;
    let model = named(cases.root(), "modelName").find_map(|name| name.text()).ok_or("it names no model")?;
    let model = fs::read(path.with_file_name(model))?;
    let passes = |case: Node<'_, '_>| {
        let (result, input) = (named(case, "resultNode").next().ok_or("a case has no result")?, input(case)?);
        let (decision, expected) = (result.attribute("name").unwrap_or_default(), values(result));
        let found = match named(result, "component").next() {
            Some(_) => decide::<Approval>(&model, decision, &input)?,
            None if expected.parse::<Decimal>().is_ok() => decide::<Decimal>(&model, decision, &input)?,
            None => decide::<String>(&model, decision, &input)?,
        };
        if found != expected {
            println!(
                "{}, case {}: expected {expected:?}, found {found:?}",
                path.display(),
                case.attribute("id").unwrap_or("?")
            );
        }
        Ok(found == expected)
    };
    named(cases.root(), "testCase").map(passes).collect()
}

fn main() -> Result<ExitCode> {
    let mut results = Vec::new();
    for path in env::args().skip(1) {
        results.extend(run(Path::new(&path)).map_err(|error| format!("{path}: {error}"))?);
    }
    let passed = results.iter().filter(|&&passes| passes).count();
    println!("{passed} of {} cases pass", results.len());
    Ok(if passed == results.len() && passed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
