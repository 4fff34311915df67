//! A key keeps its owner from one build to the next, or the run is refused.

use std::{
    borrow::Cow,
    cell::Cell,
    fs,
    hash::{Hash, Hasher},
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    path::{Path, PathBuf},
    sync::Arc,
};

use rete_runtime::{Fact, plumbing::shard::Key, rules};
use rete_timely::{Change, Error, Sharded};
use serde::{Deserialize, Serialize};
use timely::{Config, dataflow::InputHandleVec};

use crate::support::{empty_directory, file_names, on_workers, serialising_threads, threads};

thread_local! {
    /// Stands for the version of the library that a worker has its `Login` from.
    static RELEASE: Cell<u8> = const { Cell::new(0) };
}

/// A name in which case does not count.
#[derive(Clone, Eq, Serialize, Deserialize)]
struct Login(String);

impl PartialEq for Login {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Hash for Login {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (RELEASE.get(), self.0.to_ascii_lowercase()).hash(hasher);
    }
}

#[derive(Fact, Clone, Serialize, Deserialize)]
struct Booking(#[fact(shard)] (String, u32));
#[derive(Fact, Clone, Serialize, Deserialize)]
struct Arrival(#[fact(shard)] (String, u32));
#[derive(Fact, Clone, Serialize, Deserialize)]
struct Account(#[fact(shard)] Login);
#[derive(Fact, Clone, Serialize, Deserialize)]
struct Visit(#[fact(shard)] Login);

rules! {
    #[derive(Default, Serialize, Deserialize)]
    struct Hotel { greeted: u32 }
    rule seat { Booking(table), Arrival(table) => self.greeted += 1 }
    rule greet { Account(login), Visit(login) => self.greeted += 1 }
}

const GUESTS: u32 = 8;

/// A first run saves bookings and accounts. A later one sends their guests, and gives how many were greeted.
fn greeted(config: Config, directory: PathBuf, releases: [u8; 2]) -> Result<u32, Error> {
    let counts = on_workers(config, move |worker| -> Result<u32, Error> {
        RELEASE.set(releases[worker.index()]);
        let (mut input, sharded) = (InputHandleVec::new(), Sharded::new(Hotel::default()).checkpoints(&directory));
        let run = worker.dataflow(|scope| {
            let (nothing, run) = sharded.run(input.to_stream(scope), |_| Ok(Vec::<String>::new()));
            run.confirm(nothing);
            run
        });
        let start = run.start(worker)?;
        if worker.index() == 0 {
            for guest in 0..GUESTS {
                let table = (String::from("terrace"), guest);
                let changes = match start {
                    0 => [Change::insert(Booking(table)), Change::insert(Account(Login(format!("guest{guest}"))))],
                    _ => [Change::insert(Arrival(table)), Change::insert(Visit(Login(format!("GUEST{guest}"))))],
                };
                changes.into_iter().for_each(|change| input.send(change.at(start)));
            }
            input.send(Change::checkpoint().at(1));
        }
        input.close();
        Ok(run.finish(worker)?.state().greeted)
    });
    counts.into_iter().sum()
}

fn assert_refused(outcome: Result<u32, Error>, why: &str) {
    let error = outcome.unwrap_err();
    assert!(error.to_string().contains(why), "{error}");
}

/// Its `Login` keys were hashed by Rust 1.95. A compiler that hashes them differently has to refuse it instead.
#[test]
fn a_stored_checkpoint_resumes_and_equal_keys_meet() {
    let (stored, directory) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scaling/stored"), empty_directory("stored"));
    for name in file_names(&stored) {
        fs::copy(stored.join(&name), directory.join(name)).unwrap();
    }
    assert_eq!(greeted(serialising_threads(2), directory, [0; 2]), Ok(2 * GUESTS));
}

#[test]
fn processes_that_hash_a_key_differently_are_refused() {
    let outcome = greeted(serialising_threads(2), empty_directory("two-releases"), [0, 1]);
    assert_refused(outcome, "the processes hash the key of a `Account` differently");
}

#[test]
fn a_checkpoint_is_refused_under_another_hash_and_loses_nothing() {
    let directory = empty_directory("new-release");
    let resume = |release| greeted(threads(2), directory.clone(), [release; 2]);
    resume(0).unwrap();
    assert_refused(resume(1), "holds a `Account` of another worker");

    // The file ends with what the compiler that saved it made of the sample, for the last type.
    let path = directory.join("1.worker-0-of-2.complete");
    let mut bytes = fs::read(&path).unwrap();
    let mut flip = || {
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(&path, &bytes).unwrap();
    };
    flip();
    assert_refused(resume(0), "the keys of `Visit` were hashed differently");
    flip();
    assert_eq!(resume(0), Ok(2 * GUESTS));
}

/// Checkpoints depend on these numbers.
#[test]
fn pinned_types_have_fixed_hashes() {
    macro_rules! assert_hash {
        ($ty:ty, $key:expr, $top_bits:expr) => {{
            #[derive(Fact)]
            struct Keyed(#[fact(shard)] $ty);
            assert!(Keyed::SHARD.unwrap().is_pinned, stringify!($ty));
            assert_eq!(Key::of(&Keyed($key)).unwrap().digest() >> 40, $top_bits, stringify!($ty));
        }};
    }
    assert_hash!((u8, u16, u32, u64, u128, usize), (1, 2, 3, 4, 5, 6), 0x4817F1);
    assert_hash!((i8, i16, i32, i64, i128, isize), (-1, -2, -3, -4, -5, -6), 0x35AAF4);
    assert_hash!((bool, char), (true, 'é'), 0x5FD2CC);
    assert_hash!(String, "ada".into(), 0x892653);
    assert_hash!(&'static str, "ada", 0x892653);
    assert_hash!(Box<str>, "ada".into(), 0x892653);
    assert_hash!(Arc<str>, "ada".into(), 0x892653);
    assert_hash!(Cow<'static, str>, "ada".into(), 0x892653);
    assert_hash!([Option<u32>; 2], [None, Some(7)], 0xA3D579);
    assert_hash!([u8; 3], [1, 2, 3], 0x811D5E);
    assert_hash!(Vec<u32>, vec![1, 2], 0xD554E7);
    assert_hash!(Vec<String>, vec!["a".into(), String::new()], 0x99FCD0);
    assert_hash!((Ipv4Addr, IpAddr), (Ipv4Addr::new(10, 0, 0, 1), Ipv4Addr::new(10, 0, 0, 2).into()), 0x9D350F);
    assert_hash!((Ipv6Addr, IpAddr), (Ipv6Addr::LOCALHOST, Ipv6Addr::LOCALHOST.into()), 0xA3558B);
}

#[test]
fn a_key_with_any_part_of_unknown_equality_goes_by_its_own_hash() {
    #[derive(Fact)]
    struct Generic<K>(#[fact(shard)] K);
    #[derive(Fact)]
    struct Session(#[fact(shard)] (u32, Option<Login>));
    assert!([Session::SHARD, Generic::<u32>::SHARD].iter().all(|shard| !shard.unwrap().is_pinned));
    let [lower, upper] = ["ada", "ADA"].map(|name| Key::of(&Session((1, Some(Login(name.into()))))).unwrap().digest());
    assert_eq!(lower, upper);
}
