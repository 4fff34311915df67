//! CSV as people save it: the same table, or a message that names the cause.

use rete_tables::{Columns, Policy, Table};
use serde::Deserialize;

use crate::support::{Plan, Rates, loan, percent, rates, refusal};

const CLEAN: &str = "age,state,plan,score,percent,reason,# note\n\
    < 25,\"NY, NJ\",-,>= 700,4.5,young,\n\
    [25..65],not(NY),Plus,null,3.9,no file,agreed in May\n";

#[test]
fn other_forms_give_the_same_table() {
    let utf16 = Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes));
    let forms = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("Rates,,,,,,\nFor state use,2027\n\n{CLEAN},,,,,,\n# the end\n{CLEAN:.43}"),
        CLEAN.replace("age,state,plan", " AGE ,State,\u{a0}Plan").replace("Plus,null", " PLUS , NULL "),
        "sep=;\nPercent (%);age;state;plan;score\n4,5 %;< 25;“NY”, “NJ”;–;≥ 700\n3,9%;[25..65];not(NY);Plus;null"
            .into(),
        "age\tstate\tplan\tscore\tpercent\t\n< 25\tNY,NJ\t\t>= 700\t4.5\t\n[25..65]\t!= NY\tPlus\tnull\t3.9\t".into(),
    ];
    for form in forms.map(String::into_bytes).into_iter().chain([utf16]) {
        let table = Rates::from_csv(&form, Policy::Unique).unwrap();
        let young = loan(|loan| (loan.state, loan.score) = ("NJ".into(), Some(700)));
        let older = loan(|loan| (loan.age, loan.plan) = (30, Plan::Plus));
        assert_eq!(
            (table.len(), percent(&table, &young), percent(&table, &older)),
            (2, Some("4.5".into()), Some("3.9".into()))
        );
    }
}

#[test]
fn a_file_that_could_be_misread_is_refused() {
    for (csv, cause) in [
        (String::new(), "the sheet is empty"),
        ("1,2\n3,4".into(), "no row near the top is a header"),
        ("age,percent".into(), "the table has no rows"),
        ("age,reason\n1,x".into(), "the table has no column `percent`"),
        ("age,state\n1,x".into(), "the table has no output column"),
        ("age,Age,percent\n1,1,1".into(), "another column is already `age`"),
        ("age >=,percent\n1,1".into(), "row 1, column `age >=`: there is no such field"),
        (CLEAN.replace("score", "scroe"), "did you mean `score`?"),
        (CLEAN.replace("4.5", "4,5"), "row 2: it has 8 cells, and the header has 7"),
        (CLEAN.replace("\"NY, NJ\"", "“NY, NJ”"), "straight double quotes"),
        (format!("{CLEAN}> 65,-,-"), "row 4: it has 3 cells"),
        (CLEAN.replace("young,", "young,\"see"), "row 2: a cell opens a quote"),
        (CLEAN.replace("# note", ""), "row 3: `agreed in May` is in a column with no header"),
        (format!("> 65,-,-,-,9,old,\n{CLEAN}"), "row 1: it is too full for a title"),
        ("< 25,1\nage,percent\n-,2".into(), "row 1: it is too full for a title"),
        (format!("{CLEAN},Total,,,,,"), "row 4: it has no output"),
    ] {
        let message = refusal(&csv);
        assert!(message.contains(cause), "{csv}\n{message}");
    }
    assert!(refusal(b"state,percent\nQu\xe9bec,1").starts_with("line 2 of the file is not UTF-8 text"));
}

#[test]
fn a_field_of_both_types_is_the_output_unless_it_comes_twice() {
    #[derive(Columns)]
    struct Member {
        plan: Plan,
    }
    #[derive(Deserialize)]
    struct Upgrade {
        plan: Plan,
    }
    for csv in ["plan,plan\nPlus,Basic\nBasic,Plus", "plan\nPlus"] {
        let table = Table::<Member, Upgrade>::from_csv(csv, Policy::Unique).unwrap();
        assert_eq!(Vec::from_iter(table.all(&Member { plan: Plan::Basic }).map(|upgrade| upgrade.plan)), [Plan::Plus]);
    }
}

#[test]
fn an_explanation_shows_the_row_or_the_nearest_ones() {
    let table = rates(CLEAN);
    let hit = table.explain(&loan(|loan| (loan.age, loan.plan) = (30, Plan::Plus)));
    assert_eq!(
        hit.to_string(),
        "row 3 (age `[25..65]`, state `not(NY)`, plan `Plus`, score `null` => percent `3.9`, reason `no file`)"
    );
    let miss = table.explain(&loan(|loan| (loan.age, loan.state) = (30, "NY".into())));
    assert_eq!(
        miss.to_string(),
        "no row fits\nrow 3 needs state `not(NY)` and plan `Plus`\nrow 2 needs age `< 25` and score `>= 700`"
    );
}
