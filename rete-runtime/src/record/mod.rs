//! Records a run as one self-contained HTML page. Needs the `record` feature.
//!
//! Call [`Engine::start_recording`], use the engine as ever, and write out what
//! [`Engine::finish_recording`] gives. The page holds the `Debug` text of every fact.

mod capture;
mod layout;
mod page;
mod timeline;

use alloc::boxed::Box;
use core::any::Any;

use capture::Recorder;
pub use page::Recording;

use crate::{
    Engine, RuleSet,
    matcher::{Extent, Matcher},
};

/// How many firings [`Engine::start_recording`] keeps.
const DEFAULT_FIRINGS: u64 = 10_000;

impl<R: RuleSet> Engine<R> {
    /// Starts to record memory, the agenda and the network at each of the next 10,000 firings.
    /// An unfinished recording is dropped.
    pub fn start_recording(&mut self) {
        self.start_recording_for(DEFAULT_FIRINGS);
    }

    /// Starts to record at most this many firings, and about 64 MB. The page says if the run went on.
    pub fn start_recording_for(&mut self, firings: u64) {
        if let Some(old) = self.take_recorder() {
            old.finish(&mut self.matcher);
        }
        self.watch.witness = Some(Box::new(Recorder::new(&mut self.matcher, firings)));
    }

    /// Ends the recording, if there is one. It cannot fail, so it also serves after a run that did.
    pub fn finish_recording(&mut self) -> Option<Recording> {
        self.watch.witness.as_ref()?;
        // Settling again would meet the error or panic that stopped the last settling.
        let is_whole = !self.matcher.is_interrupted() && self.settle(Extent::Facts).is_ok();
        let mut recorder = self.take_recorder()?;
        if !is_whole {
            recorder.cut("The engine could not settle after the last step shown.");
        }
        Some(recorder.finish(&mut self.matcher))
    }

    fn take_recorder(&mut self) -> Option<Box<Recorder>> {
        let witness: Box<dyn Any> = self.watch.witness.take()?;
        witness.downcast().ok()
    }
}
