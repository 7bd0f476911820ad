//! The encoding of debugging entries as directives (DWARF 4, section 7.5).
//!
//! An entry's tag and the names and forms of its attributes make an *abbreviation*, which is written once. The entry
//! itself is then that abbreviation's number, and the attributes' values.

use gimli::constants::*;
use gimli::leb128::write::Leb128;
use mipskit_isa::Reg;

use crate::mips::text::{Assembly, CodeLabel, Escaped};
use crate::program::TypeId;

const VERSION: u16 = 4;
const ADDRESS_SIZE: u8 = 4;

pub type Attribute<'a> = (DwAt, Value<'a>);

/// The value of an attribute.
#[derive(Clone)]
pub enum Value<'a> {
    True,
    Number(u64),
    Signed(i64),
    Text(&'a str),
    Type(TypeId),
    Address(String),
    Distance(CodeLabel, CodeLabel),
    /// The list of code ranges that starts at this offset in the unit's `.debug_ranges`.
    Ranges(usize),
    LineTable,
    /// The value of `$sp` at the call, which the `.cfi_*` directives describe.
    FrameAddress,
    // The remaining variants are the places of variables.
    InFrame(i32),
    AtRegister(Reg, i32),
    AtAddress(String),
    /// The word that is stored at a place, which is an address or the length of an array.
    Loaded(Box<Value<'a>>),
    /// A place rounded up to a multiple of `align`, and then `offset` bytes further.
    Within {
        place: Box<Value<'a>>,
        align: u32,
        offset: i32,
    },
}

impl Value<'_> {
    fn form(&self) -> DwForm {
        match self {
            Self::True => DW_FORM_flag_present,
            Self::Number(_) => DW_FORM_udata,
            Self::Signed(_) => DW_FORM_sdata,
            Self::Text(_) => DW_FORM_string,
            Self::Type(_) => DW_FORM_ref4,
            Self::Address(_) => DW_FORM_addr,
            Self::Distance(..) => DW_FORM_data4,
            Self::Ranges(_) | Self::LineTable => DW_FORM_sec_offset,
            Self::FrameAddress
            | Self::InFrame(_)
            | Self::AtRegister(..)
            | Self::AtAddress(_)
            | Self::Loaded(_)
            | Self::Within { .. } => DW_FORM_exprloc,
        }
    }

    /// Returns the directive that encodes the value, and its operands.
    fn directive(&self) -> Option<(&'static str, String)> {
        Some(match self {
            Self::True => return None,
            Self::Number(number) => (".uleb128", number.to_string()),
            Self::Signed(number) => (".sleb128", number.to_string()),
            Self::Text(text) => (".asciz", format!("\"{}\"", Escaped(text.as_bytes()))),
            Self::Type(id) => (".4byte", format!(".Ldebug_type{} - .Ldebug_unit", id.0)),
            Self::Address(address) => (".4byte", address.clone()),
            Self::Distance(from, to) => (".4byte", format!("{to} - {from}")),
            Self::Ranges(offset) => (".4byte", format!(".Ldebug_ranges + {offset}")),
            Self::LineTable => (".4byte", ".Ldebug_lines".into()),
            _ => {
                let (length, operations) = self.expression();
                (".byte", format!("{length}, {operations}"))
            }
        })
    }

    /// Returns the length in bytes of the DWARF expression for a place, and its text as operands of `.byte`.
    fn expression(&self) -> (usize, String) {
        let step = |operation: u8, number: i32| [&[operation], Leb128::signed(number.into()).bytes()].concat();
        let spelled =
            |bytes: Vec<u8>| (bytes.len(), Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#x}"))).join(", "));
        match self {
            Self::InFrame(offset) => spelled(step(DW_OP_fbreg.0, *offset)),
            Self::AtRegister(register, offset) => spelled(step(DW_OP_breg0.0 + register.number(), *offset)),
            Self::AtAddress(address) => {
                (usize::from(1 + ADDRESS_SIZE), format!("{:#x}; .4byte {address}", DW_OP_addr.0))
            }
            Self::Loaded(place) => {
                let (length, base) = place.expression();
                (length + 1, format!("{base}; .byte {:#x}", DW_OP_deref.0))
            }
            Self::Within { place, align, offset } => {
                let steps = [(*align as i32 - 1, DW_OP_plus), (-(*align as i32), DW_OP_and), (*offset, DW_OP_plus)];
                let bytes = steps.map(|(number, operation)| [step(DW_OP_consts.0, number), vec![operation.0]].concat());
                let ((first, base), (second, rest)) = (place.expression(), spelled(bytes.concat()));
                (first + second, format!("{base}; .byte {rest}"))
            }
            _ => spelled(vec![DW_OP_call_frame_cfa.0]),
        }
    }
}

#[derive(PartialEq, Eq)]
struct Abbreviation {
    tag: DwTag,
    children: DwChildren,
    forms: Vec<(DwAt, DwForm)>,
}

pub struct Entries<'out, 'a> {
    out: &'out mut Assembly<'a>,
    /// There are a few dozen abbreviations at most, so a linear search is enough.
    abbreviations: Vec<Abbreviation>,
    /// Lists of code ranges. Each list ends with `None`.
    ranges: Vec<Option<(CodeLabel, CodeLabel)>>,
}

impl<'out, 'a> Entries<'out, 'a> {
    pub fn begin(out: &'out mut Assembly<'a>) -> Self {
        let mut entries = Self { out, abbreviations: Vec::new(), ranges: Vec::new() };
        entries.section(".debug_line", ".Ldebug_lines");
        entries.section(".debug_info", ".Ldebug_unit");
        entries.out.instruction(".4byte", ".Ldebug_unit_end - .Ldebug_unit - 4");
        entries.out.instruction(".2byte", VERSION);
        entries.out.instruction(".4byte", ".Ldebug_abbreviations");
        entries.out.instruction(".byte", ADDRESS_SIZE);
        entries
    }

    fn section(&mut self, name: &str, label: &str) {
        self.out.line("");
        self.out.instruction(".section", format_args!("{name},\"\",@progbits"));
        self.out.label(label);
    }

    pub fn ranges(&mut self, stretches: impl Iterator<Item = (CodeLabel, CodeLabel)>) -> Value<'static> {
        let offset = self.ranges.len() * 2 * usize::from(ADDRESS_SIZE);
        self.ranges.extend(stretches.map(Some).chain([None]));
        Value::Ranges(offset)
    }

    /// Labels the next entry as the definition of this type.
    pub fn define(&mut self, id: TypeId) {
        self.out.label(format_args!(".Ldebug_type{}", id.0));
    }

    pub fn leaf<'v>(&mut self, tag: DwTag, attributes: impl IntoIterator<Item = Attribute<'v>>) {
        self.entry(tag, DW_CHILDREN_no, attributes.into_iter().collect());
    }

    /// Starts an entry. The entries up to the matching [`Self::close`] are its children.
    pub fn open<'v>(&mut self, tag: DwTag, attributes: impl IntoIterator<Item = Attribute<'v>>) {
        self.entry(tag, DW_CHILDREN_yes, attributes.into_iter().collect());
    }

    pub fn close(&mut self) {
        self.out.instruction(".byte", 0);
    }

    fn entry(&mut self, tag: DwTag, children: DwChildren, attributes: Vec<Attribute>) {
        let forms = attributes.iter().map(|(name, value)| (*name, value.form())).collect();
        let abbreviation = Abbreviation { tag, children, forms };
        let index = self.abbreviations.iter().position(|known| *known == abbreviation).unwrap_or_else(|| {
            self.abbreviations.push(abbreviation);
            self.abbreviations.len() - 1
        });
        self.out.instruction(".uleb128", format_args!("{}\t# {tag}", index + 1));
        for (name, value) in attributes {
            if let Some((directive, operands)) = value.directive() {
                self.out.instruction(directive, format_args!("{operands}\t#   {name}"));
            }
        }
    }

    pub fn finish(mut self) {
        self.out.label(".Ldebug_unit_end");
        self.section(".debug_abbrev", ".Ldebug_abbreviations");
        for (number, Abbreviation { tag, children, forms }) in (1..).zip(&self.abbreviations) {
            let forms: String = forms.iter().map(|(name, form)| format!("{:#x}, {:#x}, ", name.0, form.0)).collect();
            self.out
                .instruction(".uleb128", format_args!("{number}, {:#x}, {}, {forms}0, 0\t# {tag}", tag.0, children.0));
        }
        self.out.instruction(".byte", 0);
        self.section(".debug_ranges", ".Ldebug_ranges");
        for stretch in self.ranges {
            match stretch {
                Some((start, end)) => self.out.instruction(".4byte", format_args!("{start}, {end}")),
                None => self.out.instruction(".4byte", "0, 0"),
            }
        }
    }
}
