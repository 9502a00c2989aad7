//! The search of `bitmask` on half of the first row, doubled.
//!
//! A mirror pairs each placement that starts in the left half with one that starts in the right.
//! Two things need care. For odd N the middle column is its own mirror image, so it is not doubled.
//! And for N = 6 the left half holds only two of the three placements to print.
//!
//! Cost: about half that of `bitmask`: 2.5 million partial placements for N = 13.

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
    /// The number of placements whose first queen is in `column`.
    fn count_starting_at(&mut self, column: usize) -> u32 {
        let queen = 1 << column;
        self.queens[0] = queen;
        self.count(1, Attacks::default().below(queen))
    }

    /// The number of ways to fill the board from `row` down.
    fn count(&mut self, row: usize, attacks: Attacks) -> u32 {
        if row == self.n {
            if self.first.len() < SHOWN {
                self.first.push(self.queens[..self.n].to_vec());
            }
            return 1;
        }
        let mut total = 0;
        let mut free = ((1 << self.n) - 1) & !attacks.squares();
        while free != 0 {
            let queen = free & free.wrapping_neg(); // the lowest set bit
            free ^= queen;
            self.queens[row] = queen;
            total += self.count(row + 1, attacks.below(queen));
        }
        total
    }
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let n = input.trim().parse().unwrap();
    let mut search = Search {
        n,
        ..Search::default()
    };

    let mut total = 0;
    for column in 0..n / 2 {
        total += 2 * search.count_starting_at(column);
    }
    if n % 2 == 1 {
        total += search.count_starting_at(n / 2);
    }

    // A mirror reverses the order: the right half begins with the image of the left half's last.
    let mut first = search.first;
    if first.len() < SHOWN {
        let mirror = |queen: &u32| queen.reverse_bits() >> (32 - n);
        first.push(first.last().unwrap().iter().map(mirror).collect());
    }

    for queens in &first {
        print_placement(queens);
    }
    println!("{total}");
}

fn print_placement(queens: &[u32]) {
    let column = |queen: &u32| (queen.trailing_zeros() + 1).to_string();
    let columns: Vec<String> = queens.iter().map(column).collect();
    println!("{}", columns.join(" "));
}
