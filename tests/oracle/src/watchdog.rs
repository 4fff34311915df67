//! Turns a call that never returns into a failure that says which it was.

use std::cell::RefCell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{panic, thread};

use rete_reference::call::Call;

const LOOK: Duration = Duration::from_secs(1);
/// A call is taken to loop once this many looks in a row have found it under way. They are counted, and not
/// timed, so a machine that was suspended adds none.
const PATIENCE: u32 = 120;

/// The calls that one engine has been given.
pub type Calls = Arc<Mutex<Vec<Call<usize>>>>;

/// How far a guarded thread has got.
#[derive(Clone, Default)]
pub struct Trail {
    pub sequence: usize,
    /// Those of the engine that was called last.
    pub calls: Calls,
    /// The looks since that call began.
    looks: u32,
}

thread_local! {
    static TRAIL: RefCell<Arc<Mutex<Trail>>> = RefCell::default();
}

/// Notes that a sequence begins.
pub fn begin(sequence: usize) {
    TRAIL.with_borrow(|trail| *trail.lock().unwrap() = Trail { sequence, ..Trail::default() });
}

/// Notes that the last of these calls begins.
pub fn note(calls: &Calls) {
    TRAIL.with_borrow(|trail| {
        let mut trail = trail.lock().unwrap();
        (trail.calls, trail.looks) = (Arc::clone(calls), 0);
    });
}

/// Does the work on another thread, and gives where that is stuck if it is. It then runs until the process ends.
pub fn guard<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Trail> {
    let (trail, (sender, result)) = (Arc::<Mutex<Trail>>::default(), mpsc::channel());
    let shared = Arc::clone(&trail);
    let worker = thread::spawn(move || {
        TRAIL.set(shared);
        _ = sender.send(work());
    });
    loop {
        match result.recv_timeout(LOOK) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Disconnected) => panic::resume_unwind(worker.join().unwrap_err()),
            Err(RecvTimeoutError::Timeout) => {
                let mut trail = trail.lock().unwrap();
                trail.looks += 1;
                if trail.looks > PATIENCE {
                    return Err(trail.clone());
                }
            }
        }
    }
}
