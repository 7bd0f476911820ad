//! The passes, by the names that users know, each with the form of code that it needs and the form that it leaves.

use crate::options::Level;

/// How orderly a function is. Each form has every property of the forms before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// A temporary may be assigned in several places, as it is after blocks have been copied.
    Plain,
    /// Each temporary is assigned once.
    Ssa,
    /// There is nothing to fold and no dead code, but loops may have been given empty blocks.
    Folded,
    /// The code is folded, and has no needless blocks.
    Clean,
}

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    /// The lowest level at which the pass runs.
    pub level: Level,
    /// The form that the function is put into before the pass runs.
    pub needs: Form,
    /// The form of the function after the pass has changed it.
    pub leaves: Form,
}

macro_rules! passes {
    ($($constant:ident $name:literal $level:ident $needs:ident -> $leaves:ident $summary:literal)*) => {
        $(pub const $constant: Pass =
            Pass { name: $name, level: Level::$level, needs: Form::$needs, leaves: Form::$leaves };)*

        /// The name of each pass, and what it does.
        pub const PASSES: &[(&str, &str)] = &[$(($name, $summary)),*];
    };
}

passes! {
    FOLD "fold" O1 Ssa -> Ssa "folds constants, copies and algebraic identities"
    VALUE_NUMBERING "value-numbering" O1 Ssa -> Ssa "computes each expression once"
    DEAD_CODE "dead-code" O1 Ssa -> Ssa "removes what nothing depends on"
    TIDY "tidy" O1 Ssa -> Ssa "skips empty blocks and joins straight runs of them"
    PROPAGATE "propagate" O1 Clean -> Ssa "finds constants and ranges, and the branches and masks that they settle"
    UNUSED_BITS "unused-bits" O2 Ssa -> Ssa "drops masks and extensions that change only bits that nothing reads"
    ADDRESSES "addresses" O1 Ssa -> Ssa "moves constants from indices to the offsets of loads and stores"
    DIVISION "division" O1 Clean -> Ssa "divides by constants with a multiplication"
    SCALARS "scalars" O1 Clean -> Plain "keeps the members of local structures and arrays in temporaries"
    ESCAPE "escape" O1 Clean -> Ssa "keeps MinCaml's tuples and closures off the heap if they do not escape"
    BUMP "bump" O1 Ssa -> Ssa "allocates the others without a call"
    BUILTINS "builtins" O1 Clean -> Ssa "does short copies, `abs` and the like in place"
    LOADS "loads" O1 Clean -> Ssa "removes loads of what is already known"
    PARTIAL_LOADS "partial-loads" O2 Clean -> Ssa "loads a value only on those ways into a join that do not have it yet"
    STORES "stores" O1 Ssa -> Ssa "removes stores that nothing reads"
    REPEATS "repeats" O2 Clean -> Ssa "reuses the result of a call that only reads, such as `strlen` or `sin`"
    STRINGS "strings" O2 Ssa -> Ssa "compares a text with the start of a constant string in place"
    BYTES "bytes" O2 Ssa -> Ssa "loads and stores a word at once where the program does it by bytes"
    INTERVALS "intervals" O2 Ssa -> Ssa "tests with one comparison whether a word lies between two constants"
    STATES "states" O2 Clean -> Plain "leads each arm of a state machine straight to the arm for its next state"
    THREAD "thread" O2 Clean -> Plain "leads a jump past a branch whose outcome it settles"
    SUPERBLOCKS "superblocks" O2 Clean -> Plain "gives the path that a profile finds usual its own copy of each join"
    CHAINS "chains" O2 Clean -> Ssa "makes a switch of a chain of tests of one word"
    TABLES "tables" O2 Ssa -> Ssa "reads from a table what a switch chooses among constants"
    SELECT "select" O2 Clean -> Ssa "turns short branches into conditional moves"
    FACTOR "factor" O2 Clean -> Ssa "does once, before a branch, what both its arms do"
    SINK "sink" O2 Clean -> Ssa "moves arithmetic to the paths that need it"
    ROTATE "rotate" O1 Clean -> Plain "moves a loop's test to its end"
    NARROW "narrow" O2 Clean -> Ssa "counts in a word where a 64-bit counter fits one"
    HOIST "hoist" O1 Clean -> Ssa "moves invariant code out of loops"
    PROMOTE "promote" O2 Ssa -> Plain "keeps memory that a loop reads and writes in a register"
    UNSWITCH "unswitch" O2 Ssa -> Plain "makes two loops of one with an invariant branch"
    BOUNDS "bounds" O2 Ssa -> Plain "checks array bounds once, before a loop"
    INDUCTION "induction" O2 Clean -> Ssa "turns indices and products in loops into counters of their own"
    EXIT_TEST "exit-test" O2 Ssa -> Plain "ends loops by a test for equality, and drops spare counters"
    IDIOMS "idioms" O2 Clean -> Ssa "calls `memset`, `memcpy` or `memmove` for a loop that does just that"
    SEPARATE "separate" O2 Clean -> Plain "keeps a place in a register if a test shows that a loop's arrays do not hold it"
    CARRY "carry" O2 Clean -> Ssa "hands a value to the next trip of a loop, which would load it again"
    UNROLL_FULLY "unroll-fully" O2 Clean -> Plain "writes out loops of a few known trips"
    UNROLL "unroll" O2 Clean -> Plain "repeats the bodies of small loops"
    OVERLAP "overlap" O2 Clean -> Plain "delays the stores of a repeated body, so that its trips fill each other's stalls"
    PIPELINE "pipeline" O2 Clean -> Plain "starts each trip of a loop before the last has ended, by modulo scheduling"
    REBASE "rebase" O1 Ssa -> Ssa "lets a variable and its next value share a register"
    STEPS "steps" O2 Ssa -> Ssa "computes a variable's old value from its next where the old one is seldom needed"
    INLINE "inline" O1 Ssa -> Ssa "puts copies of functions in place of calls"
    FAST_PATHS "fast-paths" O2 Ssa -> Ssa "inlines just the usual path of a function that is too large to inline whole"
    NO_RETURN "no-return" O1 Ssa -> Ssa "drops the code after a call of a function that never returns"
    RECURSION "recursion" O2 Ssa -> Ssa "inlines a small function, or its base case, into itself"
    STRUCTURES "structures" O2 Ssa -> Ssa "passes a small structure as its words"
    ARGUMENTS "arguments" O2 Ssa -> Ssa "stops passing constant and unused arguments to static functions"
    INTERNALISE "internalise" O2 Ssa -> Ssa "makes static what the files of a whole program export to each other"
    EFFECTS "effects" O1 Ssa -> Ssa "works out which memory each function may touch"
    UNUSED "unused" O1 Ssa -> Ssa "drops static functions and data that nothing uses"
    TAIL_RECURSION "tail-recursion" O1 Ssa -> Plain "turns a function's last call of itself into a loop"
    TAIL_CALLS "tail-calls" O2 Ssa -> Ssa "lets a function's last call be a jump"
}
