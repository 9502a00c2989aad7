//! Use all eight rotations and reflections of the board to search about an eighth of the
//! placements.
//!
//! Each edge of the board holds one queen, which has a gap to either end of that edge: eight gaps
//! in all. The eight symmetries bring each of them in turn to the left of the top queen. So it is
//! enough to search the placements where that gap is the smallest, which keeps the other edge
//! queens away from the corners and prunes the search. Each one found stands for 8 placements, or,
//! when k gaps tie for smallest and so k of its images are found, for 8 / k.
//!
//! Cost: 1.1 million partial placements for N = 13. That is about half of `mirror`'s and not a
//! quarter, since many branches are cut only near the bottom of the board.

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

/// A search for the placements that keep to some squares of the board.
struct Search {
    n: usize,
    /// The squares of each row that may hold a queen.
    allowed: [u32; MAX_N],
    /// The columns that must be taken on reaching each row, since they are not allowed from there
    /// on.
    due: [u32; MAX_N],
    /// Each row's queen, as one bit.
    queens: [u32; MAX_N],
}

impl Search {
    fn new(n: usize) -> Self {
        Self {
            n,
            allowed: [(1 << n) - 1; MAX_N],
            due: [0; MAX_N],
            queens: [0; MAX_N],
        }
    }

    /// Shows `visit` the placements in ascending order, for as long as it returns true.
    fn run(mut self, mut visit: impl FnMut(&[u32]) -> bool) {
        self.fill(0, Attacks::default(), &mut visit);
    }

    fn fill(
        &mut self,
        row: usize,
        attacks: Attacks,
        visit: &mut impl FnMut(&[u32]) -> bool,
    ) -> bool {
        if row == self.n {
            return visit(&self.queens[..self.n]);
        }
        if self.due[row] & !attacks.columns != 0 {
            return true;
        }
        let mut free = self.allowed[row] & !attacks.squares();
        while free != 0 {
            let queen = free & free.wrapping_neg(); // the lowest set bit
            free ^= queen;
            self.queens[row] = queen;
            if !self.fill(row + 1, attacks.below(queen), visit) {
                return false;
            }
        }
        true
    }
}

/// The number of placements whose smallest gap is `gap`: at least 1, and short of the middle,
/// where the top and bottom queens would share a column.
fn count_with_gap(n: usize, gap: usize) -> u32 {
    let far = n - 1 - gap;
    let sides = 1 | (1 << (n - 1));
    let mut search = Search::new(n);
    for row in (0..gap).chain(far + 1..n) {
        search.allowed[row] &= !sides;
    }
    search.due[far + 1] = sides;
    search.allowed[0] = 1 << gap;
    search.allowed[n - 1] = (gap..=far).map(|column| 1 << column).sum();

    // Up to four gaps tie, and counting in twelfths keeps 8 / k whole.
    let mut twelfths = 0;
    search.run(|queens| {
        let ties = 1
            + u32::from(queens[gap] & sides != 0)
            + u32::from(queens[far] & sides != 0)
            + u32::from(queens[n - 1] == 1 << gap || queens[n - 1] == 1 << far);
        twelfths += 12 * 8 / ties;
        true
    });
    twelfths / 12
}

/// The number of placements with a queen in a corner.
///
/// Two of the eight images have it at the top left, and a flip over the diagonal swaps them. It
/// also swaps the column of row 1's queen with the row of column 1's queen. Those two always
/// differ, or the queens would share a diagonal, so only the image where the row is the larger is
/// searched.
fn count_with_corner(n: usize) -> u32 {
    let mut total = 0;
    for column in 2..n {
        let mut search = Search::new(n);
        search.allowed[0] = 1 << 0;
        search.allowed[1] = 1 << column;
        for row in 2..=column {
            search.allowed[row] &= !(1 << 1);
        }
        search.run(|_| {
            total += 8;
            true
        });
    }
    total
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let n = input.trim().parse().unwrap();

    let mut shown = 0;
    Search::new(n).run(|queens| {
        print_placement(queens);
        shown += 1;
        shown < SHOWN
    });

    let without_corner: u32 = (1..n / 2).map(|gap| count_with_gap(n, gap)).sum();
    println!("{}", count_with_corner(n) + without_corner);
}

fn print_placement(queens: &[u32]) {
    let column = |queen: &u32| (queen.trailing_zeros() + 1).to_string();
    let columns: Vec<String> = queens.iter().map(column).collect();
    println!("{}", columns.join(" "));
}
