//! A program and all that it starts, which Windows counts and ends together.

use std::collections::HashMap;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::time::Duration;

use windows_sys::Win32::Foundation::WAIT_TIMEOUT;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SUSPEND_RESUME, PROCESS_SYNCHRONIZE,
    PROCESS_VM_READ, WaitForSingleObject,
};

use super::calls::{checked, owned};
use super::machine::from_ticks;
use super::stack_depth::stack_depth;
use crate::os::lock;
use crate::os::run::Usage;

const MOST_PROCESSES: usize = 1024;
/// A process that is stuck in a driver may never end.
const LONGEST_DEATH_MS: u32 = 5000;

/// Dropping a job object ends its processes, and so does the grader's own end.
pub struct JobObject {
    job: OwnedHandle,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// The processes by id. A handle keeps a process's figures, and its id, after it has ended.
    processes: HashMap<u32, OwnedHandle>,
    /// The largest peak of any one process.
    peak_memory: u64,
}

/// JOBOBJECT_BASIC_PROCESS_ID_LIST, with room for its list.
#[repr(C)]
struct Members {
    assigned: u32,
    listed: u32,
    ids: [usize; MOST_PROCESSES],
}

impl JobObject {
    /// Memory is held to its limit by looking. A job's own limit is on memory that is committed, which
    /// counts a large array that is never touched, and under it a hog would look like a crash.
    pub fn new(time_limit: Duration) -> io::Result<Self> {
        // SAFETY: both pointers may be null, and the handle is new.
        let job = unsafe { owned(CreateJobObjectW(null(), null()))? };
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | JOB_OBJECT_LIMIT_JOB_TIME;
        // A backstop for a grader that is frozen. Windows checks it only now and then.
        let backstop = 2 * time_limit + Duration::from_secs(2);
        limits.BasicLimitInformation.PerJobUserTimeLimit = (backstop.as_nanos() / 100) as i64;
        let (class, size) = (
            JobObjectExtendedLimitInformation,
            size_of_val(&limits) as u32,
        );
        let limits = (&raw const limits).cast();
        // SAFETY: the structure is the one for this class.
        checked(unsafe { SetInformationJobObject(job.as_raw_handle(), class, limits, size) })?;
        let seen = Mutex::default();
        Ok(Self { job, seen })
    }

    pub fn add(&self, program: &Child) -> io::Result<()> {
        let (job, process) = (self.job.as_raw_handle(), program.as_raw_handle());
        // SAFETY: both handles are open.
        checked(unsafe { AssignProcessToJobObject(job, process) })?;
        let process = super::handle(program).try_clone_to_owned()?;
        lock(&self.seen).processes.insert(program.id(), process);
        Ok(())
    }

    pub fn kill(&self) -> io::Result<()> {
        // SAFETY: the handle is open.
        checked(unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) })
    }

    /// Returns once the processes are gone, since Windows cannot remove a file or a folder that is
    /// in use.
    pub fn kill_and_wait(&self) -> io::Result<()> {
        self.usage();
        self.kill()?;
        for process in lock(&self.seen).processes.values() {
            // SAFETY: the handle is open.
            unsafe { WaitForSingleObject(process.as_raw_handle(), LONGEST_DEATH_MS) };
        }
        Ok(())
    }

    /// The time in user and kernel mode, including that of the processes that have ended.
    pub fn cpu_time(&self) -> Duration {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the structure is the one for this class.
        unsafe { self.query(JobObjectBasicAccountingInformation, &mut totals) };
        from_ticks((totals.TotalUserTime + totals.TotalKernelTime) as u64)
    }

    /// The peak working set of its largest process, as of the last call of [`Self::usage`].
    pub fn peak_memory(&self) -> u64 {
        lock(&self.seen).peak_memory
    }

    /// This call leaves the program suspended.
    pub fn stack_depth(&self) -> u64 {
        lock(&self.seen).processes.values().map(stack_depth).sum()
    }

    pub fn usage(&self) -> Usage {
        let Seen {
            processes,
            peak_memory,
        } = &mut *lock(&self.seen);
        for id in self.members() {
            if !processes.contains_key(&id) {
                processes.extend(self.open_member(id).map(|process| (id, process)));
            }
        }
        let mut usage = Usage {
            cpu: self.cpu_time(),
            ..Usage::default()
        };
        processes.retain(|_, process| {
            // SAFETY: the handle is open.
            let is_alive =
                unsafe { WaitForSingleObject(process.as_raw_handle(), 0) } == WAIT_TIMEOUT;
            let memory = memory_of(process);
            *peak_memory = (memory.PeakWorkingSetSize as u64).max(*peak_memory);
            if is_alive {
                usage.resident += memory.WorkingSetSize as u64;
                usage.processes += 1;
            }
            is_alive
        });
        usage
    }

    /// Membership is checked again, since the id may have passed to another process by now.
    fn open_member(&self, id: u32) -> Option<OwnedHandle> {
        let access = PROCESS_QUERY_INFORMATION
            | PROCESS_VM_READ
            | PROCESS_SUSPEND_RESUME
            | PROCESS_SYNCHRONIZE;
        let mut is_member = 0;
        // SAFETY: the handle is new, and the pointer is to a local.
        unsafe {
            let process = owned(OpenProcess(access, 0, id)).ok()?;
            IsProcessInJob(
                process.as_raw_handle(),
                self.job.as_raw_handle(),
                &mut is_member,
            );
            (is_member != 0).then_some(process)
        }
    }

    fn members(&self) -> Vec<u32> {
        let mut members = Members {
            assigned: 0,
            listed: 0,
            ids: [0; MOST_PROCESSES],
        };
        // SAFETY: the structure is the one for this class.
        unsafe { self.query(JobObjectBasicProcessIdList, &mut members) };
        let ids = members.ids.iter().take(members.listed as usize);
        ids.map(|&id| id as u32).collect()
    }

    /// # Safety
    /// `answer` must be the structure that the system fills in for `class`.
    unsafe fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: *mut T) {
        let (job, size) = (self.job.as_raw_handle(), size_of::<T>() as u32);
        // SAFETY: the size is that of the structure, for which the caller vouches.
        unsafe { QueryInformationJobObject(job, class, answer.cast(), size, null_mut()) };
    }
}

fn memory_of(process: &OwnedHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the size is that of the structure.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) };
    counters
}
