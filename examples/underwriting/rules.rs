//! The facts and rules. What an application costs is in the table, and not here.

use chrono::NaiveDate;
use rete_runtime::{Fact, rules};
use rete_tables::{Columns, Table};
use rust_decimal::Decimal;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Plan {
    Basic,
    Plus,
}

#[derive(Fact, Columns, Debug)]
pub struct Application {
    #[fact(key)]
    pub id: u32,
    pub age: u8,
    pub state: String,
    pub plan: Plan,
    pub score: Option<u16>,
    pub amount: Decimal,
    pub applied: NaiveDate,
}

/// A row with no percent declines.
#[derive(Deserialize)]
pub struct Rate {
    percent: Option<Decimal>,
    reason: String,
}

pub type Rates = Table<Application, Rate>;

#[derive(Fact, Debug)]
#[fact(set)]
pub struct Decision {
    pub id: u32,
    pub percent: Option<Decimal>,
    pub reason: String,
}

rules! {
    pub struct Underwriting;

    rule by_row {
        application @ Application { id },
        rates @ Rates,
        let Some(rate) = rates.get(application),
        => infer Decision { id, percent: rate.percent, reason: rate.reason.clone() }
    }

    rule no_row {
        application @ Application { id },
        rates @ Rates,
        if rates.get(application).is_none(),
        => infer Decision { id, percent: None, reason: rates.explain(application).to_string() }
    }
}
