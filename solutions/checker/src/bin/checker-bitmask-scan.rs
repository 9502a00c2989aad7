//! The backtracking of `markers`, with the attacked squares kept in three integers.
//!
//! The state is passed by value, so there is nothing to undo, and a square takes one test. But the
//! loop still asks about every column, and most are attacked. Bits alone leave that work in place;
//! `bitmask` removes it.
//!
//! Cost: N = 13 has 4.7 million partial placements, and each tests all 13 squares of the next row.

use std::io;

const MAX_N: usize = 13;
const SHOWN: usize = 3;

/// The squares of one row that the queens above it attack. Bit 0 is the leftmost column.
#[derive(Clone, Copy, Default)]
struct Attacks {
    columns: u32,
    down_left: u32,
    down_right: u32,
}

impl Attacks {
    fn squares(self) -> u32 {
        self.columns | self.down_left | self.down_right
    }

    /// The attacks on the next row once `queen` is placed in this one: diagonals move one square.
    fn below(self, queen: u32) -> Self {
        Self {
            columns: self.columns | queen,
            down_left: (self.down_left | queen) >> 1,
            down_right: (self.down_right | queen) << 1,
        }
    }
}

#[derive(Default)]
struct Search {
    n: usize,
    /// Each row's queen, as one bit.
    queens: [u32; MAX_N],
    first: Vec<Vec<u32>>,
}

impl Search {
    /// The number of ways to fill the board from `row` down.
    fn count(&mut self, row: usize, attacks: Attacks) -> u32 {
        if row == self.n {
            if self.first.len() < SHOWN {
                self.first.push(self.queens[..self.n].to_vec());
            }
            return 1;
        }
        let mut total = 0;
        for column in 0..self.n {
            let queen = 1 << column;
            if attacks.squares() & queen == 0 {
                self.queens[row] = queen;
                total += self.count(row + 1, attacks.below(queen));
            }
        }
        total
    }
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut search = Search {
        n: input.trim().parse().unwrap(),
        ..Search::default()
    };
    let total = search.count(0, Attacks::default());

    for queens in &search.first {
        print_placement(queens);
    }
    println!("{total}");
}

fn print_placement(queens: &[u32]) {
    let column = |queen: &u32| (queen.trailing_zeros() + 1).to_string();
    let columns: Vec<String> = queens.iter().map(column).collect();
    println!("{}", columns.join(" "));
}
