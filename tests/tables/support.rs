use chrono::NaiveDate;
use rete_runtime::Fact;
use rete_tables::{Columns, Policy, Table};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Plan {
    #[default]
    Basic,
    Plus,
    GoldStar,
}

#[derive(Fact, Columns, Clone, Debug, Default, Deserialize, Serialize)]
pub struct Loan {
    pub id: u32,
    pub age: u8,
    pub state: String,
    pub plan: Plan,
    pub score: Option<i32>,
    pub amount: Decimal,
    pub ratio: f64,
    pub is_owner: bool,
    pub applied: NaiveDate,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Rate {
    pub percent: Decimal,
    pub reason: Option<String>,
}

pub type Rates = Table<Loan, Rate>;

pub fn loan(change: impl FnOnce(&mut Loan)) -> Loan {
    let mut loan = Loan::default();
    change(&mut loan);
    loan
}

pub fn decimal(text: &str) -> Decimal {
    text.parse().unwrap()
}

#[track_caller]
pub fn rates(csv: &str) -> Rates {
    Rates::from_csv(csv, Policy::First).unwrap()
}

#[track_caller]
pub fn refusal(csv: impl AsRef<[u8]>) -> String {
    Rates::from_csv(csv, Policy::First).unwrap_err().to_string()
}

pub fn percent(rates: &Rates, loan: &Loan) -> Option<String> {
    rates.get(loan).map(|rate| rate.percent.to_string())
}

pub fn warnings<In, Out>(table: &Table<In, Out>) -> Vec<String> {
    table.warnings().iter().map(ToString::to_string).collect()
}
