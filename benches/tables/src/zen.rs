//! The same table in ZEN, compiled, with its inputs converted beforehand.

use serde_json::{Map, Value, json};
use zen_engine::{Decision, Variable, model::GraphContent};

use crate::sheet::{Applicant, HEADERS, Row, columns};

pub fn decision(rows: &[Row]) -> Decision {
    let columns = columns(rows);
    let rule = |(place, row): (usize, &Row)| {
        let cells = row.cells();
        let inputs = columns.iter().map(|&at| (HEADERS[at], cells[at].clone()));
        let outputs =
            [("_id", place.to_string()), ("row", place.to_string()), ("reason", format!("\"reason {}\"", place % 50))];
        Map::from_iter(inputs.chain(outputs).map(|(id, text)| (id.to_owned(), Value::from(text))))
    };
    let field = |name: &str| json!({ "id": name, "name": name, "field": name });
    let table = json!({
        "hitPolicy": "first",
        "inputs": Vec::from_iter(columns.iter().map(|&at| field(HEADERS[at]))),
        "outputs": [field("row"), field("reason")],
        "rules": Vec::from_iter(rows.iter().enumerate().map(rule)),
    });
    let graph = json!({
        "nodes": [
            { "id": "in", "name": "in", "type": "inputNode" },
            { "id": "table", "name": "table", "type": "decisionTableNode", "content": table },
            { "id": "out", "name": "out", "type": "outputNode" },
        ],
        "edges": [{ "id": "a", "sourceId": "in", "targetId": "table" }, { "id": "b", "sourceId": "table", "targetId": "out" }],
    });
    let mut decision =
        Decision::from(serde_json::from_str::<GraphContent>(&graph.to_string()).expect("the graph is valid"));
    decision.compile();
    decision
}

pub fn input(Applicant { region, product, age, score, amount }: &Applicant) -> Variable {
    let amount: Value = amount.to_string().parse().expect("a decimal is JSON");
    json!({ "region": region, "product": product, "age": age, "score": score, "amount": amount }).into()
}

/// The row that wins for each input.
pub async fn rows(decision: &Decision, inputs: &[Variable]) -> Vec<u32> {
    let mut rows = Vec::with_capacity(inputs.len());
    for input in inputs {
        let result = decision.evaluate(input.clone()).await.expect("the table evaluates").result;
        rows.push(result.dot("row").and_then(|row| row.as_number()).expect("a row fits").mantissa() as u32);
    }
    rows
}
