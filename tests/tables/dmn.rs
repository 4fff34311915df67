//! DMN: its policies, aggregations, defaults and allowed values.

use rete_tables::{LoadError, Table};
use serde::de::DeserializeOwned;

use crate::support::{Loan, Rate, decimal, loan, warnings};

fn text(element: &str, text: &str) -> String {
    format!("<dmn:{element}><dmn:text><![CDATA[{text}]]></dmn:text></dmn:{element}>")
}

fn input(name: &str, more: &str) -> String {
    format!("<dmn:input>{}{more}</dmn:input>", text("inputExpression", name))
}

/// A model with one input and one output.
fn model(attributes: &str, input: &str, output: &str, rules: &[[&str; 2]]) -> String {
    let rule = |[test, result]: &[&str; 2]| {
        format!("<dmn:rule>{}{}</dmn:rule>", text("inputEntry", test), text("outputEntry", result))
    };
    let rules = String::from_iter(rules.iter().map(rule));
    format!(
        "<?xml version='1.0'?><dmn:definitions xmlns:dmn='https://www.omg.org/spec/DMN/20191111/MODEL/'>
           <dmn:decision id='d1' name='Loan Fee'>
             <dmn:decisionTable {attributes}>{input}<dmn:output>{output}</dmn:output>{rules}</dmn:decisionTable>
           </dmn:decision>
           <dmn:decision name='Other'><dmn:literalExpression/></dmn:decision>
         </dmn:definitions>"
    )
}

fn load<Out: DeserializeOwned>(model: &str) -> Result<Table<Loan, Out>, LoadError> {
    Table::from_dmn(model, "Loan Fee")
}

const FEES: [[&str; 2]; 4] = [["> 10", "20"], ["[5..30)", "10"], ["20,21", "40"], ["not(< 15)", "20"]];

#[test]
fn each_policy_orders_the_rows() {
    let all = |policy: &str| {
        let table = load::<u8>(&model(
            &format!("hitPolicy='{policy}'"),
            &input("Age", ""),
            &text("outputValues", "40, 10, 20"),
            &FEES,
        ));
        table
            .map(|table| Vec::from_iter(table.all(&loan(|loan| loan.age = 20)).copied()))
            .map_err(|error| error.to_string())
    };
    for policy in ["FIRST", "RULE ORDER", "COLLECT"] {
        assert_eq!(all(policy).unwrap(), [20, 10, 40, 20]);
    }
    for policy in ["PRIORITY", "OUTPUT ORDER"] {
        assert_eq!(all(policy).unwrap(), [40, 10, 20, 20]);
    }
    for policy in ["UNIQUE", "ANY"] {
        assert!(all(policy).unwrap_err().starts_with("row 2: it overlaps row 1"));
    }
}

#[test]
fn each_aggregation_gives_its_number() {
    for (aggregation, hit, miss) in
        [("SUM", "90", None), ("MIN", "10", None), ("MAX", "40", None), ("COUNT", "4", Some("0"))]
    {
        let table = load::<u8>(&model(
            &format!("hitPolicy='COLLECT' aggregation='{aggregation}'"),
            &input("loan.age", ""),
            "",
            &FEES,
        ))
        .unwrap();
        assert_eq!(
            [20, 1].map(|age| table.aggregate(&loan(|loan| loan.age = age))),
            [Some(hit), miss].map(|own| own.map(decimal))
        );
    }
}

#[test]
fn a_dash_stands_for_the_allowed_values_and_a_default_for_the_gaps() {
    let fee = |values: &str, test: &str, score| {
        let model =
            model("", &input("score", &text("inputValues", values)), &text("defaultOutputEntry", "9"), &[[test, "1"]]);
        let table = load::<u8>(&model).unwrap();
        assert!(warnings(&table).is_empty());
        table.get(&loan(|loan| loan.score = score)).copied()
    };
    assert_eq!([Some(5), None].map(|score| fee("", "-", score)), [Some(1), Some(9)]);
    assert_eq!([Some(5), Some(11), None].map(|score| fee("[0..10]", "-", score)), [Some(1), None, None]);
    assert_eq!(
        [Some(5), Some(7), Some(11), None].map(|score| fee("[0..10], null", "> 6", score)),
        [Some(9), Some(1), None, Some(9)]
    );
    assert_eq!(fee("[0..10], null", "-", None), Some(1));
}

#[test]
fn what_is_not_a_simple_table_is_a_clear_error() {
    let simple = |name: &str, test: &str, result: &str| model("", &input(name, ""), "", &[[test, result]]);
    for (model, cause) in [
        (
            simple("age", "< limit", "1"),
            "row 1, column `age`: `limit` is not a number; FEEL names and expressions are not supported",
        ),
        (simple("state", "NY", "1"), "`NY` is not a string in double quotes"),
        (simple("state", "starts with(?, \"N\")", "1"), "FEEL names and expressions are not supported"),
        (simple("applied", "2024-01-31", "1"), "is not a date such as"),
        (simple("age", "-", "age * 2"), "FEEL names and expressions are not supported"),
        (simple("-age", "-", "1"), "has to be the name of a field"),
        (simple("spouse.age", "-", "1"), "has to be the name of a field"),
        (simple("agee", "-", "1"), "did you mean `age`?"),
        (model("hitPolicy='PRIORITY'", &input("age", ""), "", &FEES), "needs an output that has an order"),
        (
            model("hitPolicy='FIRST'", &input("age", ""), &text("outputValues", "10, 20"), &FEES),
            "row 3: `40` is not among the output values",
        ),
        (model("hitPolicy='FIRST'", &input("age", ""), &text("outputValues", "[0..25]"), &FEES), "`40` is not among"),
        (model("", &input("score", ""), "", &[["null", "1"], ["null", "2"]]), "both fit score = null"),
        (format!("<a{}/>", " b='1'".repeat(1_001)), "the table is too large"),
        (model("hitPolicy='PRIORITY'", &input("age", ""), &text("outputValues", "[0..99]"), &FEES), "has an order"),
        (model("aggregation='SUM'", &input("age", ""), "", &FEES), "only a table under COLLECT"),
        (model("expressionLanguage='juel'", &input("age", ""), "", &FEES), "expressions in `juel`"),
        (model("", "", "", &FEES), "one entry for each input"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>".into(), "cannot be read as XML"),
        ("<a>".repeat(100_000), "cannot be read as XML"),
    ] {
        let message = load::<u8>(&model).unwrap_err().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
    let error = |decision| Table::<Loan, Rate>::from_dmn(simple("age", "-", "1"), decision).unwrap_err().to_string();
    assert_eq!(error("Loan Fees"), "the model has no decision `Loan Fees`; did you mean `Loan Fee`?");
    assert_eq!(error("Other"), "the decision `Other` is not a decision table");
    assert!(error("d1").contains("the output has no name"));
}
