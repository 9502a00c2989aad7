//! Facts about this machine.

use std::ptr::null_mut;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use windows_sys::Wdk::System::SystemServices::RtlGetVersion;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Registry::{HKEY_LOCAL_MACHINE, RRF_RT_REG_SZ, RegGetValueW};
use windows_sys::Win32::System::SystemInformation::{
    GlobalMemoryStatusEx, MEMORYSTATUSEX, OSVERSIONINFOW,
};
use windows_sys::Win32::System::Threading::{GetCurrentThread, GetSystemTimes, GetThreadTimes};

use super::calls::wide;

/// Windows counts time in units of 100 ns.
pub fn from_ticks(ticks: u64) -> Duration {
    Duration::from_secs(ticks / 10_000_000) + Duration::from_nanos(ticks % 10_000_000 * 100)
}

fn from_file_time(time: FILETIME) -> Duration {
    from_ticks(u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime))
}

pub fn os_release() -> String {
    let mut version = OSVERSIONINFOW {
        dwOSVersionInfoSize: size_of::<OSVERSIONINFOW>() as u32,
        ..Default::default()
    };
    // SAFETY: the structure states its own size.
    unsafe { RtlGetVersion(&mut version) };
    format!(
        "Windows {}.{}.{}",
        version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber
    )
}

pub fn cpu_model() -> String {
    let key = wide(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0");
    let (value, mut name) = (wide("ProcessorNameString"), [0_u16; 256]);
    // SAFETY: both names end in a zero, and the size is the buffer's.
    unsafe {
        RegGetValueW(
            HKEY_LOCAL_MACHINE,
            key.as_ptr(),
            value.as_ptr(),
            RRF_RT_REG_SZ,
            null_mut(),
            name.as_mut_ptr().cast(),
            &mut (size_of_val(&name) as u32),
        )
    };
    match String::from_utf16_lossy(&name).trim_matches(['\0', ' ']) {
        "" => "an unknown processor".to_owned(),
        name => name.to_owned(),
    }
}

pub fn total_memory() -> u64 {
    memory().ullTotalPhys
}

/// What is left to commit. Windows refuses an allocation past that, even one that is never touched.
pub fn spare_memory() -> u64 {
    memory().ullAvailPageFile
}

fn memory() -> MEMORYSTATUSEX {
    let mut memory = MEMORYSTATUSEX {
        dwLength: size_of::<MEMORYSTATUSEX>() as u32,
        ..Default::default()
    };
    // SAFETY: the structure states its own size.
    unsafe { GlobalMemoryStatusEx(&mut memory) };
    memory
}

/// How long the cores have had nothing to do, added up.
pub fn idle_time() -> Duration {
    let mut idle = FILETIME::default();
    // SAFETY: the pointer is to a local, and the other two may be null.
    unsafe { GetSystemTimes(&mut idle, null_mut(), null_mut()) };
    from_file_time(idle)
}

/// Times a few milliseconds of this thread's work. A thread's CPU time moves in steps that are too
/// large for that.
pub fn work_clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

pub fn thread_busy_time() -> Duration {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the pointers are to locals.
    unsafe {
        GetThreadTimes(
            GetCurrentThread(),
            &mut start,
            &mut end,
            &mut kernel,
            &mut user,
        )
    };
    from_file_time(kernel) + from_file_time(user)
}
