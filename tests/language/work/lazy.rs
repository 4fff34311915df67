//! Rules whose firings end most of their matches cost what they fire, under each strategy and either way round.

use rete_runtime::rules;

use super::*;

#[derive(Fact)]
struct Job {
    kind: Key,
    size: u32,
}

#[derive(Fact)]
struct Crew {
    kind: Key,
    hours: u32,
}

#[derive(Fact)]
struct Open;

#[derive(Fact)]
struct Strike(Key);

fn jobs(count: u32) -> impl Iterator<Item = Job> {
    (0..count).map(|at| Job { kind: Key(0), size: 1 + at % 5 })
}

fn crews(count: u32) -> impl Iterator<Item = Crew> {
    (0..count).map(|_| Crew { kind: Key(0), hours: 8 })
}

/// Checks that a rule fires so often after some changes, and that the work is about linear in their size.
macro_rules! assert_fires_in_linear_work {
    ([$($strategy:tt),*] $rule:tt, |$engine:ident, $size:ident| $changes:block, $firings:expr) => {$({
        rules! { #[strategy $strategy] struct Rules; facts Job, Crew, Open, Strike; rule only $rule }
        println!("under {}", stringify!($strategy));
        assert_grows_less_than(16, 100, |$size| {
            let mut engine = Engine::new(Rules);
            let work = cost(&mut engine, |$engine| $changes);
            assert_eq!(engine.stats().firings, u64::from($firings));
            work
        });
    })*};
}

#[test]
fn orders_draw_on_one_stock_row() {
    macro_rules! check {
        ($rule:tt) => {
            assert_fires_in_linear_work!([(order), (recency), (lex), (depth), (depth, recency)] $rule, |engine, size| {
                engine.insert(Crew { kind: Key(0), hours: 20 * size });
                engine.extend(jobs(size));
            }, size)
        };
    }
    check!({
        job @ Job { kind, size }, crew @ Crew { kind, hours, hours: >= size }
        => { retract!(job); modify!(crew { hours: hours - size }) }
    });
    check!({
        crew @ Crew { kind, hours }, job @ Job { kind, size, size: <= hours }
        => { retract!(job); modify!(crew { hours: hours - size }) }
    });
}

#[test]
fn jobs_pair_with_crews_whichever_come_first() {
    for crews_wait in [None, Some(true), Some(false)] {
        assert_fires_in_linear_work!([(order), (recency), (mea), (depth), (depth, recency)] {
            job @ Job { kind }, crew @ Crew { kind } => { retract!(job); retract!(crew) }
        }, |engine, size| {
            engine.extend(crews(size).filter(|_| crews_wait == Some(true)));
            engine.extend(jobs(size).filter(|_| crews_wait == Some(false)));
            // The rule has its turn only if both its patterns have a fact.
            engine.insert(Job { kind: Key(1), size: 0 });
            engine.insert(Crew { kind: Key(2), hours: 0 });
            engine.run().unwrap();
            engine.extend(jobs(size).filter(|_| crews_wait != Some(false)));
            engine.extend(crews(size).filter(|_| crews_wait != Some(true)));
        }, size);
    }
}

#[test]
fn a_phase_or_a_negation_does_not_stop_the_pairing_from_waiting() {
    assert_fires_in_linear_work!([(order), (lex), (depth, recency)] {
        Open, job @ Job { kind }, crew @ Crew { kind } => { retract!(job); retract!(crew) }
    }, |engine, size| {
        engine.extend(jobs(size));
        engine.extend(crews(size));
        engine.insert(Open);
    }, size);
    assert_fires_in_linear_work!([(order), (lex)] {
        Open, job @ Job { kind }, crew @ Crew { kind }, not Strike(kind), not Strike(Key(9))
        => { retract!(job); retract!(crew) }
    }, |engine, size| {
        engine.insert(Open);
        engine.insert(Strike(Key(1)));
        engine.extend(jobs(size));
        engine.extend(crews(size));
    }, size);
}

#[test]
fn duplicates_are_dropped_whichever_one_stays() {
    macro_rules! check {
        ($rule:tt) => {
            assert_fires_in_linear_work!([(order), (recency), (lex), (depth), (depth, recency)] $rule, |engine, size| {
                engine.extend(jobs(size));
            }, size - 1)
        };
    }
    check!({ a @ Job { kind }, b @ Job { kind } if handle!(a) < handle!(b) => retract!(b) });
    check!({ a @ Job { kind }, b @ Job { kind } if handle!(a) < handle!(b) => retract!(a) });
}

#[test]
fn a_narrow_range_in_a_large_bucket_is_not_walked_in_firing_order() {
    rules! {
        struct Rules;
        rule fit { crew @ Crew { kind, hours }, Job { kind, size: <= hours } => retract!(crew) }
    }
    assert_grows_less_than(3, 300, |size| {
        let mut engine = Engine::new(Rules);
        engine.extend((0..size).map(|_| Job { kind: Key(0), size: 100 }));
        engine.extend(jobs(20));
        // These put the rule in debt.
        cost(&mut engine, |engine| engine.extend((0..9).map(|_| Crew { kind: Key(0), hours: 100 })));
        cost(&mut engine, |engine| engine.extend(crews(1)))
    });
}

#[test]
fn a_part_that_waits_loses_no_match_beside_one_that_keeps_no_tokens() {
    #[derive(Fact)]
    struct Site(Key);
    #[derive(Fact)]
    struct Permit(Key);

    rules! {
        struct Rules;
        rule each { Job { kind, size }, Crew { kind, hours: != size }, Site(place), Permit(place) => {} }
    }
    for (jobs, crews, fitting) in [(40, 40, 20), (40, 60, 5), (100, 100, 2), (100, 100, 20)] {
        let mut engine = Engine::new(Rules);
        engine.insert(Site(Key(0)));
        engine.insert(Permit(Key(0)));
        engine.extend((0..jobs).map(|_| Job { kind: Key(0), size: 0 }));
        engine.extend((0..crews).map(|at| Crew { kind: Key(0), hours: (at < fitting).into() }));
        engine.run().unwrap();
        assert_eq!(engine.stats().firings, jobs * fitting);
    }
}

#[test]
fn a_match_that_fired_before_its_rule_began_to_wait_survives_an_equal_write() {
    #[derive(Fact, Clone)]
    struct Tilt(f64);

    macro_rules! check {
        ($strategy:tt $($conditions:tt)*) => {{
            rules! { #[strategy $strategy] struct Rules; facts Strike; rule each { $($conditions)* => {} } }
            let mut engine = Engine::new(Rules);
            let tilt = engine.insert(Tilt(0.0));
            engine.extend(jobs(5));
            engine.extend(crews(5));
            engine.run().unwrap();
            engine.extend(jobs(100));
            engine.extend(crews(100));
            engine.run_for(1).unwrap();
            engine.replace(tilt, Tilt(-0.0)).unwrap();
            engine.run().unwrap();
            assert_eq!(engine.stats().firings, 105 * 105);
        }};
    }
    check!((order) Tilt(angle) if angle.abs() < 1.0, Job { kind }, Crew { kind });
    check!((lex) Tilt(angle) if angle.abs() < 1.0, Job { kind }, Crew { kind });
    check!((lex) Job { kind, size }, Crew { kind }, Tilt(angle) if angle.abs() < f64::from(size), not Strike(kind));
}

#[test]
fn a_negation_that_comes_first_holds_back_all_parts_under_depth() {
    rules! {
        #[strategy(depth)]
        struct Rules;
        rule each { not Strike(_), Job { kind }, Crew { kind }, Open => {} }
    }
    assert_linear(|size| {
        cost(&mut Engine::new(Rules), |engine| {
            engine.insert(Strike(Key(0)));
            engine.insert(Open);
            engine.extend(jobs(size));
            engine.extend(crews(size));
        })
    });
}

#[test]
fn a_rule_that_was_disabled_while_its_facts_came_is_as_lazy() {
    assert_fires_in_linear_work!([(order), (lex), (depth)] {
        job @ Job { kind }, crew @ Crew { kind } => { retract!(job); retract!(crew) }
    }, |engine, size| {
        engine.disable(Rules::ONLY);
        engine.extend(jobs(size));
        engine.extend(crews(size));
        engine.run().unwrap();
        engine.enable(Rules::ONLY);
    }, size);
}

#[derive(Fact)]
struct Booked {
    job: u32,
    crew: u32,
}

#[derive(Fact)]
struct Task(Key, u32);

#[derive(Fact)]
struct Team(Key, u32);

/// The same for one rule over as many tasks as teams, all of one kind, whichever of them wait for the others.
macro_rules! assert_books_in_linear_work {
    ([$($strategy:tt),*] $rule:tt) => {$({
        rules! { #[strategy $strategy] struct Rules; facts Task, Team, Booked; rule only $rule }
        for tasks_at_once in [None, Some(1)] {
            println!("under {}, with {tasks_at_once:?}", stringify!($strategy));
            assert_grows_less_than(16, 100, |size| {
                let (mut engine, ids) = (Engine::new(Rules), Vec::from_iter(scattered(size)));
                engine.extend(ids.iter().map(|&id| Team(Key(0), id)));
                let add = |ids: &[u32]| cost(&mut engine, |engine| engine.extend(ids.iter().map(|&id| Task(Key(0), id))));
                let work = ids.chunks(tasks_at_once.unwrap_or(ids.len())).map(add).sum();
                assert_eq!(engine.stats().firings, u64::from(size));
                work
            });
        }
    })*};
}

#[test]
fn a_firing_may_end_matches_by_a_blocker_wherever_its_not_is_written() {
    assert_books_in_linear_work!([(order), (lex)] {
        Task(kind, task), not Booked { job: task }, Team(kind, team), not Booked { crew: team }
        => insert!(Booked { job: task, crew: team })
    });
    assert_books_in_linear_work!([(order), (lex)] {
        Task(kind, task), Team(kind, team), not Booked { job: task }, not Booked { crew: team }
        => insert!(Booked { job: task, crew: team })
    });
    assert_books_in_linear_work!([(order), (lex)] {
        Task(kind, task), Team(kind, team), not Booked { job: task } => insert!(Booked { job: task, crew: team })
    });
}

#[test]
fn a_barred_fact_comes_back_when_its_blocker_goes_or_it_changes() {
    rules! {
        #[derive(Default)]
        struct Rules { pairs: Vec<(u32, u32)> }
        rule book {
            Task(kind, task), Team(kind, team), not Booked { job: task }, not Booked { crew: team }
            => { insert!(Booked { job: task, crew: team }); self.pairs.push((task, team)) }
        }
    }
    let mut engine = Engine::new(Rules::default());
    let teams = Vec::from_iter((0..50).map(|id| engine.insert(Team(Key(0), id))));
    engine.extend((0..52).map(|id| Task(Key(0), id)));
    engine.run().unwrap();
    assert_eq!(engine.state().pairs, Vec::from_iter((0..50).map(|id| (id, id))));

    let (seventh, _) = engine.entries::<Booked>().nth(7).unwrap();
    engine.retract(seventh).unwrap();
    engine.replace(teams[3], Team(Key(0), 99)).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.state().pairs[50..], [(7, 99), (50, 7)]);

    let why_not = engine.why_not(Rules::BOOK).unwrap();
    assert_eq!(Vec::from_iter(why_not.conditions.iter().map(|condition| condition.matches)), [52, 2600, 50, 0]);
}

#[test]
fn the_best_bid_meets_the_best_ask_without_a_look_at_the_others() {
    assert_books_in_linear_work!([(order), (lex)] {
        task @ Task(kind, id), not Task(kind, > id), team @ Team(kind, rank), not Team(kind, < rank)
        => { retract!(task); retract!(team) }
    });
}

#[test]
fn the_salience_of_one_fact_does_not_stop_the_pairing_from_waiting() {
    macro_rules! check {
        ($strategy:tt $($rule:tt)*) => {{
            rules! { #[strategy $strategy] struct Rules { sizes: Vec<u32> } $($rule)* }
            for crews_at_once in [None, Some(1)] {
                assert_grows_less_than(16, 100, |size| {
                    let (mut engine, count) = (Engine::new(Rules { sizes: Vec::new() }), crews_at_once.unwrap_or(size));
                    engine.extend(scattered(size).map(|size| Job { kind: Key(0), size }));
                    let work = (0..size / count).map(|_| cost(&mut engine, |engine| engine.extend(crews(count)))).sum();
                    assert_eq!(engine.state().sizes, Vec::from_iter((0..size).rev()));
                    work
                });
            }
        }};
    }
    check!((order) #[salience(size as i64)] rule urgent {
        job @ Job { kind, size }, crew @ Crew { kind } => { retract!(job); retract!(crew); self.sizes.push(size) }
    });
    check!((lex) #[salience(i64::from(size))] rule urgent {
        crew @ Crew { kind }, job @ Job { kind, size } => { retract!(job); retract!(crew); self.sizes.push(size) }
    });
}

#[test]
fn under_depth_a_not_before_the_last_pattern_does_not_stop_a_rule_from_waiting() {
    assert_books_in_linear_work!([(depth), (depth, recency)] {
        Task(kind, task), not Booked { job: task }, team @ Team(kind, id)
        => { insert!(Booked { job: task, crew: id }); retract!(team) }
    });
    assert_fires_in_linear_work!([(depth), (depth, recency)] {
        Job { kind }, not Strike(kind), counter @ Crew { hours }
        => { insert!(Strike(kind)); modify!(counter { hours: hours + 1 }) }
    }, |engine, size| {
        engine.extend((0..size).map(|kind| Job { kind: Key(kind), size }));
        engine.extend(crews(1));
    }, size);
}

#[test]
fn a_bar_hides_no_change_from_a_rule_that_reads_other_fields() {
    #[derive(Fact)]
    struct Driver {
        kind: Key,
        id: u32,
        hours: u32,
    }
    fn is_fit(driver: &Driver) -> bool {
        driver.hours < 8
    }
    rules! {
        struct Rules;
        facts Task, Booked;
        rule book { Task(kind, _), Driver { kind, id }, not Booked { crew: id } => {} }
        rule greet { driver @ Driver {} if is_fit(driver) => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.disable(Rules::BOOK);
    let driver = engine.insert(Driver { kind: Key(0), id: 0, hours: 0 });
    engine.run().unwrap();
    engine.disable(Rules::GREET);
    engine.replace(driver, Driver { kind: Key(0), id: 0, hours: 1 }).unwrap();
    engine.enable(Rules::BOOK);
    engine.enable(Rules::GREET);
    engine.run().unwrap();
    assert_eq!(engine.stats().firings, 2);
}

#[test]
fn a_bar_takes_no_deadline_from_another_rule() {
    #[derive(Fact)]
    struct Due(Key, u64);
    rules! {
        struct Rules;
        rule book {
            Task(kind, task), Team(kind, team), not Booked { crew: team } => insert!(Booked { job: task, crew: team })
        }
        rule late { Due(kind, time), Team(kind, team), after time, not Booked { crew: team } => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.extend((0..100).map(|id| Team(Key(0), id)));
    engine.extend((0..100).map(|id| Task(Key(0), id)));
    engine.run().unwrap();
    engine.insert(Due(Key(0), 500));
    engine.run().unwrap();
    assert_eq!(engine.next_deadline().unwrap(), Some(500));
}
