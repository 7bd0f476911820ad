//! Formats registers and memory after a run, as MARS shows and dumps them.

use std::ops::RangeInclusive;

use mipskit_isa::Resource;
use mipskit_machine::{PAGE_BYTES, Session, java_text};

use super::words::{Dump, Format, Mars, Notation, Part};

const WORDS_PER_LINE: u32 = 4;

pub fn register(mars: &Mars, name: &str, register: Resource, session: &Session) -> String {
    let cpu = session.cpu();
    let mut columns: Vec<String> = (!mars.is_brief).then(|| name.into()).into_iter().collect();
    columns.push(match (register.as_float(), mars.notation) {
        (Some(single), Notation::Decimal) => java_text(cpu.single(single)),
        _ => word(cpu.resource(register), mars.notation),
    });
    if let Some(pair) = register.as_float().filter(|half| *half == half.even()) {
        let bits = cpu.double(pair).to_bits();
        columns.push(match mars.notation {
            Notation::Hexadecimal => format!("{bits:#018x}"),
            Notation::Decimal => java_text(cpu.double(pair)),
            Notation::Ascii => ascii((bits >> 32) as u32) + &ascii(bits as u32),
        });
    }
    columns.join("\t") + "\n"
}

pub fn memory(mars: &Mars, range: RangeInclusive<u32>, session: &Session) -> impl Iterator<Item = String> {
    let last = *range.end();
    range.step_by(4 * WORDS_PER_LINE as usize).map(move |start| {
        let mut line = if mars.is_brief { String::new() } else { format!("Mem[{start:#010x}]\t") };
        for address in (start..=last).step_by(4).take(WORDS_PER_LINE as usize) {
            line += &read(address, session)
                .map_or(format!("Invalid address: {}", address as i32), |it| word(it, mars.notation));
            line.push('\t');
        }
        line + "\n"
    })
}

/// Reads a word of memory. All of MARS's text segment can be read, and it is zero after the program.
fn read(address: u32, session: &Session) -> Option<u32> {
    let (image, map) = (session.image(), &session.image().memory);
    let is_text = address.wrapping_sub(map.text) < if map.is_compact() { 0x1000 } else { 4 << 20 };
    if is_text && image.code_at(address).is_none() { Some(0) } else { session.memory().word(address).ok() }
}

fn word(value: u32, notation: Notation) -> String {
    match notation {
        Notation::Hexadecimal => format!("{value:#010x}"),
        Notation::Decimal => (value as i32).to_string(),
        Notation::Ascii => ascii(value),
    }
}

fn ascii(value: u32) -> String {
    let character = |byte: u8| match byte {
        0 => " \\0".into(),
        8..=13 => format!(" \\{}", char::from(b"btnvfr"[usize::from(byte) - 8])),
        b' '..=b'~' => format!("{:>3}", char::from(byte)),
        _ => "  .".into(),
    };
    value.to_be_bytes().map(character).concat()
}

/// Returns the contents of a dump, or `None` if nothing has been put at its addresses.
pub fn dump(dump: &Dump, session: &Session) -> Option<Vec<u8>> {
    let map = session.image().memory;
    let addresses = match &dump.part {
        Part::Text => map.text..u32::MAX,
        Part::Data => map.data..if map.is_compact() { map.stack_pointer + 4 } else { map.stack_pointer },
        // Unlike a range that is shown, one that is dumped leaves out its last word.
        Part::Range(range) => *range.start()..*range.end(),
    };
    let used = addresses.step_by(4).take_while(|&address| is_used(address, session));
    let words: Vec<u32> = used.map_while(|address| session.memory().word(address).ok()).collect();
    let lines = |line: fn((usize, u32)) -> String| {
        words.iter().copied().enumerate().map(|it| line(it) + "\n").collect::<String>()
    };
    (!words.is_empty()).then(|| match dump.format {
        Format::Binary => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
        Format::HexText => lines(|(_, word)| format!("{word:08x}")).into(),
        Format::BinaryText => lines(|(_, word)| format!("{word:032b}")).into(),
        Format::AsciiText => lines(|(_, word)| ascii(word)).into(),
        Format::IntelHex => (lines(intel_record) + ":00000001FF\n").into(),
    })
}

/// Returns whether MARS would have stored anything at `address`. It keeps code by the word, and data in pages that it
/// makes when they are first written.
fn is_used(address: u32, session: &Session) -> bool {
    let image = session.image();
    if image.code_at(address - address % PAGE_BYTES).is_some() {
        return image.code_at(address).is_some();
    }
    let page = address - address % PAGE_BYTES;
    let is_written = || session.memory().rest_of_page(page).is_ok_and(|bytes| bytes.iter().any(|&byte| byte != 0));
    image.segment_at(page).is_some() || is_written()
}

fn intel_record((index, word): (usize, u32)) -> String {
    let offset = (4 * index) as u16;
    let bytes = offset.to_be_bytes().into_iter().chain(word.to_be_bytes());
    format!(":04{offset:04X}00{word:08X}{:02X}", bytes.fold(4, u8::wrapping_add).wrapping_neg())
}
