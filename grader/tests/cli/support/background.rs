//! A grader that keeps running, as `listen` and `--watch` do.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Child;

use super::ctrl_c;
use crate::support::{Project, eventually};

pub struct Background {
    child: Child,
    log: PathBuf,
    /// How much of the log has been returned.
    seen: usize,
}

impl Background {
    pub fn start(project: &Project, args: &[&str]) -> Self {
        let log = project.root.with_file_name(format!("{}.log", args[0]));
        Self::logging_to(&log, project, args)
    }

    pub fn logging_to(log: &Path, project: &Project, args: &[&str]) -> Self {
        let file = File::create(log).unwrap();
        let mut command = project.command(args);
        command.stdout(file.try_clone().unwrap()).stderr(file);
        ctrl_c::prepare(&mut command);
        Self {
            child: command.spawn().unwrap(),
            log: log.to_owned(),
            seen: 0,
        }
    }

    /// Waits for the words, and returns all that is new up to their end.
    #[track_caller]
    pub fn until(&mut self, words: &str) -> String {
        let mut text = String::new();
        eventually(words, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            text = self.unseen();
            assert!(!has_ended || text.contains(words), "it ended:\n{text}");
            text.contains(words)
        });
        text.truncate(text.find(words).unwrap() + words.len());
        self.seen += text.len();
        text
    }

    /// Presses Ctrl-C.
    #[track_caller]
    pub fn interrupt(mut self) {
        ctrl_c::press(&self.child);
        assert_eq!(self.child.wait().unwrap().code(), Some(130));
    }

    fn unseen(&self) -> String {
        let log = fs::read(&self.log).unwrap();
        String::from_utf8_lossy(log.get(self.seen..).unwrap_or_default()).into_owned()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("it had gone on to say:\n{}", self.unseen());
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
