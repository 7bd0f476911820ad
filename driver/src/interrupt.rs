//! Puts off Ctrl-C and `kill` until temporary files and child processes have been cleaned up.
//!
//! Such a signal ends the process at once, unless a [`Deferral`] exists. Then it is only noted, and it ends the process
//! when the last deferral is dropped. Whoever holds one for long must poll [`is_pending`].

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

static DEFERRALS: Mutex<usize> = Mutex::new(0);
static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
/// The number of the signal that was put off, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Makes deferrals work. Only a command calls this, since a library must leave its host's signals alone.
#[cfg(not(target_family = "wasm"))]
pub fn install() -> std::io::Result<()> {
    use signal_hook::{consts, flag};

    let signals = consts::TERM_SIGNALS.iter().copied();
    // `nohup` takes the terminal away from standard input, and its program must go on ignoring a hang-up.
    #[cfg(unix)]
    let signals = signals.chain(std::io::IsTerminal::is_terminal(&std::io::stdin()).then_some(consts::SIGHUP));
    for signal in signals {
        flag::register_usize(signal, PENDING.clone(), signal as usize)?;
        flag::register_conditional_default(signal, ENDS_AT_ONCE.clone())?;
    }
    Ok(())
}

pub fn is_pending() -> bool {
    PENDING.load(Ordering::SeqCst) != 0
}

/// Puts off the signals while it exists. Declare it before the things that it protects, so that it is dropped after
/// them.
pub struct Deferral(());

pub fn defer() -> Deferral {
    let mut deferrals = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
    *deferrals += 1;
    ENDS_AT_ONCE.store(false, Ordering::SeqCst);
    Deferral(())
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals -= 1;
        if *deferrals == 0 {
            ENDS_AT_ONCE.store(true, Ordering::SeqCst);
            #[cfg(not(target_family = "wasm"))]
            if is_pending() {
                let _ = signal_hook::low_level::emulate_default_handler(PENDING.load(Ordering::SeqCst) as i32);
            }
        }
    }
}
