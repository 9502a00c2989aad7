//! How deep a program's stacks are, by where its threads' stack pointers stand.

use std::os::windows::io::{AsRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::Diagnostics::Debug::{
    WOW64_CONTEXT, WOW64_CONTEXT_CONTROL, Wow64GetThreadContext,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Memory::{MEMORY_BASIC_INFORMATION, VirtualQueryEx};
use windows_sys::Win32::System::Threading::{
    GetProcessId, OpenThread, THREAD_GET_CONTEXT, THREAD_QUERY_INFORMATION,
};

use super::calls::owned;

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: HANDLE) -> NTSTATUS;
}

/// The depth in bytes of all a process's stacks together. This call leaves the process suspended.
pub fn stack_depth(process: &OwnedHandle) -> u64 {
    let process = process.as_raw_handle();
    // A running thread has no registers to read, and a hog would grow while its threads are listed.
    // SAFETY: the handle is open.
    let id = unsafe {
        NtSuspendProcess(process);
        GetProcessId(process)
    };
    let depth = |pointer: u64| {
        let mut region = MEMORY_BASIC_INFORMATION::default();
        // The region runs from this address up through pages of the same kind, and so ends where
        // the stack began.
        // SAFETY: the size is that of the structure, and the address is only looked up.
        unsafe { VirtualQueryEx(process, pointer as _, &mut region, size_of_val(&region)) };
        region.RegionSize as u64
    };
    (threads(id).iter().filter_map(stack_pointer).map(depth)).sum()
}

fn threads(process: u32) -> Vec<OwnedHandle> {
    let mut threads = Vec::new();
    let mut entry = THREADENTRY32 {
        dwSize: size_of::<THREADENTRY32>() as u32,
        ..Default::default()
    };
    // SAFETY: each handle is new, and the entry states its own size.
    unsafe {
        let Ok(all) = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)) else {
            return threads;
        };
        let mut is_filled = Thread32First(all.as_raw_handle(), &mut entry) != 0;
        while is_filled {
            if entry.th32OwnerProcessID == process {
                let access = THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION;
                threads.extend(owned(OpenThread(access, 0, entry.th32ThreadID)));
            }
            is_filled = Thread32Next(all.as_raw_handle(), &mut entry) != 0;
        }
    }
    threads
}

/// A 32-bit program's own stack is not the one that its 64-bit registers point to.
fn stack_pointer(thread: &OwnedHandle) -> Option<u64> {
    let mut registers = WOW64_CONTEXT {
        ContextFlags: WOW64_CONTEXT_CONTROL,
        ..Default::default()
    };
    // SAFETY: the handle is open, and the pointer is to a local.
    match unsafe { Wow64GetThreadContext(thread.as_raw_handle(), &mut registers) } {
        0 => native_stack_pointer(thread),
        _ => Some(registers.Esp.into()),
    }
}

#[cfg(target_arch = "x86_64")]
fn native_stack_pointer(thread: &OwnedHandle) -> Option<u64> {
    use windows_sys::Win32::System::Diagnostics::Debug::{
        CONTEXT, CONTEXT_CONTROL_AMD64, GetThreadContext,
    };

    /// Windows wants this alignment, and the bindings do not state it.
    #[repr(align(16))]
    struct Aligned(CONTEXT);

    let mut registers = Aligned(CONTEXT {
        ContextFlags: CONTEXT_CONTROL_AMD64,
        ..Default::default()
    });
    // SAFETY: the handle is open, and the pointer is to an aligned local.
    let is_read = unsafe { GetThreadContext(thread.as_raw_handle(), &mut registers.0) } != 0;
    is_read.then_some(registers.0.Rsp)
}

#[cfg(not(target_arch = "x86_64"))]
fn native_stack_pointer(_: &OwnedHandle) -> Option<u64> {
    None
}
