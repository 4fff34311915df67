//! An engine that waits for input from other threads and tasks.
//!
//! ```
//! use rete_runtime::{Engine, Fact, rules};
//!
//! #[derive(Fact)]
//! struct Reading { celsius: i32 }
//!
//! rules! {
//!     struct Boiler { alarms: u32 }
//!     rule too_hot { Reading { celsius: > 90 } => self.alarms += 1 }
//! }
//!
//! let (mut live, sender) = Engine::new(Boiler { alarms: 0 }).live(64);
//! let sensor = std::thread::spawn(move || {
//!     sender.insert(Reading { celsius: 95 })?;
//!     Ok::<_, Box<dyn std::error::Error + Send + Sync>>(sender.ask(|engine| engine.state().alarms)?)
//! });
//! live.run()?; // Until the last sender is dropped.
//! assert_eq!(sensor.join().unwrap()?, 1);
//! # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
//! ```

mod clock;
mod queue;
mod sender;
mod wait;

use alloc::{boxed::Box, sync::Arc};
use core::fmt;

pub use self::{
    clock::Clock,
    sender::{Closed, Sender},
};
use self::{queue::Queue, sender::Message};
use crate::{Engine, Error, Report, RuleSet};

/// An engine with a queue of input. The two stay together, so what a [`Sender`] has handed over is
/// always either in the queue or in the engine.
pub struct Live<R: RuleSet> {
    engine: Engine<R>,
    inbox: Inbox<R>,
    /// How far the engine has followed the clock.
    time: u64,
}

struct Inbox<R: RuleSet> {
    queue: Arc<Queue<Message<R>>>,
}

impl<R: RuleSet> Drop for Inbox<R> {
    /// Senders keep the queue alive, so those that wait for an answer have to be let go.
    fn drop(&mut self) {
        self.queue.close();
        while self.queue.take(u64::MAX).is_some() {}
    }
}

impl<R: RuleSet> Engine<R> {
    /// Gives the engine a queue of `capacity` messages. Its clock moves only when a message moves it.
    ///
    /// # Panics
    /// If `capacity` is 0.
    pub fn live(self, capacity: usize) -> (Live<R>, Sender<R>) {
        Live::new(self, capacity, None)
    }

    /// Gives the engine a queue of `capacity` messages, and has it follow a clock and wake for deadlines.
    ///
    /// The engine starts at the clock's present: from this call on, [`now`](Self::now) and `now!()` give no earlier
    /// time. If its own clock had moved, as in a restored engine, the deadlines that it missed still pass in order.
    ///
    /// # Panics
    /// If `capacity` is 0.
    pub fn live_with_clock(self, capacity: usize, clock: Clock) -> (Live<R>, Sender<R>) {
        Live::new(self, capacity, Some(clock))
    }
}

impl<R: RuleSet> Live<R> {
    fn new(mut engine: Engine<R>, capacity: usize, clock: Option<Clock>) -> (Self, Sender<R>) {
        assert!(capacity > 0, "a live engine's queue needs a capacity of at least 1");
        let time = clock.as_ref().map_or(0, Clock::now);
        engine.start_at(time);
        let queue = Arc::new(Queue::new(capacity, clock));
        (Self { engine, inbox: Inbox { queue: Arc::clone(&queue) }, time }, Sender::new(queue))
    }

    /// Takes the messages one at a time, running the rules after each, and blocks while there is none.
    ///
    /// It ends when an action halts, or when the queue is closed and every message in it has been
    /// dealt with. Dropping the last sender closes it, as does [`Sender::close`].
    ///
    /// # Errors
    /// As for [`Engine::run`]. After an error, a panic or a halt, another `run` goes on from there.
    pub fn run(&mut self) -> Result<Report, Error> {
        let (queue, mut fired) = (&self.inbox.queue, 0);
        loop {
            // The engine may have been reset or replaced, by a message or between two runs.
            self.engine.start_at(self.time);
            // A message that came before a deadline is dealt with before it, however late the engine is.
            let (time, is_last) = queue.horizon();
            let Report { fired: more, halted, waiting } = self.engine.run_until(time.max(self.engine.now()))?;
            (self.time, fired) = (self.time.max(time.min(self.engine.now())), fired + more);
            if halted || is_last {
                return Ok(Report { fired, halted, waiting });
            }
            match queue.take(time) {
                Some(message) => message.deliver(&mut self.engine),
                // No deadline passes until the message comes that resumes it.
                None if waiting > 0 => queue.sleep(time, None),
                None => queue.sleep(time, self.engine.next_deadline()?),
            }
        }
    }

    /// The engine, to look at or to put right between two runs.
    pub fn engine(&mut self) -> &mut Engine<R> {
        &mut self.engine
    }

    /// Closes the queue and gives the engine back.
    ///
    /// # Errors
    /// If messages are left. The error holds the engine with its closed queue, so that [`run`](Self::run) can
    /// deal with them.
    pub fn into_engine(self) -> Result<Engine<R>, Box<Self>> {
        self.inbox.queue.close();
        if self.inbox.queue.queued() == 0 { Ok(self.engine) } else { Err(Box::new(self)) }
    }
}

impl<R: RuleSet> fmt::Debug for Live<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Live").field("engine", &self.engine).field("queued", &self.inbox.queue.queued()).finish()
    }
}
