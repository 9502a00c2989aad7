//! Decimal numbers, with an optional sign and exponent. `nan`, `inf` and what overflows are not.

use super::scan::span;

pub fn parse(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}

/// Reads a token that arrives in pieces, keeping only the digits that an `f64` can tell apart.
#[derive(Default)]
pub struct Number {
    /// The token with each run of digits as one `0`: [`parse`] rules on its grammar and sign.
    shape: Vec<u8>,
    /// The value is `0.<digits>` times ten to the power of `point` plus `exponent`.
    digits: Vec<u8>,
    point: i64,
    exponent: i64,
}

impl Number {
    const MAX_DIGITS: usize = 800;
    const MAX_SHAPE: usize = "-0.0e-0".len();

    pub fn push(&mut self, mut piece: &[u8]) {
        while !piece.is_empty() && self.shape.len() <= Self::MAX_SHAPE {
            let length = span(piece, |byte| byte.is_ascii_digit());
            if length == 0 {
                self.shape.push(piece[0].to_ascii_lowercase());
            } else {
                self.push_digits(&piece[..length]);
            }
            piece = &piece[length.max(1)..];
        }
    }

    fn push_digits(&mut self, mut run: &[u8]) {
        if !self.shape.ends_with(b"0") {
            self.shape.push(b'0');
        }
        if self.shape.contains(&b'e') {
            let sign = if self.shape.ends_with(b"-0") { -1 } else { 1 };
            for digit in run {
                let digit = sign * i64::from(digit - b'0');
                self.exponent = self.exponent.saturating_mul(10).saturating_add(digit);
            }
            return;
        }
        if !self.shape.contains(&b'.') {
            self.point += run.len() as i64;
        }
        if self.digits.is_empty() {
            let zeros = span(run, |byte| byte == b'0');
            self.point -= zeros as i64;
            run = &run[zeros..];
        }
        let room = Self::MAX_DIGITS - self.digits.len();
        self.digits.extend(run.iter().take(room));
    }

    pub fn value(&self) -> Option<f64> {
        let signed_zero = parse(&self.shape)?;
        let power = format!("e{}", self.point.saturating_add(self.exponent));
        let size = parse(&[b"0.", &self.digits[..], power.as_bytes()].concat())?;
        Some(size.copysign(signed_zero))
    }
}
