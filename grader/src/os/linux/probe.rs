//! Reads a running program's use of the machine from `/proc`.
//!
//! Any read may fail because the process has just ended. That counts as no use.

use std::collections::HashMap;
use std::fs;
use std::io::PipeReader;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use crate::os::run::{self, Usage};
use crate::os::unix::processes::with_descendants;

pub struct LinuxProbe {
    pid: i32,
    launcher: i32,
    /// If the program can start processes, its orphans become the launcher's children.
    may_have_children: bool,
    sentinel: Option<i32>,
    waited_by_thread: HashMap<i32, Duration>,
}

impl LinuxProbe {
    pub(super) fn new(pid: i32, launcher: i32, may_have_children: bool) -> Self {
        Self {
            pid,
            launcher,
            may_have_children,
            sentinel: None,
            waited_by_thread: HashMap::new(),
        }
    }

    fn processes(&self) -> Vec<i32> {
        let mut roots = match self.may_have_children {
            true => children(self.launcher),
            false => Vec::new(),
        };
        roots.retain(|&pid| Some(pid) != self.sentinel);
        match roots.is_empty() {
            true => vec![self.pid],
            false => with_descendants(roots),
        }
    }

    fn all_threads(&self) -> Vec<(i32, i32)> {
        let of_process = |pid| threads(pid).map(move |tid| (pid, tid));
        self.processes().into_iter().flat_map(of_process).collect()
    }
}

impl run::Probe for LinuxProbe {
    fn usage(&self) -> Usage {
        let tick = Duration::from_secs(1) / rustix::param::clock_ticks_per_second() as u32;
        let mut usage = Usage::default();
        for pid in self.processes() {
            let stat = read(format!("/proc/{pid}/stat"));
            let field = |number| stat_field(&stat, number).and_then(|text| text.parse().ok());
            // User and system time, of the process and of the children that it has reaped.
            let ticks = |fields: [usize; 2]| {
                tick * fields.into_iter().filter_map(field).sum::<u64>() as u32
            };
            usage.cpu += precise_cpu_time(pid).unwrap_or_else(|| ticks([14, 15])) + ticks([16, 17]);
            let mut pages = field(24).unwrap_or(0);
            if pages == 0 {
                // The first thread may have exited, and only the others see the memory.
                let of_each = threads(pid).filter_map(|tid| resident_pages(pid, tid));
                pages = of_each.max().unwrap_or(0);
            }
            usage.resident += pages * rustix::param::page_size() as u64;
            usage.processes += 1;
        }
        usage
    }

    /// The longest that any one thread has waited for a core since the last call.
    fn newly_waited(&mut self) -> Duration {
        let mut longest = Duration::ZERO;
        for (pid, tid) in self.all_threads() {
            let waited = ThreadClock::read(format!("/proc/{pid}/task/{tid}/schedstat")).waited;
            let before = self.waited_by_thread.insert(tid, waited);
            longest = longest.max(waited.saturating_sub(before.unwrap_or_default()));
        }
        longest
    }

    fn launcher_waited(&self) -> Duration {
        waited(self.launcher)
    }

    fn written(&self) -> u64 {
        self.processes().into_iter().map(written).sum()
    }

    fn holds(&self, pipe: &PipeReader) -> bool {
        let Ok(pipe) = rustix::fs::fstat(pipe) else {
            return true;
        };
        let descriptors =
            (self.processes().into_iter()).flat_map(|pid| entries(format!("/proc/{pid}/fd")));
        let files = Vec::from_iter(descriptors.filter_map(|entry| fs::metadata(entry.path()).ok()));
        files.is_empty()
            || (files.iter()).any(|file| (file.dev(), file.ino()) == (pipe.st_dev, pipe.st_ino))
    }

    fn is_asleep(&self) -> bool {
        let threads = self.all_threads();
        let sleeps = |&(pid, tid): &_| {
            stat_field(&read(format!("/proc/{pid}/task/{tid}/stat")), 3) == Some("S")
        };
        !threads.is_empty() && threads.iter().all(sleeps)
    }

    fn is_napping(&self) -> bool {
        self.all_threads().into_iter().all(|(pid, tid)| {
            let call = read(format!("/proc/{pid}/task/{tid}/syscall"));
            let mut words = call.split(' ');
            match words.next().and_then(|number| number.parse().ok()) {
                Some(libc::SYS_nanosleep | libc::SYS_clock_nanosleep) => true,
                Some(libc::SYS_futex | libc::SYS_wait4) => true,
                Some(libc::SYS_pselect6) => words.next() == Some("0x0"),
                _ => false,
            }
        })
    }

