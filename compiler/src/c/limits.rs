//! The limits that keep time, memory and recursion bounded on any input. `docs/c.md` states them for users.

/// Of expressions, statements, declarators and initialisers inside one another. Each operator of a chain counts.
pub const MAX_NESTING: usize = 30_000;
/// Of pointers, arrays and functions in one type; and of anonymous members inside one another.
pub const MAX_TYPE_PARTS: u32 = 2_000;
/// Of variable-length arrays, dynamic bindings and variables with cleanups that are in scope at once.
pub const MAX_GUARDS: u32 = 2_000;
pub const MAX_INCLUDE_DEPTH: usize = 200;
pub const MAX_INCLUSIONS: usize = 100_000;
/// Of a file with all that it includes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// Of macro calls in one another's arguments.
pub const MAX_MACRO_DEPTH: usize = 1_000;
/// Tokens that macros may read and write in one file, counting every rescan and each byte that `#` and `##` make.
pub const MAX_EXPANSION: usize = 30_000_000;
/// After preprocessing.
pub const MAX_TOKENS: usize = 16_000_000;
/// Of a type.
pub const MAX_TYPE_BYTES: u64 = i32::MAX as u64;
/// Of a variable.
pub const MAX_OBJECT_BYTES: u32 = 1 << 30;
pub const MAX_ALIGNMENT: u32 = 1 << 16;
/// Values that range designators may make in one file.
pub const MAX_REPEATED_VALUES: u64 = 1 << 22;
/// Of errors, and of warnings, in one file.
pub const MAX_MESSAGES: usize = 100;
/// The elements of a vector, for each of which an operator makes its own code.
pub const MAX_LANES: u32 = 256;
