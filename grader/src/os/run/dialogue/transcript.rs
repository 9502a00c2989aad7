//! What was said, and by whom.

use crate::base::streams::Log;
use crate::base::terms::Role;

#[derive(Default)]
pub struct Transcript {
    pub log: Log,
    /// How often the solution has spoken after the interactor.
    pub exchanges: usize,
    last_speaker: Option<Role>,
    is_mid_line: bool,
}

impl Transcript {
    pub fn push(&mut self, speaker: Role, said: &[u8]) {
        for line in said.split_inclusive(|&byte| byte == b'\n') {
            if self.last_speaker.replace(speaker) != Some(speaker) {
                self.exchanges += usize::from(speaker == Role::Solution);
                if std::mem::take(&mut self.is_mid_line) {
                    self.log.push(b"\n");
                }
            }
            if !self.is_mid_line {
                self.log.push(if speaker == Role::Solution {
                    b"> "
                } else {
                    b"< "
                });
            }
            self.log.push(line);
            self.is_mid_line = !line.ends_with(b"\n");
        }
    }
}
