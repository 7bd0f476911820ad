//! An object is a file after assembly. It has sections that have no addresses yet, symbols that name places in them,
//! and relocations, which list the words that the linker must fill in once the addresses are known.

use mipskit_isa::{Instruction, Op};
use serde::{Deserialize, Serialize};

use crate::notes::Notes;
use crate::relocation::Relocation;
use crate::{DelaySlots, Dialect, Position, SymbolKind};

/// The largest size of a file or a program, counting the zeros at the ends of its sections.
pub(crate) const MAX_SIZE: u64 = 1 << 30;
/// The largest size without those zeros, which take no room on the host.
pub(crate) const MAX_STORED_BYTES: u64 = 256 << 20;
/// A larger alignment would move the start of a segment.
pub(crate) const MAX_ALIGNMENT: u32 = 1 << 16;

/// The key of the assumption that says how code passes floats. Its value is `soft` or `single` for code that does not
/// keep doubles in floating-point registers. In the C library it is `hard`, and marks the functions that such code
/// cannot call.
pub(crate) const FLOAT_ASSUMPTION: &str = "float";

/// One assembled file, or one member of an archive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    pub name: String,
    pub dialect: Dialect,
    pub(crate) delay_slots: DelaySlots,
    /// The archive that this is a member of. Such an object is linked only if something refers to it.
    pub archive: Option<String>,
    /// What the object assumes about the rest of the program, as pairs of key and value.
    pub(crate) assumptions: Vec<(String, String)>,
    /// Under `-flto`, the preprocessed C that the object came from. It is compiled again together with the other
    /// objects'.
    pub source: Option<Vec<u8>>,
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<ObjectSymbol>,
    /// The file names that [`Position::file`] indexes.
    pub(crate) files: Vec<String>,
}

impl Object {
    /// Returns the total size of the sections, in bytes.
    pub fn size(&self) -> u64 {
        self.sections.iter().map(|section| u64::from(section.size)).sum()
    }

    /// Returns whether this object makes its program a Linux program, with delay slots.
    pub fn is_gnu(&self) -> bool {
        self.dialect == Dialect::Gnu || self.delay_slots == DelaySlots::Padded
    }

    pub fn has_debug_information(&self) -> bool {
        self.sections.iter().any(|section| section.kind == SectionKind::Debug && section.name == ".debug_info")
    }

    /// Returns whether the code sets `$gp` in each function that uses it, as position-independent code does.
    pub(crate) fn is_position_independent(&self) -> bool {
        self.symbols.iter().any(|symbol| matches!(&*symbol.name, "_gp_disp" | "__gnu_local_gp"))
    }

    pub(crate) fn assumption(&self, key: &str) -> Option<&str> {
        self.assumptions.iter().find(|(known, _)| known == key).map(|(_, value)| &**value)
    }
}

/// The kind of a section decides where the linker puts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SectionKind {
    Text,
    ReadOnly,
    /// Data that one instruction can reach from `$gp`.
    Small,
    Data,
    /// Thread-local data. A program has one thread, whose thread pointer is 0, so the linker treats this as plain data.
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

    /// Returns whether a section of this kind takes room in the running program.
    pub fn is_loaded(self) -> bool {
        !matches!(self, Self::Debug | Self::Ignored)
    }

    /// Returns the kind that a conventional section name implies. A suffix is ignored, so `.text.main` counts as
    /// `.text`.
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
    /// The alignment in bytes, which is a power of two.
    pub alignment: u32,
    /// The address that a directive such as `.data 0x10000000` gave.
    pub fixed_address: Option<u32>,
    /// The size in memory. Anything past the end of `bytes` is zero.
    pub size: u32,
    pub bytes: Vec<u8>,
    /// Each relocated word lies within `bytes`.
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

    /// Makes a section for one common symbol. The linker drops it if another definition wins.
    pub fn common(size: u32, alignment: u32, small: bool) -> Self {
        let (name, kind) = if small { (".scommon", SectionKind::Small) } else { (".bss", SectionKind::Zero) };
        Self { size, alignment, ..Self::new(name, kind) }
    }
}

/// The visibility and strength of a symbol. If two files define the same name, the binding that is later here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Binding {
    Local,
    Weak,
    /// A common symbol has a section of its own. Among several, the largest wins.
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
    /// The symbol lies in another member of the same [`crate::Library`].
    InMember {
        member: u32,
        offset: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ObjectSymbol {
    /// The name is empty for a symbol that stands for the start of a section.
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

    /// Returns whether the symbol defines a name that other files can use.
    pub fn is_exported(&self) -> bool {
        self.binding != Binding::Local && self.definition != Definition::Undefined
    }
}
