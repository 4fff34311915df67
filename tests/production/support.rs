use std::{
    env,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use serde_json::Value;

/// Chooses between a size for every run of the tests and the size that is promised.
pub fn size<T>(quick: T, full: T) -> T {
    if env::var_os("RETE_FULL_SIZE").is_some() { full } else { quick }
}

/// The message that a call panics with.
#[track_caller]
pub fn panic_of<T>(call: impl FnOnce() -> T) -> String {
    let Err(payload) = panic::catch_unwind(AssertUnwindSafe(call)) else { panic!("the call did not panic") };
    payload.downcast::<String>().map_or_else(|payload| (*payload.downcast::<&str>().unwrap()).into(), |text| *text)
}

/// A process that is killed when the test ends.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Builds an example, which `cargo test --workspace` has done already, and gives its path.
pub fn example(name: &str) -> PathBuf {
    let arguments = ["build", "--quiet", "--message-format=json-render-diagnostics", "--workspace", "--example", name];
    let build = Command::new(env!("CARGO")).args(arguments).stderr(Stdio::inherit()).output().unwrap();
    assert!(build.status.success());
    let mut messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Value>();
    messages.find_map(|message| Some(message.unwrap()["executable"].as_str()?.into())).unwrap()
}
