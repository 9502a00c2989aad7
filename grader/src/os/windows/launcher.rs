//! Starts one program at a time, each in a job object of its own.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::Console::GetConsoleCP;
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED, DETACHED_PROCESS,
};

use super::facilities::{PROGRAM_NAME, ascii_argument, remove};
use super::job_object::JobObject;
use super::pipes::{Handle, handle, new_event};
use super::probe::WindowsProbe;
use crate::base::streams::Content;
use crate::base::terms::Role;
use crate::os::run::{self, Ending, Event, Launch};

// The standard library does not give out a new process's thread, which `ResumeThread` needs.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

pub struct WindowsLauncher {
    run: Option<RunningProgram>,
    /// This event is always set, and stands for news that needs no waiting.
    at_once: OwnedHandle,
}

struct RunningProgram {
    program: Child,
    job: Arc<JobObject>,
    start: Instant,
    is_announced: bool,
}

impl WindowsLauncher {
    pub fn new() -> io::Result<Self> {
        let at_once = new_event(true)?;
        Ok(Self { run: None, at_once })
    }
}

impl RunningProgram {
    fn start(launch: &Launch) -> Result<Self> {
        let (args, [stdin, stdout, stderr]) = (&launch.job.args, launch.stdio);
        let job = JobObject::new(launch.job.limits.time).context("cannot make a job object")?;
        let argument = |word: &OsString| match Path::new(&args[0]).ends_with(PROGRAM_NAME) {
            true => ascii_argument(word),
            false => word.clone(),
        };
        let mut program = Command::new(&args[0])
            .args(args[1..].iter().map(argument))
            .current_dir(launch.job.directory.unwrap_or(launch.folder))
            .env_clear()
            .env("PYTHONUTF8", "1")
            // Microsoft's linkers would share one server, which ends with the job of the first.
            .env(
                "_MSPDBSRV_ENDPOINT_",
                format!("grader-{:x}", fastrand::u64(..)),
            )
            // Names are the same in any letter case, and the first of two must win.
            .envs(
                launch
                    .env
                    .iter()
                    .rev()
                    .filter_map(|setting| variable(setting)),
            )
            .stdin(stdin.try_clone_to_owned()?)
            .stdout(stdout.try_clone_to_owned()?)
            .stderr(stderr.try_clone_to_owned()?)
            // The program must start nothing before it is in the job, and Ctrl-C must reach only
            // the grader.
            .creation_flags(
                CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | console_for(launch.job.role),
            )
            .spawn()?;
        (job.add(&program).inspect_err(|_| _ = program.kill()))
            .context("cannot put it in a job object")?;
        let start = Instant::now();
        // SAFETY: the handle is open.
        let outcome = unsafe { NtResumeProcess(program.as_raw_handle()) };
        ensure!(outcome >= 0, "it cannot be resumed: {outcome:#010X}");
        Ok(Self {
            program,
            job: Arc::new(job),
            start,
            is_announced: false,
        })
    }

    fn end(mut self) -> io::Result<Ending> {
        let (status, wall) = (self.program.wait()?, self.start.elapsed());
        self.job.kill_and_wait()?;
        Ok(Ending {
            wait_status: status.code().unwrap_or(1),
            cpu: self.job.cpu_time(),
            wall,
            peak_memory: self.job.peak_memory(),
            ..Ending::default()
        })
    }
}

/// Where the grader has no console to share, a program would open a window. A hidden console also
/// serves a compiler's children, but its host is a process that would count as a solution's memory.
fn console_for(role: Role) -> u32 {
    // SAFETY: the call takes nothing.
    let has_console = unsafe { GetConsoleCP() } != 0;
    match role {
        _ if has_console => 0,
        Role::Solution => DETACHED_PROCESS,
        Role::Helper => CREATE_NO_WINDOW,
    }
}

/// Splits `NAME=value`. The name of a drive's current folder starts with `=` itself.
fn variable(setting: &OsStr) -> Option<(OsString, OsString)> {
    let units = Vec::from_iter(setting.encode_wide());
    let end = 1 + (units.iter().skip(1)).position(|&unit| unit == u16::from(b'='))?;
    Some((
        OsString::from_wide(&units[..end]),
        OsString::from_wide(&units[end + 1..]),
    ))
}

impl run::Launcher for WindowsLauncher {
    fn hold_input(&self, content: Content, folder: &Path) -> io::Result<File> {
        let path = run::held_input(folder);
        // The copy is made anew, since the last program could have done anything to it.
        remove(&path)?;
        io::copy(&mut content.open()?, &mut File::create_new(&path)?)?;
        File::open(path)
    }

    fn input_path(&self, folder: &Path, is_copy: bool) -> Option<PathBuf> {
        is_copy.then(|| run::held_input(folder))
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        let cannot = || format!("cannot run {}", launch.job.args[0].display());
        self.run = Some(RunningProgram::start(launch).with_context(cannot)?);
        Ok(())
    }

    fn kill(&self) -> Result<()> {
        Ok(self.run.iter().try_for_each(|run| run.job.kill())?)
    }

    fn events(&self) -> Handle<'_> {
        match &self.run {
            Some(run) if run.is_announced => handle(&run.program),
            _ => handle(&self.at_once),
        }
    }

    fn next_event(&mut self) -> Result<Option<Event>> {
        if let Some(run) = self.run.as_mut().filter(|run| !run.is_announced) {
            run.is_announced = true;
            let probe = WindowsProbe::new(Arc::clone(&run.job));
            return Ok(Some(Event::Running(Box::new(probe))));
        }
        Ok(self
            .run
            .take()
            .map(RunningProgram::end)
            .transpose()?
            .map(Event::Ended))
    }

    /// A service may start a process for the program, and that one is outside the job.
    fn reaps_all(&self) -> bool {
        false
    }

    fn written(&mut self) -> Result<u64> {
        Ok(0)
    }
}

impl Drop for WindowsLauncher {
    fn drop(&mut self) {
        self.run.iter().for_each(|run| _ = run.job.kill_and_wait());
    }
}
