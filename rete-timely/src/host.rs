//! A worker's turns: starting its engine once all agree, and taking it through the times that are complete.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

use rete_runtime::{
    Engine,
    plumbing::shard::{Share, keep_to},
};

use crate::{
    Error, Shardable,
    checkpoint::Codec,
    error::Fault,
    greeting::Greeting,
    run::Status,
    shard::{Queue, Shard, panicked},
};

/// The most times that an engine goes through before other operators get a turn, and errors are heard.
const TIMES_PER_TURN: usize = 4096;

pub type Prepare<R> = Box<dyn FnOnce(&mut Engine<R>)>;
type Take<R, T> = Box<dyn FnMut(&mut Engine<R>) -> Result<Vec<T>, rete_runtime::Error>>;

/// The state of the operator that holds a worker's engine.
pub struct Host<R: Shardable, T> {
    share: Share,
    status: Rc<RefCell<Status>>,
    /// Takes the engine once it has nothing more to do.
    pub finished: Rc<RefCell<Option<Engine<R>>>>,
    codec: Option<Codec<R>>,
    take: Take<R, T>,
    pub greetings: Vec<Greeting>,
    pub queue: Queue<R>,
    unstarted: Option<(R, Prepare<R>)>,
    shard: Option<Shard<R>>,
}

impl<R: Shardable, T> Host<R, T> {
    pub fn new(
        share: Share,
        status: Rc<RefCell<Status>>,
        start: (R, Prepare<R>),
        codec: Option<Codec<R>>,
        take: Take<R, T>,
    ) -> Self {
        let (finished, greetings, queue) = (Rc::default(), Vec::new(), Queue::new());
        Self { share, status, finished, codec, take, greetings, queue, unstarted: Some(start), shard: None }
    }

    /// Goes through times before the input's frontier. Gives the earliest at which a result may yet come.
    pub fn turn(&mut self, frontier: Option<u64>, give: &mut dyn FnMut(u64, Vec<T>)) -> Result<Option<u64>, Error> {
        if let Some(error) = self.status.borrow().error.clone() {
            return Err(error);
        }
        // Timely would leave the other threads waiting for one that has panicked.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.work(frontier, give)));
        let outcome = outcome.unwrap_or_else(|payload| Err(panicked(&*payload).into()));
        outcome.map_err(|fault| self.status.borrow_mut().error.insert(Error::new(self.share.index, fault)).clone())
    }

    fn work(&mut self, frontier: Option<u64>, give: &mut dyn FnMut(u64, Vec<T>)) -> Result<Option<u64>, Fault> {
        if let Some((state, prepare)) = self.unstarted.take_if(|_| self.greetings.len() == self.share.workers) {
            let start = Greeting::agree(&self.greetings)?;
            let mut engine = self.engine_at(start, state)?;
            prepare(&mut engine);
            give(start, (self.take)(&mut engine)?);
            (self.shard, self.status.borrow_mut().start) = (Some(Shard::new(engine, start)), Some(start));
        }
        let Some(shard) = &mut self.shard else { return Ok(Some(0)) };
        for turns_left in (0..=TIMES_PER_TURN).rev() {
            let next = shard.next_time(&mut self.queue)?;
            let Some(time) = next.filter(|&time| frontier.is_none_or(|frontier| time < frontier)) else { break };
            if turns_left == 0 {
                self.status.borrow().activator.activate();
                return Ok(Some(time));
            }
            if shard.wants_checkpoint(&mut self.queue, time) {
                let (Some(codec), Some(files)) = (&self.codec, &mut self.status.borrow_mut().files) else {
                    return Err(String::from("`Change::checkpoint` needs `Sharded::checkpoints`").into());
                };
                files.write(time, &(codec.encode)(&mut shard.engine)?)?;
            }
            shard.advance(&mut self.queue, time)?;
            let taken = (self.take)(&mut shard.engine)?;
            if !taken.is_empty() {
                give(time, taken);
            }
        }
        if frontier.is_none() {
            self.finished.replace(self.shard.take().map(|shard| shard.engine));
        }
        Ok(frontier)
    }

    /// A new engine at time 0, and at any other the one that was saved then.
    fn engine_at(&self, time: u64, state: R) -> Result<Engine<R>, Fault> {
        let status = self.status.borrow();
        let mut engine = match self.codec.as_ref().zip(status.files.as_ref()) {
            Some(_) if !status.is_confirmed => {
                return Err(String::from("`Sharded::checkpoints` needs `Run::confirm`").into());
            }
            _ if time == 0 => Engine::new(state),
            Some((codec, files)) => files.read(time, codec.decode)?,
            None => return Err(String::from("other workers have checkpoints, and this one has none").into()),
        };
        match keep_to(&mut engine, self.share) {
            Some(ty) => Err(format!(
                "the checkpoint holds a `{ty}` of another worker: its shard field, or the `Hash` of that, has changed"
            )
            .into()),
            None => Ok(engine),
        }
    }
}
