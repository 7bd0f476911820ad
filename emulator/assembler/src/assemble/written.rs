//! Lists the instructions of a file as its author wrote them, for an assignment that forbids some.

use std::sync::Arc;

use mipskit_diagnostics::Excerpt;

use super::Assembler;
use super::encode::Mnemonic;
use crate::Position;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenInstruction {
    /// The mnemonic in lower case, however it was written.
    pub mnemonic: &'static str,
    /// With these operands, the statement is not one machine instruction. So `lw $t0, x` is a pseudo-instruction too.
    pub is_pseudo: bool,
    /// An instruction in a macro is placed at the line that used the macro.
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl WrittenInstruction {
    pub fn excerpt(&self) -> Excerpt {
        Excerpt::of_position(&*self.file, self.line, self.column)
    }
}

/// Returns whether `name` is the name of an instruction or a pseudo-instruction.
pub fn is_mnemonic(name: &str) -> bool {
    Mnemonic::find(name.as_bytes()).is_some()
}

impl Assembler<'_> {
    pub(super) fn list_instruction(&mut self, name: &[u8], is_pseudo: bool) {
        if !self.options.lists_instructions {
            return;
        }
        let Position { file, line, column } = self.position;
        let file = self.sources.name(file);
        let same_file = self.instructions.last().map(|last| &last.file).filter(|last| ***last == *file);
        let file = same_file.map_or_else(|| file.into(), Arc::clone);
        let mnemonic = Mnemonic::spelling(name).expect("only an instruction is listed");
        self.instructions.push(WrittenInstruction { mnemonic, is_pseudo, file, line, column });
    }
}
