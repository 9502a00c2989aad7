//! Keeps what is worth showing of a stream of any length.

/// The start and the end of a stream.
#[derive(Default)]
pub struct Log {
    head: Vec<u8>,
    tail: Vec<u8>,
    length: u64,
    /// How many more bytes of the stream's start are kept than usual.
    extra_head: usize,
}

impl Log {
    const KEPT: usize = 8 << 10;

    /// A log that keeps the whole stream, up to this many bytes.
    pub fn keeping(bytes: usize) -> Self {
        let extra_head = bytes.saturating_sub(Self::KEPT);
        Self {
            extra_head,
            ..Self::default()
        }
    }

    pub fn whole(&self) -> Option<&[u8]> {
        (self.length == self.head.len() as u64).then_some(&self.head)
    }

    /// All that is kept, with a line that says how much is not.
    pub fn kept(&self) -> Vec<u8> {
        let rest = self.length - self.head.len() as u64;
        let tail = &self.tail[self.tail.len().saturating_sub(rest as usize)..];
        let gap = match rest - tail.len() as u64 {
            0 => String::new(),
            bytes => format!("\n[{bytes} bytes are left out]\n"),
        };
        [&self.head, gap.as_bytes(), tail].concat()
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.length += chunk.len() as u64;
        let for_head = chunk
            .len()
            .min(Self::KEPT + self.extra_head - self.head.len());
        self.head.extend(&chunk[..for_head]);
        (self.tail).extend(&chunk[chunk.len().saturating_sub(Self::KEPT)..]);
        if self.tail.len() > 2 * Self::KEPT {
            self.tail.drain(..self.tail.len() - Self::KEPT);
        }
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn contains(&self, needle: &str) -> bool {
        holds(&self.head, needle) || holds(&self.tail, needle)
    }

    /// The first kept line that holds one of the needles.
    pub fn line_with(&self, needles: &[&str]) -> Option<String> {
        let mut lines = lines(&self.head).chain(lines(&self.tail));
        let found = lines.find(|line| needles.iter().any(|needle| holds(line, needle)));
        found.map(|line| show(&[line]))
    }

    pub fn first_lines(&self, most: usize) -> String {
        let lines = Vec::from_iter(lines(&self.head).take(most + 1));
        let is_cut = lines.len() > most || self.length > self.head.len() as u64;
        show(&lines[..most.min(lines.len())]) + if is_cut { "\n[...]" } else { "" }
    }

    pub fn last_lines(&self, most: usize) -> String {
        let lines = Vec::from_iter(lines(&self.tail));
        let is_cut = lines.len() > most || self.length > self.tail.len() as u64;
        let shown = show(&lines[lines.len().saturating_sub(most)..]);
        [if is_cut { "[...]\n" } else { "" }, &shown].concat()
    }
}

fn holds(text: &[u8], needle: &str) -> bool {
    memchr::memmem::find(text, needle.as_bytes()).is_some()
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.trim_ascii().split(|&byte| byte == b'\n')
}

fn show(lines: &[&[u8]]) -> String {
    let clip = |line: &&[u8]| crate::base::text::clipped(line.trim_ascii_end(), 400);
    Vec::from_iter(lines.iter().map(clip)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_keeps_both_ends_of_a_flood() {
        let mut log = Log::default();
        (0..100_000).for_each(|number| log.push(format!("{number}\n").as_bytes()));
        assert_eq!(log.first_lines(2), "0\n1\n[...]");
        assert_eq!(log.last_lines(2), "[...]\n99998\n99999");
        assert!(log.head.len() + log.tail.len() <= 3 * Log::KEPT);
        let kept = String::from_utf8(log.kept()).unwrap();
        assert!(kept.starts_with("0\n1\n") && kept.ends_with("\n99999\n"));
        assert!(kept.contains(" bytes are left out]"));
    }

    #[test]
    fn ends_that_overlap_are_kept_once() {
        let (mut log, text) = (
            Log::default(),
            Vec::from_iter((0..=255).cycle().take(10_000)),
        );
        text.chunks(999).for_each(|chunk| log.push(chunk));
        assert_eq!(log.kept(), text);
    }
}
