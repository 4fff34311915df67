//! Workbooks: merged cells, numbers as they are shown, and bombs.

use std::io::{Cursor, Write};

use rete_tables::Policy;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::{Loan, Rates, decimal, loan, percent};

const FORMATS: [&str; 12] = [
    "General",
    "0.00",
    "0.0%",
    "00000",
    "d/m/yyyy",
    "[Red]#,##0\\ &quot;k.0&quot;;-0.000",
    "[&gt;100]0;0.00",
    "00000\\-0000",
    "&quot;&gt;= &quot;0",
    "[&gt;100]0&quot;%&quot;;0.0",
    "0.00&quot; + VAT&quot;",
    "&quot;&gt;&quot;0.000",
];

/// A cell is text, `number@format`, or a formula with no result. `more` follows the rows.
fn workbook(rows: &[&[&str]], more: &str) -> Vec<u8> {
    let cell = |cell: &&str| match (cell.split_once('@'), cell.strip_prefix('=')) {
        (Some((number, format)), _) => format!("<c s='{format}'><v>{number}</v></c>"),
        (_, Some("")) => "<c t='str'><f>\"\"</f><v></v></c>".into(),
        (_, Some(formula)) => format!("<c><f>{formula}</f></c>"),
        _ if cell.is_empty() => "<c></c>".into(),
        _ => format!("<c t='inlineStr'><is><t>{}</t></is></c>", cell.replace('<', "&lt;")),
    };
    let rows =
        String::from_iter(rows.iter().map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell)))));
    let formats = String::from_iter(
        (200..).zip(FORMATS).map(|(id, code)| format!("<numFmt numFmtId='{id}' formatCode='{code}'/>")),
    );
    let styles = String::from_iter((200..).zip(FORMATS).map(|(id, _)| format!("<xf numFmtId='{id}'/>")));
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationships><Relationship Id='r1' Type='{kind}' Target='{target}'/></Relationships>")
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", "<workbook xmlns:r='r'><sheets><sheet name='Rates' r:id='r1'/></sheets></workbook>".into()),
        ("xl/styles.xml", format!("<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData>{more}</worksheet>")),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn merged(ranges: &[&str]) -> String {
    format!(
        "<mergeCells>{}</mergeCells>",
        String::from_iter(ranges.iter().map(|range| format!("<mergeCell ref='{range}'/>")))
    )
}

fn load(bytes: &[u8]) -> Result<Rates, String> {
    Rates::from_xlsx(bytes, "rates", Policy::Unique).map_err(|error| error.to_string())
}

#[test]
fn merged_cells_are_filled() {
    let rows: [&[&str]; 6] = [
        &["Rates for 2027"],
        &[],
        &["state", "age", "percent"],
        &["NY", "< 25", "1@0"],
        &["", ">= 25", "2@0"],
        &["NJ", "", ""],
    ];
    let table = load(&workbook(&rows, &merged(&["A1:XFD1", "A4:A5", "C5:C6"]))).unwrap();
    let found =
        ["NY", "NJ", "OH"].map(|state| percent(&table, &loan(|loan| (loan.state, loan.age) = (state.into(), 30))));
    assert_eq!(found, [Some("2".into()), Some("2".into()), None]);
    assert_eq!(table.explain(&loan(|loan| loan.state = "NJ".into())).rows[0].number, 6);
}

#[test]
fn numbers_are_read_as_they_are_shown() {
    for (cell, shown) in [
        ("0.30000000000000004@0", "0.3"),
        ("4.125@0", "4.125"),
        ("4.125@1", "4.13"),
        ("-4@1", "-4.00"),
        ("0.0449@2", "4.5"),
        ("1234.5@5", "1235"),
        ("5.55@6", "5.55"),
        ("4.5@9", "4.5"),
        ("5@10", "5.00"),
        ("5.55e-17@1", "0.00"),
    ] {
        let table = load(&workbook(
            &[&["age", "percent"], &["0", cell], &["1", if cell.ends_with("@2") { "3,5%" } else { "3,5" }]],
            "",
        ))
        .unwrap();
        assert_eq!(percent(&table, &loan(|_| {})).unwrap(), shown);
    }
    let table =
        load(&workbook(&[&["state", "applied", "amount", "percent"], &["501@3", "45355@4", "1500@5", "1"]], ""))
            .unwrap();
    let loan = loan(|loan| {
        (loan.state, loan.applied, loan.amount) = ("00501".into(), "2024-03-04".parse().unwrap(), decimal("1500"))
    });
    assert!(table.get(&loan).is_some());

    let rows: [&[&str]; 3] =
        [&["state", "age", "amount", "percent"], &["21341234@7", "65@8", "=", "0.04125@2"], &["", "", "", "2,5%"]];
    let table = Rates::from_xlsx(workbook(&rows, ""), "Rates", Policy::First).unwrap();
    assert_eq!(table.explain(&Loan { state: "02134-1234".into(), age: 70, ..loan }).rows[0].outputs[0].text, "4.1%");
}

#[test]
fn a_sign_in_a_format_is_part_of_the_test() {
    let table = load(&workbook(&[&["amount", "percent"], &["1.5@11", "1"], &["< 0,5", "2"]], "")).unwrap();
    assert_eq!(percent(&table, &loan(|loan| loan.amount = decimal("2"))).unwrap(), "1");
}

#[test]
fn what_could_be_misread_is_refused() {
    let refusal = |cell| load(&workbook(&[&["ratio", "percent"], &[cell, "1"]], "")).unwrap_err();
    assert!(refusal("0.35@2").starts_with("row 2, column `ratio`: `35.0%` has a percent sign"));
    assert!(refusal("=B2").starts_with("row 2: the formula in cell 1 of this row has no result"));
    assert!(refusal("2.000").contains("could have thousands or decimals"));
    assert!(refusal("< 10.000").contains("could have thousands or decimals"));
    let banner = workbook(&[&["state", "reason", "percent"], &["East coast"], &["NY", "x", "1"]], &merged(&["A2:C2"]));
    assert!(load(&banner).unwrap_err().starts_with("row 2: it has no output"));
    assert!(load(b"age,percent").unwrap_err().starts_with("the file cannot be read as an xlsx workbook"));
    let missing = Rates::from_xlsx(workbook(&[], ""), "Fees", Policy::Unique).unwrap_err();
    assert_eq!(missing.to_string(), "the workbook has no sheet `Fees`; the choices are `Rates`");
}

#[test]
fn a_small_file_that_unpacks_or_merges_to_too_much_is_refused() {
    let rows: [&[&str]; 2] = [&["age", "percent"], &["-", "1"]];
    assert!(load(&workbook(&rows, &merged(&["A2:XFD1048576"]))).unwrap_err().starts_with("the table is too large"));

    let mut bomb = workbook(&rows, "");
    let directory = bomb.windows(4).rposition(|signature| signature == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_eq!(load(&bomb).unwrap_err(), "the table is too large: it has over 268435456 bytes when unpacked");
}
