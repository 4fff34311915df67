//! Long runs, failures and awkward text.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use rete_runtime::{Engine, Error, Fact, rules};

use super::{data, list, replay};
use crate::keep;

#[derive(Fact, Debug, Clone)]
struct Job(u32);

#[derive(Fact, Debug, Clone)]
struct Done(u32);

#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Progress(usize);

#[derive(Fact, Clone)]
struct Note(String);

impl fmt::Debug for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Fact, Clone)]
struct Divisor(u32);

rules! {
    #[derive(Clone)]
    struct Works;

    rule work { job @ Job(id) => { retract!(job); insert!(Done(id)); } }
    rule progress { let done = count() over Done(_) => infer Progress(done) }
    rule read { Note(text) if text != "</script><!--" => {} }
    rule divide { Divisor(by) if 10 / by > 1 => Err("out of paper")? }
}

fn works(jobs: u32) -> Engine<Works> {
    let mut engine = Engine::new(Works);
    engine.extend((0..jobs).map(Job));
    engine
}

#[test]
fn ten_thousand_firings_are_kept_in_linear_space_and_a_longer_run_is_cut() -> Result<(), Error> {
    let mut engine = works(10_500);
    engine.start_recording();
    assert_eq!(engine.run()?.fired, 10_500);
    let recording = engine.finish_recording().unwrap();
    let page = recording.html();
    let data = data(&page);
    assert!(recording.is_cut() && page.len() < 1000 * 10_000, "{} bytes", page.len());
    assert_eq!((list(&data["steps"]).len(), data["firings"].as_u64()), (10_001, Some(10_500)));
    assert!(recording.profile().rules.iter().any(|cost| (cost.rule, cost.firings) == ("work", 10_500)));
    keep("long.html", &page);
    Ok(())
}

#[test]
fn a_run_that_just_fits_is_whole_and_forks_are_left_out() -> Result<(), Error> {
    for (limit, is_cut) in [(0, true), (2, true), (3, false)] {
        let mut engine = works(3);
        engine.start_recording_for(limit);
        let mut fork = engine.clone();
        fork.run()?;
        assert!(fork.finish_recording().is_none());
        engine.run()?;
        let recording = engine.finish_recording().unwrap();
        assert_eq!((recording.is_cut(), replay(&recording).len() as u64), (is_cut, limit + 1));
    }
    Ok(())
}

#[test]
fn a_page_that_would_be_too_large_is_cut() -> Result<(), Error> {
    let mut engine = works(0);
    engine.start_recording();
    for _ in 0..40 {
        engine.extend((0..1000).map(|_| Note("x".repeat(2000))));
        engine.query()?;
    }
    let recording = engine.finish_recording().unwrap();
    assert!(format!("{recording:?}").contains("limit of 64 MB"), "{recording:?}");
    Ok(())
}

#[test]
fn a_run_that_fails_or_panics_leaves_its_steps() {
    for by in [1, 0] {
        let mut engine = works(2);
        engine.start_recording();
        engine.run().unwrap();
        engine.insert(Divisor(by));
        assert!(!matches!(catch_unwind(AssertUnwindSafe(|| engine.run())), Ok(Ok(_))));
        let recording = engine.finish_recording().unwrap();
        let last = replay(&recording).pop().unwrap();
        assert_eq!((recording.is_cut(), last.agenda.len()), if by == 0 { (true, 0) } else { (false, 1) });
    }
}

#[test]
fn a_panic_in_why_not_is_not_met_again_at_the_end() {
    rules! {
        struct Shares;
        rule share { Job(id), Divisor(by) if id / by > 1, Note(_) => {} }
    }
    let mut engine = Engine::new(Shares);
    engine.start_recording();
    engine.insert(Job(1));
    engine.insert(Divisor(0));
    assert!(catch_unwind(AssertUnwindSafe(|| engine.why_not(Shares::SHARE))).is_err());
    assert!(engine.finish_recording().unwrap().is_cut());
}

#[test]
fn text_stays_text_and_a_long_one_is_shortened() -> Result<(), Error> {
    let texts = [
        "</script><script>document.title = 'hacked'</script>",
        "<!--<script>",
        "<img src=x onerror=\"document.title = 'hacked'\"> &amp; {data} ${1} \\u003c",
        "two\nlines\u{2028}\u{202E}żółć 🦀",
    ];
    let mut engine = works(0);
    engine.extend(texts.map(|text| Note(text.to_owned())));
    engine.insert(Note("é".repeat(1_000_000)));
    engine.start_recording();
    engine.run()?;
    let recording = engine.finish_recording().unwrap();
    let memory = replay(&recording).remove(0).memory;
    let shown: Vec<&str> = memory.values().map(|it| it["text"].as_str().unwrap()).collect();
    assert_eq!((&shown[..4], shown[4]), (&texts[..], &*("é".repeat(2000) + "…")));
    let page = recording.html();
    assert_eq!((page.matches("</script").count(), page.matches("<!--").count()), (2, 0));
    keep("text.html", &page);
    keep("text.json", &serde_json::to_string(&texts).unwrap());
    Ok(())
}
