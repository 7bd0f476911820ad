//! The compiler's own stack. Passes recurse over trees, so the deeper a source is nested, the more stack they need.
//!
//! The work starts on a small stack, and the front ends keep the nesting within what that can hold. The rare source
//! that is nested more deeply makes the work start again on a larger one. Where no thread can be made, as in
//! WebAssembly, the work runs on the caller's stack, with the limits lowered to suit it.

use std::cell::Cell;
use std::thread;

/// This is enough for every pass to recurse over a tree of [`crate::tree::MAX_DEPTH`].
const FULL_BYTES: usize = 512 << 20;
const FIRST_BYTES: usize = 32 << 20;
/// A caller that cannot make threads must leave the compiler this much.
const CALLER_BYTES: usize = 4 << 20;

thread_local! {
    static BYTES: Cell<usize> = const { Cell::new(CALLER_BYTES) };
    static RAN_OUT: Cell<bool> = const { Cell::new(false) };
}

/// The share of a limit on nesting that the current stack can hold.
pub fn share_of(limit: usize) -> usize {
    (limit as u64 * BYTES.get() as u64 / FULL_BYTES as u64) as usize
}

/// Notes that a source was refused for passing such a share.
pub fn ran_out() {
    RAN_OUT.set(true);
}

/// Runs `work` on larger and larger stacks, from one of at least `least_bytes`, until it does not run out. If no larger
/// one can be had, the last result stands.
pub fn run<T: Send>(least_bytes: usize, mut work: impl FnMut() -> T + Send) -> T {
    let (mut bytes, mut last) = (least_bytes.clamp(FIRST_BYTES, FULL_BYTES), None);
    while let Some((result, ran_out)) = on_thread(bytes, &mut work) {
        if !ran_out || bytes == FULL_BYTES {
            return result;
        }
        (bytes, last) = ((4 * bytes).min(FULL_BYTES), Some(result));
    }
    last.unwrap_or_else(work)
}

fn on_thread<T: Send>(bytes: usize, work: &mut (impl FnMut() -> T + Send)) -> Option<(T, bool)> {
    if cfg!(target_family = "wasm") {
        return None;
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("compiler".into()).stack_size(bytes).spawn_scoped(scope, || {
            BYTES.set(bytes);
            (work(), RAN_OUT.get())
        });
        Some(thread.ok()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
