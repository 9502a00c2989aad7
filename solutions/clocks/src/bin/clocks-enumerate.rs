//! Try every combination of moves.
//!
//! The order of moves does not matter, and four of the same move cancel out. So an answer is just
//! a count from 0 to 3 for each of the nine moves. Exactly one combination solves each state
//! (`linear` shows why), so the first that works is also the shortest.
//!
//! Cost: at most 4^9 = 262,144 combinations, and next to no memory.

use std::{array, io};

/// The dials that each move turns. Dials are lettered A to I, row by row.
const MOVES: [&str; 9] = [
    "ABDE", "ABC", "BCEF", "ADG", "BDEFH", "CFI", "DEGH", "GHI", "EFHI",
];

fn main() {
    let start = read_dials();
    let counts = (0..4_u32.pow(9))
        .map(base_4_digits)
        .find(|&counts| solves(start, counts))
        .expect("every state has a solution");
    print_moves(counts);
}

fn base_4_digits(number: u32) -> [u8; 9] {
    array::from_fn(|place| ((number >> (2 * place)) % 4) as u8)
}

fn solves(mut dials: [u8; 9], counts: [u8; 9]) -> bool {
    for (letters, count) in MOVES.into_iter().zip(counts) {
        for letter in letters.bytes() {
            dials[usize::from(letter - b'A')] += count;
        }
    }
    dials.iter().all(|dial| dial % 4 == 0)
}

/// Each dial as quarter turns past 12.
fn read_dials() -> [u8; 9] {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut hours = input.split_whitespace();
    array::from_fn(|_| hours.next().unwrap().parse::<u8>().unwrap() / 3 % 4)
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
