//! Miss Manners: seats guests in a row so that neighbours differ in sex and share a hobby.
//!
//! `cargo run --release --example manners -- [FILE]`
//!
//! The file is CSV with the columns `name,sex,hobby` and a row for each hobby of each guest.
//! Without one, 128 guests are made up.

mod party;
mod rules;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use party::Party;
use rete_runtime::Engine;
use support::table;

fn main() -> ExitCode {
    support::main(Party::parse, || Party::generate(128), seat)
}

/// The rules begin the row with the last guest. If that leads nowhere, each other guest of that sex gets a turn:
/// one of them sits at an end of any seating.
fn search(party: &mut Party) -> Result<(Vec<usize>, u64), String> {
    let (last, mut fired) = (party.people.len() - 1, 0);
    let firsts: Vec<_> = (0..=last).rev().filter(|&at| party.people[at].sex == party.people[last].sex).collect();
    for first in firsts {
        party.people.swap(first, last);
        let mut engine = Engine::new(rules::Manners);
        let limit = rules::patience(party).saturating_sub(fired);
        fired += rules::search(&mut engine, party, limit)
            .map_err(|error| format!("the search gave up, so there may be no seating: {error}"))?;
        let seating = rules::seating(&engine);
        if !seating.is_empty() {
            return Ok((seating, fired));
        }
    }
    Err("there is no seating in which all neighbours differ in sex and share a hobby".into())
}

fn seat(mut party: Party) -> Result<String, String> {
    let (seating, fired) = search(&mut party)?;
    party.check(&seating)?;

    let mut lines: Vec<_> =
        (1..).zip(&seating).map(|(seat, &guest)| format!("{seat:>4}  {}", party.people[guest].name)).collect();
    let guests = seating.len();
    lines.push(format!("A valid seating of {guests} guests, in {fired} firings."));
    Ok(lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seat_file(text: &str) -> Result<String, String> {
        seat(Party::parse(text)?)
    }

    #[test]
    fn sixteen_guests_take_the_classic_number_of_firings() {
        let report = seat(Party::generate(16)).unwrap();
        assert!(report.ends_with("16 guests, in 183 firings."), "{report}");
    }

    #[test]
    fn the_larger_group_takes_both_ends() {
        let report = seat_file("Sex,Name,Hobby\nF,Ann,go\nf,Bea,Go\n\nmale, Cy ,go\n").unwrap();
        assert!(report.contains("2  Cy\n"), "{report}");
    }

    #[test]
    fn a_last_guest_who_has_to_sit_inside_is_seated() {
        let report = seat_file("name,sex,hobby\na,m,1\nb,f,3\nc,m,2\nc,m,3\nd,f,1\nd,f,2").unwrap();
        assert!(report.starts_with("   1  b\n   2  c\n   3  d\n   4  a\n"), "{report}");
    }

    #[test]
    fn a_spreadsheet_export_reads_like_a_clean_file() {
        let export = "\u{feff}name,sex,hobby,\r\n\"Lee, Ann\",f,go,\r\nBo,m,go,\r\n,,,\r\n\r\n";
        let clean = "name,sex,hobby\n\"Lee, Ann\",f,go\nBo,m,go";
        assert_eq!(seat_file(export).unwrap(), seat_file(clean).unwrap());
    }

    #[test]
    fn bad_files_are_refused_with_the_cause() {
        for (rows, cause) in [
            ("a,f,1\r\n\r\nb,x,1", "line 4: `sex` must be f or m"),
            ("a,f,1\nb,m", "line 3: `hobby` is missing"),
            ("a,f,1,2", "line 2: there are more values"),
            ("a,f,1\na,m,2", "line 3: \"a\" has another sex on line 2"),
            ("a,f,1\nb,f,1", "2 women and 0 men"),
            ("a,f,1\nb,m,2", "no seating"),
            ("a,f,1", "at least two guests"),
            ("", "no rows"),
        ] {
            let error = seat_file(&format!("name,sex,hobby\n{rows}")).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
        let error = seat_file("name;sex;hobby\na;f;1").unwrap_err();
        assert!(error.starts_with("line 1: no column `name`"), "{error}");
    }
}
