//! Chooses the registers of one `asm` statement. Each operand gets a register of its own, which neither the clobbers
//! nor the text name.

use mipskit_isa::{Convention, FReg, Reg, Resource, ResourceSet};

use super::template::second;
use crate::program::assembly::words;
use crate::scalar::Type;

/// The register numbers in order of preference: the temporaries, the results and arguments, and last the saved
/// registers.
const INTEGERS: [u8; 23] = [8, 9, 10, 11, 12, 13, 14, 15, 24, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23];
/// The registers that a system call may change, besides those that its text names.
const SYSTEM_RESULTS: [Reg; 3] = [Reg::V0, Reg::V1, Reg::A3];

/// Parses a register's name as gcc spells it in a clobber or a declaration. A floating-point register stands for its
/// pair.
pub fn named(name: &str) -> Option<Resource> {
    let name = name.trim_start_matches(['%', '#']);
    Reg::from_name(name).map(Resource::integer).or(FReg::from_name(name).map(|float| Resource::float(float.even())))
}

/// Returns true if the compiler never keeps a variable in this register.
pub fn is_special(register: Reg) -> bool {
    matches!(register.number(), 0 | 1 | 26..)
}

#[derive(Default)]
pub struct Registers {
    pub changed: ResourceSet,
    pub calls: bool,
    /// The registers that the text names. No operand gets one, even if the text does not change it.
    named: ResourceSet,
}

impl Registers {
    /// Scans the text, and assumes that it changes each caller-saved register that it names, since clobbers are easily
    /// forgotten.
    pub fn of_template(template: &str) -> Self {
        let o32 = Convention::o32();
        let integers = o32.caller_saved().map(Resource::integer);
        let caller_saved =
            integers.chain(o32.float_caller_saved().map(Resource::float)).fold(ResourceSet::EMPTY, ResourceSet::with);
        let mut registers = Self::default();
        for word in words(template) {
            match word {
                "syscall" => SYSTEM_RESULTS.into_iter().for_each(|it| registers.take(Resource::integer(it), Type::I32)),
                "jal" | "jalr" | "bal" | "bgezal" | "bltzal" => registers.calls = true,
                _ if word.starts_with('$') => {
                    registers.named = named(word).into_iter().fold(registers.named, ResourceSet::with)
                }
                _ => {}
            }
        }
        registers.changed = match registers.calls {
            true => caller_saved.with(Resource::integer(Reg::RA)),
            false => registers.changed | registers.named & caller_saved,
        };
        registers
    }

    pub fn take(&mut self, first: Resource, ty: Type) {
        self.changed = self.changed.with(first).with(if ty == Type::I64 { second(first) } else { first });
    }

    pub fn choose(&mut self, ty: Type) -> Option<Resource> {
        let is_free = |register: Resource| !(self.changed | self.named).contains(register);
        let mut integers = INTEGERS.into_iter().map(Reg::new).map(Resource::integer);
        let chosen = match ty {
            Type::I32 => integers.find(|&register| is_free(register)),
            Type::I64 => integers.find(|&it| it.index() % 2 == 0 && is_free(it) && is_free(second(it))),
            Type::F32 | Type::F64 => FReg::all().step_by(2).map(Resource::float).find(|&register| is_free(register)),
        }?;
        self.take(chosen, ty);
        Some(chosen)
    }
}
