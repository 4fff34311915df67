//! The other threads' side of a live engine.

use alloc::{boxed::Box, sync::Arc};
use core::{any::Any, fmt};

use super::{queue::Queue, wait::block_on};
use crate::{Engine, Fact, Knows, RuleSet};

/// A fact or a closure, with what to do with it. It is kept apart so that it can be given back.
pub(super) struct Message<R: RuleSet> {
    contents: Box<dyn Any + Send>,
    deliver: fn(Box<dyn Any + Send>, &mut Engine<R>),
}

impl<R: RuleSet> Message<R> {
    pub fn deliver(self, engine: &mut Engine<R>) {
        (self.deliver)(self.contents, engine);
    }
}

fn unwrap<T: Any>(contents: Box<dyn Any + Send>) -> T {
    *contents.downcast().expect("a message keeps its type")
}

/// The queue of a live engine is closed. This holds what was refused.
#[derive(PartialEq, Eq)]
pub struct Closed<T = ()>(pub T);

impl<T> fmt::Display for Closed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the engine is not taking input")
    }
}

impl<T> fmt::Debug for Closed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> core::error::Error for Closed<T> {}

/// Sends facts, changes and questions to a [`Live`](super::Live) engine, which takes them in order.
///
/// Each call waits while the queue is full. The `_async` ones do so without blocking, under any executor.
/// An action must not wait on its own engine's sender, since nothing else would empty the queue.
///
/// A message has its time and its place in line from the call, or from a future's first poll, even if it has to wait
/// for room. The engine waits for it in turn, so poll such a future to its end or drop it.
pub struct Sender<R: RuleSet>(Arc<Entrance<R>>);

/// What all senders share. The last to go closes the queue.
struct Entrance<R: RuleSet> {
    queue: Arc<Queue<Message<R>>>,
}

impl<R: RuleSet> Drop for Entrance<R> {
    fn drop(&mut self) {
        self.queue.close();
    }
}

impl<R: RuleSet> Sender<R> {
    pub(super) fn new(queue: Arc<Queue<Message<R>>>) -> Self {
        Self(Arc::new(Entrance { queue }))
    }

    async fn send<T: Any + Send>(
        &self,
        contents: T,
        deliver: fn(Box<dyn Any + Send>, &mut Engine<R>),
    ) -> Result<(), Closed<T>> {
        let message = Message { contents: Box::new(contents), deliver };
        self.0.queue.send(message).await.map_err(|refused| Closed(unwrap(refused.contents)))
    }

    /// Queues a fact. Once this succeeds, the engine will get it.
    ///
    /// # Errors
    /// If the queue is closed. The error holds the fact.
    pub fn insert<T: Fact + Send>(&self, fact: T) -> Result<(), Closed<T>>
    where
        R: Knows<T>,
    {
        block_on(self.insert_async(fact))
    }

    /// [`insert`](Self::insert), for async code. If the future is dropped unfinished, nothing was queued.
    ///
    /// # Errors
    /// If the queue is closed. The error holds the fact.
    pub async fn insert_async<T: Fact + Send>(&self, fact: T) -> Result<(), Closed<T>>
    where
        R: Knows<T>,
    {
        self.send(fact, |fact, engine| _ = engine.insert(unwrap::<T>(fact))).await
    }

    /// Queues any change. No rule runs until all of it is made.
    ///
    /// # Errors
    /// If the queue is closed. The error holds the closure.
    pub fn change<F: FnOnce(&mut Engine<R>) + Send + 'static>(&self, change: F) -> Result<(), Closed<F>> {
        block_on(self.change_async(change))
    }

    /// [`change`](Self::change), for async code. If the future is dropped unfinished, nothing was queued.
    ///
    /// # Errors
    /// If the queue is closed. The error holds the closure.
    pub async fn change_async<F: FnOnce(&mut Engine<R>) + Send + 'static>(&self, change: F) -> Result<(), Closed<F>> {
        self.send(change, |change, engine| unwrap::<F>(change)(engine)).await
    }

    /// Calls a closure once the rules have run for all earlier messages, and waits for its result.
    ///
    /// # Errors
    /// If the queue is closed, the engine is dropped first, or the closure panics.
    pub fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Engine<R>) -> T + Send + 'static,
    ) -> Result<T, Closed> {
        block_on(self.ask_async(question))
    }

    /// [`ask`](Self::ask), for async code. A question that has been queued is asked even if the future is dropped.
    ///
    /// # Errors
    /// If the queue is closed, the engine is dropped first, or the closure panics.
    pub async fn ask_async<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Engine<R>) -> T + Send + 'static,
    ) -> Result<T, Closed> {
        let (reply, answer) = async_channel::bounded(1);
        self.change_async(move |engine| _ = reply.try_send(question(engine))).await.map_err(|_| Closed(()))?;
        answer.recv().await.map_err(|_| Closed(()))
    }

    /// Refuses all further messages, from every sender. Those already queued are still dealt with.
    pub fn close(&self) {
        self.0.queue.close();
    }
}

impl<R: RuleSet> Clone for Sender<R> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<R: RuleSet> fmt::Debug for Sender<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let queue = &self.0.queue;
        f.debug_struct("Sender").field("queued", &queue.queued()).field("closed", &queue.is_closed()).finish()
    }
}
