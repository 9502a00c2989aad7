//! The inner loops over bytes.

/// What separates tokens: space, tab, LF, VT, FF and CR.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whitespace within a line.
pub fn is_blank(byte: u8) -> bool {
    byte != b'\n' && is_space(byte)
}

/// The second or a later byte of a UTF-8 character.
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// How many bytes at the start pass the test.
#[inline]
pub fn span(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    const BLOCK: usize = 32;
    let mut length = 0;
    while length < bytes.len() && test(bytes[length]) {
        length += 1;
        if length == BLOCK {
            // This is a long run. With no early exit inside a block, the compiler uses vectors.
            let passes = |block: &&[u8; BLOCK]| block.iter().fold(true, |all, &b| all & test(b));
            length = BLOCK * bytes.as_chunks().0.iter().take_while(passes).count();
        }
    }
    length
}

/// The length of the token at the start.
pub fn word_length(bytes: &[u8]) -> usize {
    span(bytes, |byte| !is_space(byte))
}

/// How many bytes at the start are equal. It is quickest when all are equal.
pub fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let length = left.len().min(right.len());
    if left[..length] == right[..length] {
        return length;
    }
    let (start, _) = skim(left, right, |_, _| None);
    let pairs = left[start..].iter().zip(&right[start..]);
    start + pairs.take_while(|(left, right)| left == right).count()
}

/// Steps over equal bytes and the differences that `forgive` takes, and says how far it got on
/// each side. It may stop short of the last few bytes.
///
/// `forgive` gets the offsets of two unequal bytes and gives those to go on from.
#[inline]
pub fn skim(
    left: &[u8],
    right: &[u8],
    forgive: impl Fn(usize, usize) -> Option<(usize, usize)>,
) -> (usize, usize) {
    const WIDTH: usize = size_of::<u128>();
    let load =
        |bytes: &[u8], at: usize| Some(u128::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let (mut i, mut j) = (0, 0);
    while let (Some(left), Some(right)) = (load(left, i), load(right, j)) {
        if left == right {
            (i, j) = (i + WIDTH, j + WIDTH);
            continue;
        }
        let equal = (left ^ right).trailing_zeros() as usize / 8;
        match forgive(i + equal, j + equal) {
            Some(next) => (i, j) = next,
            None => return (i + equal, j + equal),
        }
    }
    (i, j)
}