    fn stack_size(&self) -> u64 {
        labelled(&read(format!("/proc/{}/status", self.pid)), "VmStk:") << 10
    }

    fn unlinked_file_size(&self, folder: &Path) -> u64 {
        let device = folder.metadata().map_or(0, |folder| folder.dev());
        let files = entries(format!("/proc/{}/fd", self.pid))
            .filter_map(|entry| fs::metadata(entry.path()).ok());
        let unlinked = files.filter(|file| file.dev() == device && file.nlink() == 0);
        let sizes: HashMap<_, _> = unlinked.map(|file| (file.ino(), file.len())).collect();
        sizes.values().sum()
    }

    fn written_to_disk(&self) -> u64 {
        labelled(&read(format!("/proc/{}/io", self.pid)), "write_bytes:")
    }
}

/// The portable launcher's children are all the program's, but for its `sentinel`.
pub fn probe(pid: i32, launcher: i32, sentinel: Option<i32>) -> impl run::Probe {
    LinuxProbe {
        sentinel,
        ..LinuxProbe::new(pid, launcher, true)
    }
}

pub fn counts_writes() -> bool {
    Path::new("/proc/self/io").exists()
}

/// How long the calling thread has run, or has waited for a core.
pub fn thread_busy_time() -> Duration {
    let clock = ThreadClock::read("/proc/thread-self/schedstat".to_owned());
    clock.ran + clock.waited
}

/// What the scheduler has counted for one thread.
struct ThreadClock {
    ran: Duration,
    waited: Duration,
}

impl ThreadClock {
    fn read(path: String) -> Self {
        let text = read(path);
        let mut times = numbers(&text).map(Duration::from_nanos);
        let [ran, waited] = std::array::from_fn(|_| times.next().unwrap_or_default());
        Self { ran, waited }
    }
}

/// How long a process's first thread has waited for a core. It can be read until the process is
/// reaped.
pub fn waited(pid: i32) -> Duration {
    ThreadClock::read(format!("/proc/{pid}/schedstat")).waited
}

/// The bytes that a process has written, with those of the children that it has reaped.
pub fn written(pid: i32) -> u64 {
    labelled(&read(format!("/proc/{pid}/io")), "wchar:")
}

pub fn children(pid: i32) -> Vec<i32> {
    let lists = threads(pid).map(|tid| read(format!("/proc/{pid}/task/{tid}/children")));
    numbers(&String::from_iter(lists)).collect()
}

/// How far below the top of its stack a stopped process's stack pointer is.
pub(super) fn stack_depth(pid: i32) -> Option<u64> {
    let hexadecimal = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    let stat = read(format!("/proc/{pid}/stat"));
    let top: u64 = stat_field(&stat, 28)?.parse().ok()?;
    let registers = read(format!("/proc/{pid}/syscall"));
    let pointer = hexadecimal(registers.split_whitespace().nth_back(1)?)?;
    // Some programs move their stack into a block of their own.
    let maps = read(format!("/proc/{pid}/maps"));
    let holds_pointer = |mapping: &str| {
        let mut bounds = mapping.split(['-', ' ']).map_while(hexadecimal);
        (bounds.next().unwrap_or(0)..bounds.next().unwrap_or(0)).contains(&pointer)
    };
    let is_elsewhere = maps
        .lines()
        .any(|mapping| !mapping.ends_with("[stack]") && holds_pointer(mapping));
    // A smashed stack or a failed `execve` leaves a pointer that is nowhere near.
    top.checked_sub(pointer)
        .filter(|&depth| depth < 1 << 40 && !is_elsewhere)
}

fn precise_cpu_time(pid: i32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: both pointers are to locals of the right type.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn threads(pid: i32) -> impl Iterator<Item = i32> {
    let entries = entries(format!("/proc/{pid}/task"));
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn resident_pages(pid: i32, tid: i32) -> Option<u64> {
    let stat = read(format!("/proc/{pid}/task/{tid}/stat"));
    stat_field(&stat, 24)?.parse().ok()
}

fn entries(folder: String) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn numbers<T: std::str::FromStr>(text: &str) -> impl Iterator<Item = T> {
    text.split_whitespace().filter_map(|word| word.parse().ok())
}

/// Fields are numbered as in proc_pid_stat(5). The second, the name, may hold anything.
fn stat_field(stat: &str, number: usize) -> Option<&str> {
    stat.rsplit_once(") ")?.1.split(' ').nth(number - 3)
}

fn labelled(text: &str, label: &str) -> u64 {
    let value = |line: &str| numbers(line.strip_prefix(label)?).next();
    text.lines().find_map(value).unwrap_or(0)
}

fn read(path: String) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}
