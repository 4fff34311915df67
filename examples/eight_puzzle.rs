//! Four rules say which moves are legal, and A* over forks of the engine finds the fewest that solve the puzzle.
//!
//! `cargo run --example eight_puzzle -- 8134_2765` solves a board of your own, given row by row.

use std::{env, error::Error};

use rete_runtime::{
    Engine, Fact, rules,
    search::{Outcome, Search},
};

/// The tile on each square, row by row, with 0 for the gap.
type Board = [u8; 9];

const SOLVED: Board = [1, 2, 3, 4, 5, 6, 7, 8, 0];
/// How many boards can be solved: half of 9!.
const SOLVABLE_BOARDS: usize = 181_440;

#[derive(Fact, Debug, Clone)]
struct Tile {
    number: u8,
    at: usize,
}

#[derive(Fact, Debug, Clone)]
struct Gap {
    at: usize,
}

rules! {
    #[derive(Clone)]
    struct Puzzle;

    // Each rule is named for the way in which the gap moves.
    #[repeat]
    rule up {
        gap @ Gap { at } if at >= 3, tile @ Tile { at: == at - 3 },
        => { modify!(gap { at: tile.at }); modify!(tile { at }); }
    }

    #[repeat]
    rule down {
        gap @ Gap { at } if at < 6, tile @ Tile { at: == at + 3 },
        => { modify!(gap { at: tile.at }); modify!(tile { at }); }
    }

    #[repeat]
    rule left {
        gap @ Gap { at } if at % 3 >= 1, tile @ Tile { at: == at - 1 },
        => { modify!(gap { at: tile.at }); modify!(tile { at }); }
    }

    #[repeat]
    rule right {
        gap @ Gap { at } if at % 3 < 2, tile @ Tile { at: == at + 1 },
        => { modify!(gap { at: tile.at }); modify!(tile { at }); }
    }
}

fn set_up(board: Board) -> Engine<Puzzle> {
    let mut engine = Engine::new(Puzzle);
    let squares = board.into_iter().enumerate();
    engine.extend(squares.clone().filter(|&(_, number)| number == 0).map(|(at, _)| Gap { at }));
    engine.extend(squares.filter(|&(_, number)| number != 0).map(|(at, number)| Tile { number, at }));
    engine
}

fn board(engine: &Engine<Puzzle>) -> Board {
    let mut board = Board::default();
    engine.facts::<Tile>().for_each(|tile| board[tile.at] = tile.number);
    board
}

/// The moves that the tiles would need if they could pass through one another, which is never too many.
fn distance(engine: &Engine<Puzzle>) -> u64 {
    let steps = |tile: &Tile| {
        let home = usize::from(tile.number) - 1;
        (tile.at / 3).abs_diff(home / 3) + (tile.at % 3).abs_diff(home % 3)
    };
    engine.facts::<Tile>().map(steps).sum::<usize>() as u64
}

/// A move changes the number of pairs that are out of order by 0 or 2, and the solved board has none.
/// Search would find the same, but only after trying every board that it can reach.
fn is_solvable(board: Board) -> bool {
    let pairs = (0..9).flat_map(|later| (0..later).map(move |earlier| (board[earlier], board[later])));
    pairs.filter(|&(earlier, later)| later != 0 && earlier > later).count() % 2 == 0
}

fn show(board: Board) -> String {
    let tile = |number: &u8| if *number == 0 { "_".to_owned() } else { number.to_string() };
    board.chunks(3).map(|row| row.iter().map(tile).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(" / ")
}

fn parse(text: &str) -> Result<Board, String> {
    let tiles: Option<Vec<u8>> = text.chars().map(|tile| "_12345678".find(tile).map(|number| number as u8)).collect();
    let board = tiles.and_then(|tiles| Board::try_from(tiles).ok());
    let is_whole = |board: &Board| SOLVED.iter().all(|tile| board.contains(tile));
    board.filter(is_whole).ok_or_else(|| format!("`{text}` is not a board: give each of 1 to 8 and _ once"))
}

fn solve(start: Board) -> Result<String, Box<dyn Error>> {
    if !is_solvable(start) {
        return Ok("unsolvable: an odd number of pairs of tiles are out of order".to_owned());
    }
    let mut search = Search::new(board).limit(SOLVABLE_BOARDS);
    match search.a_star(&set_up(start), |engine| board(engine) == SOLVED, distance)? {
        Outcome::Found(solution) => {
            let moves: Vec<_> = solution.firings.iter().map(|firing| firing.rule()).collect();
            Ok(format!("{} moves to {}: {}", moves.len(), show(board(&solution.engine)), moves.join(" ")))
        }
        outcome => Err(format!("a solvable board was not solved: {outcome:?}").into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut boards: Vec<String> = env::args().skip(1).collect();
    if boards.is_empty() {
        boards = vec!["8134_2765".to_owned(), "12345687_".to_owned()];
    }
    for text in boards {
        let start = parse(&text)?;
        println!("{}\n  {}", show(start), solve(start)?);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The fewest moves, found with no engine.
    fn fewest_moves(start: Board) -> usize {
        let (mut layer, mut seen, mut moves) = (vec![start], HashSet::from([start]), 0);
        while !layer.contains(&SOLVED) {
            let next = layer.iter().flat_map(|&board| {
                let gap = board.iter().position(|&tile| tile == 0).unwrap();
                let beside =
                    (0..9_usize).filter(move |at| (at / 3).abs_diff(gap / 3) + (at % 3).abs_diff(gap % 3) == 1);
                beside.map(move |at| {
                    let mut board = board;
                    board.swap(at, gap);
                    board
                })
            });
            (layer, moves) = (next.filter(|&board| seen.insert(board)).collect(), moves + 1);
        }
        moves
    }

    #[test]
    fn boards_are_solved_in_the_fewest_moves() -> Result<(), Box<dyn Error>> {
        for text in ["8134_2765", "_13425786", "4125_8763", "8672543_1", "12345678_"] {
            let start = parse(text)?;
            let (expected, answer) =
                (format!("{} moves to 1 2 3 / 4 5 6 / 7 8 _:", fewest_moves(start)), solve(start)?);
            assert!(answer.starts_with(&expected), "{text}: {answer}, not {expected}");
        }
        Ok(())
    }

    #[test]
    fn unsolvable_and_malformed_boards_are_reported() -> Result<(), Box<dyn Error>> {
        assert!(solve(parse("12345687_")?)?.starts_with("unsolvable"));
        for text in ["", "12345678", "11345678_", "123456789", "12345678__"] {
            assert!(parse(text).is_err(), "{text}");
        }
        Ok(())
    }
}
