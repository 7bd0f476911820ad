//! Writes static data as directives.

use std::fmt::{self, Display, Write};

use super::Assembly;
use crate::options::Target;
use crate::program::{Data, DataItem, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Data,
    ReadOnly,
    Zeroed,
    /// This section and the next are within reach of `$gp`.
    SmallData,
    SmallZeroed,
}

/// Returns the section for a data object. `small` is true if the object must be within reach of `$gp`.
pub fn section_of(data: &Data, small: bool) -> Section {
    let is_zero = |(_, item): &(u32, DataItem)| matches!(item, DataItem::Bytes(bytes) if bytes.iter().all(|&b| b == 0));
    match (small, data.items.iter().all(is_zero)) {
        (true, true) => Section::SmallZeroed,
        (true, false) => Section::SmallData,
        _ if data.read_only => Section::ReadOnly,
        (false, true) => Section::Zeroed,
        (false, false) => Section::Data,
    }
}

/// A word of data that start-up code fills in, because SPIM 8 accepts only a bare label or a number after `.word`.
pub(super) struct LateWord {
    owner: SymbolId,
    offset: u32,
    item: DataItem,
}

const BYTES_PER_LINE: usize = 64;

impl Assembly<'_> {
    /// Writes all of the program's data, and places none of it near `$gp`.
    pub fn all_data(&mut self) {
        self.globals.data.iter().for_each(|data| self.datum(data, section_of(data, false)));
    }

    pub fn datum(&mut self, data: &Data, section: Section) {
        let name = self.name(data.symbol);
        let symbol = &self.globals.symbols[data.symbol];
        if symbol.is_common && self.target == Target::Linux {
            return self.instruction(".comm", format_args!("{name}, {}, {}", data.size.max(1), data.align));
        }
        let is_written_late = data.items.iter().any(|(position, item)| self.is_late(data, *position, item));
        let section = if is_written_late { Section::Data } else { section };
        match &symbol.section {
            // Constants and variables may share such a section, so it is always writable.
            Some(own) => self.start_section(format_args!("{own},\"aw\""), data.align),
            None => self.open_section(name, section, data.align),
        }
        self.export(data.symbol);
        self.instruction(".type", format_args!("{name}, @object"));
        self.instruction(".size", format_args!("{name}, {}", data.size));
        self.label(name);
        let mut written = 0;
        let items = if matches!(section, Section::Zeroed | Section::SmallZeroed) { &[] } else { &data.items[..] };
        // Neighbouring runs of bytes are joined, so that an array reads as rows.
        let mut run = Vec::new();
        for (offset, item) in items {
            if *offset != written + run.len() as u32 || !matches!(item, DataItem::Bytes(_)) {
                self.bytes(&run, is_word_aligned(data, written));
                self.space(offset - written - run.len() as u32);
                run.clear();
                written = *offset;
            }
            if let DataItem::Bytes(bytes) = item {
                run.extend_from_slice(bytes);
            } else {
                self.address(data, *offset, item);
                written += 4;
            }
        }
        self.bytes(&run, is_word_aligned(data, written));
        // An empty object still has an address of its own.
        self.space(data.size.max(1).saturating_sub(written + run.len() as u32));
    }

    /// Starts the section for one object, which the caller then labels.
    pub fn open_section(&mut self, name: impl Display, section: Section, align: u32) {
        let (prefix, flags) = match section {
            Section::Data => (".data", "\"aw\",@progbits"),
            Section::ReadOnly => (".rodata", "\"a\",@progbits"),
            Section::Zeroed => (".bss", "\"aw\",@nobits"),
            Section::SmallData => (".sdata", "\"aw\",@progbits"),
            Section::SmallZeroed => (".sbss", "\"aw\",@nobits"),
        };
        self.start_section(format_args!("{prefix}.{name},{flags}"), align);
    }

    fn start_section(&mut self, operands: impl Display, align: u32) {
        self.line("");
        self.instruction(".section", operands);
        // `.align 0` would turn off the automatic alignment of what follows.
        if align > 1 {
            self.instruction(".align", align.ilog2());
        }
    }

    fn space(&mut self, size: u32) {
        if size > 0 {
            self.instruction(".space", size);
        }
    }

    fn bytes(&mut self, bytes: &[u8], word_aligned: bool) {
        // SPIM, MARS and GNU as all read these characters alike within quotes.
        let is_text = |byte: &u8| matches!(byte, b' '..=b'[' | b']'..=b'~' | b'\n' | b'\t');
        let text = bytes.strip_suffix(&[0]).unwrap_or(bytes);
        if text.len() > 1 && text.iter().all(is_text) {
            let mut lines = text.chunks(BYTES_PER_LINE).peekable();
            while let Some(line) = lines.next() {
                let terminated = lines.peek().is_none() && text.len() < bytes.len();
                self.instruction(if terminated { ".asciiz" } else { ".ascii" }, format_args!("\"{}\"", Escaped(line)));
            }
            return;
        }
        let (words, rest) = if word_aligned { bytes.as_chunks::<4>() } else { (&[][..], bytes) };
        for row in words.chunks(8) {
            self.instruction(".word", List(row.iter().map(|&word| i32::from_le_bytes(word))));
        }
        for row in rest.chunks(16) {
            self.instruction(".byte", List(row.iter().map(|&byte| byte as i8)));
        }
    }

    fn address(&mut self, data: &Data, position: u32, item: &DataItem) {
        let directive = if is_word_aligned(data, position) { ".word" } else { ".4byte" };
        match *item {
            _ if self.is_late(data, position, item) => {
                self.late_words.push(LateWord { owner: data.symbol, offset: position, item: item.clone() });
                self.space(4);
            }
            DataItem::Address { symbol, offset: 0 } => self.instruction(directive, self.name(symbol)),
            DataItem::Address { symbol, offset } => {
                self.instruction(directive, format_args!("{}{offset:+}", self.name(symbol)));
            }
            DataItem::Difference(first, second) => {
                self.instruction(directive, format_args!("{}-{}", self.name(first), self.name(second)));
            }
            DataItem::Bytes(_) => unreachable!("bytes are no address"),
        }
    }

    /// Writes the function that fills in the late words, if there are any, and returns its name.
    pub(super) fn write_late_words(&mut self) -> Option<String> {
        let name = self.name(self.late_words.first()?.owner).with_suffix(".relocate").to_string();
        self.line("");
        self.instruction(".section", format_args!(".text.{name},\"ax\",@progbits"));
        self.instruction(".align", 2);
        self.label(&name);
        self.line("\t#@ convention o32");
        for LateWord { owner, offset, item } in std::mem::take(&mut self.late_words) {
            match item {
                DataItem::Address { symbol, offset } => {
                    self.instruction("la", format_args!("$t0, {}", self.name(symbol)));
                    self.instruction("addu", format_args!("$t0, $t0, {offset}"));
                }
                DataItem::Difference(first, second) => {
                    self.instruction("la", format_args!("$t0, {}", self.name(first)));
                    self.instruction("la", format_args!("$t1, {}", self.name(second)));
                    self.instruction("subu", "$t0, $t0, $t1");
                }
                DataItem::Bytes(_) => unreachable!("bytes are no address"),
            }
            self.instruction("la", format_args!("$t1, {} + {offset}", self.name(owner)));
            self.instruction("swr", "$t0, 0($t1)");
            self.instruction("swl", "$t0, 3($t1)");
        }
        self.jump("jr", "$ra");
        Some(name)
    }

    fn is_late(&self, data: &Data, position: u32, item: &DataItem) -> bool {
        let is_bare = matches!(item, DataItem::Address { offset: 0, .. }) && is_word_aligned(data, position);
        self.target == Target::Spim && !is_bare && !matches!(item, DataItem::Bytes(_))
    }
}

fn is_word_aligned(data: &Data, position: u32) -> bool {
    data.align >= 4 && position.is_multiple_of(4)
}

/// Displays bytes as they are written between quotes.
pub struct Escaped<'a>(pub &'a [u8]);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&byte| match byte {
            b'\n' => f.write_str("\\n"),
            b'\t' => f.write_str("\\t"),
            b'"' | b'\\' => write!(f, "\\{}", byte as char),
            b' '..=b'~' => f.write_char(byte as char),
            _ => write!(f, "\\{byte:03o}"),
        })
    }
}

struct List<Items>(Items);

impl<Items: Iterator<Item: Display> + Clone> Display for List<Items> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    }
}
