//! Records where the code of each function and source line lies, which `-g` must describe.

use std::fmt::{self, Display};

use super::Assembly;
use crate::program::{Location, SymbolId};

#[derive(Clone, Copy)]
pub struct CodeLabel(u32);

impl Display for CodeLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".Lcode{}", self.0)
    }
}

/// The code of a function or of its entry stub.
pub struct Extent {
    pub function: SymbolId,
    pub start: Location,
    /// The places at which the source line changes, beginning with `start`.
    pub lines: Vec<(CodeLabel, Location)>,
    pub end_label: CodeLabel,
}

impl Extent {
    pub fn first_label(&self) -> CodeLabel {
        self.lines[0].0
    }

    /// Returns the label at which the code of `lines[index]` ends.
    pub fn label_after(&self, index: usize) -> CodeLabel {
        self.lines.get(index + 1).map_or(self.end_label, |next| next.0)
    }

    pub fn last_line(&self) -> u32 {
        let in_file = self.lines.iter().filter(|(_, location)| location.file == self.start.file);
        in_file.map(|(_, location)| location.line).max().unwrap_or(0)
    }
}

#[derive(Default)]
pub(super) struct Extents {
    finished: Vec<Extent>,
    /// The lines of the function that is being written.
    lines: Vec<(CodeLabel, Location)>,
    labels: u32,
}

impl Extents {
    fn new_label(&mut self) -> CodeLabel {
        self.labels += 1;
        CodeLabel(self.labels)
    }
}

impl Assembly<'_> {
    pub(super) fn note_line(&mut self, location: Location) {
        let is_new_line = |extents: &&mut Extents| {
            extents.lines.last().is_none_or(|(_, last)| (last.file, last.line) != (location.file, location.line))
        };
        if let Some(extents) = self.extents.as_mut().filter(is_new_line) {
            let label = extents.new_label();
            extents.lines.push((label, location));
            self.label(label);
        }
    }

    pub(super) fn note_end(&mut self, function: SymbolId, start: Location) {
        if let Some(extents) = &mut self.extents {
            let (lines, end_label) = (std::mem::take(&mut extents.lines), extents.new_label());
            extents.finished.push(Extent { function, start, lines, end_label });
            self.label(end_label);
        }
    }

    /// Returns the extents of all the functions. Without `-g`, there are none.
    pub fn take_extents(&mut self) -> Vec<Extent> {
        self.extents.take().unwrap_or_default().finished
    }
}
