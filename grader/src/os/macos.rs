//! The calls that the portable back end needs of macOS. Where a comment names a file, it is the one
//! in xnu, Apple's kernel, that the fact was read from.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::mem::zeroed;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use rustix::net::{RecvFlags, SendFlags};

use super::SandboxMode;
use super::run::{self, Usage};
pub use super::unix::facilities::work_clock as thread_busy_time;
use super::unix::processes::with_descendants;
use super::unix::{Backend, Unavailable};

pub const HAS_APPLE_TOOLS: bool = true;
/// `ru_maxrss` is the task's `resident_size_max`, in bytes (bsd/kern/kern_resource.c).
pub const MAXRSS_UNIT: u64 = 1;
pub const OPEN_DESCRIPTORS: &str = "/dev/fd";
pub const SEND_FLAGS: SendFlags = SendFlags::empty();
pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::empty();

const MOST_PROCESSES: usize = 4096;
/// A program with more regions has a large heap, and the search for its stack would delay the kill.
const MOST_REGIONS: usize = 512;
/// The main stack is made with this tag (bsd/kern/kern_exec.c, osfmk/mach/vm_statistics.h).
const VM_MEMORY_STACK: u32 = 30;

pub fn backend(_: SandboxMode, _: &Path) -> Result<Result<Backend, Unavailable>> {
    Ok(Err(Unavailable("grader has none for macOS".to_owned())))
}

struct MacProbe {
    program: i32,
    waited: Duration,
}

pub fn probe(program: i32, _launcher: i32, _sentinel: Option<i32>) -> impl run::Probe {
    let waited = Duration::ZERO;
    MacProbe { program, waited }
}

impl MacProbe {
    /// An orphan becomes launchd's, so only its process group ties it to the program.
    fn processes(&self) -> Vec<i32> {
        let mut all = with_descendants(vec![self.program]);
        all.extend(list(libc::proc_listpgrppids, self.program));
        all.sort_unstable();
        all.dedup();
        all
    }
}

impl run::Probe for MacProbe {
    fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for process in self.processes().into_iter().filter_map(rusage) {
            let of_reaped = process.ri_child_user_time + process.ri_child_system_time;
            usage.cpu += from_ticks(process.ri_user_time + process.ri_system_time + of_reaped);
            // A zombie keeps the figure that it ended with.
            if process.ri_proc_exit_abstime == 0 {
                usage.resident += process.ri_resident_size;
                usage.processes += 1;
            }
        }
        usage
    }

    fn newly_waited(&mut self) -> Duration {
        let total = self
            .waited
            .max(self.processes().into_iter().map(waited).sum());
        total - std::mem::replace(&mut self.waited, total)
    }

    fn stack_size(&self) -> u64 {
        let next =
            |area: &libc::proc_regioninfo| region(self.program, area.pri_address + area.pri_size);
        let regions = std::iter::successors(region(self.program, 0), next).take(MOST_REGIONS);
        let stacks = regions.filter(|area| area.pri_user_tag == VM_MEMORY_STACK);
        let pages: u64 = stacks.map(|area| u64::from(area.pri_pages_resident)).sum();
        pages * rustix::param::page_size() as u64
    }

    fn is_asleep(&self) -> bool {
        let tasks = Vec::from_iter(self.processes().into_iter().filter_map(task));
        // This field counts the threads that run or could run (osfmk/kern/bsd_kern.c).
        !tasks.is_empty() && tasks.iter().all(|task| task.pti_numrunning == 0)
    }
}

/// The time for which threads could run includes the time for which they did run
/// (osfmk/kern/thread.h).
pub fn waited(pid: i32) -> Duration {
    from_ticks(rusage(pid).map_or(0, |usage| {
        (usage.ri_runnable_time).saturating_sub(usage.ri_user_time + usage.ri_system_time)
    }))
}

pub fn children(pid: i32) -> Vec<i32> {
    list(libc::proc_listchildpids, pid)
}

