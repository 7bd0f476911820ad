//! The register back end: from three-address code in SSA form to assembly text. [`Maker::finish`] lists the steps.
//!
//! Callees are compiled before their callers, which then know what registers each leaves alone.

pub mod abi;
mod accumulate;
pub mod code;
mod emit;
mod frame;
mod layout;
pub mod listing;
mod measured;
mod pass;
mod propagate;
mod schedule;
mod select;
mod snapshot;
mod storage;
pub mod text;
mod tidy;
mod unit;
pub mod verify;

use mipskit_diagnostics::Diagnostic;
use mipskit_sort::StableSort;

pub use measured::with_counters;
pub use pass::PASSES;

use self::abi::{CallGraph, CallSite, Record, Summary};
use self::code::{Function, Printer};
use self::emit::Finished;
use self::measured::Measured;
use self::pass::Pass;
use self::select::Selected;
use self::unit::Unit;
use self::verify::Contract;
use crate::LinkedText;
use crate::options::Options;
use crate::program::{Location, SymbolId, Symbols};
use crate::regalloc::{self, Outcome};
use crate::tac::{self, Operand};

pub struct Output {
    pub text: String,
    /// The reports come in the order of the program's functions.
    pub functions: Vec<FunctionReport>,
}

pub struct FunctionReport {
    pub symbol: SymbolId,
    pub allocation: Outcome,
    pub record: Record,
}

/// A view of virtual code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Virtual,
    Liveness,
    Interference,
    Problem,
}

pub fn generate(program: &tac::Program, options: &Options) -> Result<Output, Diagnostic> {
    let program = with_words_only(program);
    let graph = call_graph(&program, options);
    let mut maker = Maker::new(&program, &graph, options)?;
    let (code, functions): (Vec<_>, Vec<_>) = callees_first(&program, &graph, |source| {
        let selected = maker.select(source);
        maker.finish(source, selected)
    })?
    .unzip();
    Ok(Output { text: emit::program(&maker.unit, &code, &functions), functions })
}

/// Shows the code as the allocator gets it.
pub fn show(program: &tac::Program, options: &Options, stage: Stage) -> Result<LinkedText, Diagnostic> {
    let program = with_words_only(program);
    let graph = call_graph(&program, options);
    let mut maker = Maker::new(&program, &graph, options)?;
    let texts = callees_first(&program, &graph, |source| {
        let selected = maker.select(source);
        let mut function = selected.function.clone();
        let problem = (stage == Stage::Problem)
            .then(|| maker.measured.during(&mut function, |function| maker.allocation.problem(function.clone())));
        let (_, FunctionReport { allocation, .. }) = maker.finish(source, selected)?;
        let printer = Printer { function: &function, symbols: &program.globals.symbols };
        Ok(match stage {
            Stage::Virtual => {
                let mut text = LinkedText::default();
                _ = printer.write(&mut text, |text, location| text.link_location(location, &program.globals));
                text
            }
            Stage::Liveness => regalloc::show_liveness(printer, &program.globals),
            Stage::Interference => {
                regalloc::show_interference(printer, &options.allocation, &allocation.placements).to_string().into()
            }
            Stage::Problem => (problem.unwrap_or_default() + "\n").into(),
        })
    })?;
    Ok(match stage {
        Stage::Virtual | Stage::Liveness => LinkedText::join(texts),
        Stage::Interference => format!("graph interference {{\n{}}}\n", LinkedText::join(texts).text).into(),
        Stage::Problem => texts.map(|line| line.text).collect::<String>().into(),
    })
}

/// Returns each function as the allocator would get it if it knew nothing of the callees, and the names that they use.
pub fn virtual_code(program: &tac::Program, options: &Options) -> Result<(Vec<Function>, Symbols), Diagnostic> {
    let program = with_words_only(program);
    let mut maker = Maker::new(&program, &call_graph(&program, options), options)?;
    let functions = program.functions.iter().map(|source| maker.select(source).function).collect();
    Ok((functions, program.globals.symbols.clone()))
}

struct Maker<'a> {
    unit: Unit<'a>,
    allocation: regalloc::Session<'a>,
    measured: Measured,
}

impl<'a> Maker<'a> {
    fn new(program: &'a tac::Program, graph: &CallGraph<'a>, options: &'a Options) -> Result<Self, Diagnostic> {
        Ok(Self {
            unit: Unit::new(program, graph, options)?,
            allocation: regalloc::Session::new(options, &program.globals.symbols),
            measured: options.spill_profile.as_deref().map(|text| Measured::new(program, text)).unwrap_or_default(),
        })
    }

