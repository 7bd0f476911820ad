//! The stack-machine back ends. They have no optimiser and no register allocator, and only walk the tree.
//!
//! [`walk`] makes abstract stack code, and [`machine`] translates each of its instructions to MIPS. The three back ends
//! differ only in how many of the top entries of the stack stay in registers: none, one (the accumulator), or N.
//!
//! ```text
//! source    stack code    MIPS for the accumulator machine
//! a + 1     push a        lw    $a0, 4($fp)
//!                         sw    $a0, 0($sp)
//!                         addiu $sp, $sp, -4
//!           push 1        li    $a0, 1
//!           add           lw    $t1, 4($sp)
//!                         addu  $a0, $t1, $a0
//!                         addiu $sp, $sp, 4
//! ```

mod code;
mod frame;
mod from_tac;
mod machine;
mod registers;
mod walk;

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Convention, Pops, Reg, StackPointer};

pub use self::from_tac::tree_of_tac;

use self::code::Instruction;
use self::machine::{Machine, Shared};
use self::registers::Registers;
use crate::mips::abi::{CallGraph, CallSite, Conventions, Placement, Record, Summary};
use crate::mips::text::Assembly;
use crate::options::{Frames, Options};
use crate::program::{Globals, Passing, Program};
use crate::tree::{self, Expr, Function, Statement, StatementKind, Storage};
use crate::{LinkedText, debug_info};

/// A function whose body has been replaced by abstract stack code.
pub struct Routine {
    function: Function,
    code: Vec<Instruction>,
}

pub struct Output {
    pub text: String,
    pub records: Vec<Record>,
}

/// Translates every function of the tree to abstract stack code.
pub fn translate(program: tree::Program) -> Program<Routine> {
    let Program { mut globals, functions } = program;
    let functions = functions.into_iter().map(|function| Routine::new(function, &mut globals)).collect();
    Program { globals, functions }
}

/// Returns the text of `--emit stack`.
pub fn listing(program: &Program<Routine>) -> LinkedText {
    let list = |routine: &Routine| code::listing(&routine.function, &routine.code, &program.globals);
    LinkedText::join(program.functions.iter().map(list))
}

/// Translates the abstract stack code to assembly text.
pub fn generate(program: Program<Routine>, options: &Options) -> Result<Output, Diagnostic> {
    let Program { mut globals, functions } = program;
    let own = options.convention.clone().unwrap_or_else(Convention::accumulator);
    check_convention(&own, &functions, options.frames)?;
    let registers = Registers::choose(&own, options.backend)?;
    let graph = CallGraph::new(functions.iter().map(Routine::summary).collect(), &globals, options);
    if options.frames == Frames::Static {
        graph.refuse_recursion(&globals)?;
    }
    let fixed_records = graph.fixed_records(&globals, options);
    let is_o32 = own == Convention::o32();
    let conventions = Conventions::new(own, &graph, &globals);
    let stub = |routine: &Routine| {
        conventions.has_stub(routine.function.symbol).then(|| Routine::new(entry_stub(&routine.function), &mut globals))
    };
    let stubs: Vec<_> = functions.iter().map(stub).collect();

    let shared = Shared::new(&conventions, registers, options, &functions, fixed_records);
    let mut out = Assembly::new(&globals, options);
    let mut records = Vec::new();
    for (routine, stub) in functions.iter().zip(&stubs) {
        if let Some(stub) = stub {
            Machine::write(&mut out, &shared, stub, true)?;
        }
        records.push(Machine::write(&mut out, &shared, routine, false)?);
    }
    out.all_data();
    let described = functions.iter().zip(&records).map(|(routine, record)| debug_info::Function {
        attributes: &routine.function.attributes,
        record,
        keeps_variables: true,
        is_o32: is_o32 && routine.function.signature.passing != Passing::Separate,
    });
    debug_info::write(&mut out, described);
    Ok(Output { text: out.finish(), records })
}

impl Routine {
    fn new(mut function: Function, globals: &mut Globals) -> Self {
        let code = walk::translate(&mut function, globals);
        Self { function, code }
    }

    fn calls(&self) -> impl Iterator<Item = &code::Call> {
        self.code.iter().filter_map(|instruction| match instruction {
            Instruction::Prepare(call) => Some(&**call),
            _ => None,
        })
    }

    fn summary(&self) -> Summary<'_> {
        let calls = self.calls().map(|call| CallSite {
            callee: call.target,
            signature: &call.signature,
            location: call.location,
        });
        let mentions = self.code.iter().filter_map(|instruction| match instruction {
            Instruction::PushSymbol(symbol) => Some(*symbol),
            _ => None,
        });
        let Function { symbol, signature, .. } = &self.function;
        Summary { symbol: *symbol, signature, calls: calls.collect(), mentions: mentions.collect() }
    }
}

/// Refuses a calling convention that a stack machine cannot follow.
fn check_convention(convention: &Convention, functions: &[Routine], frames: Frames) -> Result<(), Diagnostic> {
    let next_free = convention.stack_pointer == StackPointer::NextFree;
    let like_accumulator = next_free
        && convention.control_link
        && convention.pops == Pops::Callee
        && convention.alignment == 4
        && convention.arguments.is_empty()
        && convention.float_arguments.is_empty()
        && !convention.result_in_record
        && convention.results.len() >= 2;
    if (next_free || convention.control_link) && !like_accumulator {
        return Err(Diagnostic::error("the compiler cannot follow this convention").help(
            "a control link and a `$sp` at the next free word go together, as in `accumulator`: \
             the arguments are pushed, the callee pops them, and results come back in two registers",
        ));
    }
    let allocates = |routine: &Routine| routine.code.iter().any(|step| matches!(step, code::Instruction::Allocate));
    if convention.is_saved(Reg::T9) && (frames == Frames::Static || functions.iter().any(allocates)) {
        return Err(Diagnostic::error("the compiler cannot follow this convention").help(
            "with `alloca`, variable-length arrays or static records, a stack machine needs $t9 not to be saved",
        ));
    }
    if functions.iter().any(|routine| routine.function.signature.passing == Passing::Separate) {
        Placement::require_separate(convention)?;
    }
    Ok(())
}

/// Builds a function that passes its parameters on to `function`. Compiled under o32, it is the entry through which
/// outside code calls a function that has another convention.
fn entry_stub(function: &Function) -> Function {
    let mut stub = Function::new(function.symbol, function.signature.clone(), function.start);
    let mut arguments = Vec::new();
    for &parameter in &function.parameters {
        let local = stub.locals.push(function.locals[parameter].clone());
        stub.parameters.push(local);
        arguments.push(match stub.locals[local].storage {
            Storage::Scalar(width) => Expr::local(local, width.ty()),
            Storage::Bytes(_) => Expr::local_address(local),
        });
    }
    let call = Expr::call(Expr::symbol(function.symbol), arguments, function.signature.clone());
    stub.body = if call.ty.is_some() { Statement::new(StatementKind::Return(Some(call))) } else { call.into() };
    stub
}
