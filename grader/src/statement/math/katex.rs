//! Restores formulas that were copied from KaTeX.
//!
//! Each comes twice: first with one symbol on each line, and then as it is drawn, with every index
//! or exponent on a line of its own. The first copy shows where the second ends.

const MOST_SYMBOLS: usize = 160;
const LONGEST_SYMBOL: usize = 24;
/// What ends a part that hangs below the line.
const LOWERED: &str = "\n\u{200b}\n ";

pub fn restore(text: &str) -> String {
    let text = text
        .replace("\n\u{e020}\n=", "≠")
        .replace("\u{e020}\n=", "≠")
        + "\n";
    let visible = Vec::from_iter(
        text.char_indices()
            .filter(|&(_, character)| is_visible(character)),
    );
    // Fractions and sums change the order of their symbols, so the copies are compared as sums.
    let mut sums = vec![0_u64];
    for &(_, character) in &visible {
        sums.push(sums[sums.len() - 1].wrapping_add(u64::from(upright(character)).pow(3)));
    }
    let seen_before = |at: usize| visible.partition_point(|&(place, _)| place < at);
    let second_copy = |start: usize| {
        let (first, mut at) = (seen_before(start), start);
        let symbols = text[start..].split_inclusive('\n').take(MOST_SYMBOLS);
        let symbols = symbols.take_while(|line| {
            let is_gap = line.trim().is_empty();
            (2..=LONGEST_SYMBOL).contains(&line.len()) && (is_gap || !line.contains(' '))
        });
        // The longest match is taken, since the first two dots of `...` match too.
        let copies = symbols.filter_map(|line| {
            at += line.len();
            let middle = seen_before(at);
            let last = 2 * middle - first;
            let is_same = middle > first
                && sums.get(last)?.wrapping_sub(sums[middle])
                    == sums[middle].wrapping_sub(sums[first]);
            let is_drawn = || {
                visible[middle..last]
                    .iter()
                    .all(|&(_, symbol)| upright(symbol) == symbol)
            };
            (is_same && is_drawn())
                .then(|| at..visible[last - 1].0 + visible[last - 1].1.len_utf8())
        });
        copies.last()
    };
    let (mut restored, mut at) = (String::new(), 0);
    while at < text.len() {
        let is_line_start = at == 0 || text[..at].ends_with('\n');
        if let Some(copy) = is_line_start.then(|| second_copy(at)).flatten() {
            let (tex, length) = drawn(&text[copy.start..], copy.len());
            // A formula always starts a line of the copy, so only what is before it tells whether it did on the page.
            if [" \n", "(\n", "-\n", "\"\n"]
                .iter()
                .any(|end| restored.ends_with(end))
            {
                restored.pop();
            }
            restored.extend(["⟦", &tex, "⟧"]);
            at = copy.start + length;
        } else {
            let line = text[at..].split_inclusive('\n').next().unwrap_or_default();
            restored.push_str(line);
            at += line.len();
        }
    }
    restored
}

fn is_visible(character: char) -> bool {
    !character.is_whitespace() && !matches!(character, '\u{200b}' | '\u{2061}'..='\u{2064}')
}

fn upright(character: char) -> char {
    match u32::from(character) {
        0x210e => 'h',
        code @ 0x1d400..=0x1d6a3 => match ((code - 0x1d400) % 52) as u8 {
            letter @ ..26 => char::from(b'A' + letter),
            letter => char::from(b'a' + letter - 26),
        },
        _ => character,
    }
}

/// The TeX of the drawn copy, whose last symbol ends at `end`, and the length of that copy.
fn drawn(text: &str, end: usize) -> (String, usize) {
    // The rows of each raised or lowered part that is open. The first is the line itself.
    let mut parts = vec![vec![String::new()]];
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        let (rest, is_open) = (&text[at..], parts.len() > 1);
        let closing = [LOWERED, "\n "]
            .into_iter()
            .find(|closing| is_open && rest.starts_with(closing));
        if let Some(closing) = closing {
            let rows = parts.pop().unwrap_or_default();
            let Some(row) = parts.last_mut().and_then(|outer| outer.last_mut()) else {
                break;
            };
            *row += &match &rows[..] {
                [only] if closing == LOWERED => format!("_{{{only}}}"),
                [only] => format!("^{{{only}}}"),
                [below, above]
                    if row
                        .trim_end()
                        .ends_with(|last: char| last == '∑' || last.is_alphabetic()) =>
                {
                    format!("_{{{below}}}^{{{above}}}")
                }
                [below, above] => format!("(({above})/({below}))"),
                [below, sign, above] if sign == "∑" => format!("∑_{{{below}}}^{{{above}}}"),
                _ => "?".to_owned(),
            };
            at += closing.len();
        } else if at >= end {
            break;
        } else if rest.starts_with(" \n") {
            parts.push(vec![String::new()]);
            at += 2;
        } else {
            match (character, parts.last_mut()) {
                ('\n', Some(rows)) if is_open => rows.push(String::new()),
                ('\n', _) | (_, None) => {}
                (_, Some(rows)) => rows
                    .last_mut()
                    .into_iter()
                    .for_each(|row| row.push(character)),
            }
            at += character.len_utf8();
        }
    }
    (parts.concat().join("?"), at)
}
