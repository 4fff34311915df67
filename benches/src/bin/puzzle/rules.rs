//! The techniques, by rank. Each notes what to strike out, and a later phase does so.

use rete_runtime::rules;

use super::facts::Kind::{Apart, Double, Even, Gap, Least, Less, Most, Next, Odd, Parity, Product, Sum};
use super::facts::Step::{Eliminate, Expand, Report, Search};
use super::facts::{Cell, Clue, Digit, Maybe, Phase, Strike};

rules! {
    #[strategy(depth, recency)]
    pub struct Solver { pub checksum: u64 }

    rule expand_blank {
        Phase { is: Expand },
        Cell { id, row, column, block, given: 0 },
        Digit { value },
        => insert!(Maybe { id, row, column, block, value })
    }

    rule expand_given {
        Phase { is: Expand },
        Cell { id, row, column, block, given, given: != 0 },
        => insert!(Maybe { id, row, column, block, value: given })
    }

    #[salience(-10)]
    rule begin_search {
        phase @ Phase { is: Expand },
        => modify!(phase { is: Search })
    }

    #[salience(-10)]
    rule begin_elimination {
        phase @ Phase { is: Search },
        exists Strike { .. },
        => modify!(phase { is: Eliminate })
    }

    #[salience(-10)]
    #[repeat]
    rule try_harder {
        phase @ Phase { is: Search, rank, rank: < 7 },
        not Strike { .. },
        => modify!(phase { rank: rank + 1 })
    }

    #[salience(-10)]
    rule give_up {
        phase @ Phase { is: Search, rank: 7 },
        not Strike { .. },
        => modify!(phase { is: Report })
    }

    rule eliminate {
        Phase { is: Eliminate, rank },
        strike @ Strike { id, value },
        maybe @ Maybe { id: id, value },
        => {
            retract!(strike);
            retract!(maybe);
            self.note(rank, id, value);
        }
    }

    #[salience(-10)]
    rule search_again {
        phase @ Phase { is: Eliminate },
        not Strike { .. },
        => modify!(phase { is: Search, rank: 1 })
    }

    rule naked_single_in_row {
        Phase { is: Search, rank: 1 },
        Maybe { id: only, row, value },
        not Maybe { id: only, value: != value },
        Maybe { id, id: != only, row, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule naked_single_in_column {
        Phase { is: Search, rank: 1 },
        Maybe { id: only, column, value },
        not Maybe { id: only, value: != value },
        Maybe { id, id: != only, column, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule naked_single_in_block {
        Phase { is: Search, rank: 1 },
        Maybe { id: only, block, value },
        not Maybe { id: only, value: != value },
        Maybe { id, id: != only, block, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule naked_single_in_clue {
        Phase { is: Search, rank: 1 },
        Clue { a: only, b: id },
        Maybe { id: only, value },
        not Maybe { id: only, value: != value },
        Maybe { id, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule at_most {
        Phase { is: Search, rank: 2 },
        Clue { kind: Most, a: id, number },
        Maybe { id, value, value: > number },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule at_least {
        Phase { is: Search, rank: 2 },
        Clue { kind: Least, a: id, number },
        Maybe { id, value, value: < number },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule odd {
        Phase { is: Search, rank: 2 },
        Clue { kind: Odd, a: id },
        Maybe { id, value },
        if value.is_multiple_of(2),
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule even {
        Phase { is: Search, rank: 2 },
        Clue { kind: Even, a: id },
        Maybe { id, value },
        if value % 2 == 1,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule less_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Less, a: id, b },
        Maybe { id, value },
        not Maybe { id: b, value: > value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule less_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Less, a, b: id },
        Maybe { id, value },
        not Maybe { id: a, value: < value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule next_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Next, a: id, b },
        Maybe { id, value },
        not Maybe { id: b, value: == value + 1 },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule next_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Next, a, b: id },
        Maybe { id, value },
        not Maybe { id: a, value: other } if other + 1 == value,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule double_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Double, a: id, b },
        Maybe { id, value },
        not Maybe { id: b, value: == value * 2 },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule double_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Double, a, b: id },
        Maybe { id, value },
        not Maybe { id: a, value: other } if other * 2 == value,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule sum_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Sum, a: id, b, number },
        Maybe { id, value },
        not Maybe { id: b, value: other } if other + value == number,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule sum_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Sum, a, b: id, number },
        Maybe { id, value },
        not Maybe { id: a, value: other } if other + value == number,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule product_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Product, a: id, b, number },
        Maybe { id, value },
        not Maybe { id: b, value: other } if other * value == number,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule product_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Product, a, b: id, number },
        Maybe { id, value },
        not Maybe { id: a, value: other } if other * value == number,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule gap_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Gap, a: id, b, number },
        Maybe { id, value },
        not Maybe { id: b, value: == value + number },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule gap_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Gap, a, b: id, number },
        Maybe { id, value },
        not Maybe { id: a, value: other } if other + number == value,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule apart_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Apart, a: id, b, number },
        Maybe { id, value },
        not Maybe { id: b, value: other } if other >= value + number || value >= other + number,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule apart_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Apart, a, b: id, number },
        Maybe { id, value },
        not Maybe { id: a, value: other } if other >= value + number || value >= other + number,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule parity_first {
        Phase { is: Search, rank: 2 },
        Clue { kind: Parity, a: id, b },
        Maybe { id, value },
        not Maybe { id: b, value: other } if other % 2 == value % 2,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule parity_second {
        Phase { is: Search, rank: 2 },
        Clue { kind: Parity, a, b: id },
        Maybe { id, value },
        not Maybe { id: a, value: other } if other % 2 == value % 2,
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule hidden_single_in_row {
        Phase { is: Search, rank: 3 },
        Maybe { id, row, value: only },
        not Maybe { id: != id, row, value: only },
        Maybe { id, value, value: != only },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule hidden_single_in_column {
        Phase { is: Search, rank: 3 },
        Maybe { id, column, value: only },
        not Maybe { id: != id, column, value: only },
        Maybe { id, value, value: != only },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule hidden_single_in_block {
        Phase { is: Search, rank: 3 },
        Maybe { id, block, value: only },
        not Maybe { id: != id, block, value: only },
        Maybe { id, value, value: != only },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule block_claims_row {
        Phase { is: Search, rank: 4 },
        Maybe { block, row, value },
        not Maybe { block, row: != row, value },
        Maybe { id, block: != block, row, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule block_claims_column {
        Phase { is: Search, rank: 4 },
        Maybe { block, column, value },
        not Maybe { block, column: != column, value },
        Maybe { id, block: != block, column, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule row_claims_block {
        Phase { is: Search, rank: 4 },
        Maybe { row, block, value },
        not Maybe { row, block: != block, value },
        Maybe { id, row: != row, block, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule column_claims_block {
        Phase { is: Search, rank: 4 },
        Maybe { column, block, value },
        not Maybe { column, block: != block, value },
        Maybe { id, column: != column, block, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule naked_pair_in_row {
        Phase { is: Search, rank: 5 },
        Maybe { id: a, row, value },
        Maybe { id: a, value: other, value: != value },
        not Maybe { id: a, value: != value, value: != other },
        Maybe { id: b, id: > a, row, value },
        not Maybe { id: b, value: != value, value: != other },
        Maybe { id, id: != a, id: != b, row, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule naked_pair_in_column {
        Phase { is: Search, rank: 5 },
        Maybe { id: a, column, value },
        Maybe { id: a, value: other, value: != value },
        not Maybe { id: a, value: != value, value: != other },
        Maybe { id: b, id: > a, column, value },
        not Maybe { id: b, value: != value, value: != other },
        Maybe { id, id: != a, id: != b, column, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule naked_pair_in_block {
        Phase { is: Search, rank: 5 },
        Maybe { id: a, block, value },
        Maybe { id: a, value: other, value: != value },
        not Maybe { id: a, value: != value, value: != other },
        Maybe { id: b, id: > a, block, value },
        not Maybe { id: b, value: != value, value: != other },
        Maybe { id, id: != a, id: != b, block, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule hidden_pair_in_row {
        Phase { is: Search, rank: 6 },
        Maybe { id, row, value: x },
        Maybe { id: b, id: != id, row, value: x },
        not Maybe { id: != id, id: != b, row, value: x },
        Maybe { id, value: y, value: > x },
        not Maybe { id: != id, id: != b, row, value: y },
        Maybe { id, value, value: != x, value: != y },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule hidden_pair_in_column {
        Phase { is: Search, rank: 6 },
        Maybe { id, column, value: x },
        Maybe { id: b, id: != id, column, value: x },
        not Maybe { id: != id, id: != b, column, value: x },
        Maybe { id, value: y, value: > x },
        not Maybe { id: != id, id: != b, column, value: y },
        Maybe { id, value, value: != x, value: != y },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule hidden_pair_in_block {
        Phase { is: Search, rank: 6 },
        Maybe { id, block, value: x },
        Maybe { id: b, id: != id, block, value: x },
        not Maybe { id: != id, id: != b, block, value: x },
        Maybe { id, value: y, value: > x },
        not Maybe { id: != id, id: != b, block, value: y },
        Maybe { id, value, value: != x, value: != y },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule x_wing_of_rows {
        Phase { is: Search, rank: 7 },
        Maybe { row: p, column: x, value },
        Maybe { row: p, column: y, column: != x, value },
        not Maybe { row: p, column: != x, column: != y, value },
        Maybe { row: q, row: > p, column: x, value },
        not Maybe { row: q, column: != x, column: != y, value },
        Maybe { id, row: != p, row: != q, column: x, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule x_wing_of_columns {
        Phase { is: Search, rank: 7 },
        Maybe { column: p, row: x, value },
        Maybe { column: p, row: y, row: != x, value },
        not Maybe { column: p, row: != x, row: != y, value },
        Maybe { column: q, column: > p, row: x, value },
        not Maybe { column: q, row: != x, row: != y, value },
        Maybe { id, column: != p, column: != q, row: x, value },
        not Strike { id, value },
        => insert!(Strike { id, value })
    }

    rule report_solved {
        Phase { is: Report },
        Maybe { id, value },
        not Maybe { id, value: != value },
        => self.note(11, id, value)
    }

    rule report_open {
        Phase { is: Report },
        Maybe { id, value },
        exists Maybe { id, value: > value },
        => self.note(13, id, value)
    }

    rule report_empty {
        Phase { is: Report },
        Cell { id },
        not Maybe { id },
        => self.note(17, id, 0)
    }

    rule report_unused_clue {
        Phase { is: Report },
        Clue { a, b },
        Cell { id: a, given: != 0 },
        Cell { id: b, given: != 0 },
        => self.note(19, a, b)
    }
}

impl Solver {
    fn note(&mut self, kind: u32, a: u32, b: u32) {
        self.checksum += u64::from(kind * (a + 1) * (b + 7));
    }
}
