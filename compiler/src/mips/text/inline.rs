//! The text of inline assembly.

use super::Assembly;
use crate::options::Target;
use crate::program::assembly::{labels, words};

impl Assembly<'_> {
    /// As gcc has it, the assembler fills the text's delay slots and may use `$at`.
    pub fn inline_assembly(&mut self, text: &str) {
        // The optimiser may have copied the text, and each copy needs labels of its own.
        let repeated: Vec<&str> = labels(text).filter(|&label| !self.inline_labels.insert(label.to_owned())).collect();
        let copy = self.text.len();
        let renamed = |word: &str| if repeated.contains(&word) { format!("{word}.{copy}") } else { word.to_owned() };
        let text: String = words(text).map(renamed).collect();
        self.allow_macros(true);
        if self.target == Target::Linux {
            self.line("\t.set\tpush\n\t.set\treorder");
        }
        let code_section = self.code_section.clone();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line {
                // The text means the section that it started in, which has the function's name.
                ".text" => self.instruction(".section", &code_section),
                _ => self.line(format_args!("\t{line}")),
            }
        }
        if self.target == Target::Linux {
            self.line("\t.set\tpop");
        }
    }

    /// Writes the assembly that stands outside any function.
    pub(super) fn outer_assembly(&mut self) {
        if !self.globals.assembly.is_empty() {
            self.code_section = ".text,\"ax\",@progbits".to_owned();
            self.inline_assembly(&format!(".text\n{}", self.globals.assembly.join("\n")));
        }
    }
}
