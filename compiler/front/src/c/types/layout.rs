//! Lays out the members of a structure or union, exactly as gcc does for o32.
//!
//! Each member goes at the next multiple of its alignment. A bit-field goes at the next bit, unless it would then
//! straddle a boundary of its declared type. Packing turns both rules off.
//!
//! ```text
//! struct {
//!     char c;          byte 0
//!     int  a : 20;     bits 8 to 27
//!     int  b : 20;     bits 32 to 51, since bits 28 to 47 would straddle two ints
//!     int  n;          bytes 8 to 11
//! };
//! ```

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Ty, Types};
use crate::c::names::{Name, Names};

pub struct Layout {
    pub members: Vec<Member>,
    /// For each name, the index of the member that has it, or of the anonymous member that it lies in.
    pub by_name: FxHashMap<Name, usize>,
    pub size: u32,
    pub align: u32,
    pub has_const: bool,
    pub may_alias: bool,
    /// How deeply anonymous members are nested in this record.
    pub anonymous_depth: u32,
    /// The first bit that no member takes.
    end: u64,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub name: Option<Name>,
    pub ty: Ty,
    pub bit_offset: u64,
    pub bit_width: Option<u32>,
    pub align: u32,
}

impl Member {
    pub fn offset(&self) -> u32 {
        (self.bit_offset / 8) as u32
    }

    /// Returns true for an unnamed bit-field, which only takes up room.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bit_width.is_some()
    }
}

/// What the source asks for in the placement of one member.
pub struct Placement {
    pub union: bool,
    pub packed: bool,
    /// The alignment that `_Alignas` or the `aligned` attribute asks for.
    pub min_align: Option<u32>,
    /// The limit that `#pragma pack` sets.
    pub max_align: Option<u32>,
}

impl Default for Layout {
    fn default() -> Self {
        let (members, by_name) = Default::default();
        Self { members, by_name, size: 0, align: 1, has_const: false, may_alias: false, anonymous_depth: 0, end: 0 }
    }
}

impl Layout {
    pub fn add(&mut self, types: &Types, name: Option<Name>, ty: Ty, bit_width: Option<u32>, asked: &Placement) {
        let capped = |align: u32| asked.max_align.map_or(align, |greatest| align.min(greatest));
        let (natural, least) = (types.align(ty), asked.min_align.unwrap_or(1));
        let align = capped(if asked.packed { least } else { natural.max(least) });
        let type_bits = u64::from(types.size(ty).unwrap_or(0)) * 8;
        let (start, unit) = (if asked.union { 0 } else { self.end }, u64::from(natural) * 8);
        let bit_offset = match bit_width {
            None => start.next_multiple_of(u64::from(align) * 8),
            Some(0) => start.next_multiple_of(unit),
            Some(width) => {
                let start = asked.min_align.map_or(start, |least| start.next_multiple_of(u64::from(capped(least)) * 8));
                let straddles = (start % unit + u64::from(width)).div_ceil(unit) > type_bits / unit;
                let packed = asked.packed || asked.max_align.is_some();
                if straddles && !packed { start.next_multiple_of(unit) } else { start }
            }
        };
        let member = Member { name, ty, bit_offset, bit_width, align };
        if !member.is_padding() {
            self.align = self.align.max(align);
        }
        self.end = self.end.max(bit_offset + bit_width.map_or(type_bits, u64::from));
        self.has_const |= types.has_const(ty);
        self.members.push(member);
    }

    /// Pads the end and returns the size. The caller must check that the size is within the limit.
    pub fn finish(&mut self, min_align: Option<u32>) -> u64 {
        self.align = self.align.max(min_align.unwrap_or(1));
        let size = self.end.div_ceil(8).next_multiple_of(self.align.into());
        self.size = size as u32;
        size
    }
}

impl Types {
    /// Returns a table of the members and the padding between them, for `--emit layout`.
    pub fn show_layout(&self, ty: Ty, layout: &Layout, names: &Names) -> String {
        let amount = |bits: u64| {
            if bits.is_multiple_of(8) { (bits / 8).to_string() } else { format!("{}:{}", bits / 8, bits % 8) }
        };
        let mut text = format!("{}: size {}, align {}\n", self.spell(ty, names), layout.size, layout.align);
        let mut row = |offset: &str, size: &str, what: &str| _ = writeln!(text, "    {offset:>10}  {size:>6}  {what}");
        row("offset", "size", "member");
        let mut end = 0;
        for member in layout.members.iter().filter(|member| !member.is_padding()) {
            if member.bit_offset > end {
                row(&amount(end), &amount(member.bit_offset - end), "(padding)");
            }
            let bits = member.bit_width.map_or(u64::from(self.size(member.ty).unwrap_or(0)) * 8, u64::from);
            let name = member.name.map(|name| names.text(name)).unwrap_or_default();
            let width = member.bit_width.map(|width| format!(" : {width}")).unwrap_or_default();
            row(&amount(member.bit_offset), &amount(bits), &(self.declare(member.ty, &name, names) + &width));
            end = end.max(member.bit_offset + bits);
        }
        if u64::from(layout.size) * 8 > end {
            row(&amount(end), &amount(u64::from(layout.size) * 8 - end), "(padding)");
        }
        text
    }
}
