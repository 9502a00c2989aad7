//! The search of `bfs-bitmask`, with a visited table an eighth of the size.
//!
//! Each dial gets 3 bits: two for its position and one to catch the carry. A move is then one add
//! and one mask, and a state is its own index into the visited table. That table answers only yes
//! or no, so one bit for each of the 57 million values is enough.
//!
//! Cost: up to 4^9 states times 9 very cheap moves, and a 6.9 MB table, of which only the pages
//! that the search touches become resident.

use std::collections::VecDeque;
use std::io;

/// What each move adds. An octal digit is 3 bits, so each digit is a dial and each group a row.
const MOVES: [u32; 9] = [
    0o110_110_000,
    0o111_000_000,
    0o011_011_000,
    0o100_100_100,
    0o010_111_010,
    0o001_001_001,
    0o000_110_110,
    0o000_000_111,
    0o000_011_011,
];

/// Clears every dial's carry bit, which wraps 4 round to 0. It is also the largest state: 57521883.
const MASK: u32 = 0o333_333_333;

const SOLVED: u32 = 0;

/// A set of states, at one bit for each possible value.
struct Visited {
    words: Vec<u64>,
}

impl Visited {
    fn new() -> Self {
        let words = vec![0; MASK as usize / 64 + 1];
        Self { words }
    }

    /// Whether the state is new.
    fn insert(&mut self, state: u32) -> bool {
        let word = &mut self.words[state as usize / 64];
        let bit = 1 << (state % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}

fn main() {
    print_moves(search(read_state()));
}

/// How often to make each move. Their order does not matter, so counts stand in for the path.
fn search(start: u32) -> [u8; 9] {
    let mut visited = Visited::new();
    visited.insert(start);
    let mut queue = VecDeque::from([(start, [0; 9])]);

    while let Some((state, counts)) = queue.pop_front() {
        if state == SOLVED {
            return counts;
        }
        for (index, step) in MOVES.into_iter().enumerate() {
            let next = (state + step) & MASK;
            if visited.insert(next) {
                let mut counts = counts;
                counts[index] += 1;
                queue.push_back((next, counts));
            }
        }
    }
    unreachable!("every state has a solution")
}

/// Packs the dials, as quarter turns past 12, into 3 bits each.
fn read_state() -> u32 {
    let input = io::read_to_string(io::stdin()).unwrap();
    input
        .split_whitespace()
        .map(|hour| hour.parse::<u32>().unwrap() / 3 % 4)
        .fold(0, |state, dial| (state << 3) | dial)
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
