//! Writes inline assembly.

use super::Assembly;
use crate::options::Target;
use crate::program::assembly::{labels, words};

impl Assembly<'_> {
    /// Writes the text of an `asm` statement. As with gcc, the assembler fills its delay slots and may use `$at`.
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
                // By `.text`, the author means the section that the code started in, which here is the function's own.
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
