//! The passes that can be turned off, by the names that users know.

use crate::options::Level;

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    /// The lowest at which it runs.
    pub level: Level,
}

macro_rules! passes {
    ($($constant:ident $name:literal $level:ident $summary:literal)*) => {
        $(pub const $constant: Pass = Pass { name: $name, level: Level::$level };)*

        /// The name of each pass, and what it does.
        pub const PASSES: &[(&str, &str)] = &[$(($name, $summary)),*];
    };
}

passes! {
    FOLD "fold" O1 "folds constants, copies and algebraic identities"
    VALUE_NUMBERING "value-numbering" O1 "computes each expression once"
    DEAD_CODE "dead-code" O1 "removes what nothing depends on"
    TIDY "tidy" O1 "skips empty blocks and joins straight runs of them"
    PROPAGATE "propagate" O1 "finds constants and ranges, and the branches and masks that they settle"
    UNUSED_BITS "unused-bits" O2 "drops masks and extensions that change only bits that nothing reads"
    ADDRESSES "addresses" O1 "moves constants from indices to the offsets of loads and stores"
    DIVISION "division" O1 "divides by constants with a multiplication"
    SCALARS "scalars" O1 "keeps the members of local structures and arrays in temporaries"
    ESCAPE "escape" O1 "keeps MinCaml's tuples and closures off the heap if they do not escape"
    BUMP "bump" O1 "allocates the others without a call"
    BUILTINS "builtins" O1 "does short copies, `abs` and the like in place"
    LOADS "loads" O1 "removes loads of what is already known"
    STORES "stores" O1 "removes stores that nothing reads"
    REPEATS "repeats" O2 "reuses the result of a call that only reads, such as `strlen` or `sin`"
    STRINGS "strings" O2 "compares a text with the start of a constant string in place"
    BYTES "bytes" O2 "loads and stores a word at once where the program does it by bytes"
    INTERVALS "intervals" O2 "tests with one comparison whether a word lies between two constants"
    THREAD "thread" O2 "leads a jump past a branch whose outcome it settles"
    TABLES "tables" O2 "reads from a table what a switch chooses among constants"
    SELECT "select" O2 "turns short branches into conditional moves"
    FACTOR "factor" O2 "does once, before a branch, what both its arms do"
    SINK "sink" O2 "moves arithmetic to the paths that need it"
    ROTATE "rotate" O1 "moves a loop's test to its end"
    NARROW "narrow" O2 "counts in a word where a 64-bit counter fits one"
    HOIST "hoist" O1 "moves invariant code out of loops"
    PROMOTE "promote" O2 "keeps memory that a loop reads and writes in a register"
    UNSWITCH "unswitch" O2 "makes two loops of one with an invariant branch"
    BOUNDS "bounds" O2 "checks array bounds once, before a loop"
    INDUCTION "induction" O2 "turns indices and products in loops into counters of their own"
    EXIT_TEST "exit-test" O2 "ends loops by a test for equality, and drops spare counters"
    IDIOMS "idioms" O2 "calls `memset`, `memcpy` or `memmove` for a loop that does just that"
    UNROLL_FULLY "unroll-fully" O2 "writes out loops of a few known trips"
    UNROLL "unroll" O2 "repeats the bodies of small loops"
    REBASE "rebase" O1 "lets a variable and its next value share a register"
    INLINE "inline" O1 "puts copies of functions in place of calls"
    RECURSION "recursion" O2 "inlines a small function, or its base case, into itself"
    STRUCTURES "structures" O2 "passes a small structure as its words"
    ARGUMENTS "arguments" O2 "stops passing constant and unused arguments to static functions"
    EFFECTS "effects" O1 "works out which memory each function may touch"
    UNUSED "unused" O1 "drops static functions and data that nothing uses"
    TAIL_RECURSION "tail-recursion" O1 "turns a function's last call of itself into a loop"
    TAIL_CALLS "tail-calls" O2 "lets a function's last call be a jump"
}
