//! The order of the passes that work on one function. `Job` cleans the function and repairs its SSA form between them.

use super::passes::*;
use super::{Context, calls, control, loops, memory, scalar};
use crate::tac::Function;

/// The entry point of a pass. It returns true if it changed anything.
pub type Run = fn(&mut Function, &Context) -> bool;

pub enum Step {
    Once(Pass, Run),
    /// Runs the pass until it changes nothing, but at most so many times. The steps follow each run that changes something.
    Repeat(Pass, Run, usize, &'static [Step]),
    /// Takes the steps only in a function that has a loop.
    InLoops(&'static [Step]),
}

use Step::{InLoops, Once, Repeat};

/// These passes give each other work. They run in turn wherever a pass needs clean code.
pub const CLEAN: [(Pass, Run); 3] =
    [(FOLD, scalar::fold::run), (DEAD_CODE, scalar::dead_code::run), (TIDY, control::tidy::run)];

/// Shrinks a function before anything is judged by its size.
pub const START: &[Step] = &[
    Once(STRUCTURES, calls::structures::run),
    Once(BUILTINS, memory::builtins::run),
    Once(SCALARS, memory::promote::run),
];

/// Follows inlining, and only makes code smaller.
pub const SIMPLIFY: &[Step] = &[
    Once(BUILTINS, memory::builtins::run),
    // A slot may have held the address of another.
    Repeat(SCALARS, memory::promote::run, usize::MAX, &[]),
    Once(SCALARS, memory::promote::split_short_copies),
    Once(LOADS, memory::loads::run),
    // A record may have been all that held another.
    Repeat(ESCAPE, memory::heap::keep_local, usize::MAX, &[Once(SCALARS, memory::promote::run)]),
    Once(TAIL_RECURSION, calls::tail::to_loop),
    Once(INTERVALS, control::intervals::run),
    Once(THREAD, control::thread::run),
    Once(STORES, memory::stores::run),
];

/// Runs while 64-bit values are still whole.
pub const OPEN_LOOPS: &[Step] = &[
    Once(RECURSION, calls::recursion::run),
    InLoops(&[
        Once(ROTATE, loops::rotate::run),
        Once(REPEATS, calls::repeats::run),
        Once(INDUCTION, loops::trailing::run),
        Once(NARROW, loops::narrow::run),
        Once(PROPAGATE, scalar::propagate::run),
        // A nest of loops is unrolled by one level in each round.
        Repeat(UNROLL_FULLY, loops::unroll::fully, 3, &[Once(SCALARS, memory::promote::run)]),
    ]),
    Once(DIVISION, scalar::division::of_pairs),
];

/// Trades size and clarity for cycles.
pub const TUNE: &[Step] = &[
    Once(PROPAGATE, scalar::propagate::run),
    Once(UNUSED_BITS, scalar::unused_bits::run),
    Once(ADDRESSES, scalar::addresses::run),
    Once(LOADS, memory::loads::run),
    Once(REPEATS, calls::repeats::run),
    Once(STRINGS, calls::strings::run),
    Once(BYTES, memory::bytes::run),
    Once(THREAD, control::thread::run),
    Once(STORES, memory::stores::run),
    Once(DIVISION, scalar::division::of_words),
    InLoops(&[
        Once(HOIST, loops::hoist::run),
        Repeat(BOUNDS, loops::bounds::run, 1, &[Once(HOIST, loops::hoist::run)]),
        Repeat(UNSWITCH, loops::unswitch::run, 1, &[Once(HOIST, loops::hoist::run)]),
        Once(PROMOTE, loops::registers::run),
        Repeat(STATES, control::states::run, 3, &[]),
    ]),
    Once(CHAINS, control::chains::run),
    Once(PARTIAL_LOADS, memory::loads::across_joins),
    Once(FACTOR, control::factor::run),
    // Each round moves one more link of a chain of arithmetic.
    Repeat(FACTOR, control::factor::before_dispatch, 4, &[]),
    // A nest of short branches loses one level in each round.
    Repeat(SELECT, control::select::run, 2, &[]),
    Once(SELECT, control::select::split_tests),
    Once(THREAD, control::flags::run),
    InLoops(&[Once(HOIST, loops::hoist::run)]),
];

/// Makes loops count as cheaply as they can. Their pointers may then lie outside their objects.
pub const COUNT_LOOPS: &[Step] = &[InLoops(&[
    Once(INDUCTION, loops::induction::run),
    Once(SINK, scalar::sink::run),
    Once(EXIT_TEST, loops::exit_test::run),
    Once(IDIOMS, loops::idioms::run),
    Repeat(SEPARATE, loops::separate::run, 1, &[Once(HOIST, loops::hoist::run)]),
    Once(CARRY, loops::carry::run),
    Repeat(UNROLL, loops::unroll::partly, 1, &[Once(LOADS, memory::loads::run)]),
    Once(PIPELINE, loops::pipeline::run),
])];

/// Follows the passes on loops, since it may give a loop several latches.
pub const FOLLOW_PROFILE: &[Step] = &[Repeat(
    SUPERBLOCKS,
    control::superblocks::run,
    1,
    &[Once(LOADS, memory::loads::run), Once(THREAD, control::thread::run), Once(STORES, memory::stores::run)],
)];

/// Prepares for the back end. Cleaning would undo these.
pub const FINISH: &[Step] = &[
    Once(SINK, scalar::sink::run),
    Once(REBASE, scalar::rebase::run),
    Once(STEPS, scalar::rebase::recompute),
    Once(BUMP, memory::heap::allocate_in_line),
];
