//! Each compile error and warning, as a user sees it. `TRYBUILD=overwrite` rewrites the `.stderr` files.

use std::{fs, path::Path};

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}

#[test]
fn no_message_shows_a_generated_name() {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap();
    let paths = cases.map(|entry| entry.unwrap().path());
    let expected: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "stderr")).collect();
    assert!(!expected.is_empty());
    for path in expected {
        for line in fs::read_to_string(&path).unwrap().lines() {
            // rustc draws with underscores too.
            let is_generated = |word: &str| word.starts_with("__") && word.contains(char::is_alphanumeric);
            let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            assert!(!words.any(is_generated), "{}: {line}", path.display());
        }
    }
}
