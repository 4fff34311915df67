//! A table as a fact: replacing it, proofs, and snapshots.

use rete_runtime::{Engine, Fact, rules};
use rete_tables::Table;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::support::{Loan, Rate, Rates, decimal, loan, rates};

#[derive(Fact, Debug, Deserialize, Serialize)]
#[fact(set)]
struct Price {
    id: u32,
    percent: Decimal,
}

rules! {
    #[derive(Default)]
    struct Quotes { mailed: Vec<u32> }

    rule price {
        loan @ Loan { id },
        rates @ Table<Loan, Rate>,
        let Some(rate) = rates.get(loan),
        => infer Price { id, percent: rate.percent }
    }
    rule mail { Price { id } => self.mailed.push(id) }
}

const RATES: &str = "age,percent\n< 25,4.5\n[25..65],3.9\n> 65,5";

fn quotes() -> Engine<Quotes> {
    let mut engine = Engine::new(Quotes::default());
    engine.extend([20, 30, 70].map(|age| loan(|loan| (loan.id, loan.age) = (age.into(), age))));
    engine
}

#[test]
fn replacing_a_table_revises_only_the_conclusions_that_change() {
    let mut engine = quotes();
    let table = engine.insert(rates(RATES));
    engine.run().unwrap();
    engine.state_mut().mailed.clear();

    engine.replace(table, rates("age,percent\n[25..65],3.8\n< 25,4.50")).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.state().mailed, [30]);
    assert_eq!(engine.count::<Price>(), 2);
}

#[test]
fn a_proof_shows_the_row_that_the_rule_looked_up() {
    rules! {
        struct Lookups;
        rule older {
            loan @ Loan { id: 20 },
            rates @ Rates,
            for rate in rates.all(&Loan { age: loan.age + 10, ..loan.clone() }),
            => infer Price { id: 1, percent: rate.percent }
        }
        rule in_head {
            loan @ Loan { id: 20 }, rates @ Rates,
            => infer Price { id: 2, percent: rates.get(loan).unwrap().percent }
        }
        rule miss {
            loan @ Loan { id: 70 }, rates @ Rates, if rates.get(loan).is_none(),
            => infer Price { id: 3, percent: 0.into() }
        }
        rule no_lookup { rates @ Rates, if rates.len() == 2 => infer Price { id: 4, percent: 0.into() } }
        rule action {
            loan @ Loan { id: 20 }, rates @ Rates, let rate = rates.get(loan).unwrap(),
            => insert!(Price { id: 5, percent: rate.percent })
        }
    }
    let mut engine = Engine::new(Lookups);
    engine.keep_history(true);
    engine.extend([20, 70].map(|age| loan(|loan| (loan.id, loan.age) = (age.into(), age))));
    engine.insert(rates("age,percent\n< 25,4.5\n[25..65],3.9"));
    engine.run().unwrap();

    for (id, percent, shown) in [
        (1, "3.9", "Table: row 3 (age `[25..65]` => percent `3.9`)"),
        (2, "4.5", "Table: row 2 (age `< 25` => percent `4.5`)"),
        (3, "0", "Table: no row fits; row 2 needs age `< 25`; row 3 needs age `[25..65]`"),
        (4, "0", "Table of 2 rows for Loan"),
        (5, "4.5", "Table: row 2 (age `< 25` => percent `4.5`)"),
    ] {
        let proof = engine.why(engine.find::<Price>(&Price { id, percent: decimal(percent) }).unwrap()).unwrap();
        assert!(proof.to_string().ends_with(&format!("└─ {shown}: stated")), "{proof}");
    }
}

#[test]
fn a_table_goes_into_snapshots() {
    let mut engine = quotes();
    engine.insert(rates(RATES));
    engine.run().unwrap();
    let snapshot = engine.snapshot().unwrap();
    let (json, binary) = (serde_json::to_vec(&snapshot).unwrap(), postcard::to_allocvec(&snapshot).unwrap());
    for mut restored in [
        Engine::restore(Quotes::default(), &mut serde_json::Deserializer::from_slice(&json)).unwrap(),
        Engine::restore(Quotes::default(), &mut postcard::Deserializer::from_bytes(&binary)).unwrap(),
    ] {
        restored.insert(loan(|loan| loan.id = 1));
        restored.run().unwrap();
        assert_eq!(restored.state().mailed, [1]);
    }
}

#[test]
fn the_stored_form_stays_readable() {
    let stored = r#"{"policy":"First","aggregation":null,"notation":"Semicolons","rows":[2],
        "inputs":[{"header":"age","values":null,"default":null,"cells":["< 25"]}],
        "outputs":[{"header":"percent","values":null,"default":null,"cells":["4,5"]}]}"#;
    assert_eq!(serde_json::from_str::<Rates>(stored).unwrap(), rates("age;percent\n< 25;4,5"));
    for (from, to, cause) in
        [("\"age\"", "\"years\"", "there is no such field"), ("[2]", "[2,3]", "a cell for each row")]
    {
        assert!(serde_json::from_str::<Rates>(&stored.replace(from, to)).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_variable_of_one_condition_hides_no_function_from_another() {
    fn age(loan: &Loan) -> u32 {
        loan.age.into()
    }
    fn is_older(loan: &Loan, years: u8) -> bool {
        loan.age > years
    }
    rules! {
        struct Shadows;
        #[allow(scanning_join)]
        rule older {
            loan @ Loan {}, let id = age(loan), Loan { age }, if is_older(loan, age),
            => infer Price { id, percent: 0.into() }
        }
    }
    let mut engine = Engine::new(Shadows);
    engine.extend([20, 70].map(|age| loan(|loan| loan.age = age)));
    engine.run().unwrap();
    assert!(engine.find::<Price>(&Price { id: 70, percent: 0.into() }).is_some());
}
