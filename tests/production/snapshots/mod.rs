mod damage;
mod edits;
mod elements;
mod formats;
mod resuming;
mod shop;
mod stored;
mod upgrades;
mod values;

use rete_runtime::{Engine, Error, Persistent, Snapshot};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    Postcard,
}

const FORMATS: [Format; 2] = [Format::Json, Format::Postcard];

impl Format {
    fn save<R: Persistent>(self, engine: &mut Engine<R>) -> Vec<u8> {
        let snapshot = engine.snapshot().unwrap();
        match self {
            Self::Json => serde_json::to_vec(&snapshot).unwrap(),
            Self::Postcard => postcard::to_allocvec(&snapshot).unwrap(),
        }
    }

    fn read(self, bytes: &[u8]) -> Snapshot {
        match self {
            Self::Json => serde_json::from_slice(bytes).unwrap(),
            Self::Postcard => postcard::from_bytes(bytes).unwrap(),
        }
    }

    fn restore<R: Persistent>(self, state: R, bytes: &[u8]) -> Result<Engine<R>, Error> {
        match self {
            Self::Json => Engine::restore(state, &mut serde_json::Deserializer::from_slice(bytes)),
            Self::Postcard => Engine::restore(state, &mut postcard::Deserializer::from_bytes(bytes)),
        }
    }

    /// Saves an engine, and restores it with another state, perhaps of another rule set.
    pub fn reopen<R: Persistent, S: Persistent>(self, engine: &mut Engine<R>, state: S) -> Engine<S> {
        self.restore(state, &self.save(engine)).unwrap()
    }
}
