//! A unit holds the state that the functions of one program share while their code is generated.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Convention, Reg, StackPointer};

use super::Pass;
use super::abi::{CallGraph, Conventions, Placement};
use super::code::{Register, RegisterSet};
use super::storage::Storage;
use super::verify::Checked;
use crate::ids::Table;
use crate::options::{Options, Target};
use crate::program::{Globals, Linkage, Parameter, Passing, Signature, SymbolId};
use crate::tac::{self, Operation};

/// The limit is far above any real stack, and low enough that no offset overflows.
const MAX_RECORD_BYTES: u64 = 1536 << 20;

pub struct Unit<'a> {
    pub options: &'a Options,
    pub globals: &'a Globals,
    pub conventions: Conventions<'a>,
    pub storage: Storage,
    pub has_fixed_record: Table<SymbolId, bool>,
    /// The registers that a call can change, for each function whose code is finished.
    changes: Table<SymbolId, Option<RegisterSet>>,
    /// Some function reaches its record through `$fp`, so all must keep that, whatever their convention allows.
    keeps_frame_pointer: bool,
}

/// Returns true if `$sp` moves while the function runs.
pub fn moves_stack(function: &tac::Function) -> bool {
    function.instructions().any(|it| matches!(it.operation, Operation::Allocate(_) | Operation::RestoreStack(_)))
}

impl<'a> Unit<'a> {
    pub fn new(program: &'a tac::Program, graph: &CallGraph<'a>, options: &'a Options) -> Result<Self, Diagnostic> {
        let own = options.convention.clone().unwrap_or_default();
        let keeps_frame_pointer = program.functions.iter().any(moves_stack);
        check_convention(&own, program, keeps_frame_pointer)?;
        let globals = &program.globals;
        program.functions.iter().try_for_each(|function| check_size(function, globals))?;
        Ok(Self {
            options,
            globals,
            conventions: Conventions::new(own, graph, globals).widen_private(Pass::RegisterArguments.runs(options)),
            storage: Storage::new(program, options),
            has_fixed_record: graph.fixed_records(globals, options),
            changes: Table::filled(None, globals.symbols.len()),
            keeps_frame_pointer,
        })
    }

    pub fn runs(&self, pass: Pass) -> bool {
        pass.runs(self.options)
    }

    /// Runs a check of the verifier if the options ask for that. A flaw is a bug in the compiler, so it panics.
    pub fn verify(&self, after: &str, function: SymbolId, check: impl FnOnce() -> Checked) {
        if self.options.verify
            && let Err(flaw) = check()
        {
            panic!("after {after} of `{}`: {flaw}", self.globals.symbols[function].name());
        }
    }

    pub fn is_spim(&self) -> bool {
        self.options.target == Target::Spim
    }

    pub fn callee_saved(&self, convention: &Convention) -> RegisterSet {
        let saved = registers(&convention.saved) | registers(&convention.float_saved);
        if self.keeps_frame_pointer { saved.with(Register::FP) } else { saved }
    }

    pub fn reserved(&self, convention: &Convention) -> RegisterSet {
        registers(&convention.reserved) | registers(&convention.float_reserved)
    }

    /// Returns the registers that a call by `convention` may change.
    /// `body` is the function that the call enters, if that is in this program.
    pub fn clobbers(&self, convention: &Convention, body: Option<SymbolId>) -> RegisterSet {
        let allowed = RegisterSet::ALL - self.callee_saved(convention) - registers(&Convention::ALWAYS_RESERVED);
        body.and_then(|callee| self.changes[callee]).map_or(allowed, |changes| changes.with(Register::RA) & allowed)
    }

    /// Lets the callers that are compiled later keep values in all other registers.
    pub fn note_changes(&mut self, function: SymbolId, changes: RegisterSet) {
        if self.runs(Pass::CalleeRegisters) && self.globals.symbols[function].linkage != Linkage::Weak {
            self.changes[function] = Some(changes);
        }
    }
}

fn registers(list: &[impl Copy + Into<Register>]) -> RegisterSet {
    list.iter().copied().collect()
}

fn check_size(function: &tac::Function, globals: &Globals) -> Result<(), Diagnostic> {
    let passed = |signature: &Signature| {
        let size = |parameter: &Parameter| {
            if let Parameter::Aggregate { size, .. } = *parameter { u64::from(size) } else { 8 }
        };
        signature.parameters.iter().map(size).sum::<u64>()
    };
    let variables: u64 = function.slots.values().map(|slot| u64::from(slot.size) + u64::from(slot.align)).sum();
    if variables + function.calls().map(|call| passed(&call.signature)).max().unwrap_or(0) <= MAX_RECORD_BYTES {
        return Ok(());
    }
    let name = globals.symbols[function.symbol].name();
    let error = Diagnostic::error(format!(
        "the variables of `{name}` take more than the limit of {} MiB",
        MAX_RECORD_BYTES >> 20
    ));
    Err(error.at(globals.excerpt(function.start)).help("make the large ones `static`, or allocate them"))
}

fn check_convention(
    convention: &Convention,
    program: &tac::Program,
    needs_frame_pointer: bool,
) -> Result<(), Diagnostic> {
    if convention.control_link || convention.stack_pointer == StackPointer::NextFree {
        let error =
            Diagnostic::error(format!("the register back end cannot follow the convention `{}`", convention.name));
        return Err(
            error.help("a control link and a `$sp` at the next free word need `--backend accumulator` or `stack`")
        );
    }
    if needs_frame_pointer && convention.arguments.iter().chain(&convention.results).any(|&it| it == Reg::FP) {
        return Err(Diagnostic::error(
            "this convention passes values in `$fp`, which `alloca` and variable-length arrays need",
        ));
    }
    if program.functions.iter().any(|function| function.signature.passing == Passing::Separate) {
        Placement::require_separate(convention)?;
    }
    Ok(())
}
