//! The facts and rules. What an application costs is in the table, and not here.

use chrono::NaiveDate;
use rete_runtime::{Fact, Pending, rules};
use rete_tables::{Columns, Table};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Plan {
    Basic,
    Plus,
}

/// What a customer sends to the service.
#[derive(Fact, Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub id: u32,
    #[fact(redact)]
    pub ssn: String,
    #[fact(redact)]
    pub income: u32,
    pub age: u8,
    pub zip: u32,
    pub plan: Plan,
    pub amount: u32,
    pub applied: NaiveDate,
}

#[derive(Fact, Clone, Debug)]
pub struct Zip {
    #[fact(key)]
    pub code: u32,
    pub state: &'static str,
    pub floods: bool,
}

/// The bureau's answer, which has no score for someone that it does not know.
#[derive(Fact, Clone, Debug)]
#[fact(set)]
pub struct CreditFile {
    pub id: u32,
    #[fact(redact)]
    pub score: Option<u16>,
}

/// A reason to decline that needs no credit file.
#[derive(Fact, Clone, Debug)]
#[fact(set)]
pub struct Refusal {
    id: u32,
    reason: &'static str,
}

/// All that the rates depend on.
#[derive(Fact, Columns, Clone, Debug)]
#[fact(set)]
pub struct Application {
    pub id: u32,
    pub age: u8,
    pub state: String,
    pub plan: Plan,
    #[fact(redact)]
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

#[derive(Fact, Clone, Debug, Serialize)]
#[fact(set)]
pub struct Decision {
    pub id: u32,
    pub percent: Option<Decimal>,
    pub reason: String,
}

/// A question for the bureau, which a rule has asked and the service has yet to send.
#[derive(Clone)]
pub struct Lookup {
    pub id: u32,
    pub ssn: String,
    pub pending: Pending,
}

rules! {
    #[derive(Clone, Default)]
    pub struct Underwriting { pub lookups: Vec<Lookup> }

    reference Zip, Rates;
    backward CreditFile { id };

    rule unknown_zip {
        Request { id, zip },
        not Zip { code: zip },
        => infer Refusal { id, reason: "unknown zip code" }
    }

    rule flood_zone {
        Request { id, zip },
        Zip { code: zip, floods: true },
        => infer Refusal { id, reason: "in a flood zone" }
    }

    rule unaffordable {
        Request { id, amount, income } if amount / 2 > income,
        => infer Refusal { id, reason: "more than twice the income" }
    }

    rule refused { Refusal { id, reason } => infer Decision { id, percent: None, reason: reason.into() } }

    // The credit file comes last, so that it is fetched only for a request that nothing has refused.
    rule complete {
        Request { id, zip, age, plan, amount, applied },
        not Refusal { id },
        Zip { code: zip, state },
        CreditFile { id: id, score },
        => infer Application { id, age, state: state.into(), plan, score, amount: amount.into(), applied }
    }

    rule ask_bureau {
        need CreditFile { id },
        Request { id, ssn },
        => self.lookups.push(Lookup { id, ssn: ssn.clone(), pending: defer!() })
    }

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
