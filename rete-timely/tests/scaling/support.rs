//! Starts workers, and gives tests a place for their files.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::Duration,
};

use timely::{CommunicationConfig, Config, WorkerConfig, worker::Worker};

/// Far longer than any test takes. It turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn threads(count: usize) -> Config {
    Config::process(count)
}

/// Threads that serialise what they send to each other, as processes do.
pub fn serialising_threads(count: usize) -> Config {
    Config { communication: CommunicationConfig::ProcessBinary(count), worker: WorkerConfig::default() }
}

/// What each worker gives, once all of them have ended.
pub fn on_workers<T: Send + 'static>(
    config: Config,
    work: impl Fn(&mut Worker) -> T + Send + Sync + 'static,
) -> Vec<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(timely::execute(config, work).unwrap().join()));
    receiver.recv_timeout(PATIENCE).expect("the workers hang").into_iter().map(Result::unwrap).collect()
}

pub fn empty_directory(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaling").join(name);
    if directory.exists() {
        fs::remove_dir_all(&directory).unwrap();
    }
    fs::create_dir_all(&directory).unwrap();
    directory
}

pub fn file_names(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    sorted(entries.map(|entry| entry.file_name().into_string().unwrap()))
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}
