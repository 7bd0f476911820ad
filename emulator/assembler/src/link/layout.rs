//! Gives each kept section an address.
//!
//! Every program has the memory map of SPIM, so that C and SPIM-style files can share one:
//!
//! ```text
//! text          [stub] the program's code, the library's, constants
//! small data    the global offset table, then what is reached through `$gp`
//! data          data, lists of constructors and destructors, zeros; then the heap
//! ```
//!
//! SPIM-style code comes last in its segment, so that running off its end is noticed. SPIM-style data comes first, so
//! that it has the addresses that it has in the simulators.

use std::collections::BTreeMap;
use std::ops::Range;

use mipskit_diagnostics::Diagnostic;
use mipskit_sort::{CollectByInsertion, StableSort};

use super::{Linker, Origin, SectionId};
use crate::object::{MAX_SIZE, MAX_STORED_BYTES, Section, SectionKind};

pub const PAGE: u32 = 0x1000;

/// An address for which the linker itself defines a symbol, such as `_gp` or `_end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkerSymbol {
    Gp,
    /// To position-independent code, `_gp_disp` is the distance from a function to `$gp`. We make it `$gp` itself, and
    /// change the code so that it does not add the function's address.
    GpDistance,
    Start(Group),
    End(Group),
}

impl LinkerSymbol {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "_gp" | "__gnu_local_gp" => Self::Gp,
            "_gp_disp" => Self::GpDistance,
            "_ftext" | "__executable_start" => Self::Start(Group::Stub),
            "_etext" | "etext" => Self::End(Group::LateText),
            "_fdata" | "__data_start" => Self::Start(Group::Data),
            "_edata" | "edata" | "__bss_start" | "_fbss" => Self::Start(Group::Zero),
            "_end" | "__end" => Self::End(Group::Zero),
            "__init_array_start" => Self::Start(Group::Constructors),
            "__init_array_end" => Self::End(Group::Constructors),
            "__fini_array_start" => Self::Start(Group::Destructors),
            "__fini_array_end" => Self::End(Group::Destructors),
            _ => return None,
        })
    }
}

/// A group of sections that lie together. The groups are laid out in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    Stub,
    Text,
    /// In a Linux program, this is the SPIM-style code. In any other, it is the library's code, in a segment of its
    /// own.
    LateText,
    Constants,
    Small,
    Data,
    Constructors,
    Destructors,
    Zero,
    KernelText,
    KernelData,
}

impl Group {
    const ALL: [Self; 11] = [
        Self::Stub,
        Self::Text,
        Self::LateText,
        Self::Constants,
        Self::Small,
        Self::Data,
        Self::Constructors,
        Self::Destructors,
        Self::Zero,
        Self::KernelText,
        Self::KernelData,
    ];

    pub fn is_code(self) -> bool {
        matches!(self, Self::Stub | Self::Text | Self::LateText | Self::KernelText)
    }
}

pub struct Layout {
    /// The kept sections, sorted by address.
    pub pieces: Vec<(SectionId, Group)>,
    /// The addresses of each group, indexed by [`Group`].
    pub extents: Vec<Range<u32>>,
}

