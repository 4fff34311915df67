//! The fraud example, as a process.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::example;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| example("fraud"));

const SAMPLE: &str = include_str!("../../examples/fraud/events.jsonl");
const SAMPLE_ALERTS: &str = r#"{"at":1767225642,"card":2,"kind":"velocity","purchase":null}
{"at":1767226000,"card":3,"kind":"timeout","purchase":8}
{"at":1767227400,"card":1,"kind":"impossible_travel","purchase":10}
"#;

/// A folder with the three files of a run.
struct Site(PathBuf);

impl Site {
    fn new(name: &str, events: impl AsRef<[u8]>) -> Self {
        let site = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join("fraud").join(name));
        _ = fs::remove_dir_all(&site.0);
        fs::create_dir_all(&site.0).unwrap();
        site.write("events", events);
        site
    }

    fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.join(file), contents).unwrap();
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&*PROGRAM);
        command.current_dir(&self.0).args(["events", "alerts", "checkpoint"]);
        command
    }

    /// Runs to the end, and gives the complaints.
    fn run(&self) -> String {
        let output = self.command().output().unwrap();
        assert_eq!(output.status.code(), Some((!output.stderr.is_empty()).into()), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    fn alerts(&self) -> String {
        fs::read_to_string(self.0.join("alerts")).unwrap_or_default()
    }
}

#[test]
fn the_sample_raises_each_kind_of_alert_once_however_often_it_is_run() {
    let site = Site::new("sample", SAMPLE);
    site.write("alerts", "an earlier line\n");
    for _ in 0..2 {
        assert_eq!((site.run(), site.alerts()), (String::new(), format!("an earlier line\n{SAMPLE_ALERTS}")));
    }
}

#[test]
fn a_byte_order_mark_carriage_returns_and_blank_lines_are_harmless() {
    let site = Site::new("windows", format!("\u{FEFF}{}\r\n \r\n", SAMPLE.replace('\n', "\r\n")));
    assert_eq!((&*site.run(), &*site.alerts()), ("", SAMPLE_ALERTS));
}

#[test]
fn a_bad_line_is_reported_with_its_number_and_skipped() {
    let mut lines: Vec<&[u8]> = SAMPLE.lines().map(str::as_bytes).collect();
    let bad: [&[u8]; 5] = [
        b"oops",
        br#"{"type": "confirmation", "card": 1, "at": 1767225700}"#,
        br#"{"type": "confirmation", "purchase": 1, "card": 1, "at": 5}"#,
        br#"{"type": "confirmation", "purchase": 1, "card": 1, "at": 18446744073709551615}"#,
        b"caf\xE9 ",
    ];
    lines.splice(1..1, bad);
    let site = Site::new("bad", lines.join(&b'\n'));
    let expected = "events: line 2: expected value at column 1
events: line 3: missing field `purchase`
events: line 4: the time 5 is too late: line 1 moved the clock to 1767225540
events: line 5: the time 18446744073709551615 is too late to be in seconds since 1970
events: line 6: invalid utf-8 sequence of 1 bytes from index 3
bad lines skipped: 5
";
    assert_eq!((&*site.run(), &*site.alerts()), (expected, SAMPLE_ALERTS));
}

#[test]
fn a_file_that_is_still_being_written_is_taken_up_where_it_ended() {
    let site = Site::new("growing", &SAMPLE[..SAMPLE.find("\"id\": 8").unwrap()]);
    assert!(site.run().starts_with("events: line 8: EOF"));
    site.write("events", SAMPLE);
    assert_eq!((&*site.run(), &*site.alerts()), ("", SAMPLE_ALERTS));
}

#[test]
fn files_that_do_not_fit_the_checkpoint_are_refused_and_no_alert_is_lost() {
    let site = Site::new("mismatch", SAMPLE);
    site.run();
    site.write("events", "");
    assert_eq!(site.run(), "events: the file is shorter than it was at the checkpoint\n");
    site.write("checkpoint", "{");
    assert!(site.run().starts_with("checkpoint: EOF"));
    assert_eq!(site.alerts(), SAMPLE_ALERTS);
}

#[test]
fn another_file_that_is_at_least_as_long_is_refused() {
    for (file, original) in [("events", SAMPLE), ("alerts", SAMPLE_ALERTS)] {
        let site = Site::new("replaced", SAMPLE);
        site.run();
        let other = original.replace("17672", "17682").repeat(2);
        site.write(file, &other);
        let complaint = format!("{file}: the first {} bytes do not match the checkpoint", original.len());
        assert!(site.run().starts_with(&complaint));
        assert_eq!(fs::read_to_string(site.0.join(file)).unwrap(), other);
        site.write(file, original);
        assert_eq!((&*site.run(), &*site.alerts()), ("", SAMPLE_ALERTS));
    }
}

#[test]
fn a_damaged_place_in_the_checkpoint_is_refused_and_no_alert_is_lost() {
    for (file, bytes) in [("events", 7), ("alerts", 7), ("alerts", 0)] {
        let site = Site::new("damaged", SAMPLE);
        site.run();
        let mut checkpoint: Value = serde_json::from_slice(&fs::read(site.0.join("checkpoint")).unwrap()).unwrap();
        checkpoint["progress"][file]["bytes"] = json!(bytes);
        site.write("checkpoint", checkpoint.to_string());
        assert!(site.run().starts_with(&format!("{file}: the first {bytes} bytes do not match the checkpoint")));
        assert_eq!(site.alerts(), SAMPLE_ALERTS);
    }
}

#[test]
fn a_late_event_names_the_line_that_moved_the_clock_even_after_a_restart() {
    let event = |at: u64| format!("{}\n", json!({ "type": "confirmation", "purchase": at, "card": 1, "at": at }));
    let site = Site::new("late", [10, 900, 840].map(event).concat());
    assert_eq!(site.run(), "");
    site.write("events", [10, 900, 840, 839].map(event).concat());
    assert_eq!(
        site.run(),
        "events: line 4: the time 839 is too late: line 2 moved the clock to 840\nbad lines skipped: 1\n"
    );
}

#[test]
fn a_second_process_on_the_same_alerts_is_refused() {
    let site = Site::new("shared", SAMPLE);
    let alerts = fs::File::create(site.0.join("alerts")).unwrap();
    alerts.lock().unwrap();
    assert!(site.run().starts_with("alerts: cannot have the file to itself"));
}

/// Some days of purchases, in bursts on one card after another.
fn stream(purchases: u64) -> String {
    let (mut random, mut at, mut card, mut text) = (fastrand::Rng::with_seed(1), 0, 0, String::new());
    for id in 0..purchases {
        if random.u8(..4) == 0 {
            (at, card) = (at + random.u64(..2000), random.u64(..100));
        }
        at += random.u64(..10);
        let place = json!({ "lat": if random.u8(..10) == 0 { 10.0 } else { 50.0 }, "lon": random.f64() / 10.0 });
        let purchase = json!({ "type": "purchase", "id": id, "card": card, "at": at, "cents": random.u64(..60_000), "place": place });
        text += &format!("{purchase}\n");
        if random.u8(..3) == 0 {
            text += &format!("{}\n", json!({ "type": "confirmation", "purchase": id, "card": card, "at": at }));
        }
    }
    text
}

/// The same events, up to a minute out of order.
fn disordered(events: &str) -> String {
    let (mut lines, at) =
        (Vec::from_iter(events.lines()), |line: &str| line.parse::<Value>().unwrap()["at"].as_u64().unwrap());
    lines.sort_by_cached_key(|line| at(line) + at(line) * 37 % 60);
    assert!(!lines.is_sorted_by_key(|line| at(line)));
    lines.join("\n")
}

#[test]
fn the_events_of_the_last_minute_wait_unless_no_more_are_to_come() {
    let site = Site::new("last", Vec::from_iter(SAMPLE.lines().take(7)).join("\n"));
    assert_eq!((&*site.run(), &*site.alerts()), ("", ""));
    assert!(site.command().arg("--last").status().unwrap().success());
    assert_eq!(site.alerts().trim_end(), SAMPLE_ALERTS.lines().next().unwrap());
}

#[test]
fn killed_and_restarted_on_events_out_of_order_it_writes_each_alert_exactly_once() {
    let events = stream(4000);
    let (steady, troubled) = (Site::new("steady", &events), Site::new("troubled", disordered(&events)));
    assert_eq!(steady.run(), "");
    let expected = steady.alerts();
    assert!(["velocity", "impossible_travel", "timeout"].iter().all(|kind| expected.matches(kind).count() > 50));
    assert_eq!(expected.lines().collect::<BTreeSet<_>>().len(), expected.lines().count());

    let mut interrupted = 0;
    for twentieths in [1, 4, 7, 8, 13, 17] {
        let mut process = troubled.command().spawn().unwrap();
        while troubled.alerts().len() < expected.len() * twentieths / 20 && process.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        process.kill().unwrap();
        interrupted += u32::from(!process.wait().unwrap().success());
    }
    assert!(interrupted > 0);
    assert_eq!((troubled.run(), troubled.alerts()), (String::new(), expected));
}
