//! The optimiser: machine-independent passes over three-address code in SSA form. `docs/optimiser.md` describes them.
//!
//! Functions are first *simplified*, callees before callers and with inlining in between, by passes that only make code
//! smaller. Then each is *tuned* alone. This file works on the whole program, and `order` lists the passes for a function.

mod analysis;
mod calls;
mod control;
mod edit;
mod job;
mod loops;
mod memory;
mod order;
mod passes;
mod scalar;

pub use passes::PASSES;

use crate::options::{Level, Options, Sight};
use crate::tac::references::WordTypes;
use crate::tac::{self, Function, Program};
use analysis::{CallGraph, Effects, Statics, statics};
use job::Job;
use loops::idioms::Helpers;
use passes::*;

/// Inlining may turn a call through a pointer into a direct one, which a second round can then inline.
const INLINING_ROUNDS: usize = 2;

/// Optimises the program. It leaves every function in SSA form, even at `-O0`.
pub fn run(program: &mut Program, options: &Options) {
    if runs(options, INTERNALISE) {
        calls::internalise::run(&mut program.globals, options);
    }
    remove_unused(program, options);
    for function in &mut program.functions {
        tac::ssa::construct(function);
        function.came_with_strays = WordTypes::of(function).has_strays();
        verify(function, "SSA construction", &program.globals, options);
    }
    if options.level > Level::O0 {
        optimise(program, options);
    }
    if options.sight != Sight::Library {
        calls::formats::run(program);
    }
}

fn optimise(program: &mut Program, options: &Options) {
    for_each_function(program, options, &Effects::default(), |_, job| {
        let mut job = job.changed(true);
        job.take(order::START);
        job.clean();
    });
    // Another part of the program may have a `putchar` of its own, which the library's `printf` does not call.
    if runs(options, BUILTINS) && options.sight.knows_library() {
        calls::printf::run(program);
    }
    for round in 0..INLINING_ROUNDS {
        simplify(program, options, round == 0);
        remove_unused(program, options);
    }
    tune(program, options);
    remove_unused(program, options);
}

fn remove_unused(program: &mut Program, options: &Options) {
    if runs(options, UNUSED) {
        calls::unused::remove(program, options);
    }
}

fn effects(program: &mut Program, graph: &CallGraph, options: &Options) -> Effects {
    let effects = if runs(options, EFFECTS) { Effects::of(program, graph, options) } else { Effects::default() };
    calls::unused::mark_read_only(program, &effects);
    effects
}

fn simplify(program: &mut Program, options: &Options, is_first: bool) {
    let mut graph = CallGraph::of(program, options);
    let mut changed = vec![false; program.functions.len()];
    if runs(options, ARGUMENTS) {
        changed = calls::arguments::run(&mut program.functions, &graph);
        graph = CallGraph::of(program, options);
    }
    if is_first && runs(options, NO_RETURN) {
        let shortened = calls::no_return::run(&mut program.functions, &graph);
        changed.iter_mut().zip(shortened).for_each(|(changed, is_shortened)| *changed |= is_shortened);
        graph = CallGraph::of(program, options);
    }
    let effects = effects(program, &graph, options);
    let Program { globals, functions } = program;
    let places = statics::places(globals);
    let context = Context::new(options, Statics::new(globals, &places), &effects);
    let mut inliner = calls::inline::Inliner::new(functions, &graph, globals, options.level);
    inliner.copies_fast_paths = is_first && runs(options, FAST_PATHS);
    for &number in &graph.bottom_up {
        if let Some(expanded) = runs(options, INLINE).then(|| inliner.run(number, functions)).flatten() {
            verify(&expanded, INLINE.name, globals, options);
            (functions[number], changed[number]) = (expanded, true);
        }
        if is_first || changed[number] {
            let mut job = Job::new(&mut functions[number], context).changed(changed[number]);
            job.take(order::SIMPLIFY);
            job.clean();
            job.compact();
        }
        inliner.finish(number, &functions[number]);
    }
}

fn tune(program: &mut Program, options: &Options) {
    let Program { globals, functions } = program;
    let has_table = |function| runs(options, TABLES) && control::tables::run(function, globals);
    let tables: Vec<bool> = functions.iter_mut().map(has_table).collect();
    let helpers = Helpers::declare(&mut globals.symbols);
    let graph = CallGraph::of(program, options);
    let heat = graph.heat(&program.functions, &program.globals);
    let known = effects(program, &graph, options);
    for_each_function(program, options, &known, |number, job| {
        let mut job = job.changed(tables[number]);
        job.context.heat = heat[number];
        job.take(order::OPEN_LOOPS);
        job.clean();
    });
    let Program { globals, functions } = program;
    let split: Vec<bool> =
        functions.iter_mut().map(|function| tac::wide::split(function, &mut globals.symbols)).collect();
    let returns = calls::no_return::returning(functions, &graph);
    for_each_function(program, options, &known, |number, job| {
        let mut job = job.changed(split[number]);
        (job.context.heat, job.context.helpers) = (heat[number], helpers);
        job.take(order::TUNE);
        job.take(order::COUNT_LOOPS);
        job.take(order::FOLLOW_PROFILE);
        job.take(order::FINISH);
        job.run(TAIL_CALLS, |function, _| {
            calls::tail::mark(function, |call| graph.callee(call).is_none_or(|callee| returns[callee]))
        });
        job.compact();
    });
}

fn for_each_function(program: &mut Program, options: &Options, effects: &Effects, mut work: impl FnMut(usize, Job)) {
    let places = statics::places(&program.globals);
    let context = Context::new(options, Statics::new(&program.globals, &places), effects);
    for (number, function) in program.functions.iter_mut().enumerate() {
        work(number, Job::new(function, context));
    }
}

/// What a pass knows besides its function.
#[derive(Clone, Copy)]
struct Context<'a> {
    options: &'a Options,
    statics: Statics<'a>,
    effects: &'a Effects,
    /// The number of nested loops from which the function may be called.
    heat: u32,
    helpers: Option<Helpers>,
}

impl<'a> Context<'a> {
    fn new(options: &'a Options, statics: Statics<'a>, effects: &'a Effects) -> Self {
        Self { options, statics, effects, heat: 0, helpers: None }
    }

    fn runs(&self, pass: Pass) -> bool {
        runs(self.options, pass)
    }
}

fn runs(options: &Options, pass: Pass) -> bool {
    options.runs(pass.name, pass.level)
}

fn verify(function: &Function, after: &str, globals: &crate::program::Globals, options: &Options) {
    if options.verify
        && let Err(flaw) = tac::verify_ssa(function)
    {
        panic!("after {after}, in {} of `{}`: {}", flaw.block, globals.symbols[function.symbol].name(), flaw.message);
    }
}
