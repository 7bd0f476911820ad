//! Expands what mipsy adds to SPIM's instructions: the stack instructions, and a constant in place of any source
//! register.

use mipskit_isa::{Op, Reg};

use super::Assembler;
use super::encode::Mnemonic;
use super::expression::Value;
use super::operands::Written::{self, Immediate, Integer};
use super::pseudo::{Binary, Pseudo, Unary};

#[derive(Clone, Copy)]
pub enum Stack {
    Push,
    Pop,
    /// Saves `$fp`, and points it at the saved word.
    Begin,
    End,
    /// Makes this system call with the operand in `$a0`, and leaves all registers as they were.
    Print {
        call: u8,
    },
}

impl Assembler<'_> {
    pub(super) fn stack_form(&mut self, stack: Stack, register: Reg) {
        match stack {
            Stack::Push => {
                self.emit_immediate(Op::Addiu, Reg::SP, Reg::SP, -4);
                self.emit_immediate(Op::Sw, register, Reg::SP, 0);
            }
            Stack::Pop => {
                self.emit_immediate(Op::Lw, register, Reg::SP, 0);
                self.emit_immediate(Op::Addiu, Reg::SP, Reg::SP, 4);
            }
            Stack::Begin => {
                self.stack_form(Stack::Push, Reg::FP);
                self.emit_registers(Op::Addu, Reg::FP, Reg::ZERO, Reg::SP);
            }
            // mipsy saves an instruction by loading `$fp` from below the stack, which the checker would report.
            Stack::End => {
                self.emit_registers(Op::Addu, Reg::SP, Reg::ZERO, Reg::FP);
                self.stack_form(Stack::Pop, Reg::FP);
            }
            Stack::Print { call } => {
                self.stack_form(Stack::Push, Reg::A0);
                self.emit_registers(Op::Addu, Reg::A0, Reg::ZERO, register);
                self.stack_form(Stack::Push, Reg::V0);
                self.load_immediate(Reg::V0, call.into());
                self.emit_fields(Op::Syscall, &[]);
                self.stack_form(Stack::Pop, Reg::V0);
                self.stack_form(Stack::Pop, Reg::A0);
            }
        }
    }

    /// If a constant stands where only mipsy allows one, loads it into `$at` and makes that the operand. Returns
    /// whether it did so.
    pub(super) fn load_misplaced_constant(&mut self, mnemonic: Mnemonic, written: &mut [Written]) -> bool {
        use Mnemonic::Machine;
        use Op::*;
        let index = match (mnemonic, &*written) {
            (
                Machine(Add | Addu | Sub | Subu | And | Or | Xor | Nor | Slt | Sltu | Mul | Div | Divu)
                | Mnemonic::Pseudo(Pseudo::Binary(Binary::SetEqual(_) | Binary::Set(..) | Binary::Divide(..))),
                [Integer(_), Immediate(_), Integer(_)],
            ) => 1,
            (Machine(Beq | Bne) | Mnemonic::Pseudo(Pseudo::Branch(..)), [Immediate(_), Integer(_), _]) => 0,
            (Machine(Div | Divu), _) if self.behaviour.divide_is_macro => return false,
            (Machine(Mult | Multu | Div | Divu), [Immediate(_), Integer(_)]) => 0,
            (Machine(Mult | Multu | Div | Divu), [Integer(_), Immediate(_)]) => 1,
            (Mnemonic::Pseudo(Pseudo::Unary(Unary::Not)), [Integer(_), Immediate(_)]) => 1,
            (Machine(Mthi | Mtlo) | Mnemonic::Pseudo(Pseudo::Stack(Stack::Print { .. })), [Immediate(_)]) => 0,
            _ => return false,
        };
        let is_print = matches!(mnemonic, Mnemonic::Pseudo(Pseudo::Stack(_)));
        match written[index] {
            Immediate(value @ Value { symbol, .. }) if symbol.is_none() || is_print => {
                let scratch = self.at();
                self.load_address(scratch, value, Reg::ZERO);
                (written[index], self.clues.rules_out_mars) = (Integer(scratch), true);
                true
            }
            _ => false,
        }
    }
}
