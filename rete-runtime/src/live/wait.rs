//! Blocks a thread on a future.

use alloc::{sync::Arc, task::Wake};
use core::{
    pin::pin,
    task::{Context, Poll, Waker},
};
use std::thread::{self, Thread};

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

std::thread_local! {
    static WAKER: Waker = Arc::new(Unpark(thread::current())).into();
}

/// The future's output, however long that takes.
pub(super) fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = WAKER.with(|waker| future.as_mut().poll(&mut Context::from_waker(waker))) {
            return output;
        }
        thread::park();
    }
}
