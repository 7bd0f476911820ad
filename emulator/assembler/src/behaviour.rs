//! This table lists every way in which GNU's tools with Linux, SPIM and MARS differ.
//!
//! A [`Dialect`] chooses a column. The assembler, the linker and the machine read the column's named rows and never
//! ask which dialect it came from, so a newly found difference is one more row here.
//!
//! A row has three values, for GNU, SPIM and MARS. Where `mipskit spim` and `mipskit mars` follow their simulator more
//! closely than `mipskit run` does, the row has two more values, for those commands.

use crate::Dialect;

/// Declares [`Behaviour`], with a field for each row, and the function that reads a column.
macro_rules! behaviours {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $values:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Behaviour {
            $($(#[$doc])* pub $name: $type,)*
        }

        const fn column(index: usize) -> Behaviour {
            Behaviour { $($name: cell(&$values, index),)* }
        }
    };
}

/// Picks one value from a row. In a row of three values, `mipskit spim` and `mipskit mars` take their dialect's.
const fn cell<T: Copy>(row: &[T], index: usize) -> T {
    assert!(row.len() == 3 || row.len() == 5);
    row[if index < row.len() { index } else { index - 2 }]
}

const YES: bool = true;
const NO: bool = false;

behaviours! {
    // Reading assembly.

    leading_zero: LeadingZero = [LeadingZero::Octal, LeadingZero::Decimal, LeadingZero::OctalIfValid];
    /// A character constant such as `'a'` needs its closing apostrophe.
    closes_characters: bool = [NO, YES, YES];
    /// A list of data needs no commas, so `1 -2` is two values, and it may continue on the next line.
    loose_lists: bool = [NO, YES, YES];
    /// In a list of data, `3+4` is two values too. After `.data`, values with no directive continue the last list.
    mars_lists: bool = [NO, NO, YES];
    escapes: Escapes = [Escapes::Gnu, Escapes::Spim, Escapes::Mars];
    /// A string may contain unescaped line breaks.
    strings_span_lines: bool = [YES, YES, NO];
    /// A string with no closing quote ends with its line, whose last character is taken for the quote.
    lines_close_strings: bool = [NO, NO, YES];
    /// Strings with no comma between them are one string.
    joins_strings: bool = [YES, NO, NO];
    /// A number of more than 32 bits is truncated, if the user asked for this dialect.
    cuts_wide_numbers: bool = [NO, YES, YES];
    /// The file may be for mipsy, whose operators bind as in C. Where that would give another value, there is a warning.
    warns_of_precedence: bool = [NO, YES, NO];
    /// `.eqv` stands for any text, and not just for a value.
    textual_eqv: bool = [NO, YES, YES];
    /// An `.eqv` inside a macro takes effect where it is written, whether or not the macro is used.
    eqv_ignores_macros: bool = [NO, NO, YES];
    /// Labels that start with `$` or `.L` are left out of the object.
    has_temporary_labels: bool = [YES, NO, NO];

    // Directives.

    /// A number after `.text` or `.data` is an address, and not a subsection.
    segments_take_addresses: bool = [NO, YES, YES];
    /// An unknown directive is skipped, and so is anything but an address after `.text` or `.data`. If the user asked
    /// for this dialect, a wrong use of a directive such as `.ent` or `.set` is skipped too.
    skips_unknown_directives: bool = [NO, NO, YES];
    /// The section that `.rdata` names.
    rdata: &'static str = [".rodata", ".data", ".data"];
    allows_code_in_data: bool = [YES, NO, NO];
    /// An instruction in a data segment is skipped, if the user asked for this dialect.
    skips_code_in_data: bool = [NO, NO, YES];
    /// Any later `.align` undoes `.align 0`.
    align_resumes_alignment: bool = [YES, NO, NO];
    /// `.extern name size` reserves room near `$gp`.
    extern_reserves: bool = [NO, YES, YES];
    /// A `.comm` of up to eight bytes lies near `$gp`, which gcc counts on.
    small_commons: bool = [YES, NO, NO];
    /// `.abicalls` and `.option pic2` are obeyed.
    position_independence: bool = [YES, NO, NO];
    /// The code always has delay slots, and `.set noreorder` says who fills them.
    obeys_noreorder: bool = [YES, NO, NO];
    /// After `.set noat`, an expansion that needs `$at` is an error.
    obeys_noat: bool = [YES, NO, NO];

    // Assembling instructions.

    expansions: Expansions = [Expansions::Gnu, Expansions::Spim, Expansions::Mars];
    /// `div a, b` means `div a, a, b`, and the hardware's own divide is written `div $zero, a, b`.
    divide_is_macro: bool = [YES, NO, NO];
    /// An immediate is taken as 16 bits, so `addiu r, r, 0xffff` adds -1, and not 65535.
    immediates_are_bits: bool = [YES, NO, NO];
    /// This replaces `immediates_are_bits` where pseudo-instructions are forbidden.
    bare_immediates_are_bits: bool = [YES, YES, NO];
    /// A jump that cannot reach between `.text` and `.ktext` fails only when it is run.
    tolerates_far_jumps: bool = [NO, YES, NO];
    /// A branch may go between `.text` and `.ktext`.
    branches_leave_segments: bool = [NO, YES, YES];
    /// A branch may go any distance.
    branches_reach_anywhere: bool = [NO, NO, YES];

    // Linking.

    /// The code is taken to be handwritten, so the checker asks less of it.
    is_handwritten: bool = [NO, YES, YES];
    /// Every section is linked, used or not, and small data stays where the file put it.
    keeps_layout: bool = [NO, YES, YES];
    /// Constants lie in read-only pages.
    protects_constants: bool = [YES, NO, NO];
    /// An undefined label fails only when an instruction that names it is reached, if the user asked for this dialect.
    tolerates_undefined_labels: bool = [NO, YES, NO];
    writable_code: bool = [NO, YES, NO];
    start: Start = [Start::Library, Start::Stub, Start::FirstInstruction];

    // The state in which a program starts.

    sets_global_pointer: bool = [NO, YES, YES];
    arguments: Arguments = [Arguments::Linux, Arguments::Spim, Arguments::Mars];
    heap: HeapStart = [HeapStart::NextPage, HeapStart::Spim, HeapStart::Mars];
    /// The first 4 MiB of the data segment can be used without `sbrk`.
    maps_spare_data: bool = [NO, YES, YES, NO, YES];
    /// This many bytes of kernel data are mapped, even if the program declares none.
    kernel_data_bytes: u32 = [0, 1 << 16, 4 << 20];
    /// The 64 KiB that start at the devices' registers are mapped as memory.
    maps_device_area: bool = [NO, NO, YES];
    /// Code can be written, and data can be run. MARS's `smc` turns this on.
    self_modifying: bool = [NO, NO, NO];

    // Instructions.

    /// `bgezal` and `bltzal` set `$ra` even when they are not taken.
    links_if_not_taken: bool = [YES, YES, NO];
    /// `mul` also leaves the whole product in HI and LO.
    mul_sets_hi_lo: bool = [NO, YES, YES];
    /// A division by zero leaves HI and LO as they were.
    zero_divisor_keeps_hi_lo: bool = [NO, YES, YES];
    warns_of_zero_divisor: bool = [YES, YES, YES, NO, NO];
    /// `sc` succeeds even without an `ll`.
    sc_always_succeeds: bool = [NO, YES, YES];
    /// `sc` acts as a plain `sw`, and does not set its register to report success.
    sc_is_plain_store: bool = [NO, NO, NO, YES, NO];
    /// A double is loaded and stored as two words, so it needs only word alignment and may use any two adjacent
    /// registers.
    doubles_move_as_words: bool = [NO, YES, NO];
    /// `cvt.w.s` and the other conversions to an integer round toward zero, whatever the rounding mode is.
    conversions_truncate: bool = [NO, YES, YES];
    float_unit: FloatUnit = [FloatUnit::Mips, FloatUnit::X86, FloatUnit::Java];
    /// A branch in a delay slot does not fault. It takes effect only if the first branch is not taken.
    allows_branch_in_slot: bool = [NO, NO, NO, YES, YES];
    /// The instruction after a load still sees the old value. SPIM's `-delayed_loads` turns this on.
    delayed_loads: bool = [NO, NO, NO];
    past_the_end: PastTheEnd =
        [PastTheEnd::Fault, PastTheEnd::Warning, PastTheEnd::WarningInCall, PastTheEnd::Warning, PastTheEnd::Exit];

    // Exceptions.

    /// Coprocessor 0 can be used even by a program that has no handler.
    open_coprocessor: bool = [NO, YES, YES];
    /// The initial value of the Status register of coprocessor 0.
    first_status: u32 = [0x3000_ff10, 0x3000_ff10, 0xff11];
    /// An access to an unmapped address raises a bus error, and not an address error.
    has_bus_errors: bool = [YES, YES, NO];
    /// The address of a misaligned fetch is rounded down, so a handler goes on with the next instruction.
    rounds_fetch_address: bool = [NO, YES, NO];
    /// A system call that fails enters the program's handler.
    failed_calls_raise: bool = [NO, NO, YES];
    /// If the program has no handler, an exception prints what SPIM's own handler would, and the instruction is
    /// skipped.
    skips_exceptions: bool = [NO, NO, NO, YES, NO];
    /// Each handled exception is described on standard error, in SPIM's words.
    announces_exceptions: bool = [NO, NO, NO, YES, NO];

    // Devices.

    /// The console's interrupts stay in bits 10 and 11 of Cause until they are served, and Status can mask them. In
    /// MARS they enter the handler once, with bit 8 or 9 set.
    latches_interrupts: bool = [YES, YES, NO];
    /// On the text display, a form feed clears the screen and a bell moves the cursor.
    display_has_cursor: bool = [NO, NO, YES];

    // System calls.

    /// Floats are printed as Java prints them, and not as C does.
    prints_java_floats: bool = [NO, NO, YES];
    /// Each read takes a whole line, which must be there and must hold what was asked for.
    reads_whole_lines: bool = [NO, NO, YES];
    /// Even the read of a character takes a line. That is so in MARS's command, but not in its window.
    reads_characters_by_line: bool = [NO, NO, YES];
    /// `close` returns no result, and leaves the standard streams open.
    silent_close: bool = [NO, NO, YES];
}

/// How a number that starts with `0` is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeadingZero {
    Octal,
    Decimal,
    /// The number is octal, unless it has an 8 or a 9.
    OctalIfValid,
}

