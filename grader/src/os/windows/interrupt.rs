//! Ctrl-C and Ctrl-Break.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

static INTERRUPTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static IS_REPEAT: AtomicBool = AtomicBool::new(false);

/// The handler runs on a thread of its own. An event other than a key, such as a closed window,
/// ends the grader.
unsafe extern "system" fn on_event(event: u32) -> BOOL {
    let is_key = [CTRL_C_EVENT, CTRL_BREAK_EVENT].contains(&event);
    if is_key && IS_REPEAT.swap(true, Relaxed) {
        std::process::exit(130);
    }
    (INTERRUPTED.get().iter()).for_each(|flag| flag.store(true, Relaxed));
    is_key.into()
}

pub fn set_on_interrupt(interrupted: &Arc<AtomicBool>) -> io::Result<()> {
    INTERRUPTED.get_or_init(|| Arc::clone(interrupted));
    // SAFETY: the handler has the type that is asked for, and lasts as long as the process.
    unsafe {
        // A grader that was started in a process group of its own would be deaf to Ctrl-C.
        SetConsoleCtrlHandler(None, 0);
        super::calls::checked(SetConsoleCtrlHandler(Some(on_event), 1))
    }
}
