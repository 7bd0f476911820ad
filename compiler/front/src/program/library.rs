//! What the C standard promises about library functions that the program calls but does not define. Their names are
//! reserved (C11 7.1.3), so the optimiser may rely on these promises.

use super::{Linkage, Symbol, Symbols, Trust};
use crate::options::Sight;

/// What a call of a library function can do to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Touches no memory.
    Pure,
    /// Writes no memory.
    Reads,
    /// Touches only `errno`.
    Mathematics,
    /// Returns memory that nothing else points to, and touches only `errno`.
    Allocates,
    /// Behaves like `Allocates`, but on MinCaml's garbage-collected heap.
    AllocatesCollected,
    /// Touches only what its arguments point to.
    Copies,
    /// Calls none of the program's functions, except those that replace part of the library.
    Closed,
}

pub fn behaviour(name: &str) -> Option<Behaviour> {
    Some(match name {
        "abs" | "labs" | "llabs" | "fabs" | "fabsf" | "floor" | "floorf" | "ceil" | "ceilf" | "trunc" | "round"
        | "fmin" | "fmax" | "copysign" | "__fixsfdi" | "__fixunssfdi" | "__fixdfdi" | "__fixunsdfdi"
        | "__floatdisf" | "__floatundisf" | "__floatdidf" | "__floatundidf" | "__divdi3" | "__udivdi3" | "__moddi3"
        | "__umoddi3" | "__errno_location" => Behaviour::Pure,
        "strlen" | "strnlen" | "strcmp" | "strncmp" | "strchr" | "strrchr" | "strstr" | "strspn" | "strcspn"
        | "memcmp" | "memchr" | "isalnum" | "isalpha" | "isdigit" | "isspace" | "isupper" | "islower" | "ispunct"
        | "isxdigit" | "isprint" | "toupper" | "tolower" => Behaviour::Reads,
        "sqrt" | "sqrtf" | "sin" | "sinf" | "cos" | "cosf" | "tan" | "asin" | "acos" | "atan" | "atan2" | "exp"
        | "expf" | "log" | "logf" | "log2" | "log10" | "pow" | "powf" | "fmod" | "hypot" => Behaviour::Mathematics,
        "malloc" | "calloc" => Behaviour::Allocates,
        "__mincaml_allocate" | "__mincaml_make_words" | "__mincaml_make_floats" => Behaviour::AllocatesCollected,
        "memcpy" | "memmove" | "memset" | "strcpy" | "strncpy" | "strcat" => Behaviour::Copies,
        "printf" | "fprintf" | "sprintf" | "snprintf" | "puts" | "fputs" | "putchar" | "putc" | "fputc" | "fwrite"
        | "scanf" | "fscanf" | "sscanf" | "getchar" | "getc" | "fgetc" | "fgets" | "fread" | "fflush" | "read"
        | "write" | "sbrk" | "free" | "realloc" | "rand" | "srand" | "atoi" | "strtol" => Behaviour::Closed,
        _ if name.starts_with("__mincaml_print_") || name.starts_with("__mincaml_read_") => Behaviour::Closed,
        _ => return None,
    })
}

/// Returns the symbol's name if the symbol can be taken for the library's.
pub fn name(symbol: &Symbol) -> Option<&str> {
    let is_trusted = symbol.trust != Trust::Opaque;
    (symbol.defined.is_none() && symbol.linkage == Linkage::External && is_trusted).then(|| symbol.name())
}

/// Returns true if the compiler may add a call of the library function named `wanted`.
pub fn is_available(symbols: &Symbols, wanted: &str) -> bool {
    symbols.find(wanted).is_none_or(|symbol| name(&symbols[symbol]).is_some())
}

/// Stops trusting undeclared names if other code may be linked in. A `log` that no library header declared may then
/// well be the program's own.
pub fn settle_trust(symbols: &mut Symbols, sight: Sight) {
    for symbol in symbols.iter_mut().filter(|_| !sight.knows_library()) {
        if symbol.trust == Trust::Unstated && !symbol.name().starts_with("__") {
            symbol.trust = Trust::Opaque;
        }
    }
}

/// Returns true if the library may call this function of the program in place of its own.
pub fn is_replaced_by(symbol: &Symbol) -> bool {
    symbol.linkage != Linkage::Internal && (symbol.name().starts_with('_') || behaviour(symbol.name()).is_some())
}
