//! Where no listener can say whether a call aims at the caller, each run gets a second filter that
//! knows its process id.

use libc::*;

use super::seccomp::Cookie;

#[derive(Clone, Copy)]
pub struct OwnSignals {
    /// `tkill` names a thread, whose process only Landlock can tell.
    pub allows_any_thread: bool,
}

impl OwnSignals {
    /// This function allocates nothing, so the child of a `vfork` can call it. Returns the call's
    /// result.
    pub fn confine(self, cookie: Cookie) -> c_long {
        const CALL: u32 = 0;
        const FIRST_ARGUMENT: u32 = 16;
        let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter {
            code: code as u16,
            jt,
            jf,
            k,
        };
        let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
        let skip_if =
            |value: c_long, steps| step(BPF_JMP | BPF_JEQ | BPF_K, value as u32, steps, 0);
        let answer = |action| step(BPF_RET | BPF_K, action, 0, 0);
        let own_id = rustix::process::getpid().as_raw_pid();
        let steps = [
            load(CALL),
            skip_if(SYS_sched_setscheduler, 9),
            skip_if(SYS_kill, 3),
            skip_if(SYS_tgkill, 2),
            skip_if(SYS_tkill, u8::from(!self.allows_any_thread)),
            answer(SECCOMP_RET_ALLOW),
            load(FIRST_ARGUMENT),
            skip_if(own_id.into(), 2),
            // A target of 0 is the program's process group, in which it is alone.
            skip_if(0, 1),
            answer(SECCOMP_RET_ERRNO | EPERM as u32),
            answer(SECCOMP_RET_ALLOW),
            // Mono sets each thread's policy to the one it has, and needs only to hear of success.
            answer(SECCOMP_RET_ERRNO),
        ];
        let program = sock_fprog {
            len: steps.len() as u16,
            filter: steps.as_ptr().cast_mut(),
        };
        let (mode, flags) = (SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW);
        // SAFETY: `program` points to `steps`, which outlives the call and is only copied.
        unsafe { syscall(SYS_seccomp, mode, flags, &raw const program, 0, cookie.0) }
    }
}
