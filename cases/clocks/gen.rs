//! `gen SEED SIZE` prints an input for clocks with at most SIZE dials off 12.
//!
//! With a SIZE of 9 or more, any 4^9 consecutive seeds give each of the 4^9 states exactly once.
//! A smaller SIZE gives the same seed's state with some dials put back to 12.

use std::{array, env, process};

const STATES: u64 = 4_u64.pow(9);

fn main() {
    let Some((seed, size)) = arguments() else {
        eprintln!("usage: gen SEED SIZE, with SEED from 0 to 2^64 - 1 and SIZE from 1 to 1000");
        process::exit(2);
    };

    let state = scatter(seed % STATES);
    let mut hours: [u64; 9] = array::from_fn(|dial| 12 - 3 * ((state >> (2 * dial)) % 4));

    let mut kept: Vec<usize> = (0..9).collect();
    let mut choices = scatter(state) as usize;
    for remaining in (size + 1..=9).rev() {
        hours[kept.swap_remove(choices % remaining)] = 12;
        choices /= remaining;
    }

    for row in hours.chunks(3) {
        println!("{} {} {}", row[0], row[1], row[2]);
    }
}

/// A permutation of 0..STATES that sends neighbours far apart. Each step can be undone: an odd
/// factor has an inverse modulo a power of two, and the xor leaves the high half as it was.
fn scatter(mut number: u64) -> u64 {
    for odd_factor in [162_013, 108_587, 191_903] {
        number = (number + 1) * odd_factor % STATES;
        number ^= number >> 9;
    }
    number
}

fn arguments() -> Option<(u64, usize)> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [seed, size] = &arguments[..] else {
        return None;
    };
    let size = size.parse().ok().filter(|size| (1..=1000).contains(size))?;
    Some((seed.parse().ok()?, size))
}
