//! Primes and common divisors.

/// No composite of 64 bits passes the Miller-Rabin test to all of these bases.
const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
/// Below this number, the first four bases are enough.
const FIRST_TO_PASS_FOUR: u64 = 3_215_031_751;

pub fn is_prime(number: u64) -> bool {
    if let Some(&divisor) = BASES.iter().find(|&&base| number.is_multiple_of(base)) {
        return number == divisor;
    } else if number == 1 {
        return false;
    }
    let times = |left: u64, right: u64| match left.checked_mul(right) {
        Some(product) => product % number,
        None => (u128::from(left) * u128::from(right) % u128::from(number)) as u64,
    };
    let twos = (number - 1).trailing_zeros();
    let passes = |&base: &u64| {
        let (mut power, mut square, mut exponent) = (1, base, (number - 1) >> twos);
        while exponent > 0 {
            if exponent % 2 == 1 {
                power = times(power, square);
            }
            (square, exponent) = (times(square, square), exponent / 2);
        }
        let squares = std::iter::successors(Some(power), |&last| Some(times(last, last)));
        power == 1
            || squares
                .take(twos as usize)
                .any(|square| square == number - 1)
    };
    let needed = if number < FIRST_TO_PASS_FOUR {
        4
    } else {
        BASES.len()
    };
    BASES[..needed].iter().all(passes)
}

pub fn gcd(mut left: i128, mut right: i128) -> i128 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

#[test]
fn primes_agree_with_trial_division() {
    for number in (0..3000).chain(FIRST_TO_PASS_FOUR - 50..FIRST_TO_PASS_FOUR + 50) {
        let has_divisor = (2..=number.isqrt()).any(|divisor| number.is_multiple_of(divisor));
        assert_eq!(is_prime(number), number > 1 && !has_divisor, "{number}");
    }
    assert!(is_prime(u64::MAX - 58) && !is_prime(3_825_123_056_546_413_051));
}
