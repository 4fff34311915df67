//! `highest` and `lowest` with a count.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Clone)]
struct Player {
    id: u32,
    team: u32,
    score: f64,
}

#[derive(Fact, Clone)]
struct Podium(usize);

rules! {
    #[derive(Default)]
    struct League { best: Vec<u32>, worst: Vec<u32> }

    rule best { Podium(places), highest(score, places) over Player { id, score } => self.best.push(id) }
    rule worst { lowest(score, 2) over Player { id, team, score } by team => self.worst.push(id) }
    query leaders(places: usize) -> Vec<u32> { highest(score, places) over Player { id, team, score } by team => id }
}

fn league(scores: impl IntoIterator<Item = f64>) -> Engine<League> {
    let mut engine = Engine::new(League::default());
    engine.extend((0..).zip(scores).map(|(id, score)| Player { id, team: id % 2, score }));
    engine
}

#[test]
fn the_oldest_win_a_tie_a_nan_never_wins_and_matches_come_oldest_first() {
    let mut engine = league([5.0, f64::NAN, 5.0, 9.0, 5.0, 1.0]);
    engine.insert(Podium(3));
    engine.run().unwrap();
    assert_eq!((&engine.state().best[..], &engine.state().worst[..]), (&[0, 2, 3][..], &[0, 2, 3, 5][..]));
    let view = engine.query().unwrap();
    assert_eq!([0, 1, 9].map(|places| view.leaders(places)), [vec![], vec![0, 3], vec![0, 2, 3, 4, 5]]);
}

#[test]
fn a_match_that_stays_among_them_is_not_new() {
    let mut engine = league([1.0, 2.0, 3.0]);
    engine.insert(Podium(2));
    engine.run().unwrap();
    let newcomer = engine.insert(Player { id: 9, team: 0, score: 7.0 });
    engine.run().unwrap();
    engine.retract(newcomer).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.state().best, [1, 2, 9, 1]);
}

#[test]
fn a_change_costs_no_more_among_many_members_or_many_places() {
    let work = |players: u32, places: usize| {
        let mut engine = league((0..players).map(f64::from));
        engine.insert(Podium(places));
        engine.run().unwrap();
        let before = engine.stats().work;
        for score in [1e9, f64::from(players) - 5.5, 0.5] {
            let player = engine.insert(Player { id: players, team: 0, score });
            engine.run().unwrap();
            engine.retract(player).unwrap();
            engine.run().unwrap();
        }
        engine.stats().work - before
    };
    assert!(work(10_000, 10).max(work(10_000, 5_000)) <= 2 * work(100, 10));
}
