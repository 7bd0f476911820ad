//! The options of the assembler and the linker.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::MarkKind;

/// The tool whose [`Behaviour`](crate::Behaviour) wins where the three disagree. Each dialect accepts the syntax of
/// all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    Spim,
    Mars,
    /// GNU as, and a program that runs as on Linux.
    #[default]
    Gnu,
}

/// What follows a branch in a SPIM or MARS file. A GNU file always has delay slots, and says with `.set noreorder`
/// where it fills them itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DelaySlots {
    /// The program runs without delay slots.
    #[default]
    None,
    /// The file is part of a program with a GNU file or object, so each branch gets a `nop`.
    Padded,
    /// The author has filled the delay slots, as under SPIM's `-delayed_branches` and `-bare`, or MARS's `db`.
    Filled,
}

/// Which of a file's `#@` marks are obeyed. The others are plain comments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Marks {
    #[default]
    All,
    /// All marks are obeyed except `unchecked`, `convention` and `heap`, with which code could escape a check.
    Untrusted,
    None,
}

impl Marks {
    pub(crate) fn obeys(self, mark: &MarkKind) -> bool {
        match self {
            Self::All => true,
            Self::Untrusted => !matches!(mark, MarkKind::Unchecked | MarkKind::Convention(_) | MarkKind::Heap(_)),
            Self::None => false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// With `None`, [`Dialect::detect`] chooses.
    pub dialect: Option<Dialect>,
    /// The user asked for the dialect, so input that is plainly wrong gets only a warning if the simulator takes it.
    pub is_dialect_given: bool,
    /// Leaves out the warnings about beginners' mistakes, which no simulator gives.
    pub allows_beginner_mistakes: bool,
    pub delay_slots: DelaySlots,
    /// Refuses any statement that is not one machine instruction, as SPIM's `-bare` and MARS's `np` do.
    pub no_pseudo_instructions: bool,
    /// This must match the map in [`LinkOptions`], because in a compact map an address takes only one instruction.
    pub memory: MemoryMap,
    /// Describes the file's lines in DWARF, even if it has no `.debug_info` of its own.
    pub debug: bool,
    /// No other file will be linked with this one. If it has errors, undefined labels that look misspelt are reported
    /// too.
    pub alone: bool,
    /// The folders that `.include` searches after the including file's own.
    pub include_folders: Vec<PathBuf>,
    pub marks: Marks,
    /// Asks for [`Assembled::instructions`](crate::Assembled::instructions).
    pub lists_instructions: bool,
}

/// Where a program starts, unless it defines `__start`, which always wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    /// A program with a GNU file or object starts at the library's `__start`. Any other starts as in SPIM (at `main`,
    /// or else at the first instruction) or as in MARS (at the first instruction).
    #[default]
    Usual,
    /// It starts at a global `main` if there is one, as under MARS's `sm`.
    GlobalMain,
    /// It starts as in SPIM, whatever the dialect. This suits a file in MARS's syntax whose `main` needs a caller.
    Stub,
    /// It starts at the library's `__start`, whatever the dialect. This suits C compiled with `--target spim`.
    Library,
    /// It needs no entry point, because the user will call one of [`LinkOptions::keep`] directly.
    Unneeded,
}

#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    pub entry: Entry,
    /// Symbols to link even if nothing reaches them. A private one also becomes visible to the other files.
    pub keep: Vec<String>,
    pub memory: MemoryMap,
}

/// Where things lie in memory. The presets are the three configurations of MARS, whose default is SPIM's too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryMap {
    pub text: u32,
    /// The start of `.extern` symbols and small data, which may extend up to `data`.
    pub small_data: u32,
    pub gp: u32,
    pub data: u32,
    /// Where MARS's `sbrk` begins.
    pub heap: u32,
    /// The initial `$sp` in MARS.
    pub stack_pointer: u32,
    pub kernel_text: u32,
    pub exception_handler: u32,
    pub kernel_data: u32,
    /// The registers of the memory-mapped console.
    pub console: u32,
}

impl MemoryMap {
    pub const DEFAULT: Self = Self {
        text: 0x0040_0000,
        small_data: 0x1000_0000,
        gp: 0x1000_8000,
        data: 0x1001_0000,
        heap: 0x1004_0000,
        stack_pointer: 0x7fff_effc,
        kernel_text: 0x8000_0000,
        exception_handler: 0x8000_0180,
        kernel_data: 0x9000_0000,
        console: 0xffff_0000,
    };

    pub const COMPACT_DATA_AT_ZERO: Self = Self {
        text: 0x3000,
        small_data: 0x1000,
        gp: 0x1800,
        data: 0,
        heap: 0x2000,
        stack_pointer: 0x2ffc,
        kernel_text: 0x4000,
        exception_handler: 0x4180,
        kernel_data: 0x5000,
        console: 0x7f00,
    };

    pub const COMPACT_TEXT_AT_ZERO: Self =
        Self { text: 0, data: 0x2000, heap: 0x3000, stack_pointer: 0x3ffc, ..Self::COMPACT_DATA_AT_ZERO };

    /// The maps that MARS's `mc` option can name.
    pub const PRESETS: [(&str, Self); 3] = [
        ("Default", Self::DEFAULT),
        ("CompactDataAtZero", Self::COMPACT_DATA_AT_ZERO),
        ("CompactTextAtZero", Self::COMPACT_TEXT_AT_ZERO),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::PRESETS.into_iter().find(|preset| preset.0 == name).map(|preset| preset.1)
    }

    /// Returns whether every address fits in an instruction's 16 bits.
    pub fn is_compact(&self) -> bool {
        self.console < 0x8000
    }
}

impl Default for MemoryMap {
    fn default() -> Self {
        Self::DEFAULT
    }
}
