//! A worker's handle on a run: its progress, its error and its checkpoints.

use std::{cell::RefCell, fmt::Display, rc::Rc};

use rete_runtime::{Engine, RuleSet};
use timely::{
    dataflow::{
        ProbeHandle, StreamVec,
        channels::pact::Pipeline,
        operators::{
            Operator, Probe,
            vec::{Broadcast, Map},
        },
    },
    scheduling::Activator,
    worker::Worker,
};

use crate::{Error, checkpoint::Files, error::Fault};

/// What one worker's operators share with each other and with its [`Run`].
pub struct Status {
    pub worker: usize,
    pub error: Option<Error>,
    /// The time that the workers agreed to start from.
    pub start: Option<u64>,
    pub files: Option<Files>,
    /// Whether anything confirms that results have been delivered.
    pub is_confirmed: bool,
    /// Wakes the operator that holds the engine.
    pub activator: Activator,
}

impl Status {
    fn stop(&mut self, error: Error) {
        self.error.get_or_insert(error);
        self.activator.activate();
    }

    pub fn fail(&mut self, fault: Fault) {
        self.stop(Error::new(self.worker, fault));
    }
}

/// Passes `items` on, and tells every worker of `errors`. A time is complete in the output only once each
/// worker knows of the errors up to then, so a run that was cut short cannot pass for a whole one.
pub fn announce<'scope, T: 'static>(
    items: StreamVec<'scope, u64, T>,
    errors: StreamVec<'scope, u64, Error>,
    status: Rc<RefCell<Status>>,
) -> StreamVec<'scope, u64, T> {
    items.binary(errors.broadcast(), Pipeline, Pipeline, "Errors", |_, _| {
        move |items, errors, output| {
            errors.for_each(|_, errors| errors.drain(..).for_each(|error| status.borrow_mut().stop(error)));
            items.for_each(|time, items| output.session(&time).give_container(items));
        }
    })
}

/// One worker's handle on the operator that [`Sharded::run`](crate::Sharded::run) built.
#[must_use = "only this says whether the results ended because of an error"]
pub struct Run<R: RuleSet> {
    pub(crate) status: Rc<RefCell<Status>>,
    pub(crate) probe: ProbeHandle<u64>,
    /// The index of the dataflow in its worker.
    pub(crate) dataflow: usize,
    /// The engine, once it has nothing more to do.
    pub(crate) engine: Rc<RefCell<Option<Engine<R>>>>,
}

impl<R: RuleSet> Run<R> {
    /// Takes the output of the operator that delivers the results: the errors that it meets, if any.
    ///
    /// Once a time is complete in that stream, its results count as delivered. A checkpoint is not complete
    /// until all results before it are, so a run with checkpoints has to call this. An error stops the run.
    pub fn confirm<E: Display + 'static>(&self, errors: StreamVec<'_, u64, E>) {
        let (status, probe) = (Rc::clone(&self.status), self.probe.clone());
        status.borrow_mut().is_confirmed = true;
        let (scope, worker) = (errors.scope(), errors.scope().index());
        let errors = errors.map(move |error| Error::new(worker, format!("results were not delivered: {error}").into()));
        let nothing = timely::dataflow::operators::generic::operator::empty::<u64, Vec<()>>(scope);
        announce(nothing, errors, Rc::clone(&status)).probe_with(&self.probe).sink(Pipeline, "Complete", move |_| {
            let status = &mut *status.borrow_mut();
            if let (Some(files), None) = (&mut status.files, &status.error)
                && let Err(fault) = files.complete(|time| !probe.less_equal(&time))
            {
                status.fail(fault);
            }
        });
    }

    /// What stopped the run, if this worker has heard. It hears before the time of the error is complete
    /// in the results, so ask here before you act on a time being complete.
    #[must_use]
    pub fn error(&self) -> Option<Error> {
        self.status.borrow().error.clone()
    }

    /// Steps the worker until all have agreed on a checkpoint, and gives its time, or 0 if there is none.
    ///
    /// Changes from before that time are ignored, and results from that time on come again.
    ///
    /// # Errors
    /// If the run has stopped.
    pub fn start(&self, worker: &mut Worker) -> Result<u64, Error> {
        self.step_until(worker, |_| self.status.borrow().start)
    }

    /// Steps the worker until the results before `time` are all out, and [confirmed](Self::confirm) if
    /// anything confirms them. The input has to be at `time` or later.
    ///
    /// # Errors
    /// If the run has stopped.
    pub fn wait(&self, worker: &mut Worker, time: u64) -> Result<(), Error> {
        self.step_until(worker, |_| (!self.probe.less_than(&time)).then_some(()))
    }

    /// Steps the worker until the dataflow ends, and gives its engine. The inputs have to be closed.
    ///
    /// # Errors
    /// If the run has stopped.
    pub fn finish(self, worker: &mut Worker) -> Result<Engine<R>, Error> {
        let has_ended = |worker: &Worker| !worker.installed_dataflows().contains(&self.dataflow);
        self.step_until(worker, |worker| has_ended(worker).then_some(()))?;
        let index = worker.index();
        self.engine.take().ok_or_else(|| Error::new(index, String::from("the dataflow was dropped").into()))
    }

    fn step_until<T>(&self, worker: &mut Worker, outcome: impl Fn(&Worker) -> Option<T>) -> Result<T, Error> {
        loop {
            if let Some(outcome) = self.error().map(Err).or_else(|| outcome(worker).map(Ok)) {
                return outcome;
            }
            worker.step_or_park(None);
        }
    }
}
