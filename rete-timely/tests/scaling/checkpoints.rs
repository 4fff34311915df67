//! Checkpoints, and every state in which a kill can leave their files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rete_timely::{Error, Sharded};
use timely::dataflow::InputHandleVec;

use crate::{
    billing::{Billing, Flow, Mistake, Outcome, Script, Step, Trap, play, script, shared_error, take_lines},
    support::{empty_directory, file_names, on_workers, threads},
};

fn with_checkpoints(times: &[usize]) -> Script {
    let mut script = script(1);
    // Two requests for one time make one checkpoint.
    times.iter().for_each(|&time| script[time].extend([Step::Checkpoint, Step::Checkpoint]));
    script
}

/// A directory in which two workers have saved at these times.
fn saved(name: &str, times: &[usize]) -> PathBuf {
    let directory = empty_directory(name);
    Outcome::together(play(threads(2), Some(directory.clone()), with_checkpoints(times)));
    directory
}

fn restart(directory: &Path, workers: usize) -> Vec<Result<Outcome, Error>> {
    play(threads(workers), Some(directory.into()), script(1))
}

/// A restart must give the lines from `start` on, and end with the facts and state of an unbroken run.
fn assert_restarts_from(directory: &Path, start: u64) {
    let mut expected = Outcome::of_one_engine(&script(1));
    expected.lines.retain(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap() >= start);
    assert_eq!(Outcome::together(restart(directory, 2)), expected);
}

fn assert_refused(outcomes: Vec<Result<Outcome, Error>>, why: &str) {
    let error = shared_error(outcomes);
    assert!(error.to_string().contains(why), "{error}");
}

#[test]
fn only_the_last_checkpoint_stays_and_a_restart_goes_on_from_it() {
    let directory = saved("last", &[30, 75, 121]);
    assert_eq!(file_names(&directory), ["121.worker-0-of-2.complete", "121.worker-1-of-2.complete"]);
    assert_restarts_from(&directory, 121);
}

#[test]
fn a_checkpoint_that_no_worker_knew_to_be_complete_is_passed_over() {
    let directory = saved("incomplete", &[75]);
    fs::write(directory.join("121.worker-1-of-2.pending"), "half writ").unwrap();
    assert_restarts_from(&directory, 75);
}

#[test]
fn one_worker_knowing_it_is_enough_and_each_may_have_its_own_disk() {
    let (old, new) = (saved("disk-old", &[75]), saved("disk-new", &[121]));
    fs::remove_file(old.join("75.worker-0-of-2.complete")).unwrap();
    fs::rename(new.join("121.worker-1-of-2.complete"), old.join("121.worker-1-of-2.pending")).unwrap();
    let outcomes = on_workers(threads(2), move |worker| {
        let flow = Flow::new(worker, Some([&new, &old][worker.index()].clone()), None);
        assert_eq!(flow.run.start(worker), Ok(121));
        flow.play(worker, &script(1))
    });
    assert_eq!(Outcome::together(outcomes).facts, Outcome::of_one_engine(&script(1)).facts);
}

#[test]
fn no_checkpoint_is_complete_after_an_error() {
    let (directory, mut script) = (empty_directory("error"), with_checkpoints(&[121]));
    script[120].push(Step::Trap(Trap { key: 7, kind: Mistake::Fails }));
    assert_refused(play(threads(2), Some(directory.clone()), script), "no credit");
    assert_restarts_from(&directory, 0);
}

#[test]
fn no_checkpoint_is_complete_after_a_lost_result() {
    let directory = empty_directory("undelivered");
    let shared = directory.clone();
    let outcomes = on_workers(threads(2), move |worker| {
        Flow::new(worker, Some(shared.clone()), Some("user3")).play(worker, &with_checkpoints(&[199]))
    });
    assert_refused(outcomes, "not delivered");
    assert_restarts_from(&directory, 0);
}

#[test]
fn a_missing_damaged_or_misplaced_file_stops_the_restart() {
    let directory = saved("damaged", &[75]);
    let [first, second] = [0, 1].map(|index| directory.join(format!("75.worker-{index}-of-2.complete")));
    let bytes = fs::read(&second).unwrap();
    fs::remove_file(&second).unwrap();
    assert_refused(restart(&directory, 2), "75.worker-1-of-2.complete: ");
    fs::write(&second, &bytes[..bytes.len() / 2]).unwrap();
    assert_refused(restart(&directory, 2), "75.worker-1-of-2.complete: ");
    fs::copy(first, &second).unwrap();
    assert_refused(restart(&directory, 2), "of another worker");
    fs::write(&second, bytes).unwrap();
    assert_restarts_from(&directory, 75);
}

#[test]
fn another_number_of_workers_is_refused_and_loses_nothing() {
    let directory = saved("workers", &[75]);
    assert_refused(restart(&directory, 3), "its number of workers is 2, and this run's is 3");
    assert_restarts_from(&directory, 75);
}

#[test]
fn a_restart_that_is_stopped_before_its_checkpoint_passes_no_deadline() {
    let outcomes = play(threads(2), Some(saved("stopped", &[75])), vec![vec![Step::Stop]]);
    assert_eq!(Outcome::together(outcomes).lines, [""; 0]);
}

#[test]
fn checkpoints_need_a_directory_and_confirmed_results() {
    assert_refused(play(threads(2), None, with_checkpoints(&[75])), "needs `Sharded::checkpoints`");
    let directory = empty_directory("unconfirmed");
    let errors = on_workers(threads(1), move |worker| {
        let (mut input, sharded) = (InputHandleVec::new(), Sharded::new(Billing::default()).checkpoints(&directory));
        let run = worker.dataflow(|scope| sharded.run(input.to_stream(scope), take_lines).1);
        run.start(worker).unwrap_err().to_string()
    });
    assert_eq!(errors, ["worker 0: `Sharded::checkpoints` needs `Run::confirm`"]);
}
