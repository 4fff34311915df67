//! Uncertainty, search, pictures, profiles and recordings, and the textbook examples, which hold their own tests.

mod choosing;
mod degrees;
mod evidence;
mod paths;
mod pictures;
mod profile;
mod recording;
mod textbook;

use std::{fs, path::Path};

/// Leaves a file for `.ci/checks/recording`, which hands it to the program that is meant to read it.
fn keep(name: &str, text: &str) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures");
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), text)).unwrap();
}
