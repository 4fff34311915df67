//! The twin of `score` in SolverForge.

use std::{error::Error, time::Instant};

use serde_json::json;
use solverforge_core::{domain::PlanningSolution, score::SoftScore};
use solverforge_scoring::{
    ScoreDirector,
    stream::{ChangeSource, CollectionExtract, ConstraintFactory, collector::count, joiner::equal, source},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Lesson {
    teacher: u32,
    class: u32,
    day: u32,
    hour: u32,
    room: u32,
}

#[derive(Clone)]
struct Timetable {
    lessons: Vec<Lesson>,
    score: Option<SoftScore>,
}

impl PlanningSolution for Timetable {
    type Score = SoftScore;

    fn score(&self) -> Option<SoftScore> {
        self.score
    }

    fn set_score(&mut self, score: Option<SoftScore>) {
        self.score = score;
    }
}

fn lessons() -> impl CollectionExtract<Timetable, Item = Lesson> {
    fn all(timetable: &Timetable) -> &[Lesson] {
        &timetable.lessons
    }
    source(all as fn(&Timetable) -> &[Lesson], ChangeSource::Descriptor(0))
}

fn main() -> Result<(), Box<dyn Error>> {
    let lesson =
        |[id, teacher, class, day, hour, room]: [u32; 6]| (id as usize, Lesson { teacher, class, day, hour, room });
    let rows = Vec::from_iter(rete_peers::rows()?.into_iter().map(lesson));
    let (homes, moves) = rows.split_at(rows.iter().enumerate().take_while(|&(at, &(id, _))| at == id).count());

    let each = || ConstraintFactory::<Timetable, SoftScore>::new().for_each(lessons());
    let constraints = (
        each().join(equal(|own: &Lesson| (own.day, own.hour, own.room))).penalize(SoftScore::of(10)).named("rooms"),
        each()
            .join(equal(|own: &Lesson| (own.day, own.hour, own.teacher)))
            .penalize(SoftScore::of(10))
            .named("teachers"),
        each().join(equal(|own: &Lesson| (own.day, own.hour, own.class))).penalize(SoftScore::of(5)).named("classes"),
        each()
            .group_by(|own: &Lesson| (own.teacher, own.day), count())
            .penalize(|_: &(u32, u32), count: &usize| SoftScore::of((count * count) as i64))
            .named("load"),
        each().filter(|own: &Lesson| own.hour == 7).penalize(SoftScore::of(1)).named("late"),
    );
    let timetable = Timetable { lessons: homes.iter().map(|&(_, lesson)| lesson).collect(), score: None };
    let mut director = ScoreDirector::new(timetable, constraints);

    let (start, mut checksum) = (Instant::now(), 0);
    director.calculate_score();
    for &(at, moved) in moves {
        checksum -= director.do_change(0, at, |timetable| timetable.lessons[at] = moved).score();
        director.do_change(0, at, |timetable| timetable.lessons[at] = homes[at].1);
    }
    println!("{}", json!({ "seconds": start.elapsed().as_secs_f64(), "result": checksum }));
    Ok(())
}