/// What a backslash does in a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    /// It starts one of C's escapes, or else is dropped.
    Gnu,
    /// It starts one of C's escapes, or else stands for itself.
    Spim,
    /// It starts one of `\n \t \r \b \f \0 \\ \' \"`, or else is dropped.
    Mars,
}

/// The set of rules by which pseudo-instructions expand into machine instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansions {
    /// The expansions are short, and match those of GNU as wherever compilers use them.
    Gnu,
    /// The expansions are short, with SPIM's choice of instruction for `li`, `move` and `b`.
    Spim,
    /// The expansions match MARS's, word for word.
    Mars,
}

/// How a program is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// It starts at its own `__start`, or else at the C library's.
    Library,
    /// It starts at its own `__start`, or else in SPIM's stub, which calls `main`.
    Stub,
    /// It starts at its first instruction, with nowhere to return to.
    FirstInstruction,
}

/// Where a program finds its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arguments {
    /// They are on the stack, and the auxiliary vector follows them.
    Linux,
    /// They are on the stack, and `$a0` to `$a2` hold `argc`, `argv` and `envp`.
    Spim,
    /// They are on the stack, without the program's name, and `$a0` and `$a1` hold `argc` and `argv`.
    Mars,
}

/// Where the heap begins, unless the static data goes further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapStart {
    /// It begins on the page after the static data.
    NextPage,
    /// It begins at 0x10020000.
    Spim,
    /// It begins at [`MemoryMap::heap`](crate::MemoryMap::heap).
    Mars,
}

/// The hardware or language whose results an invalid floating-point operation gives. SPIM inherits those of the x86,
/// and MARS those of Java.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatUnit {
    Mips,
    X86,
    Java,
}

/// What happens when a program runs on past its last instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PastTheEnd {
    Fault,
    /// It exits, with a warning.
    Warning,
    /// It exits, with a warning if a call has yet to return.
    WarningInCall,
    Exit,
}

impl Dialect {
    pub const fn behaviour(self) -> &'static Behaviour {
        match self {
            Self::Gnu => const { &column(0) },
            Self::Spim => const { &column(1) },
            Self::Mars => const { &column(2) },
        }
    }

    /// Returns the behaviour of `mipskit spim` or `mipskit mars`, before their flags adjust it.
    pub const fn imitated(self) -> Behaviour {
        match self {
            Self::Gnu => column(0),
            Self::Spim => column(3),
            Self::Mars => column(4),
        }
    }
}
