//! Breadth-first search and A*.

use rete_runtime::{
    Engine, Error, ErrorKind, Fact, Limits, rules,
    search::{Outcome, Search},
};

use crate::choosing::{CLIFF, INN, Walk, Walker, map, place};

fn route(engine: &Engine<Walk>, to: u32) -> Result<Outcome<Walk>, Error> {
    Search::new(place).breadth_first(engine, |fork| place(fork) == to)
}

#[test]
fn the_solution_is_shortest_and_replays_on_the_untouched_engine() -> Result<(), Error> {
    let mut engine = map([(0, 1), (1, 2), (2, 3), (3, 4), (1, 0), (1, 3)]);
    let solution = route(&engine, 4)?.found().unwrap();
    assert_eq!((solution.firings.len(), &solution.engine.state().visited[..]), (3, &[1, 3, 4][..]));
    assert_eq!((place(&engine), engine.stats().firings), (0, 0));
    solution.replay(&mut engine)?;
    assert_eq!(engine.state().visited, [1, 3, 4]);
    assert!(matches!(solution.replay(&mut engine).unwrap_err().kind(), ErrorKind::NotOnAgenda));
    assert!(route(&engine, 4)?.found().unwrap().firings.is_empty());
    Ok(())
}

#[test]
fn an_unreachable_goal_is_told_from_a_limit() -> Result<(), Error> {
    let ring = map((0..10).map(|at| (at, (at + 1) % 10)));
    let within = |limit| Search::new(place).limit(limit).breadth_first(&ring, |_| false);
    assert!(matches!(within(10)?, Outcome::Unreachable { states: 10 }));
    assert!(matches!(within(9)?, Outcome::GaveUp { states: 9 }));
    Ok(())
}

#[test]
fn forks_together_keep_to_the_limit_on_memory() {
    let mut star = map((1..50).map(|to| (0, to)));
    star.set_limits(Limits { memory: 1000, ..Limits::default() });
    assert!(matches!(route(&star, 60).unwrap_err().kind(), ErrorKind::MemoryLimit(1000)));
}

#[test]
fn a_halt_ends_its_path_and_a_failure_ends_the_search() -> Result<(), Error> {
    let engine = map([(0, INN), (INN, 1)]);
    assert!(route(&engine, INN)?.found().is_some());
    assert!(matches!(route(&engine, 1)?, Outcome::Unreachable { .. }));
    assert_eq!(route(&map([(0, CLIFF)]), 1).unwrap_err().rules(), ["walk"]);
    Ok(())
}

#[test]
fn a_star_is_shortest_with_any_estimate_that_is_not_too_high() -> Result<(), Error> {
    const PLACES: u32 = 14;
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..150 {
        let roads: Vec<_> = (0..26).map(|_| (random.u32(..PLACES), random.u32(..PLACES))).collect();
        let mut distances = [None; PLACES as usize];
        distances[1] = Some(0);
        for &(from, to) in (0..PLACES).flat_map(|_| &roads) {
            let through = distances[to as usize].map(|rest: u64| rest + 1);
            distances[from as usize] = distances[from as usize].into_iter().chain(through).min();
        }
        // All or nothing, so that it is far from consistent.
        let estimates = distances.map(|distance| distance.unwrap_or(9) * random.u64(..2));
        let engine = map(roads);
        let guided =
            Search::new(place).a_star(&engine, |fork| place(fork) == 1, |fork| estimates[place(fork) as usize])?;
        let length = |outcome: Outcome<Walk>| outcome.found().map(|solution| solution.firings.len() as u64);
        assert_eq!((length(guided), length(route(&engine, 1)?)), (distances[0], distances[0]));
    }
    Ok(())
}

#[test]
fn an_estimate_saves_states() -> Result<(), Error> {
    let tree = map((0..30).flat_map(|at| [(at, 2 * at + 1), (at, 2 * at + 2)]));
    let off_the_path = |fork: &Engine<Walk>| if [0, 2, 6, 14, 30].contains(&place(fork)) { 0 } else { 100 };
    let guided = Search::new(place).a_star(&tree, |fork| place(fork) == 30, off_the_path)?;
    assert_eq!((guided.found().unwrap().states, route(&tree, 30)?.found().unwrap().states), (9, 31));
    Ok(())
}

#[derive(Fact, Clone)]
#[fact(set)]
struct Exit {
    from: u32,
    to: u32,
}

rules! {
    #[derive(Clone)]
    struct Explore;
    backward Exit { from };

    rule survey { need Exit { from } => insert!(Exit { from, to: from + 2 }) }
    rule advance { walker @ Walker(from), Exit { from, to } => { retract!(walker); insert!(Walker(to)); } }
}

#[test]
fn needs_are_met_within_each_move() -> Result<(), Error> {
    let mut engine = Engine::new(Explore);
    engine.insert(Walker(0));
    let place = |engine: &Engine<Explore>| engine.facts::<Walker>().next().unwrap().0;
    let solution = Search::new(place).breadth_first(&engine, |fork| place(fork) == 6)?.found().unwrap();
    assert!(solution.firings.iter().map(|firing| firing.rule()).eq(["advance"; 3]));
    solution.replay(&mut engine)?;
    assert_eq!(place(&engine), 6);
    Ok(())
}
