//! Records a run as one self-contained HTML page. Needs the `record` feature.
//!
//! Call [`Engine::start_recording`], use the engine as ever, and write out what
//! [`Engine::finish_recording`] gives. The page holds the `Debug` text of every fact.

mod capture;
mod layout;
mod page;
mod tape;

use alloc::boxed::Box;

pub(crate) use capture::Recorder;
pub use page::Recording;

use crate::{Engine, Error, RuleSet, explain::Scene, network::Goal};

/// How many firings [`Engine::start_recording`] keeps.
pub const DEFAULT_FIRINGS: u64 = 10_000;
/// How many matches of each step's agenda are kept.
const AGENDA_LENGTH: usize = 10;

impl<R: RuleSet> Engine<R> {
    /// Starts to record memory, the agenda and the network at each of the next 10,000 firings.
    /// An unfinished recording is dropped.
    pub fn start_recording(&mut self) {
        self.start_recording_for(DEFAULT_FIRINGS);
    }

    /// Starts to record at most this many firings, and about 64 MB. The page says if the run went on.
    pub fn start_recording_for(&mut self, firings: u64) {
        if let Some(old) = self.recorder.take() {
            old.finish(&mut self.network);
        }
        self.recorder = Some(Box::new(Recorder::new(&mut self.network, firings)));
    }

    /// Ends the recording, if there is one. It cannot fail, so it also serves after a run that did.
    pub fn finish_recording(&mut self) -> Option<Recording> {
        self.recorder.as_ref()?;
        // Settling again would meet the error or panic that stopped the last settling.
        let is_whole = !self.network.is_interrupted() && self.settle(Goal::Facts).is_ok();
        let mut recorder = self.recorder.take()?;
        if !is_whole {
            recorder.cut("The engine could not settle after the last step shown.");
        }
        Some(recorder.finish(&mut self.network))
    }

    /// Notes what has changed since the last step. The engine must have settled.
    #[cold]
    pub(crate) fn record_step(&mut self) -> Result<(), Error> {
        if self.recorder.as_ref().is_some_and(|recorder| recorder.is_running()) {
            let agenda = self.cycle(|cycle| cycle.preview(AGENDA_LENGTH + 1))?;
            let mut scene = Scene::new(&mut self.memory, &mut self.values, &mut self.network);
            self.recorder.iter_mut().for_each(|recorder| recorder.step(&mut scene, &agenda));
        }
        Ok(())
    }
}
