//! The limits that keep time, memory and recursion bounded on any input. `docs/c.md` states them for users.

/// How deeply expressions, statements, declarators and initialisers may nest. Each operator of a chain counts as a
/// level.
pub const MAX_NESTING: usize = 30_000;
/// How many pointers, arrays and functions one type may be made of, and how deeply anonymous members may nest.
pub const MAX_TYPE_PARTS: u32 = 2_000;
/// How many variable-length arrays, dynamic bindings and variables with cleanups may be in scope at once.
pub const MAX_GUARDS: u32 = 2_000;
pub const MAX_INCLUDE_DEPTH: usize = 200;
pub const MAX_INCLUSIONS: usize = 100_000;
/// How large a file may be, together with all that it includes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// How deeply macro calls may nest in one another's arguments.
pub const MAX_MACRO_DEPTH: usize = 1_000;
/// How many tokens macros may read and write in one file, counting every rescan and each byte that `#` and `##` make.
pub const MAX_EXPANSION: usize = 30_000_000;
/// How many tokens a file may have after preprocessing.
pub const MAX_TOKENS: usize = 16_000_000;
pub const MAX_TYPE_BYTES: u64 = i32::MAX as u64;
pub const MAX_OBJECT_BYTES: u32 = 1 << 30;
pub const MAX_ALIGNMENT: u32 = 1 << 16;
/// How many values the range designators of one file may make.
pub const MAX_REPEATED_VALUES: u64 = 1 << 22;
/// How many errors, and how many warnings, are reported for one file.
pub const MAX_MESSAGES: usize = 100;
/// How many elements a vector may have. An operator makes separate code for each of them.
pub const MAX_LANES: u32 = 256;
