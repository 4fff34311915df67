//! The messages of a live engine, in the order in which they were sent.
//!
//! A message gets its time and its place in line at once, even when it has to wait for room. It is handed over only
//! when its sender finds that there is some, so a sender that gives up has sent nothing. The engine takes from the
//! front alone, and its clock goes no further than the time there.

use alloc::collections::VecDeque;
use core::{
    future::poll_fn,
    mem,
    task::{Poll, Waker},
};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Clock;

/// Messages and wakers are dropped, and wakers woken, outside of the lock, since they may use the queue.
pub(super) struct Queue<T> {
    line: Mutex<Line<T>>,
    changed: Condvar,
    capacity: usize,
    /// Read only under the lock, so no message is stamped with a time that the engine has already left.
    clock: Option<Clock>,
}

struct Line<T> {
    /// There is room for the messages of the first `capacity` of them.
    places: VecDeque<Place<T>>,
    tickets: u64,
    is_closed: bool,
    is_engine_asleep: bool,
}

struct Place<T> {
    ticket: u64,
    time: u64,
    message: Option<T>,
    /// Wakes the sender that still has the message.
    waker: Option<Waker>,
}

impl<T> Line<T> {
    fn find(&self, ticket: u64) -> Option<usize> {
        self.places.binary_search_by_key(&ticket, |place| place.ticket).ok()
    }
}

/// A sender's hold on a place. Dropping it gives the place up, unless the message is there.
struct Claim<'a, T> {
    queue: &'a Queue<T>,
    ticket: Option<u64>,
}

impl<T> Drop for Claim<'_, T> {
    fn drop(&mut self) {
        let Some(ticket) = self.ticket else { return };
        let mut line = self.queue.lock();
        let _place = line.find(ticket).and_then(|at| line.places.remove(at));
        self.queue.move_up(line);
    }
}

impl<T> Queue<T> {
    pub fn new(capacity: usize, clock: Option<Clock>) -> Self {
        let line = Line { places: VecDeque::new(), tickets: 0, is_closed: false, is_engine_asleep: false };
        Self { line: Mutex::new(line), changed: Condvar::new(), capacity, clock }
    }

    /// A clock that panics does so before anything has changed.
    fn lock(&self) -> MutexGuard<'_, Line<T>> {
        self.line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn present(&self) -> u64 {
        self.clock.as_ref().map_or(0, Clock::now)
    }

    /// Ends a change to the line, and wakes the engine to look at it.
    fn release(&self, mut line: MutexGuard<'_, Line<T>>) {
        let was_asleep = mem::take(&mut line.is_engine_asleep);
        drop(line);
        if was_asleep {
            self.changed.notify_one();
        }
    }

    /// Ends the removal of a place, and wakes the sender for which that has made room.
    fn move_up(&self, mut line: MutexGuard<'_, Line<T>>) {
        let waker = line.places.get_mut(self.capacity - 1).and_then(|place| place.waker.take());
        self.release(line);
        waker.into_iter().for_each(Waker::wake);
    }

    /// Hands a message over once there is room, or gives it back if the queue is closed first.
    pub async fn send(&self, message: T) -> Result<(), T> {
        let (mut message, mut claim) = (Some(message), Claim { queue: self, ticket: None });
        poll_fn(|context| {
            let mut line = self.lock();
            if line.is_closed {
                return Poll::Ready(());
            }
            let ticket = *claim.ticket.get_or_insert_with(|| {
                let (ticket, time) = (line.tickets, self.present());
                line.places.push_back(Place { ticket, time, message: None, waker: None });
                line.tickets += 1;
                ticket
            });
            let at = line.find(ticket).expect("an open queue keeps a claimed place");
            let (place, has_room) = (&mut line.places[at], at < self.capacity);
            let _old_waker = mem::replace(&mut place.waker, (!has_room).then(|| context.waker().clone()));
            if !has_room {
                drop(line);
                return Poll::Pending;
            }
            (place.message, claim.ticket) = (message.take(), None);
            self.release(line);
            Poll::Ready(())
        })
        .await;
        message.map_or(Ok(()), Err)
    }

    /// The time that the engine may go to, and whether no message will ever follow.
    pub fn horizon(&self) -> (u64, bool) {
        let line = self.lock();
        line.places.front().map_or_else(|| (self.present(), line.is_closed), |place| (place.time, false))
    }

    /// The first message, if it has been handed over and was sent by `time`.
    pub fn take(&self, time: u64) -> Option<T> {
        let mut line = self.lock();
        let place = line.places.pop_front_if(|place| place.message.is_some() && place.time <= time)?;
        self.move_up(line);
        place.message
    }

    /// Blocks an engine that has got to `time` until it may have more to do.
    pub fn sleep(&self, time: u64, deadline: Option<u64>) {
        let mut line = self.lock();
        let patience = match line.places.front() {
            None if !line.is_closed => self.clock.as_ref().zip(deadline).map(|(clock, deadline)| clock.until(deadline)),
            // No deadline can pass before this sender comes back or gives up.
            Some(place) if place.message.is_none() && place.time <= time => None,
            _ => return,
        };
        line.is_engine_asleep = true;
        match patience {
            Some(patience) => drop(self.changed.wait_timeout(line, patience)),
            None => drop(self.changed.wait(line)),
        }
    }

    /// Refuses the messages that have yet to be handed over, and all later ones.
    pub fn close(&self) {
        let mut line = self.lock();
        line.is_closed = true;
        let refused: VecDeque<_>;
        (line.places, refused) = mem::take(&mut line.places).into_iter().partition(|place| place.message.is_some());
        self.release(line);
        refused.into_iter().filter_map(|place| place.waker).for_each(Waker::wake);
    }

    pub fn is_closed(&self) -> bool {
        self.lock().is_closed
    }

    /// How many messages have been handed over and not yet taken.
    pub fn queued(&self) -> usize {
        self.lock().places.iter().filter(|place| place.message.is_some()).count()
    }
}