/// Both calls take a size in bytes, and return a count (libsyscall/wrappers/libproc/libproc.c).
fn list(call: unsafe extern "C" fn(i32, *mut c_void, c_int) -> c_int, of: i32) -> Vec<i32> {
    let mut pids = [0; MOST_PROCESSES];
    // SAFETY: the call writes no more than the size that it is given.
    let count = unsafe { call(of, pids.as_mut_ptr().cast(), size_of_val(&pids) as c_int) };
    let pids = pids.into_iter().take(count.max(0) as usize);
    pids.filter(|&pid| pid > 1).collect()
}

fn rusage(pid: i32) -> Option<libc::rusage_info_v4> {
    // SAFETY: the structure is plain integers, and is the one that this flavour fills in.
    unsafe {
        let mut usage = zeroed();
        let place: *mut libc::rusage_info_v4 = &raw mut usage;
        (libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V4, place.cast()) == 0).then_some(usage)
    }
}

fn task(pid: i32) -> Option<libc::proc_taskinfo> {
    // SAFETY: the structure is the one for this flavour.
    unsafe { process_info(pid, libc::PROC_PIDTASKINFO, 0) }
}

/// The first region of its memory that ends above `address` (osfmk/vm/bsd_vm.c).
fn region(pid: i32, address: u64) -> Option<libc::proc_regioninfo> {
    // SAFETY: the structure is the one for this flavour.
    let info: libc::proc_regionwithpathinfo =
        unsafe { process_info(pid, libc::PROC_PIDREGIONPATHINFO, address)? };
    Some(info.prp_prinfo)
}

/// # Safety
/// `T` must be the structure of plain integers that the system fills in for `flavour`.
unsafe fn process_info<T>(pid: i32, flavour: c_int, argument: u64) -> Option<T> {
    let size = size_of::<T>() as c_int;
    // SAFETY: the call is told the structure's size, and the caller vouches for the rest.
    unsafe {
        let mut info: T = zeroed();
        let place = (&raw mut info).cast();
        (libc::proc_pidinfo(pid, flavour, argument, place, size) == size).then_some(info)
    }
}

/// Times are in Mach's ticks, which are nanoseconds only on Intel (osfmk/kern/task.c).
#[allow(deprecated, reason = "libc points to another crate for this one call")]
fn from_ticks(ticks: u64) -> Duration {
    static TICK: LazyLock<libc::mach_timebase_info> = LazyLock::new(|| {
        let mut tick = libc::mach_timebase_info { numer: 1, denom: 1 };
        // SAFETY: the pointer is to a local of the right type.
        unsafe { libc::mach_timebase_info(&mut tick) };
        tick
    });
    Duration::from_nanos(ticks) * TICK.numer / TICK.denom
}

pub fn cpu_model() -> String {
    let name: Option<[u8; 256]> = sysctl(c"machdep.cpu.brand_string");
    let name =
        (name.as_ref()).and_then(|bytes| CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok());
    name.unwrap_or("unknown").to_owned()
}

pub fn total_memory() -> u64 {
    sysctl(c"hw.memsize").map_or(u64::MAX, u64::from_ne_bytes)
}

fn sysctl<const SIZE: usize>(name: &CStr) -> Option<[u8; SIZE]> {
    let (mut value, mut size) = ([0; SIZE], SIZE);
    let place = value.as_mut_ptr().cast();
    // SAFETY: the call writes no more than the size that it is given, and is given no new value.
    let result = unsafe { libc::sysctlbyname(name.as_ptr(), place, &mut size, null_mut(), 0) };
    (result == 0).then_some(value)
}

// macOS has nothing for the rest. docs/platforms.md says what follows from that.

pub struct CoreClaim {
    pub core: usize,
}

impl CoreClaim {
    pub fn new() -> Option<Self> {
        None
    }
}

pub fn counts_writes() -> bool {
    false
}

pub fn written(_: i32) -> u64 {
    0
}

pub fn hears_refused_calls() -> bool {
    false
}

/// Only Linux has a sandbox, for which a file system could be unfit.
pub fn indivisible_mount(_: &Path) -> Option<std::path::PathBuf> {
    None
}

pub fn static_data_size(_: &Path) -> Option<u64> {
    None
}

pub fn keep_to_core(_: usize) {}
pub fn grow_pipe(_: &std::io::PipeReader) {}
pub fn prepare_launcher() {}
pub fn end_with_parent() {}
pub fn serve_if_launcher() {}