impl Linker<'_> {
    fn group_of(&self, id: SectionId) -> Group {
        let (unit, section, program) = (&self.units[id.unit], self.section(id), self.dialect.behaviour());
        let placement = unit.placements[id.section];
        match placement.bundle.map_or(section.kind, |(_, kind)| kind) {
            SectionKind::Text if unit.origin == Origin::Stub => Group::Stub,
            SectionKind::Text if !program.keeps_layout && unit.object.dialect.behaviour().keeps_layout => {
                Group::LateText
            }
            SectionKind::Text if program.keeps_layout && unit.origin == Origin::Library => Group::LateText,
            SectionKind::Text => Group::Text,
            SectionKind::KernelText => Group::KernelText,
            SectionKind::KernelData => Group::KernelData,
            SectionKind::Constructors => Group::Constructors,
            SectionKind::Destructors => Group::Destructors,
            SectionKind::Small if section.fixed_address.is_none() && !self.is_needlessly_small(id) => Group::Small,
            _ if placement.is_small && placement.bundle.is_none() => Group::Small,
            SectionKind::ReadOnly if program.protects_constants => Group::Constants,
            SectionKind::Zero => Group::Zero,
            _ => Group::Data,
        }
    }

    /// Returns whether a small-data section may lie anywhere if nothing reaches it through `$gp`. That is so for a
    /// compiler's sections, and it saves the scarce room near `$gp`.
    fn is_needlessly_small(&self, id: SectionId) -> bool {
        !self.units[id.unit].object.dialect.behaviour().keeps_layout
    }

    /// Returns whether a section is handwritten data. The compiler's output for `--target spim` is in SPIM's dialect
    /// too, but it has a section for each variable.
    fn is_handwritten(&self, id: SectionId) -> bool {
        let unit = &self.units[id.unit];
        unit.origin == Origin::Program
            && unit.object.dialect.behaviour().keeps_layout
            && self.section(id).name == ".data"
    }

    /// Returns the kept sections of each group, in the order of the files.
    fn groups(&self) -> Vec<Vec<SectionId>> {
        let mut groups = vec![Vec::new(); Group::ALL.len()];
        let mut kept = self.pending.clone();
        kept.stable_sort_by_key(|&id| (self.units[id.unit].placements[id.section].bundle.map_or(id, |it| it.0), id));
        kept.into_iter().for_each(|id| groups[self.group_of(id) as usize].push(id));
        for list in [Group::Constructors, Group::Destructors] {
            groups[list as usize].stable_sort_by_key(|&id| list_order(self.section(id)));
        }
        groups[Group::Data as usize].stable_sort_by_key(|&id| !self.is_handwritten(id));
        groups
    }

    pub(super) fn lay_out(&mut self) -> Option<Layout> {
        let total: u64 = self.pending.iter().map(|&id| u64::from(self.section(id).size)).sum();
        if total > MAX_SIZE {
            self.errors
                .push(Diagnostic::error(format!("the program is larger than the limit of {} GiB", MAX_SIZE >> 30)));
            return None;
        }
        let fixed: BTreeMap<u64, u64> = (self.pending.iter().map(|&id| self.section(id)).filter(|it| it.size > 0))
            .filter_map(|section| Some((u64::from(section.fixed_address?), u64::from(section.size))))
            .collect_by_insertion();
        let mut layout = Layout { pieces: Vec::new(), extents: Vec::new() };
        let mut next = 0;
        for (group, sections) in Group::ALL.into_iter().zip(self.groups()) {
            let start = self.start_of(group, next, !sections.is_empty());
            next = start + if group == Group::Small { 4 * self.got.len() as u64 } else { 0 };
            let mut end = next;
            for id in sections {
                let section = self.section(id);
                let (size, alignment) = (u64::from(section.size), u64::from(self.alignment_of(id)));
                let address = section.fixed_address.map_or_else(|| first_fit(&fixed, next, size, alignment), u64::from);
                if address + size > u32::MAX.into() {
                    self.report_section(id, "this segment runs past the end of memory");
                    return None;
                }
                // A section with a fixed address moves the later ones along only if it lies where they would go.
                next = if section.fixed_address.is_none() { address + size } else { next };
                end = if address < start + MAX_SIZE / 8 || next > end { end.max(address + size) } else { end };
                self.placement(id).address = address as u32;
                layout.pieces.push((id, group));
            }
            next = if group == Group::Stub { next } else { end };
            layout.extents.push(start as u32..next as u32);
        }
        layout.pieces.stable_sort_by_key(|&(id, _)| (self.address_of(id), self.section(id).size > 0));
        self.check_overlaps(&layout).then_some(layout)
    }

    /// Returns where `group` starts, given that the group before it ended at `previous`.
    fn start_of(&self, group: Group, previous: u64, has_sections: bool) -> u64 {
        let (memory, new_page) = (self.options.memory, previous.next_multiple_of(PAGE.into()) + u64::from(PAGE));
        match group {
            Group::Stub => memory.text.into(),
            Group::LateText if self.dialect.behaviour().keeps_layout && has_sections => new_page,
            Group::Constants if has_sections => new_page,
            Group::Small => memory.small_data.into(),
            Group::Data => memory.data.into(),
            Group::KernelText => memory.kernel_text.into(),
            Group::KernelData => memory.kernel_data.into(),
            Group::Constructors | Group::Destructors => previous.next_multiple_of(4),
            _ => previous,
        }
    }

    pub(super) fn address_of(&self, id: SectionId) -> u32 {
        self.units[id.unit].placements[id.section].address
    }

    pub(super) fn alignment_of(&self, id: SectionId) -> u32 {
        self.units[id.unit].placements[id.section].alignment
    }

    fn check_overlaps(&mut self, layout: &Layout) -> bool {
        let (mut end, mut unstored, mut stored) = (0, 0, 0);
        for &(id, group) in &layout.pieces {
            let (address, section) = (self.address_of(id), self.section(id));
            if section.size == 0 {
                continue;
            }
            // Zeros take room on the host once something follows them in their segment.
            unstored = if address.saturating_sub(end) >= PAGE { 0 } else { unstored };
            if !section.bytes.is_empty() {
                stored += std::mem::take(&mut unstored) + section.bytes.len() as u64;
            }
            unstored += u64::from(section.size) - section.bytes.len() as u64;
            let why = match group {
                _ if address < end => format!("this segment, at {address:#010x}, overlaps the one before it"),
                Group::Small if address + section.size > self.options.memory.gp + 0x8000 => {
                    "the data near `$gp` takes more than 64 KiB".into()
                }
                _ if stored > MAX_STORED_BYTES => {
                    format!("code and data pass the limit of {} MiB", MAX_STORED_BYTES >> 20)
                }
                _ => {
                    end = address + section.size;
                    continue;
                }
            };
            self.report_section(id, &why);
            return false;
        }
        true
    }

    fn report_section(&mut self, id: SectionId, message: &str) {
        self.report("", |linker| Diagnostic::error(message).at(linker.excerpt_in(id, 0)));
    }
}

/// Returns the sort key of a list of constructors or destructors. `.init_array.N` and `.fini_array.N` go by N, before
/// the lists with no number. In the older `.ctors.N` and `.dtors.N`, N counts down.
fn list_order(section: &Section) -> (bool, u32, &str) {
    const LAST_PRIORITY: u32 = 65535;
    let is_late = !section.name.starts_with(".preinit");
    match section.name.rsplit('.').next().and_then(|suffix| suffix.parse::<u32>().ok()) {
        Some(number) if section.is_backward_list() => (is_late, LAST_PRIORITY.saturating_sub(number), &section.name),
        Some(number) => (is_late, number, &section.name),
        None => (is_late, u32::MAX, ""),
    }
}

/// Returns the lowest aligned address, at or above `from`, at which `size` bytes overlap none of the `fixed` sections.
fn first_fit(fixed: &BTreeMap<u64, u64>, from: u64, size: u64, alignment: u64) -> u64 {
    let mut address = from.next_multiple_of(alignment);
    while let Some((start, length)) = fixed.range(..address + size).next_back()
        && start + length > address
        && size > 0
    {
        address = (start + length).next_multiple_of(alignment);
    }
    address
}
