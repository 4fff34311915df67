//! A solver's inner loop on a timetable: move one lesson, read the total penalty, and move it back.

use std::process::ExitCode;

use foldhash::HashMap;
use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::{Engine, Fact, rules};

const LESSONS: u32 = 1_000;
const ROOMS: u32 = 30;
const DAYS: u32 = 5;
const HOURS: u32 = 8;

#[derive(Fact, Clone, Copy)]
struct Lesson {
    id: u32,
    teacher: u32,
    class: u32,
    day: u32,
    hour: u32,
    room: u32,
}

rules! {
    struct Timetable { penalty: u64 }

    rule total {
        let rooms = count() over { Lesson { id: a, day, hour, room }, Lesson { id: > a, day, hour, room } },
        let teachers = count() over { Lesson { id: a, day, hour, teacher }, Lesson { id: > a, day, hour, teacher } },
        let classes = count() over { Lesson { id: a, day, hour, class }, Lesson { id: > a, day, hour, class } },
        let load: usize = sum(lessons * lessons) over { let lessons = count() over Lesson { teacher, day } by (teacher, day) },
        let late = count() over Lesson { hour: 7 },
        => self.penalty = (10 * rooms + 10 * teachers + 5 * classes + load + late) as u64
    }
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| {
        let mut random = fastrand::Rng::with_seed(1);
        let place = |lesson, random: &mut fastrand::Rng| Lesson {
            day: random.u32(..DAYS),
            hour: random.u32(..HOURS),
            room: random.u32(..ROOMS),
            ..lesson
        };
        let unplaced = |id| Lesson { id, teacher: id % 50, class: id / 25, day: 0, hour: 0, room: 0 };
        let lessons = Vec::from_iter((0..LESSONS).map(|id| place(unplaced(id), &mut random)));
        let moves = (0..run.size.unwrap_or(100_000)).map(|_| place(unplaced(random.u32(..LESSONS)), &mut random));
        let moves = Vec::from_iter(moves);
        match run.side {
            Side::Rules => Ok(with_rules(&lessons, &moves)?.to_string()),
            Side::Plain => Ok(by_hand(&lessons, &moves)?.to_string()),
            Side::Input => Ok(input(lessons.iter().chain(&moves))),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

/// A row with an id that has come before is a move.
fn input<'a>(all: impl Iterator<Item = &'a Lesson>) -> String {
    let row =
        |Lesson { id, teacher, class, day, hour, room }: &Lesson| format!("{id},{teacher},{class},{day},{hour},{room}");
    Vec::from_iter(all.map(row)).join("\n")
}

fn with_rules(lessons: &[Lesson], moves: &[Lesson]) -> Result<Sample> {
    let mut engine = Engine::new(Timetable { penalty: 0 });
    let (sample, checksum) = Sample::measure(|| {
        let (handles, mut checksum) = (Vec::from_iter(lessons.iter().map(|&lesson| engine.insert(lesson))), 0);
        for &moved in moves {
            let at = moved.id as usize;
            engine.replace(handles[at], moved)?;
            engine.run()?;
            checksum += engine.state().penalty;
            engine.replace(handles[at], lessons[at])?;
        }
        Ok(checksum)
    })?;
    Ok(sample.result(checksum).work(2 * moves.len() as u64))
}

#[derive(Default)]
struct Tally {
    /// For each constraint, how many lessons share a key.
    counts: [HashMap<[u32; 3], u64>; 4],
    penalty: u64,
}

impl Tally {
    fn change(&mut self, Lesson { teacher, class, day, hour, room, .. }: Lesson, comes: bool) {
        let keys = [[day, hour, room], [day, hour, teacher], [day, hour, class], [day, teacher, 0]];
        let [rooms, teachers, classes, load] = std::array::from_fn(|at| {
            let count = self.counts[at].entry(keys[at]).or_default();
            *count = if comes { *count + 1 } else { *count - 1 };
            *count - u64::from(comes)
        });
        let cost = 10 * rooms + 10 * teachers + 5 * classes + 2 * load + 1 + u64::from(hour == 7);
        self.penalty = if comes { self.penalty + cost } else { self.penalty - cost };
    }
}

fn by_hand(lessons: &[Lesson], moves: &[Lesson]) -> Result<Sample> {
    let (sample, checksum) = Sample::measure(|| {
        let (mut tally, mut checksum) = (Tally::default(), 0);
        lessons.iter().for_each(|&lesson| tally.change(lesson, true));
        for &moved in moves {
            let home = lessons[moved.id as usize];
            tally.change(home, false);
            tally.change(moved, true);
            checksum += tally.penalty;
            tally.change(moved, false);
            tally.change(home, true);
        }
        Ok(checksum)
    })?;
    Ok(sample.result(checksum))
}
