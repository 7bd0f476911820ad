//! A file after assembly: sections that have no addresses yet, symbols, and the places that wait for them.

use mipskit_isa::{Instruction, Op};
use serde::{Deserialize, Serialize};

use crate::notes::Notes;
use crate::relocation::Relocation;
use crate::{DelaySlots, Dialect, Position, SymbolKind};

/// The most that a file or a program may hold, counting the zeros at the ends of its sections.
pub(crate) const MAX_SIZE: u64 = 1 << 30;
/// The most that it may hold without those zeros, which take no room on the host.
pub(crate) const MAX_STORED_BYTES: u64 = 256 << 20;
/// A larger one would move the start of a segment.
pub(crate) const MAX_ALIGNMENT: u32 = 1 << 16;

/// The assumption of code that does not keep doubles in floating-point registers. Its value is `soft` or `single`.
/// In the C library it has the value `hard`, and marks the functions that such code cannot call.
pub(crate) const FLOAT_ASSUMPTION: &str = "float";

/// One assembled file, or one member of an archive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    pub name: String,
    pub dialect: Dialect,
    pub(crate) delay_slots: DelaySlots,
    /// The archive that this is a member of. Such an object is linked only if something refers to it.
    pub archive: Option<String>,
    /// What it takes for granted about the rest of the program, as keys with values.
    pub(crate) assumptions: Vec<(String, String)>,
    /// For `-flto`: the preprocessed C that it was compiled from, to be compiled again with the other objects'.
    pub source: Option<Vec<u8>>,
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<ObjectSymbol>,
    /// What a [`Position`] counts in.
    pub(crate) files: Vec<String>,
}

impl Object {
    /// How many bytes its sections take.
    pub fn size(&self) -> u64 {
        self.sections.iter().map(|section| u64::from(section.size)).sum()
    }

    /// Whether a program that has this object is a Linux program, with delay slots.
    pub fn is_gnu(&self) -> bool {
        self.dialect == Dialect::Gnu || self.delay_slots == DelaySlots::Padded
    }

    pub fn has_debug_information(&self) -> bool {
        self.sections.iter().any(|section| section.kind == SectionKind::Debug && section.name == ".debug_info")
    }

    /// Such code sets `$gp` in each function that uses it.
    pub(crate) fn is_position_independent(&self) -> bool {
        self.symbols.iter().any(|symbol| matches!(&*symbol.name, "_gp_disp" | "__gnu_local_gp"))
    }

    pub(crate) fn assumption(&self, key: &str) -> Option<&str> {
        self.assumptions.iter().find(|(known, _)| known == key).map(|(_, value)| &**value)
    }
}

/// Decides where the linker puts a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SectionKind {
    Text,
    ReadOnly,
    /// Within reach of `$gp`.
    Small,
    Data,
    /// A program has one thread, whose thread pointer is 0, so the linker takes this as data.
    ThreadLocal,
    Constructors,
    Destructors,
    Zero,
    KernelText,
    KernelData,
    Debug,
    /// Notes for other tools.
    Ignored,
}

impl SectionKind {
    pub fn is_code(self) -> bool {
        matches!(self, Self::Text | Self::KernelText)
    }

    /// Whether it takes room in the running program.
    pub fn is_loaded(self) -> bool {
        !matches!(self, Self::Debug | Self::Ignored)
    }

    /// For the names that mean something by custom. `.text.main` is of the kind of `.text`.
    pub fn of_name(name: &str) -> Option<Self> {
        if name.starts_with(".debug_") {
            return Some(Self::Debug);
        }
        Some(match name.strip_prefix('.')?.split('.').next()? {
            "text" => Self::Text,
            "rodata" | "rdata" => Self::ReadOnly,
            "sdata" | "sbss" | "scommon" | "lit4" | "lit8" => Self::Small,
            "data" => Self::Data,
            "tdata" | "tbss" => Self::ThreadLocal,
            "init_array" | "preinit_array" | "ctors" => Self::Constructors,
            "fini_array" | "dtors" => Self::Destructors,
            "bss" => Self::Zero,
            "ktext" => Self::KernelText,
            "kdata" => Self::KernelData,
            "note" | "comment" | "mdebug" | "pdr" | "reginfo" | "MIPS" | "eh_frame" | "mipskit" => Self::Ignored,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Section {
    pub name: String,
    pub kind: SectionKind,
    /// A power of two.
    pub alignment: u32,
    /// From `.data 0x10000000` and the like.
    pub fixed_address: Option<u32>,
    /// What `bytes` does not cover is zero.
    pub size: u32,
    pub bytes: Vec<u8>,
    /// Each lies within `bytes`.
    pub relocations: Vec<Relocation>,
    pub notes: Notes,
}

impl Section {
    pub fn new(name: &str, kind: SectionKind) -> Self {
        Self {
            name: name.into(),
            kind,
            alignment: if kind.is_code() { 4 } else { 1 },
            fixed_address: None,
            size: 0,
            bytes: Vec::new(),
            relocations: Vec::new(),
            notes: Notes::default(),
        }
    }

    /// `.ctors` and `.dtors` list their functions in the opposite order to `.init_array` and `.fini_array`.
    pub fn is_backward_list(&self) -> bool {
        matches!(self.kind, SectionKind::Constructors | SectionKind::Destructors)
            && (self.name.starts_with(".ctors") || self.name.starts_with(".dtors"))
    }

    pub fn uses_float_unit(&self) -> bool {
        let words = self.bytes.as_chunks().0.iter().filter_map(|&word| Instruction::decode(u32::from_le_bytes(word)));
        let mut used = words.filter(|it| it.op != Op::Syscall).map(|it| it.reads() | it.writes());
        self.kind.is_code() && used.any(|resources| resources.floats() != 0)
    }

    /// The room for one common symbol, which the linker drops if another definition wins.
    pub fn common(size: u32, alignment: u32, small: bool) -> Self {
        let (name, kind) = if small { (".scommon", SectionKind::Small) } else { (".bss", SectionKind::Zero) };
        Self { size, alignment, ..Self::new(name, kind) }
    }
}

/// Of two definitions of a name that other files can see, the later kind here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Binding {
    Local,
    Weak,
    /// Has a section of its own. The largest wins.
    Common,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Definition {
    Undefined,
    Absolute(u32),
    InSection {
        section: u32,
        offset: u32,
    },
    /// In another member of the same [`crate::Library`].
    InMember {
        member: u32,
        offset: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ObjectSymbol {
    /// Empty for the start of a section.
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolKind,
    pub definition: Definition,
    pub size: u32,
    pub position: Position,
}

impl ObjectSymbol {
    pub fn nameless(definition: Definition) -> Self {
        let position = Position::default();
        Self { name: String::new(), binding: Binding::Local, kind: SymbolKind::Label, definition, size: 0, position }
    }

    /// Whether it defines a name for other files.
    pub fn is_exported(&self) -> bool {
        self.binding != Binding::Local && self.definition != Definition::Undefined
    }
}
