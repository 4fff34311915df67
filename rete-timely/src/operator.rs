//! The dataflow: changes are routed to the workers' engines, whose results and errors come out.

use std::{cell::RefCell, path::PathBuf, rc::Rc};

use rete_runtime::{
    Engine,
    plumbing::shard::{Outlined, Share},
};
use serde::{Serialize, de::DeserializeOwned};
use timely::dataflow::{
    StreamVec,
    channels::pact::{Exchange, Pipeline},
    operators::{
        Capability, Operator, Probe,
        generic::builder_rc::OperatorBuilder,
        vec::{Broadcast, ToStream},
    },
};

use crate::{
    Change, Error, Run, Shardable, assert_shardable,
    checkpoint::{Codec, Files},
    greeting::Greeting,
    host::{Host, Prepare},
    run::{Status, announce},
};

/// Builds the operator that runs the rules of `R`. Every worker builds its own, in the same way.
#[must_use]
pub struct Sharded<R: Shardable> {
    state: R,
    prepare: Prepare<R>,
    checkpoints: Option<(PathBuf, Codec<R>)>,
}

impl<R: Shardable> Sharded<R> {
    /// Takes the struct that this worker's actions know as `self`.
    pub fn new(state: R) -> Self {
        Self { state, prepare: Box::new(|_| {}), checkpoints: None }
    }

    /// Sets up this worker's engine, whether new or restored: its limits, observers and disabled rules.
    pub fn prepare(self, prepare: impl FnOnce(&mut Engine<R>) + 'static) -> Self {
        Self { prepare: Box::new(prepare), ..self }
    }

    /// Saves the engine and its state in this directory at each [`Change::checkpoint`], and starts from the
    /// last complete checkpoint there. Workers may share the directory, but two operators may not.
    ///
    /// Delivery of the results has to be [confirmed](Run::confirm).
    pub fn checkpoints(self, directory: impl Into<PathBuf>) -> Self
    where
        R: Serialize + DeserializeOwned,
    {
        Self { checkpoints: Some((directory.into(), Codec::new())), ..self }
    }

    /// Runs the rules over a stream of changes, with timely's time as the clock.
    ///
    /// `take` takes the new results out of the engine. It is called at the start, and after each time at
    /// which this worker had a change or a deadline. Its results have that time as their timestamp.
    ///
    /// It is a compile error if the rule set does not pass [`assert_shardable`].
    pub fn run<'scope, T: 'static>(
        self,
        changes: StreamVec<'scope, u64, Change<R>>,
        take: impl FnMut(&mut Engine<R>) -> Result<Vec<T>, rete_runtime::Error> + 'static,
    ) -> (StreamVec<'scope, u64, T>, Run<R>) {
        const { assert_shardable::<R>() };
        let scope = changes.scope();
        let share = Share { index: scope.index(), workers: scope.peers() };
        let (directory, codec) = self.checkpoints.unzip();
        let files = directory.map(|directory| Files::new(directory, share));
        let latest = files.as_ref().map_or(Ok(0), Files::latest);
        let greeting = latest.and_then(|latest| Greeting::new(R::Memory::OUTLINE, latest));
        let greetings = greeting.as_ref().ok().cloned().to_stream(scope).broadcast();
        let changes = route(changes, share);

        let mut builder = OperatorBuilder::new("Rules".into(), scope);
        let mut changes = builder.new_input(changes, Exchange::new(|routed: &Routed<R>| routed.0 as u64));
        let mut greetings = builder.new_input(greetings, Pipeline);
        let (mut results, result_stream) = builder.new_output::<Vec<T>>();
        let (mut errors, error_stream) = builder.new_output::<Vec<Error>>();
        let activator = scope.activator_for(builder.operator_info().address);
        let error = greeting.err().map(|fault| Error::new(share.index, fault));
        let status = Status { worker: share.index, error, start: None, files, is_confirmed: false, activator };
        let status = Rc::new(RefCell::new(status));
        let mut host = Host::new(share, Rc::clone(&status), (self.state, self.prepare), codec, Box::new(take));
        let engine = Rc::clone(&host.finished);
        builder.build(|mut capabilities: Vec<Capability<u64>>| {
            move |frontiers| {
                greetings.for_each(|_, greetings| host.greetings.append(greetings));
                // A worker that has stopped still takes its messages, or the others would wait for it.
                let [for_results, for_errors] = &mut capabilities[..] else { return changes.for_each(|_, _| {}) };
                changes
                    .for_each(|_, all| all.drain(..).for_each(|(_, sender, change)| host.queue.push(sender, change)));
                let mut results = results.activate();
                let mut give = |time, mut taken| results.give(&for_results.delayed(&time), &mut taken);
                match host.turn(frontiers[0].frontier().first().copied(), &mut give) {
                    Ok(Some(time)) => capabilities.iter_mut().for_each(|capability| capability.downgrade(&time)),
                    Ok(None) => capabilities.clear(),
                    Err(error) => {
                        errors.activate().give(for_errors, &mut vec![error]);
                        capabilities.clear();
                    }
                }
            }
        });
        let (probe, results) = announce(result_stream, error_stream, Rc::clone(&status)).probe();
        (results, Run { status, probe, dataflow: scope.addr()[0], engine })
    }
}

/// A change, after the indexes of its receiver and its sender.
type Routed<R> = (usize, usize, Change<R>);

/// Dates each change, and addresses it to the worker that owns its key, or to each of them.
fn route<R: Shardable>(changes: StreamVec<'_, u64, Change<R>>, share: Share) -> StreamVec<'_, u64, Routed<R>> {
    changes.unary(Pipeline, "Route", |_, _| {
        move |input, output| {
            input.for_each(|stamp, changes| {
                let mut routed = Vec::with_capacity(changes.len());
                for mut change in changes.drain(..) {
                    change.date(stamp.least().copied().unwrap_or(0));
                    match change.key() {
                        Some(key) => routed.push((key.owner(share.workers), share.index, change)),
                        None => routed.extend((0..share.workers).map(|worker| (worker, share.index, change.clone()))),
                    }
                }
                output.session(&stamp).give_container(&mut routed);
            });
        }
    })
}
