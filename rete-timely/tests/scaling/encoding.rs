//! A value that is written out comes back as it was, or the run fails.

use std::path::PathBuf;

use rete_runtime::{Fact, rules};
use rete_timely::{Change, Error, Sharded};
use serde::{Deserialize, Serialize};
use timely::dataflow::InputHandleVec;

use crate::support::{empty_directory, on_workers, serialising_threads};

#[derive(Fact, Clone, Serialize, Deserialize)]
struct Patch {
    #[fact(shard)]
    id: u32,
    limit: Option<Option<u32>>,
    #[serde(skip)]
    is_urgent: bool,
}

rules! {
    #[derive(Default, Serialize, Deserialize)]
    struct Patches { limits: Vec<Option<Option<u32>>> }
    rule note { Patch { limit } => self.limits.push(limit) }
}

/// The limits that two workers have noted, after one has sent so many patches.
fn noted(directory: PathBuf, count: u32, is_urgent: bool) -> Result<Vec<Option<Option<u32>>>, Error> {
    let limits = on_workers(serialising_threads(2), move |worker| -> Result<_, Error> {
        let mut input = InputHandleVec::new();
        let sharded = Sharded::new(Patches::default()).checkpoints(directory.clone());
        let run = worker.dataflow(|scope| {
            let (nothing, run) = sharded.run(input.to_stream(scope), |_| Ok(Vec::<String>::new()));
            run.confirm(nothing);
            run
        });
        if run.start(worker)? == 0 && worker.index() == 0 {
            (0..count).for_each(|id| input.send(Change::insert(Patch { id, limit: Some(None), is_urgent })));
            input.advance_to(1);
            input.send(Change::checkpoint());
        }
        input.close();
        Ok(run.finish(worker)?.state().limits.clone())
    });
    Ok(limits.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

#[test]
fn a_nested_option_survives_in_a_fact_and_in_the_saved_state() {
    let directory = empty_directory("nested-option");
    assert_eq!(noted(directory.clone(), 20, false).unwrap(), [Some(None); 20]);
    assert_eq!(noted(directory, 0, false).unwrap(), [Some(None); 20]);
}

#[test]
fn a_fact_that_would_lose_a_field_is_an_error() {
    let error = noted(empty_directory("lost-field"), 20, true).unwrap_err();
    assert!(error.to_string().contains("read back with another value in `is_urgent`"), "{error}");
}
