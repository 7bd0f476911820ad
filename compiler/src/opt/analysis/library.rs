//! What the C standard promises about functions that the program calls but does not define. Their names are reserved.

use rustc_hash::FxHashSet;

use crate::program::{Linkage, Symbol};
use crate::tac::{Function, Operand, Operation, Program};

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
    /// Like `Allocates`, for MinCaml.
    AllocatesCollected,
    /// Touches only what its arguments point to.
    Copies,
    /// Calls nothing of the program's, unless that replaces part of the library.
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

/// The symbol's name, if it is the library's to define.
pub fn name(symbol: &Symbol) -> Option<&str> {
    (symbol.defined.is_none() && symbol.linkage == Linkage::External).then(|| symbol.name())
}

/// Whether anything may look at `errno`. A program is taken not to if the files that hold `main` only ever set it.
pub fn is_errno_watched(program: &Program) -> bool {
    let symbols = &program.globals.symbols;
    let location = symbols.find("__errno_location").map(|symbol| Operand::Symbol(symbol, 0));
    let reads = |function: &Function| {
        let calls =
            function.instructions().filter(|it| it.operation.as_call().is_some_and(|it| Some(it.callee) == location));
        let addresses: FxHashSet<Operand> = calls.filter_map(|call| call.result.map(Operand::from)).collect();
        let is_set = |operation: &Operation| matches!(operation, Operation::Store { address, .. } if addresses.contains(&address.base));
        let mut uses = 0;
        function.for_each_operand(|operand| uses += usize::from(addresses.contains(operand)));
        uses > function.instructions().filter(|instruction| is_set(&instruction.operation)).count()
    };
    let mut calls = program.functions.iter().flat_map(Function::calls);
    symbols.find("main").is_none_or(|main| symbols[main].defined.is_none())
        || program.functions.iter().any(reads)
        || calls.any(|call| call.direct().is_some_and(|callee| symbols[callee].name() == "perror"))
}

/// Whether the library may call this function of the program in place of its own.
pub fn is_replaced_by(symbol: &Symbol) -> bool {
    symbol.linkage != Linkage::Internal && (symbol.name().starts_with('_') || behaviour(symbol.name()).is_some())
}
