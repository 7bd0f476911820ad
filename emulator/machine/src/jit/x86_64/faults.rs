//! Turns a fault of translated code into a call of the routine that leaves it. Other faults go to the handler that was
//! there before.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use super::Routines;

/// The host addresses of the code that this thread is running.
#[derive(Clone, Copy)]
struct Running {
    start: usize,
    end: usize,
    leave: usize,
}

thread_local! {
    static RUNNING: Cell<Option<Running>> = const { Cell::new(None) };
}

static EARLIER_HANDLER: OnceLock<Option<libc::sigaction>> = OnceLock::new();

/// Installs the handler once for the process. Returns `None` if the system refuses.
pub(in crate::jit) fn catch_faults() -> Option<()> {
    let earlier = EARLIER_HANDLER.get_or_init(|| {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the type that `SA_SIGINFO` asks for.
        unsafe {
            let (mut action, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            (libc::sigaction(libc::SIGSEGV, &action, &mut earlier) == 0).then_some(earlier)
        }
    });
    earlier.map(drop)
}

/// Runs translated code until it leaves.
///
/// # Safety
///
/// `code` starts with `routines`, `origin` is guest address 0, and the context below it is ready.
pub(in crate::jit) unsafe fn enter(routines: &Routines, code: Range<usize>, origin: NonNull<u8>) {
    RUNNING.set(Some(Running { start: code.start, end: code.end, leave: code.start + routines.leave }));
    let address = ptr::with_exposed_provenance::<u8>(code.start + routines.enter);
    // SAFETY: the routine keeps to this calling convention, and the caller answers for the rest.
    unsafe { std::mem::transmute::<*const u8, extern "sysv64" fn(NonNull<u8>)>(address)(origin) };
    RUNNING.set(None);
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a description of the signal, and the registers of the thread that it interrupted.
    let (is_fault, registers) =
        unsafe { ((*info).si_code > 0, &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs) };
    let address = registers[libc::REG_RIP as usize] as usize;
    if let Some(running) = RUNNING.get().filter(|running| is_fault && (running.start..running.end).contains(&address)) {
        registers[libc::REG_RSP as usize] -= 8;
        registers[libc::REG_RIP as usize] = running.leave as i64;
        let top = ptr::with_exposed_provenance_mut::<usize>(registers[libc::REG_RSP as usize] as usize);
        // SAFETY: translated code runs on the context's stack, and a signal's frame leaves 128 bytes of it free.
        return unsafe { top.write(address + 1) };
    }
    // While the handler is still being installed, the fault simply happens again.
    let Some(Some(earlier)) = EARLIER_HANDLER.get() else { return };
    // SAFETY: a handler has the type that its flags say. Without one, the signal comes again and takes its course.
    unsafe {
        match earlier.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, earlier, ptr::null_mut());
                libc::raise(signal);
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                let handler: extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void) = std::mem::transmute(handler);
                handler(signal, info, context);
            }
            handler => std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}
