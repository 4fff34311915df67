//! Overhears the lookups that a rule makes while the engine explains one of its matches.

use std::cell::{Cell, RefCell};

/// The positions of an input, and whether only the first row was asked for.
pub type Lookup = (Vec<u32>, bool);

thread_local! {
    /// The address of the table whose lookups are wanted, or 0.
    static WANTED: Cell<usize> = const { Cell::new(0) };
    static HEARD: RefCell<Vec<Lookup>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub fn note(table: usize, positions: &[u32], wants_first: bool) {
    if WANTED.get() == table {
        keep(positions, wants_first);
    }
}

#[cold]
fn keep(positions: &[u32], wants_first: bool) {
    let lookup = (positions.to_vec(), wants_first);
    HEARD.with_borrow_mut(|heard| {
        if !heard.contains(&lookup) {
            heard.push(lookup);
        }
    });
}

/// The different lookups that some code makes in a table.
pub fn made_by(code: &dyn Fn(), table: usize) -> Vec<Lookup> {
    /// Ends the listening even if the code panics.
    struct Listening;

    impl Drop for Listening {
        fn drop(&mut self) {
            WANTED.set(0);
            HEARD.take();
        }
    }

    let _listening = Listening;
    WANTED.set(table);
    code();
    HEARD.take()
}
