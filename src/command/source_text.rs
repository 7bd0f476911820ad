//! Finds the source lines and function names that traces, profiles and the debugger show.

use std::collections::HashMap;
use std::path::Path;

use mipskit_assembler::Image;
use mipskit_diagnostics::Files;
use mipskit_driver::ProgramFiles;

use super::launch::Program;

/// A longer line is truncated.
const MAX_CHARACTERS: usize = 160;

/// A cache of source lines, so that each file is read once.
pub struct SourceText<'a> {
    files: ProgramFiles<'a>,
    lines: HashMap<&'a str, Vec<String>>,
}

impl<'a> SourceText<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { files: ProgramFiles(&program.sources), lines: HashMap::new() }
    }

    /// Returns a line, or `None` if the file is gone or too short.
    pub fn line(&mut self, file: &'a str, number: u32) -> Option<&str> {
        let lines = self.lines.entry(file).or_insert_with(|| {
            let bytes = self.files.read_text(Path::new(file)).unwrap_or_default();
            String::from_utf8_lossy(&bytes).lines().map(printable).collect()
        });
        lines.get((number as usize).checked_sub(1)?).map(String::as_str)
    }
}

/// Expands tabs, and replaces any control character that could steer a terminal.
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

/// Returns the name of the function that contains `address`, or else the nearest label, or else the address itself.
pub fn function_name(image: &Image, address: u32) -> String {
    let symbol = image.function_at(address).or_else(|| image.symbol_before(address));
    symbol.map_or_else(|| format!("{address:#010x}"), |symbol| symbol.name.clone())
}
