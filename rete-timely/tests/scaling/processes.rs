//! The `fraud_cluster` example, as two processes that talk over loopback.

use std::{
    env, fs,
    io::Write,
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{
    fraud,
    fraud_cluster::{self, Raised, rules::Alert},
    support::{PATIENCE, empty_directory, file_names, sorted},
};

/// When this is set, the test is one of the processes, and has its arguments here, one on a line.
const ARGUMENTS: &str = "FRAUD_CLUSTER_ARGUMENTS";

/// A process that does not outlive its test.
struct Process(Child);

impl Process {
    fn send(&mut self, lines: &[String]) {
        self.0.stdin.as_mut().unwrap().write_all(lines.concat().as_bytes()).unwrap();
    }

    /// Ends its input, and says whether it then ends well.
    fn succeeds(mut self) -> bool {
        self.0.stdin = None;
        eventually(|| self.0.try_wait().unwrap()).success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "the processes hang");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Starts two processes of two threads, each with a directory of its own.
fn start(directory: &Path) -> [Process; 2] {
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts = directory.join("hosts");
    fs::write(&hosts, free.map(|port| format!("{}\n", port.local_addr().unwrap())).concat()).unwrap();
    [0, 1].map(|index| {
        let own = directory.join(index.to_string());
        let arguments = format!("{}\n-w2\n-n2\n-p{index}\n-h\n{}", own.display(), hosts.display());
        let log = fs::File::create(directory.join(format!("{index}.log"))).unwrap();
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "--nocapture", thread::current().name().unwrap()]).env(ARGUMENTS, arguments);
        Process(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn().unwrap())
    })
}

/// The whole lines that one process has written so far.
fn raised(directory: &Path, process: usize) -> Vec<Raised> {
    let path = |worker: usize| directory.join(format!("{process}/alerts-{worker}.jsonl"));
    let texts = [0, 1].map(|thread| fs::read_to_string(path(2 * process + thread)).unwrap_or_default());
    let lines = texts.iter().flat_map(|text| text.split_inclusive('\n')).filter(|line| line.ends_with('\n'));
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn run_to_the_end(directory: &Path, lines: &[String]) -> Vec<Alert> {
    let [mut first, second] = start(directory);
    first.send(lines);
    assert!(first.succeeds() && second.succeeds(), "see the logs in {}", directory.display());
    sorted([0, 1].into_iter().flat_map(|process| raised(directory, process)).map(|raised| raised.alert))
}

/// Becomes one of the processes if it is told to, and otherwise gives the events as lines.
fn lines() -> Vec<String> {
    if let Ok(arguments) = env::var(ARGUMENTS) {
        fraud_cluster::watch(arguments.lines().map(String::from)).unwrap();
        std::process::exit(0);
    }
    fraud::events().iter().map(|event| serde_json::to_string(event).unwrap() + "\n").collect()
}

#[test]
fn two_processes_raise_the_alerts_of_one_engine() {
    let lines = lines();
    assert_eq!(run_to_the_end(&empty_directory("processes"), &lines), fraud::alerts_of_one_engine());
}

#[test]
fn after_a_kill_a_restart_raises_each_alert_exactly_once() {
    let (lines, directory) = (lines(), empty_directory("kill"));
    let [mut first, second] = start(&directory);
    // At the last of these lines the example asks for its third checkpoint, and waits for all before it.
    first.send(&lines[..1_500]);
    // The kill comes with a checkpoint complete, and with later alerts written that must not be doubled.
    let checkpoint = eventually(|| {
        let names = file_names(&directory.join("1/checkpoints"));
        let time: u64 = names.iter().find(|name| name.ends_with("complete"))?.split('.').next()?.parse().ok()?;
        raised(&directory, 1).iter().any(|raised| raised.time > time).then_some(time)
    });
    drop(second);
    assert!(!first.succeeds(), "a process has to fail when its peer is gone");

    assert_eq!(run_to_the_end(&directory, &lines), fraud::alerts_of_one_engine());
    let log = fs::read_to_string(directory.join("0.log")).unwrap();
    let start: u64 = log.trim().strip_prefix("starting from time ").unwrap().parse().unwrap();
    assert!(start >= checkpoint && checkpoint > 0);
}
