//! The lines of a program's files and the values of its registers, as traces, profiles and the debugger show them.

use std::collections::HashMap;
use std::path::Path;

use mipskit_assembler::Image;
use mipskit_diagnostics::Files;
use mipskit_driver::ProgramFiles;

use super::launch::Program;

/// A longer line is cut.
const MAX_CHARACTERS: usize = 160;

/// Reads each file once.
pub struct SourceText<'a> {
    files: ProgramFiles<'a>,
    lines: HashMap<&'a str, Vec<String>>,
}

impl<'a> SourceText<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { files: ProgramFiles(&program.sources), lines: HashMap::new() }
    }

    /// Missing if the file is gone or too short.
    pub fn line(&mut self, file: &'a str, number: u32) -> Option<&str> {
        let lines = self.lines.entry(file).or_insert_with(|| {
            let bytes = self.files.read_text(Path::new(file)).unwrap_or_default();
            String::from_utf8_lossy(&bytes).lines().map(printable).collect()
        });
        lines.get((number as usize).checked_sub(1)?).map(String::as_str)
    }
}

/// With tabs expanded, and nothing that would steer a terminal.
fn printable(line: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for character in line.trim_end().chars().take(MAX_CHARACTERS) {
        let (shown, width) = match character {
            '\t' => (' ', 8 - column % 8),
            _ if character.is_control() => (char::REPLACEMENT_CHARACTER, 1),
            _ => (character, 1),
        };
        text.extend(std::iter::repeat_n(shown, width));
        column += width;
    }
    text
}

/// The function that holds `address`, or failing that the nearest label or the address itself.
pub fn function_name(image: &Image, address: u32) -> String {
    let symbol = image.function_at(address).or_else(|| image.symbol_before(address));
    symbol.map_or_else(|| format!("{address:#010x}"), |symbol| symbol.name.clone())
}
