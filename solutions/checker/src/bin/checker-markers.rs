/*
ID: your_id
LANG: RUST
TASK: checker
*/

//! Backtracking, with boolean arrays that mark the columns and diagonals under attack.
//!
//! Queens are placed row by row and from left to right, so placements turn up in the order in which
//! they must be printed. `row + column` is constant along a diagonal that runs down to the left,
//! and `row - column` along one that runs down to the right, so a square takes three look-ups.
//!
//! Cost: N = 13 has 4.7 million partial placements, and each tests all 13 squares of the next row.

use std::fs;

const MAX_N: usize = 13;
const SHOWN: usize = 3;

#[derive(Default)]
struct Search {
    n: usize,
    /// The column of each row's queen.
    queens: [usize; MAX_N],
    columns: [bool; MAX_N],
    down_left: [bool; 2 * MAX_N],
    down_right: [bool; 2 * MAX_N],
    first: Vec<Vec<usize>>,
}

impl Search {
    /// The number of ways to fill the board from `row` down.
    fn count(&mut self, row: usize) -> u32 {
        if row == self.n {
            if self.first.len() < SHOWN {
                self.first.push(self.queens[..self.n].to_vec());
            }
            return 1;
        }
        let mut total = 0;
        for column in 0..self.n {
            if !self.is_attacked(row, column) {
                self.queens[row] = column;
                self.mark(row, column, true);
                total += self.count(row + 1);
                self.mark(row, column, false);
            }
        }
        total
    }

    fn is_attacked(&self, row: usize, column: usize) -> bool {
        self.columns[column]
            || self.down_left[row + column]
            || self.down_right[MAX_N + row - column]
    }

    fn mark(&mut self, row: usize, column: usize, attacked: bool) {
        self.columns[column] = attacked;
        self.down_left[row + column] = attacked;
        self.down_right[MAX_N + row - column] = attacked;
    }
}

fn main() {
    let input = fs::read_to_string("checker.in").unwrap();
    let mut search = Search {
        n: input.trim().parse().unwrap(),
        ..Search::default()
    };
    let total = search.count(0);

    let mut lines: Vec<String> = search
        .first
        .iter()
        .map(|queens| format_placement(queens))
        .collect();
    lines.push(total.to_string());
    fs::write("checker.out", lines.join("\n") + "\n").unwrap();
}

fn format_placement(queens: &[usize]) -> String {
    let columns: Vec<String> = queens
        .iter()
        .map(|column| (column + 1).to_string())
        .collect();
    columns.join(" ")
}
