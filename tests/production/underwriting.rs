//! The underwriting example, as a process whose rates are edited while it runs.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use crate::support::{Running, example};

/// The lines up to one that ends so.
fn lines_until(output: &mut impl BufRead, end: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    while !lines.last().is_some_and(|line| line.ends_with(end)) {
        lines.push(output.lines().next().expect("the example goes on").unwrap());
    }
    lines
}

#[test]
fn it_follows_its_rates_and_a_broken_file_changes_nothing() {
    let (rates, path) = (
        include_str!("../../examples/underwriting/rates.csv"),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("rates.csv"),
    );
    fs::write(&path, rates).unwrap();
    let mut command = Command::new(example("underwriting"));
    let mut process =
        Running(command.arg(&path).arg("--watch").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let (mut output, mut errors) =
        (BufReader::new(process.0.stdout.take().unwrap()), BufReader::new(process.0.stderr.take().unwrap()));

    let first = lines_until(&mut output, "are new").join("\n");
    assert!(first.starts_with("application 1: 3.95%: new year offer\n"), "{first}");
    assert!(first.contains("application 6: declined: under age\n"), "{first}");
    assert!(
        first.contains("application 8: declined: no row fits\n") && first.contains("row 13 needs state `not(NY)`"),
        "{first}"
    );

    fs::write(&path, rates.replace("3.95", "1").replace("< 18", "under 18")).unwrap();
    assert!(
        lines_until(&mut errors, "are unchanged").contains(&"row 2, column `age`: `under 18` is not a number".into())
    );

    fs::write(&path, rates.replace("8.5", "8.75")).unwrap();
    assert_eq!(lines_until(&mut output, "are new"), ["application 4: 8.75%: fair score", "1 of 8 decisions are new"]);
}
