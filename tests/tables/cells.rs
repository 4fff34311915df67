//! What a cell can hold, in each kind of column.

use std::{net::Ipv4Addr, sync::Arc};

use rete_tables::{Columns, Policy, Table};
use serde::Deserialize;

use crate::support::{Loan, Plan, Rates, decimal, loan, percent, rates, refusal, warnings};

fn one_cell(header: &str, cell: &str) -> String {
    format!("{header},percent\n\"{}\",1", cell.replace('"', "\"\""))
}

#[track_caller]
fn assert_fits(header: &str, cells: &[&str], inside: &Loan, outside: &Loan) {
    for cell in cells {
        let table = rates(&one_cell(header, cell));
        assert_eq!([inside, outside].map(|loan| table.get(loan).is_some()), [true, false], "{cell}");
    }
}

#[test]
fn numbers_are_read_as_people_write_them() {
    let [inside, outside] = ["25000.5", "25"].map(|amount| loan(|loan| loan.amount = decimal(amount)));
    let cells = [
        "25000.50",
        "25,000.5",
        "= 25.000,5",
        "25 000,5",
        "$25,000.50",
        "> $1,000",
        "≥ 1'000",
        "> 25,5",
        "[25,5..30000,0]",
        "<> 25",
        "2.50005E4",
    ];
    assert_fits("amount", &cells, &inside, &outside);
    let [inside, outside] = [25_000, 25].map(|score| loan(|loan| loan.score = Some(score)));
    assert_fits(
        "score",
        &["25,000", ">= 1,500", "1,2,25000", "25000.0", "NOT ( 25, null )", "−3, 25000"],
        &inside,
        &outside,
    );
}

#[test]
fn dates_are_read_as_people_write_them() {
    let [inside, outside] = ["2024-03-14", "2024-03-15"].map(|day| loan(|loan| loan.applied = day.parse().unwrap()));
    let cells = [
        "2024/3/14",
        "14.03.2024",
        "3/14/2024",
        "14/3/2024",
        "14-Mar-2024",
        "March 14, 2024",
        "20240314",
        "2024-03-14 00:00:00",
        "date(\"2024-03-14\")",
        "@\"2024-03-14\"",
        "[Mar 1, 2024..Mar 14, 2024]",
        "2024-01-01,2024-03-14",
        "[3/4/2024..3/14/2024]",
    ];
    assert_fits("applied", &cells, &inside, &outside);
}

