//! Manages the compiler's own call stack. Passes recurse over trees, so a more deeply nested source needs more stack.
//!
//! The work starts on a small stack, and the front ends keep the nesting within what that can hold. The rare source
//! that is nested more deeply makes the work start again on a larger stack. Where no thread can be made, as in
//! WebAssembly, the work runs on the caller's stack, with the limits lowered to suit it.

use std::cell::Cell;
use std::thread;

/// This is enough for every pass to recurse over a tree of depth [`crate::tree::MAX_DEPTH`].
const MAX_STACK_BYTES: usize = 512 << 20;
const INITIAL_STACK_BYTES: usize = 32 << 20;
/// A caller that cannot make threads must leave the compiler this much stack.
const CALLER_STACK_BYTES: usize = 4 << 20;

thread_local! {
    static STACK_BYTES: Cell<usize> = const { Cell::new(CALLER_STACK_BYTES) };
    static RAN_OUT: Cell<bool> = const { Cell::new(false) };
}

/// Scales a limit on nesting down to what the current stack can hold.
pub fn share_of(limit: usize) -> usize {
    (limit as u64 * STACK_BYTES.get() as u64 / MAX_STACK_BYTES as u64) as usize
}

/// Records that a source was refused for exceeding a limit from [`share_of`].
pub fn ran_out() {
    RAN_OUT.set(true);
}

/// Runs `work` on larger and larger stacks until it does not run out. The first has at least `min_bytes`. If no larger
/// stack can be had, the last result stands.
pub fn run<T: Send>(min_bytes: usize, mut work: impl FnMut() -> T + Send) -> T {
    let (mut bytes, mut last) = (min_bytes.clamp(INITIAL_STACK_BYTES, MAX_STACK_BYTES), None);
    while on_thread(bytes, &mut || last = Some(work())) == Some(true) && bytes < MAX_STACK_BYTES {
        bytes = (4 * bytes).min(MAX_STACK_BYTES);
    }
    last.unwrap_or_else(work)
}

/// Returns whether `work` ran out of stack, or `None` if no thread could be made for it.
fn on_thread(bytes: usize, work: &mut (dyn FnMut() + Send)) -> Option<bool> {
    if cfg!(target_family = "wasm") {
        return None;
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("compiler".into()).stack_size(bytes).spawn_scoped(scope, || {
            STACK_BYTES.set(bytes);
            work();
            RAN_OUT.get()
        });
        Some(thread.ok()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
