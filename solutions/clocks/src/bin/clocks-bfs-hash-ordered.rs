//! The search of `bfs-hash`, making moves only in ascending order.
//!
//! Moves commute, so every path has a sorted twin that ends in the same state. After move 7 it is
//! therefore enough to try 7, 8 and 9. Every state is still reached, and just as early, but most of
//! the steps that lead to a visited state are never taken.
//!
//! Cost: up to 4^9 states times 1.3 moves on average in place of 9, in the same memory.

use std::collections::VecDeque;
use std::{array, io};

/// The dials that each move turns. Dials are lettered A to I, row by row.
const MOVES: [&str; 9] = [
    "ABDE", "ABC", "BCEF", "ADG", "BDEFH", "CFI", "DEGH", "GHI", "EFHI",
];

/// Each dial as quarter turns past 12.
#[derive(Clone, Copy, PartialEq)]
struct Clocks {
    dials: [u8; 9],
}

impl Clocks {
    const SOLVED: Self = Self { dials: [0; 9] };

    fn parse(input: &str) -> Self {
        let mut hours = input.split_whitespace();
        let dials = array::from_fn(|_| hours.next().unwrap().parse::<u8>().unwrap() / 3 % 4);
        Self { dials }
    }

    /// The dials as the digits of a base-4 number, so no two states collide.
    fn hash(self) -> usize {
        let digits = self.dials.into_iter().map(usize::from);
        digits.fold(0, |hash, digit| hash * 4 + digit)
    }

    fn after_move(mut self, index: usize) -> Self {
        for letter in MOVES[index].bytes() {
            let dial = &mut self.dials[usize::from(letter - b'A')];
            *dial = (*dial + 1) % 4;
        }
        self
    }
}

fn main() {
    let start = Clocks::parse(&io::read_to_string(io::stdin()).unwrap());
    print_moves(search(start));
}

/// How often to make each move. Their order does not matter, so counts stand in for the path.
fn search(start: Clocks) -> [u8; 9] {
    let mut visited = vec![false; 4_usize.pow(9)];
    visited[start.hash()] = true;
    let mut queue = VecDeque::from([(start, [0; 9])]);

    while let Some((clocks, counts)) = queue.pop_front() {
        if clocks == Clocks::SOLVED {
            return counts;
        }
        let last_move = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
        for index in last_move..MOVES.len() {
            let next = clocks.after_move(index);
            if !visited[next.hash()] {
                visited[next.hash()] = true;
                let mut counts = counts;
                counts[index] += 1;
                queue.push_back((next, counts));
            }
        }
    }
    unreachable!("every state has a solution")
}

fn print_moves(counts: [u8; 9]) {
    let mut moves = Vec::new();
    for (index, count) in counts.into_iter().enumerate() {
        for _ in 0..count {
            moves.push((index + 1).to_string());
        }
    }
    println!("{}", moves.join(" "));
}