    fn select(&mut self, source: &tac::Function) -> Selected {
        let mut selected = select::run(source, &mut self.unit);
        let check = |step, function: &Function| self.unit.verify(step, source.symbol, || verify::selected(function));
        check("selection", &selected.function);
        if self.unit.runs(Pass::Accumulate) {
            accumulate::run(&mut selected.function);
            check("accumulate", &selected.function);
        }
        if self.unit.runs(Pass::EarlySchedule) {
            schedule::early::run(&mut selected.function, self.unit.options);
            check("early-schedule", &selected.function);
        }
        if selected.function.returns_twice {
            snapshot::run(&mut selected.function, &self.unit.globals.symbols);
            check("the snapshot for `setjmp`", &selected.function);
        }
        selected
    }

    fn finish(
        &mut self,
        source: &'a tac::Function,
        selected: Selected,
    ) -> Result<(Finished<'a>, FunctionReport), Diagnostic> {
        let Selected { mut function, placement, near_tables, stray_labels } = selected;
        let unit = &mut self.unit;
        let arguments = function.blocks[Function::ENTRY].instructions[0].implicit_definitions();
        let contract = Contract { arguments, popped: placement.popped, has_delay_slots: !unit.is_spim() };
        let allocation = (self.measured.during(&mut function, |function| self.allocation.allocate(function)))
            .map_err(|cause| Diagnostic::error(cause).at(unit.globals.excerpt(source.start)))?;
        if unit.runs(Pass::Copies) && !function.returns_twice {
            propagate::run(&mut function);
        }
        let frame = frame::build(&mut function, source, placement.popped, unit);
        unit.verify("frames", source.symbol, || verify::framed(&function, contract));
        let mut listing = layout::run(&mut function, unit);
        unit.verify("layout", source.symbol, || verify::listed(&listing, &function, contract));
        schedule::late::run(&mut listing, &function, unit);
        unit.verify("scheduling", source.symbol, || verify::listed(&listing, &function, contract));
        unit.note_changes(source.symbol, listing.changes());
        let record = frame.describe(&function, source, &placement, unit);
        let report = FunctionReport { symbol: source.symbol, allocation, record };
        Ok((Finished { source, function, frame, listing, near_tables, stray_labels }, report))
    }
}

fn with_words_only(program: &tac::Program) -> tac::Program {
    let mut program = program.clone();
    for function in &mut program.functions {
        tac::wide::split(function, &mut program.globals.symbols);
    }
    program
}

/// Gives the results in the order of the program.
fn callees_first<'a, T>(
    program: &'a tac::Program,
    graph: &CallGraph,
    mut compile: impl FnMut(&'a tac::Function) -> Result<T, Diagnostic>,
) -> Result<std::vec::IntoIter<T>, Diagnostic> {
    let mut results = Vec::new();
    for number in graph.callees_first() {
        results.push((number, compile(&program.functions[number])?));
    }
    results.stable_sort_by_key(|&(number, _)| number);
    Ok(results.into_iter().map(|(_, result)| result).collect::<Vec<_>>().into_iter())
}

pub fn call_graph<'a>(program: &'a tac::Program, options: &Options) -> CallGraph<'a> {
    CallGraph::new(program.functions.iter().map(summary).collect(), &program.globals, options)
}

fn summary(function: &tac::Function) -> Summary<'_> {
    let mut summary =
        Summary { symbol: function.symbol, signature: &function.signature, calls: Vec::new(), mentions: Vec::new() };
    for block in function.blocks.values() {
        let inner = block.instructions.iter().filter_map(|it| Some((it.operation.as_call()?, it.location)));
        let calls: Vec<(&tac::Call, Location)> =
            inner.chain(block.terminator.as_call().zip(Some(block.location))).collect();
        summary.calls.extend(calls.iter().map(|&(call, location)| CallSite {
            callee: call.direct(),
            signature: &call.signature,
            location,
        }));
        // Operands are visited in order, and a callee is the first of its call's.
        let mut callees =
            calls.iter().filter(|(call, _)| call.direct().is_some()).map(|(call, _)| &call.callee).peekable();
        block.for_each_operand(|operand| {
            if let (Operand::Symbol(symbol, _), None) =
                (operand, callees.next_if(|&callee| std::ptr::eq(callee, operand)))
            {
                summary.mentions.push(*symbol);
            }
        });
    }
    summary
}
