//! No search: solve nine linear equations modulo 4.
//!
//! The unknowns are how often each move is made. Each dial gives one equation: the counts of the
//! moves that turn it must add up to the quarter turns it lacks. The matrix of this system has an
//! odd determinant, so it is invertible modulo 4. Every state thus has exactly one solution with
//! counts from 0 to 3, and Gauss-Jordan elimination finds it.
//!
//! Cost: about 9^3 operations on 90 bytes, whatever the state.

use std::{array, io};

/// The dials that each move turns. Dials are lettered A to I, row by row.
const MOVES: [&str; 9] = [
    "ABDE", "ABC", "BCEF", "ADG", "BDEFH", "CFI", "DEGH", "GHI", "EFHI",
];

/// A coefficient for each move, then the right-hand side.
type Equation = [u8; 10];

fn main() {
    let dials = read_dials();
    let equations = array::from_fn(|dial| equation(dial, dials[dial]));
    print_moves(solve(equations));
}

fn equation(dial: usize, position: u8) -> Equation {
    let letter = char::from(b'A' + dial as u8);
    array::from_fn(|column| match MOVES.get(column) {
        Some(letters) => u8::from(letters.contains(letter)),
        None => (4 - position) % 4,
    })
}

fn solve(mut equations: [Equation; 9]) -> [u8; 9] {
    for unknown in 0..9 {
        // Only odd numbers have an inverse modulo 4, and each is its own: 3 * 3 = 9 = 1.
        let odd_row = (unknown..9)
            .find(|&row| equations[row][unknown] % 2 == 1)
            .expect("the matrix is invertible");
        equations.swap(unknown, odd_row);
        let inverse = equations[unknown][unknown];
        let pivot = equations[unknown].map(|term| term * inverse % 4);

        // Cancel this unknown everywhere but in the pivot, where its coefficient is now 1.
        for equation in &mut equations {
            let factor = 4 - equation[unknown];
            *equation = array::from_fn(|column| (equation[column] + factor * pivot[column]) % 4);
        }
        equations[unknown] = pivot;
    }
    equations.map(|[.., count]| count)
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
