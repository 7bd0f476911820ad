//! Lists mipskit's instructions and the values of its flags, for the editor and the controls.

use mipskit_assembler::{ReferenceEntry, ReferenceKind};
use mipskit_compiler::Stage;
use mipskit_compiler::regalloc::{Allocator, Spill};
use mipskit_isa::{CpuModel, Reg};
use serde::Serialize;

#[derive(Serialize)]
pub struct Reference {
    entries: Vec<Entry>,
    /// The names of the integer registers, by number.
    registers: Vec<String>,
    stages: Vec<&'static str>,
    cpus: Vec<&'static str>,
    allocators: Vec<&'static str>,
    heuristics: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    kind: &'static str,
    group: &'static str,
    name: &'static str,
    /// The value of `$v0` that asks for a system call.
    number: Option<u32>,
    forms: Vec<String>,
    meaning: String,
}

pub fn reference() -> Reference {
    let entry = |ReferenceEntry { kind, group, name, forms, meaning }| {
        let (kind, number) = match kind {
            ReferenceKind::Instruction(_) => ("instruction", None),
            ReferenceKind::PseudoInstruction => ("pseudo-instruction", None),
            ReferenceKind::Directive => ("directive", None),
            ReferenceKind::SystemCall(call) => ("system call", Some(call.number())),
        };
        Entry { kind, group, name, number, forms, meaning }
    };
    Reference {
        entries: mipskit_assembler::reference().into_iter().map(entry).collect(),
        registers: Reg::all().map(|register| register.to_string()).collect(),
        stages: Stage::NAMED.map(|(name, _)| name).to_vec(),
        cpus: CpuModel::PRESETS.to_vec(),
        allocators: Allocator::ALL.iter().chain([&Allocator::Exact]).map(|allocator| allocator.name()).collect(),
        heuristics: Spill::ALL.iter().map(Spill::to_string).collect(),
    }
}
