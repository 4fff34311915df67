//! Reads the applications, which in a real system would come from elsewhere.

use std::str::FromStr;

use crate::{
    rules::{Application, Plan},
    table::{self, Row},
};

const COLUMNS: [&str; 7] = ["id", "age", "state", "plan", "score", "amount", "applied"];

pub fn parse(text: &str) -> Result<Vec<Application>, String> {
    table::parse(text, COLUMNS)?.iter().map(application).collect()
}

fn application(row: &Row<7>) -> Result<Application, String> {
    let plan = match row.cells[3].to_lowercase().as_str() {
        "basic" => Plan::Basic,
        "plus" => Plan::Plus,
        other => return Err(row.error(format!("the plan is {other:?}, and not Basic or Plus"))),
    };
    Ok(Application {
        id: cell(row, 0, "a whole number")?,
        age: cell(row, 1, "a number of years")?,
        state: row.cells[2].to_uppercase(),
        plan,
        score: (!row.cells[4].eq_ignore_ascii_case("none")).then(|| cell(row, 4, "a score or `none`")).transpose()?,
        amount: cell(row, 5, "a number such as 1500.50")?,
        applied: cell(row, 6, "a date such as 2027-01-31")?,
    })
}

fn cell<T: FromStr>(row: &Row<7>, at: usize, expected: &str) -> Result<T, String> {
    row.cells[at]
        .parse()
        .map_err(|_| row.error(format!("`{}` is {:?}, and not {expected}", COLUMNS[at], row.cells[at])))
}
