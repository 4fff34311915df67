//! One worker's checkpoint files, named like `1200.worker-0-of-4.pending`.
//!
//! A file is `pending` when written. It is renamed `complete` once every worker has written its own and all
//! earlier results have been delivered, and only then do older ones go. So if any worker has a complete
//! file, every worker has that file under one name or the other, whenever they were killed.

use std::{
    collections::{BTreeMap, VecDeque},
    fmt::Display,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use rete_runtime::{
    Engine, Snapshot, UnknownTypes,
    plumbing::shard::{Hashing, Outlined, Share, Tape},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Shardable, error::Fault};

/// What a file holds, as MessagePack.
#[derive(Serialize, Deserialize)]
struct Contents {
    /// MessagePack alone would turn `Some(None)` into `None`.
    state: Tape,
    engine: Snapshot,
    /// The types of which it holds only a share.
    sharded: Vec<String>,
    /// How the keys of each were hashed. Where this does not say, it was as the pinned types are.
    #[serde(default)]
    hashing: BTreeMap<String, Hashing>,
}

/// Turns an engine into bytes and back. Only a run with checkpoints needs serde of its state.
pub struct Codec<R: Shardable> {
    pub encode: fn(&mut Engine<R>) -> Result<Vec<u8>, Fault>,
    pub decode: fn(&[u8]) -> Result<Engine<R>, String>,
}

impl<R: Shardable + Serialize + DeserializeOwned> Codec<R> {
    pub fn new() -> Self {
        Self { encode, decode }
    }
}

fn encode<R: Shardable + Serialize + DeserializeOwned>(engine: &mut Engine<R>) -> Result<Vec<u8>, Fault> {
    let types = R::Memory::OUTLINE.types.iter();
    let hashing: BTreeMap<String, _> = types.filter_map(|ty| Some((ty.name.into(), Hashing::of(ty.shard?)))).collect();
    let state = Tape::of(engine.state()).and_then(|state| state.read::<R>().map(drop).map(|()| state));
    let state = state.map_err(|error| format!("the state cannot be saved: {error}"))?;
    let contents = Contents { engine: engine.snapshot()?, state, sharded: hashing.keys().cloned().collect(), hashing };
    Ok(rmp_serde::to_vec_named(&contents).map_err(|error| format!("the checkpoint cannot be saved: {error}"))?)
}

fn decode<R: Shardable + DeserializeOwned>(bytes: &[u8]) -> Result<Engine<R>, String> {
    let Contents { state, engine, sharded, hashing } =
        rmp_serde::from_slice(bytes).map_err(|error| error.to_string())?;
    for ty in R::Memory::OUTLINE.types.iter().filter(|ty| sharded.iter().any(|name| name == ty.name)) {
        let name = ty.name;
        let Some(shard) = ty.shard else {
            return Err(format!("`{name}` was sharded when this was saved, and is now reference data"));
        };
        // The state may hold something for a key that has no fact left to check.
        if Hashing::of(shard) != hashing.get(name).copied().unwrap_or(Hashing::PINNED) {
            let help = "build with the compiler, and for the kind of machine, that saved it";
            return Err(format!("the keys of `{name}` were hashed differently when this was saved; {help}"));
        }
    }
    let state = state.read().map_err(|error| format!("the state cannot be read: {error}"))?;
    Engine::from_snapshot(state, &engine, UnknownTypes::Refuse).map_err(|error| error.to_string())
}

#[derive(Clone, Copy)]
struct Name {
    time: u64,
    share: Share,
    is_complete: bool,
}

impl Name {
    fn parse(name: &str) -> Option<Self> {
        let (time, rest) = name.split_once(".worker-")?;
        let (share, stage) = rest.split_once('.')?;
        let (index, workers) = share.split_once("-of-")?;
        let share = Share { index: index.parse().ok()?, workers: workers.parse().ok()? };
        let is_complete = stage == "complete";
        (is_complete || stage == "pending").then_some(Self { time: time.parse().ok()?, share, is_complete })
    }
}

fn at<T, E: Display>(path: &Path, result: Result<T, E>) -> Result<T, Fault> {
    result.map_err(|error| format!("checkpoint {}: {error}", path.display()).into())
}

/// One worker's view of the directory, which others may or may not share.
pub struct Files {
    directory: PathBuf,
    share: Share,
    /// The times written in this run that are not yet complete, earliest first.
    pending: VecDeque<u64>,
}

impl Files {
    pub fn new(directory: PathBuf, share: Share) -> Self {
        Self { directory, share, pending: VecDeque::new() }
    }

    fn path(&self, time: u64, is_complete: bool) -> PathBuf {
        let (Share { index, workers }, stage) = (self.share, if is_complete { "complete" } else { "pending" });
        self.directory.join(format!("{time}.worker-{index}-of-{workers}.{stage}"))
    }

    fn names(&self) -> Result<Vec<Name>, Fault> {
        let entries = fs::read_dir(&self.directory).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        Ok(at(&self.directory, entries)?.iter().filter_map(|entry| Name::parse(entry.file_name().to_str()?)).collect())
    }

    /// Makes the names in the directory outlast a loss of power.
    fn sync(&self) -> Result<(), Fault> {
        if cfg!(unix) { at(&self.directory, File::open(&self.directory).and_then(|it| it.sync_all())) } else { Ok(()) }
    }

    /// The time of the last complete checkpoint here, or 0.
    pub fn latest(&self) -> Result<u64, Fault> {
        at(&self.directory, fs::create_dir_all(&self.directory))?;
        let latest = self.names()?.into_iter().filter(|name| name.is_complete).max_by_key(|name| name.time);
        let Some(Name { time, share: Share { workers, .. }, .. }) = latest else { return Ok(0) };
        if workers == self.share.workers {
            return Ok(time);
        }
        let why = format!("its number of workers is {workers}, and this run's is {}", self.share.workers);
        at(&self.directory, Err(why))
    }

    /// Reads this worker's file of a complete checkpoint.
    pub fn read<T>(&self, time: u64, decode: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T, Fault> {
        let path = Some(self.path(time, false)).filter(|path| path.exists()).unwrap_or_else(|| self.path(time, true));
        at(&path, decode(&at(&path, fs::read(&path))?))
    }

    pub fn write(&mut self, time: u64, bytes: &[u8]) -> Result<(), Fault> {
        let path = self.path(time, false);
        at(&path, File::create(&path).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all())))?;
        self.pending.push_back(time);
        self.sync()
    }

    /// Completes the last checkpoint whose time is over on all workers, and removes those before it.
    pub fn complete(&mut self, is_over: impl Fn(u64) -> bool) -> Result<(), Fault> {
        let Some(time) = std::iter::from_fn(|| self.pending.pop_front_if(|time| is_over(*time))).last() else {
            return Ok(());
        };
        let path = self.path(time, true);
        at(&path, fs::rename(self.path(time, false), &path))?;
        self.sync()?;
        for name in self.names()?.into_iter().filter(|name| name.share == self.share && name.time < time) {
            let path = self.path(name.time, name.is_complete);
            at(&path, fs::remove_file(&path))?;
        }
        Ok(())
    }
}
