//! `#[fact(min)]` and `#[fact(max)]`.

use std::collections::BTreeMap;

use rete_runtime::{Engine, ErrorKind, Fact, Handle, UnknownTypes, rules};
use serde::{Deserialize, Serialize};

#[derive(Fact, Clone, Copy, Debug, Serialize, Deserialize)]
struct Link(u32, u32, i64);

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
#[fact(set)]
struct Cost {
    node: u32,
    #[fact(min)]
    total: i64,
}

rules! {
    #[derive(Clone, Default)]
    struct Map { seen: Vec<(u32, i64)> }
    rule step { Cost { node: a, total }, Link(a, b, length) => infer Cost { node: b, total: total + length } }
    rule note { Cost { node, total } => self.seen.push((node, total)) }
}

fn map<const N: usize>(links: [Link; N]) -> (Engine<Map>, [Handle<Link>; N]) {
    let mut engine = Engine::new(Map::default());
    engine.insert(Cost { node: 0, total: 0 });
    let handles = links.map(|link| engine.insert(link));
    (engine, handles)
}

fn costs(engine: &mut Engine<Map>) -> Vec<(u32, i64)> {
    engine.run().unwrap();
    let mut costs = Vec::from_iter(engine.facts::<Cost>().map(|cost| (cost.node, cost.total)));
    costs.sort_unstable();
    costs
}

fn bellman_ford(links: &[Link]) -> Vec<(u32, i64)> {
    let mut best = BTreeMap::from([(0, 0)]);
    loop {
        let before = best.clone();
        for (to, total) in links.iter().filter_map(|&Link(from, to, length)| Some((to, before.get(&from)? + length))) {
            best.entry(to).and_modify(|known| *known = total.min(*known)).or_insert(total);
        }
        if best == before {
            return best.into_iter().collect();
        }
    }
}

#[test]
fn shortest_paths_follow_every_change_and_only_net_changes_fire() {
    for seed in 0..30 {
        let (mut random, (mut engine, []), mut known) = (fastrand::Rng::with_seed(seed), map([]), Vec::new());
        // Lengths that differ by these heights are often negative, and no cycle is.
        let heights = Vec::from_iter((0..25).map(|_| random.i64(0..=(seed % 2 * 6).cast_signed())));
        for step in 0..150 {
            for _ in 0..random.usize(1..6) {
                let links = Vec::from_iter(engine.entries::<Link>().map(|(handle, _)| handle));
                let [a, b] = [(); 2].map(|()| random.usize(..heights.len()));
                match links.get(random.usize(..120)) {
                    Some(&link) => engine.retract(link).unwrap(),
                    None => _ = engine.insert(Link(a as u32, b as u32, random.i64(0..5) + heights[a] - heights[b])),
                }
            }
            if step % 40 == 39 {
                engine =
                    Engine::from_snapshot(Map::default(), &engine.snapshot().unwrap(), UnknownTypes::Refuse).unwrap();
            }
            let found = costs(&mut engine);
            assert_eq!(found, bellman_ford(&Vec::from_iter(engine.facts::<Link>().copied())), "seed {seed}");
            let mut seen = std::mem::take(&mut engine.state_mut().seen);
            seen.sort_unstable();
            assert_eq!(seen, Vec::from_iter(found.iter().copied().filter(|cost| !known.contains(cost))));
            known = found;
        }
    }
}

#[test]
fn a_ring_of_length_zero_does_not_hold_itself_up_and_why_shows_the_path() {
    let (mut engine, [short, ..]) = map([Link(0, 1, 1), Link(1, 2, 0), Link(2, 1, 0), Link(0, 2, 9)]);
    assert_eq!(costs(&mut engine), [(0, 0), (1, 1), (2, 1)]);
    engine.retract(short).unwrap();
    assert_eq!(costs(&mut engine), [(0, 0), (1, 9), (2, 9)]);
    let proof = engine.why(engine.find::<Cost>(&Cost { node: 1, total: 9 }).unwrap()).unwrap().to_string();
    assert!(
        proof.contains("Link(0, 2, 9)") && proof.contains("Link(2, 1, 0)") && !proof.contains("Link(1, 2"),
        "{proof}"
    );
}

#[test]
fn a_cycle_that_improves_on_itself_is_an_error_until_it_is_broken() {
    for ring in [[Link(1, 2, 1), Link(2, 1, -2)], [Link(1, 2, 1), Link(2, 0, -7)]] {
        let (mut engine, [.., back]) = map([Link(0, 1, 5), ring[0], ring[1]]);
        for _ in 0..2 {
            let error = engine.run().unwrap_err();
            assert!(matches!(error.kind(), ErrorKind::ImprovingCycle) && error.rules() == ["step"], "{error}");
            let on_cycle = engine.get::<Cost>(error.facts()[0].handle().unwrap()).unwrap();
            assert!(on_cycle.node > 0 || ring[1].1 == 0);
        }
        engine.retract(back).unwrap();
        assert_eq!(costs(&mut engine), [(0, 0), (1, 5), (2, 6)]);
    }
}

#[test]
fn a_stated_fact_beats_worse_ones_and_holds_until_it_is_retracted() {
    let (mut engine, _) = map([Link(0, 1, 5)]);
    let [better, worse] = [2, 8].map(|total| engine.insert(Cost { node: 1, total }));
    assert_eq!(costs(&mut engine), [(0, 0), (1, 2), (1, 8)]);
    [better, worse].into_iter().for_each(|handle| engine.retract(handle).unwrap());
    assert_eq!(costs(&mut engine), [(0, 0), (1, 5)]);
}

#[test]
fn the_widest_way_through_a_second_type_with_floats() {
    #[derive(Fact)]
    struct Pipe(u8, u8, f64);
    #[derive(Fact)]
    #[fact(set)]
    struct Flow(u8, #[fact(max)] f64);
    #[derive(Fact)]
    #[fact(set)]
    struct Offer(u8, f64);
    rules! {
        struct Water;
        rule spring { Pipe(0, to, width) => infer Flow(to, width) }
        rule offer { Flow(from, flow), Pipe(from, to, width) => infer Offer(to, flow.min(width)) }
        rule accept { Offer(to, flow) => infer Flow(to, flow) }
    }
    let mut engine = Engine::new(Water);
    let pipes = [(0, 1, 2.0), (0, 2, 9.0), (2, 1, 5.0), (1, 3, 7.0), (3, 2, 8.0), (0, 4, f64::NAN)];
    let handles = pipes.map(|(from, to, width)| engine.insert(Pipe(from, to, width)));
    let flows = |engine: &mut Engine<Water>| {
        engine.run().unwrap();
        assert_eq!(engine.count::<Flow>(), 3);
        [1, 2, 3].map(|node| engine.facts::<Flow>().find(|flow| flow.0 == node).unwrap().1)
    };
    assert_eq!((flows(&mut engine), engine.count::<Offer>()), ([5.0, 9.0, 5.0], 3));
    engine.retract(handles[1]).unwrap();
    assert_eq!(flows(&mut engine), [2.0; 3]);
}

#[test]
fn beaten_facts_that_lose_their_reasons_are_freed() {
    let (mut engine, _) = map([Link(0, 1, 0)]);
    let mut pass = |lengths: std::ops::Range<i64>| {
        for length in lengths {
            let link = engine.insert(Link(0, 1, length));
            engine.run().unwrap();
            engine.retract(link).unwrap();
        }
    };
    pass(1..2_000);
    assert!(allocation_counter::measure(|| pass(2_000..10_000)).bytes_current < 1_000);
}
