//! Ordered indexes and depth-first queries give what a rule set with no optimisations gives, under random changes.

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

/// Ordered, but not `Ord`, so that an index cannot search it.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
struct Rough(f64);

#[derive(Fact, Debug, Clone)]
struct Event {
    id: u32,
    key: u8,
    at: i32,
    width: i32,
    level: f64,
    rough: Rough,
}

macro_rules! rule_set {
    ($(#[$attribute:meta])? $name:ident) => {
        rules! {
            #[derive(Default)]
            $(#[$attribute])?
            struct $name { log: Log }

            rule previous {
                a @ Event { key, at: now }, highest(at) over b @ Event { key, at } if at < now,
                => self.log.say(format!("previous {} {}", a.id, b.id))
            }
            rule next_wide {
                a @ Event { key, at: now }, lowest(at) over b @ Event { key, at } if at >= now + 1 && b.width > a.width,
                => self.log.say(format!("next {} {}", a.id, b.id))
            }
            rule recent {
                a @ Event { at: now, width }, let last: i32 = max(at) over Event { at } if at > now - width && at < now,
                => self.log.say(format!("recent {} {last}", a.id))
            }
            rule float {
                a @ Event { level: own }, lowest(level) over b @ Event { level } if level > own,
                => self.log.say(format!("float {} {}", a.id, b.id))
            }
            rule rough {
                a @ Event { rough: own }, highest(rough) over b @ Event { rough } if rough <= own,
                => self.log.say(format!("rough {} {}", a.id, b.id))
            }
            rule rough_key {
                a @ Event { rough, at: now }, highest(at) over b @ Event { rough, at } if at < now,
                => self.log.say(format!("rough key {} {}", a.id, b.id))
            }
            rule sliding {
                a @ Event { at }, b @ Event { at: > at, at: <= at + 2 },
                => self.log.say(format!("sliding {} {}", a.id, b.id))
            }
            rule uneven {
                a @ Event { key, at, width }, b @ Event { key, at: < at, at: >= at - width },
                => self.log.say(format!("uneven {} {}", a.id, b.id))
            }
            rule quiet {
                a @ Event { at, width }, not Event { at: > at, at: < at + width },
                => self.log.say(format!("quiet {}", a.id))
            }

            query first(key: u8) -> Option<(u32, u32)> { a @ Event { key, at }, b @ Event { width: at } => (a.id, b.id) }
            query first_after(at: i32) -> Option<u32> { Event { id, at: > at }, not Event { id: == id + 1 } => id }
            query best(key: u8) -> Option<u32> { highest(level) over Event { id, key, level } => id }
            query worst(key: u8) -> Option<u32> { lowest(rough) over Event { id, key, rough, width: > 1 } => id }
            query before(now: i32) -> Vec<(u32, u32)> {
                Event { id, key, at: now }, highest(at) over b @ Event { key, at } if at < now => (id, b.id)
            }
            query crowded(key: u8) -> Option<u32> { Event { id, key, at }, let n = count() over Event { at }, if n > 1 => id }
            query bridged() -> Option<(u32, u32, u32)> {
                a @ Event { at: x }, b @ Event { at: y }, c @ Event { at: x, width: y } => (a.id, b.id, c.id)
            }
        }
    };
}

rule_set!(Indexed);
rule_set!(
    #[unoptimised]
    Plain
);

macro_rules! observe {
    ($engine:expr, $key:expr, $at:expr) => {{
        let (log, view) = (run!($engine), $engine.query().unwrap());
        let firsts = (view.first($key), view.first_after($at), view.crowded($key), view.bridged());
        (log, firsts, view.best($key), view.worst($key), view.before($at))
    }};
}

#[test]
fn searches_in_order_agree_with_scans() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut indexed, mut plain, mut handles) =
            (Engine::<Indexed>::default(), Engine::<Plain>::default(), Vec::new());
        for id in 0..70 {
            let level = random.choice([f64::NAN, -0.0, 0.0, 1.0, 2.0, 3.0]).unwrap();
            let (key, at, width) = (random.u8(..2), random.i32(0..12), random.i32(0..5));
            let event = Event { id, key, at, width, level, rough: Rough(level) };
            let chosen = random.usize(..24);
            if chosen >= handles.len() {
                handles.push((indexed.insert(event.clone()), plain.insert(event)));
            } else if random.bool() {
                let (ours, theirs) = handles[chosen];
                indexed.replace(ours, event.clone()).and(plain.replace(theirs, event)).unwrap();
            } else {
                let (ours, theirs) = handles.swap_remove(chosen);
                indexed.retract(ours).and(plain.retract(theirs)).unwrap();
            }
            if random.u8(..3) > 0 {
                assert_eq!(observe!(indexed, key, at), observe!(plain, key, at), "seed {seed}, change {id}");
            }
        }
    }
}
