//! Reads the operands of the debugger's commands, which are counts and places in the code.

use mipskit_compiler::mips::text::BODY_SUFFIX;

use super::commands::Dialogue;

pub fn count(text: &str, default: u32) -> Result<u32, String> {
    if text.is_empty() { Ok(default) } else { text.parse().map_err(|_| format!("`{text}` is not a count")) }
}

impl Dialogue<'_> {
    /// Returns at least one address. For a line, these are where each function first enters it or the next line with
    /// code.
    pub fn code_addresses(&mut self, place: &str) -> Result<Vec<u32>, String> {
        let image = &self.program.image;
        let (file, line) = place.rsplit_once(':').map_or((None, place), |(file, line)| (Some(file), line));
        let Ok(line) = line.parse::<u32>() else {
            // Where a function has an entry stub, its own code is in the body.
            let symbol = image.symbol(&format!("{place}{BODY_SUFFIX}")).or_else(|| image.symbol(place));
            let address = symbol.map_or_else(|| self.address(place), |symbol| Ok(symbol.address))?;
            let is_code = self.debugger.session().memory().permissions(address).is_some_and(|it| it.execute)
                && address.is_multiple_of(4);
            return if is_code {
                Ok(vec![address])
            } else {
                Err(format!("`{place}` is not in the code; `watch` stops at data"))
            };
        };
        let here = self
            .debugger
            .frames()
            .find_map(|frame| image.location(frame.address).filter(|_| !image.is_library(frame.address)));
        let file = file.or(here.map(|location| location.file)).ok_or("name the file: FILE:LINE")?;
        let mut starts: Vec<_> =
            self.debugger.line_starts().filter_map(|address| Some((image.location(address)?, address))).collect();
        starts.retain(|(at, _)| at.line >= line && std::path::Path::new(at.file).ends_with(file));
        starts.sort_by_key(|&(at, address)| (at.line, address));
        let (nearest, _) = *starts.first().ok_or_else(|| format!("`{file}` has no code from line {line} on"))?;
        starts.retain(|(at, _)| at.line == nearest.line);
        starts.dedup_by_key(|(_, address)| image.function_at(*address).map(|function| function.address));
        Ok(starts.into_iter().map(|(_, address)| address).collect())
    }
}