#[test]
fn strings_variants_and_truth_values() {
    let [inside, outside] = ["New York", "NJ"].map(|state| loan(|loan| loan.state = state.into()));
    assert_fits(
        "state",
        &["New York", "“New York”", "'New York'", "OH,New York", "!= NJ", "> NJ", "not(\"NJ\")"],
        &inside,
        &outside,
    );
    for (cell, text) in [
        (r#""NJ, \"x\"""#, "NJ, \"x\""),
        ("O'Brien", "O'Brien"),
        ("5\" pipe, x", "5\" pipe"),
        ("\"null\"", "null"),
        ("\"-\"", "-"),
    ] {
        assert_fits("state", &[cell], &loan(|loan| loan.state = text.into()), &outside);
    }
    assert_fits(
        "plan",
        &["gold star", "GOLD_STAR", "\"GoldStar\"", "not(basic)"],
        &loan(|loan| loan.plan = Plan::GoldStar),
        &Loan::default(),
    );
    assert_fits("Is Owner", &["TRUE", "yes", "Y", "1", "!= no"], &loan(|loan| loan.is_owner = true), &Loan::default());
}

#[test]
fn only_a_dash_fits_a_nan_and_only_null_fits_none_besides() {
    let table = rates("ratio,score,percent\n!= 1,-,1\nnot(1),-,2\n-,not(5),3\n-,null,4\n–,,5");
    let all = |loan| Vec::from_iter(table.all(&loan).map(|rate| rate.percent.to_string()));
    assert_eq!(all(loan(|loan| loan.ratio = f64::NAN)), ["4", "5"]);
}

#[test]
fn a_malformed_cell_is_an_error_that_names_the_cause() {
    for (header, cell, cause) in [
        ("age", "=> 25", "the signs are"),
        ("age", ">= 18, <= 65", "a comma means \"or\""),
        ("score", "null, >= 1, < 5", "a comma means \"or\""),
        ("state", "NY, NJ, ny", "`ny` is also written `NY`"),
        ("state", "5-10", "looks like a range"),
        ("state", "!= NY, != NJ", "a comma means \"or\""),
        ("state", "NJ, Not(NY)", "looks like a test"),
        ("state", "NY or NJ", "looks like a list"),
        ("state", "Otherwise", "looks like a test"),
        ("state", "10000-19999", "looks like a range"),
        ("state", "[1..20]", "compared letter by letter"),
        ("plan", "Plus-", "is not a value of this column"),
        ("amount", "< 10.000 €", "write `10000`, or `10`"),
        ("age", "25-65", "write a range as `[1..5]`"),
        ("age", "[25..65", "is not a range"),
        ("age", "[0...5]", "is not a range"),
        ("age", "[65..25]", "runs backwards"),
        ("age", "< 300", "`300` is not between 0 and 255"),
        ("age", "2.5", "not a whole number"),
        ("age", "1,", "a value is missing"),
        ("age", "null", "never `null`"),
        ("id", "1.23457E+09", "not a whole number written in full"),
        ("score", "100,200", "could be a list or one number"),
        ("score", "> 1.500", "could have thousands or decimals"),
        ("score", "< null", "nothing is less or more than `null`"),
        ("amount", "4,5", "could be a list or one number"),
        ("amount", "> 1,500", "could have thousands or decimals"),
        ("ratio", "< 35%", "has a percent sign"),
        ("ratio", "NaN", "is not a number"),
        ("applied", "3/4/2024", "could have the day or the month first"),
        ("applied", "3/14/24", "full year"),
        ("applied", "2024-02-30", "not a day of the calendar"),
        ("applied", "45365", "is not a date"),
        ("plan", "Pluss", "did you mean `Plus`?"),
        ("plan", "> Basic", "have no order"),
        ("is_owner", "maybe", "is not `true` or `false`"),
        ("state", "not(NY", "does not end with the `)`"),
        ("state", "not NY", "looks like a test"),
        ("state", "not(NY), not(NJ)", "looks like a test"),
        ("state", "starts(N)", "looks like a test"),
        ("state", "N*", "looks like a test"),
        ("state", "NY; NJ", "looks like a list"),
        ("state", "NY\nNJ", "`NY\\nNJ` has a line break"),
        ("state", "O’Brien", "curly quote"),
        ("state", "\"NY\" or \"NJ\"", "goes on after its closing quote"),
        ("state", "#REF!", "the error of a formula"),
    ] {
        let message = refusal(one_cell(header, cell));
        assert!(
            message.starts_with(&format!("row 2, column `{header}`: ")) && message.contains(cause),
            "{cell}: {message}"
        );
    }
}

#[test]
fn a_doubtful_number_follows_the_rest_of_its_column() {
    let first = |csv: &str| percent(&rates(csv), &Loan::default()).unwrap();
    assert_eq!(first("age;percent\n-;4,125\n-;3,5"), "4.125");
    assert_eq!(first("age;percent\n-;4.125\n-;3,5"), "4125");
    assert_eq!(first("age,percent\n-,4.125"), "4.125");
    assert_eq!(first("age,percent\n-,4.5%"), "4.5");
    assert_eq!(first("ratio (%),percent\n< 35 %,1"), "1");
    assert!(refusal("amount\tpercent\n< 1.500\t1").contains("could have thousands or decimals"));
    assert!(refusal("id,percent\n>= 25.000,4.5").contains("could have thousands or decimals"));
    assert!(refusal("id;percent\n>= 25,000;4,5").contains("could have thousands or decimals"));
    assert!(refusal("age,percent\n1,4.5%\n2,0.05").contains("row 3, column `percent`: `0.05` has no percent sign"));
    assert!(refusal("amount,percent\n\"[1,5 .. 2,5]\",1.500").contains("could have thousands or decimals"));
    // A list proves no decimal comma.
    assert_eq!(first("id,percent\n\"< 1,000\",1\n\"not(1,2)\",2"), "1");
    assert_eq!(percent(&rates("id,percent\n\">= 1,000\",1\n\"not(1,2)\",2"), &loan(|loan| loan.id = 5)).unwrap(), "2");
    // The test was typed with a point, and says nothing of how the program wrote the other column.
    assert!(refusal("ratio;percent\n< 0.35;4,125").contains("could have thousands or decimals"));
}

#[test]
fn every_bad_cell_is_listed_by_row_and_header() {
    let message = refusal("Rates\n\nAge,Plan,Percent,reason\nx,Basic,1,\"two\nlines\"\n\r\n1,y,z,\nx,-,,fine");
    let expected = [
        "row 4, column `Age`: `x` is not a number",
        "row 6, column `Plan`: `y` is not a value of this column; the choices are `Basic`, `Plus`, `GoldStar`",
        "row 6, column `Percent`: `z` is not a number",
        "row 7, column `Age`: `x` is not a number",
        "row 7, column `Percent`: this cell needs a value",
    ];
    assert_eq!(message, expected.join("\n"));
}

#[test]
fn a_field_needs_no_trait_unless_a_header_names_it() {
    struct Opaque;
    #[derive(Deserialize, PartialEq, PartialOrd)]
    struct Cents(u64);
    #[derive(Deserialize, PartialEq, PartialOrd)]
    enum Tier {
        Silver,
        Gold,
    }
    #[derive(Columns)]
    struct Order<T> {
        r#type: &'static str,
        shop: Option<Arc<str>>,
        total: Cents,
        tier: Tier,
        host: Ipv4Addr,
        lines: Vec<u8>,
        extra: T,
    }
    type Fees = Table<Order<Opaque>, u8>;

    let fees =
        Fees::from_csv("type,shop,total,tier,host,fee\nweb,null,> 5,> Silver,[10.0.0.9..10.0.0.20],3", Policy::Unique)
            .unwrap();
    let host = Ipv4Addr::new(10, 0, 0, 10);
    let order =
        Order { r#type: "web", shop: None, total: Cents(6), tier: Tier::Gold, host, lines: Vec::new(), extra: Opaque };
    assert_eq!(fees.get(&order), Some(&3));
    let error = Fees::from_csv("lines,extra,fee\n1,1,1", Policy::Unique).unwrap_err();
    assert_eq!(error.problems().iter().filter(|problem| problem.message.contains("cannot be a column")).count(), 2);
}

#[test]
fn policies_compare_outputs_by_value_and_need_an_order_to_rank_them() {
    let any = |csv: &str| Rates::from_csv(csv, Policy::Any).map(drop).map_err(|error| error.to_string());
    assert_eq!(any("age,percent\n< 30,4.5\n> 20,4.50"), Ok(()));
    assert_eq!(
        any("age,percent\n< 30,4.5\n> 20,4.6"),
        Err("row 3: it overlaps row 2 and has other outputs: both fit age = 21".into())
    );
    assert!(
        Rates::from_csv("age,percent\n1,1", Policy::Priority)
            .unwrap_err()
            .to_string()
            .contains("needs an output that has an order")
    );
}

#[test]
fn an_overlap_is_found_in_a_type_that_refuses_most_numbers() {
    #[derive(Deserialize, PartialEq, PartialOrd)]
    #[serde(try_from = "f64")]
    struct Chance(f64);
    impl TryFrom<f64> for Chance {
        type Error = &'static str;
        fn try_from(chance: f64) -> Result<Self, Self::Error> {
            (0.0 < chance && chance < 1.0).then_some(Self(chance)).ok_or("not a chance")
        }
    }
    #[derive(Columns)]
    struct Risk {
        chance: Chance,
    }
    let error = Table::<Risk, u8>::from_csv("chance,fee\n> 0.5,1\n> 0.6,2", Policy::Unique).unwrap_err();
    assert_eq!(error.to_string(), "row 3: it overlaps row 2: both fit chance = 0.6001");
}

#[test]
fn warnings_name_rows_and_give_examples() {
    let table = rates("age,state,percent\n<= 24,NY,1\n[25..65],-,2\n30,NJ,3\n< 0,-,4\n<= 24,!= NY,5");
    let expected = [
        "no row fits age = 66",
        "row 4 never wins: it fits age = 30, state = \"NJ\", for example, but there row 3 wins",
        "row 5 never wins: no value fits its `age`",
    ];
    assert_eq!(warnings(&table), expected);
}
