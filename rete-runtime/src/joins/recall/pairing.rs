//! Pairs the matches that have just come with the memos of a recall.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{is_as_it_was, marks::Name};
use crate::{
    joins::{
        Joins,
        store::{RowId, State},
    },
    matcher::{Fate, Memo, Recall},
    program::word::{ABSENT, ANY},
};

/// Has each match that is as it was when it fired count as fired. Gives the memos that no match has.
pub(super) fn pair<'a>(joins: &mut Joins, recall: &'a Recall, arrivals: &[RowId]) -> Vec<&'a Memo> {
    let (mut memos, mut arrivals) = (Vec::from_iter(&recall.memos), arrivals.to_vec());
    pair_by(joins, recall, false, &mut memos, &mut arrivals);
    if recall.is_shuffled {
        pair_by(joins, recall, true, &mut memos, &mut arrivals);
    }
    memos
}

/// The words of a name outside some gaps, and the number of those gaps. A guess takes the words in any order.
fn key(name: &[u64], (number, gaps): (usize, &Vec<bool>), is_guess: bool) -> (usize, Name) {
    let mut words: Name =
        name.iter().zip(gaps).filter(|&(&word, &is_gap)| !is_gap && word != ABSENT).map(|(&word, _)| word).collect();
    if is_guess {
        words.sort_unstable();
    }
    (if is_guess { 0 } else { number }, words)
}

/// Leaves the memos and matches that it does not pair. A guess is for an edit that may have exchanged patterns.
fn pair_by(joins: &mut Joins, recall: &Recall, is_guess: bool, memos: &mut Vec<&Memo>, arrivals: &mut Vec<RowId>) {
    let (mut all_gaps, mut table) = (Vec::<Vec<bool>>::new(), HashMap::<_, SmallVec<[usize; 1]>>::new());
    for (index, Memo { name, .. }) in memos.iter().enumerate() {
        let gaps = || name.iter().map(|&word| word == ANY);
        let number = all_gaps.iter().take_while(|known| !known.iter().copied().eq(gaps())).count();
        all_gaps.extend((number == all_gaps.len()).then(|| gaps().collect()));
        table.entry(key(name, (number, &all_gaps[number]), is_guess)).or_default().push(index);
    }
    let mut is_used = vec![false; memos.len()];
    arrivals.retain(|&id| {
        let (mut has_memo, mut has_fired) = (false, false);
        for &index in all_gaps
            .iter()
            .enumerate()
            .filter_map(|gaps| table.get(&key(joins.rows.births(id), gaps, is_guess)))
            .flatten()
        {
            let Memo { name, fate } = memos[index];
            let is_same = is_as_it_was(joins, id, name, recall.since, recall.cause);
            // A guess is good for one match, unless the rule has gained a pattern that makes several of it.
            if !is_guess || is_same && !has_memo && (!is_used[index] || name.contains(&ANY)) {
                (has_memo, is_used[index]) = (true, true);
                has_fired |= is_same && *fate == Fate::Fired;
            }
        }
        if has_fired {
            joins.rows[id].state = State::Fired;
        }
        !has_memo
    });
    let mut is_used = is_used.into_iter();
    memos.retain(|_| is_used.next() == Some(false));
}
