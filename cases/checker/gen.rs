//! `gen SEED SIZE` prints an input for checker: one of the SIZE smallest boards, from 6 to 13.
//!
//! Each step in N makes the search about five times longer, so small boards are favoured:
//! N = 13 comes up once in 64 seeds.

use std::{env, process};

const MIN_N: usize = 6;
const MAX_N: usize = 13;

fn main() {
    let Some((seed, size)) = arguments() else {
        eprintln!("usage: gen SEED SIZE, with SEED from 0 to 2^64 - 1 and SIZE from 1 to 1000");
        process::exit(2);
    };

    let boards = size.min(MAX_N - MIN_N + 1);
    // Multiplying by 2^64 over the golden ratio spreads consecutive seeds evenly over the high
    // bits.
    let random = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let draw = |byte: u8| usize::from(byte) * boards / 256;
    let [first, second, ..] = random.to_be_bytes();
    println!("{}", MIN_N + draw(first).min(draw(second)));
}

fn arguments() -> Option<(u64, usize)> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [seed, size] = &arguments[..] else {
        return None;
    };
    let size = size.parse().ok().filter(|size| (1..=1000).contains(size))?;
    Some((seed.parse().ok()?, size))
}
