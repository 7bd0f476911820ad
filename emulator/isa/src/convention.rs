//! Calling conventions as data, which the compiler obeys and the checker enforces (`docs/conventions.md`).

use crate::{FReg, Reg};

/// The side of a call that takes the arguments off the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pops {
    Caller,
    Callee,
}

/// The stack word that `$sp` points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackPointer {
    /// The top of the stack is `0($sp)`.
    LastUsed,
    /// The top of the stack is `4($sp)`, and the word at `$sp` keeps its value.
    NextFree,
}

/// The rules by which functions pass arguments and results and share the registers.
///
/// A floating-point register in any of these lists is even, and stands for its pair. `$ra` always carries the return
/// address and is in none of the lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convention {
    /// A preset's name, or `custom`. This is the word after `#@ convention` in assembly text.
    pub name: String,
    /// The registers for the first words of the arguments. The rest go on the stack.
    pub arguments: Vec<Reg>,
    pub float_arguments: Vec<FReg>,
    /// The registers for a result, with the low word first. The list may be empty only with `result_in_record`.
    pub results: Vec<Reg>,
    /// If this list is empty, floating-point results travel as integers do.
    pub float_results: Vec<FReg>,
    /// The callee-saved registers, which a function must leave as it found them. `$sp` is not listed.
    pub saved: Vec<Reg>,
    pub float_saved: Vec<FReg>,
    /// The registers that the compiler never allocates, which include [`Self::ALWAYS_RESERVED`].
    pub reserved: Vec<Reg>,
    pub float_reserved: Vec<FReg>,
    /// At a call, `$sp` is a multiple of this many bytes: 4, 8 or 16.
    pub alignment: u32,
    pub pops: Pops,
    pub stack_pointer: StackPointer,
    /// The caller also leaves a stack word for each argument register, like o32's 16 bytes.
    pub home_area: bool,
    /// The caller pushes `$fp` before the arguments, and `$fp` points into the active record.
    pub control_link: bool,
    /// The result comes back in a slot of the activation record, not in registers.
    pub result_in_record: bool,
    /// A function must leave `$gp` as it found it, unless its code is position-independent.
    pub fixed_gp: bool,
    /// The functions of a garbage collector that moves objects, and so changes pointers in saved registers.
    pub collectors: Vec<String>,
}

impl Convention {
    pub const PRESETS: [&str; 4] = ["o32", "caller-save", "accumulator", "cool"];
    pub const ALWAYS_RESERVED: [Reg; 6] = [Reg::ZERO, Reg::AT, Reg::K0, Reg::K1, Reg::GP, Reg::SP];

    pub fn o32() -> Self {
        Self {
            name: "o32".into(),
            arguments: vec![Reg::A0, Reg::A1, Reg::A2, Reg::A3],
            float_arguments: vec![FReg::F12, FReg::F14],
            results: vec![Reg::V0, Reg::V1],
            float_results: vec![FReg::F0, FReg::F2],
            saved: vec![Reg::S0, Reg::S1, Reg::S2, Reg::S3, Reg::S4, Reg::S5, Reg::S6, Reg::S7, Reg::FP],
            float_saved: vec![FReg::F20, FReg::F22, FReg::F24, FReg::F26, FReg::F28, FReg::F30],
            reserved: Self::ALWAYS_RESERVED.to_vec(),
            float_reserved: Vec::new(),
            alignment: 8,
            pops: Pops::Caller,
            stack_pointer: StackPointer::LastUsed,
            home_area: true,
            control_link: false,
            result_in_record: false,
            fixed_gp: true,
            collectors: Vec::new(),
        }
    }

    /// Returns o32 without its callee-saved registers.
    pub fn caller_save() -> Self {
        Self { name: "caller-save".into(), saved: Vec::new(), float_saved: Vec::new(), ..Self::o32() }
    }

    /// Returns the convention of the one-register stack machine that compiler courses teach. The high word of a 64-bit
    /// result is in `$a1`.
    pub fn accumulator() -> Self {
        Self {
            name: "accumulator".into(),
            arguments: Vec::new(),
            float_arguments: Vec::new(),
            results: vec![Reg::A0, Reg::A1],
            float_results: vec![FReg::F0],
            saved: vec![Reg::FP],
            float_saved: Vec::new(),
            alignment: 4,
            pops: Pops::Callee,
            stack_pointer: StackPointer::NextFree,
            home_area: false,
            control_link: true,
            ..Self::o32()
        }
    }

    /// In COOL's convention, `$a0` is `self` and the result, and the free heap lies between `$gp` and `$s7`.
    pub fn cool() -> Self {
        let collectors = ["_GenGC_Collect", "_GenGC_MinorC", "_GenGC_MajorC", "_GenGC_ChkCopy", "_GenGC_OfsCopy"];
        Self {
            name: "cool".into(),
            arguments: vec![Reg::A0],
            results: vec![Reg::A0],
            float_results: Vec::new(),
            saved: vec![Reg::S0, Reg::S1, Reg::S2, Reg::S3, Reg::S4, Reg::S5, Reg::S6, Reg::FP],
            reserved: Self::ALWAYS_RESERVED.into_iter().chain([Reg::S7]).collect(),
            control_link: false,
            fixed_gp: false,
            collectors: collectors.map(String::from).into(),
            ..Self::accumulator()
        }
    }

    pub fn preset(name: &str) -> Option<Self> {
        [Self::o32, Self::caller_save, Self::accumulator, Self::cool]
            .into_iter()
            .map(|make| make())
            .find(|preset| preset.name == name)
    }

    pub fn is_o32(&self) -> bool {
        self.name == "o32"
    }

    pub fn is_saved(&self, register: Reg) -> bool {
        self.saved.contains(&register)
    }

    /// Returns whether the pair that holds `register` is callee-saved.
    pub fn is_float_saved(&self, register: FReg) -> bool {
        self.float_saved.contains(&register.even())
    }

    /// Returns the integer registers that a call may change, including `$ra`.
    pub fn caller_saved(&self) -> impl Iterator<Item = Reg> {
        Reg::all().filter(|register| !self.saved.contains(register) && !self.reserved.contains(register))
    }

    /// Returns the floating-point pairs that a call may change.
    pub fn float_caller_saved(&self) -> impl Iterator<Item = FReg> {
        FReg::all().step_by(2).filter(|pair| !self.float_saved.contains(pair) && !self.float_reserved.contains(pair))
    }
}

impl Default for Convention {
    fn default() -> Self {
        Self::o32()
    }
}
