//! The optimiser: machine-independent passes over three-address code in SSA form. `docs/optimiser.md` describes them.
//!
//! This file is their order. Functions are first *simplified*, callees before callers and with inlining in between, by
//! passes that only make code smaller. Then each is *tuned* alone, by passes that trade size and clarity for cycles.

mod analysis;
mod calls;
mod control;
mod edit;
mod loops;
mod memory;
mod passes;
mod scalar;

pub use passes::PASSES;

use crate::graph::Cfg;
use crate::options::{Level, Options, Sight};
use crate::tac::{self, Function, Program};
use analysis::{CallGraph, Effects, Statics, statics};
use loops::idioms::Helpers;
use passes::*;

/// Inlining may turn a call through a pointer into a direct one, which a second round can then inline.
const INLINING_ROUNDS: usize = 2;
/// A nest of loops is unrolled one level in each.
const UNROLLING_ROUNDS: usize = 3;
/// So is a nest of short branches.
const SELECTING_ROUNDS: usize = 2;
/// Folding, tidying and removing dead code each give the others work.
const CLEANING_ROUNDS: usize = 4;

/// Leaves every function in SSA form, at every level.
pub fn run(program: &mut Program, options: &Options) {
    remove_unused(program, options);
    for function in &mut program.functions {
        tac::ssa::construct(function);
        verify(function, "SSA construction", &program.globals, options);
    }
    if options.level > Level::O0 {
        optimise(program, options);
    }
    if options.sight == Sight::Whole {
        calls::formats::run(program);
    }
}

fn optimise(program: &mut Program, options: &Options) {
    for_each_function(program, options, &Effects::default(), |_, mut job| job.start());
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
    let effects = effects(program, &graph, options);
    let Program { globals, functions } = program;
    let places = statics::places(globals);
    let context = Context::new(options, Statics::new(globals, &places), &effects);
    let mut inliner = calls::inline::Inliner::new(functions, &graph, globals, options.level);
    for &number in &graph.bottom_up {
        if let Some(expanded) = runs(options, INLINE).then(|| inliner.run(number, functions)).flatten() {
            verify(&expanded, INLINE.name, globals, options);
            (functions[number], changed[number]) = (expanded, true);
        }
        if is_first || changed[number] {
            Job::new(&mut functions[number], context, changed[number]).simplify();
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
    for_each_function(program, options, &known, |number, mut job| {
        (job.context.heat, job.is_untidy) = (heat[number], tables[number]);
        job.open_loops();
    });
    let Program { globals, functions } = program;
    let split: Vec<bool> =
        functions.iter_mut().map(|function| crate::mips::wide::split(function, &mut globals.symbols)).collect();
    let returns = calls::tail::returning(functions, &graph);
    for_each_function(program, options, &known, |number, mut job| {
        (job.context.heat, job.context.helpers, job.is_untidy) = (heat[number], helpers, split[number]);
        job.tune();
        job.run(BUMP, memory::heap::allocate_in_line);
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
        work(number, Job::new(function, context, false));
    }
}

/// The work on one function.
struct Job<'a> {
    function: &'a mut Function,
    context: Context<'a>,
    /// Something has changed since it was last cleaned.
    is_untidy: bool,
    /// If nothing else has, loops have been given empty blocks.
    has_spare_blocks: bool,
    /// A jump may come back into it and read any variable, so only cleaning is safe.
    is_fragile: bool,
}

impl<'a> Job<'a> {
    fn new(function: &'a mut Function, context: Context<'a>, is_untidy: bool) -> Self {
        let is_fragile = calls::is_fragile(function, &context.statics.globals.symbols);
        Self { function, context, is_untidy, has_spare_blocks: false, is_fragile }
    }

    fn start(&mut self) {
        self.is_untidy = true;
        self.run(STRUCTURES, calls::structures::run);
        self.clean();
        self.run(BUILTINS, memory::builtins::run);
        self.run(SCALARS, memory::promote::run);
        self.clean();
    }

    fn simplify(&mut self) {
        self.clean();
        self.run(BUILTINS, memory::builtins::run);
        // A slot may have held the address of another.
        while self.run(SCALARS, memory::promote::run) {
            self.clean();
        }
        self.run(SCALARS, memory::promote::split_short_copies);
        self.run(LOADS, memory::loads::run);
        self.clean();
        // A record may have been all that held another.
        while self.run(ESCAPE, memory::heap::keep_local) {
            self.run(SCALARS, memory::promote::run);
            self.clean();
        }
        self.run(TAIL_RECURSION, calls::tail::to_loop);
        self.run(INTERVALS, control::intervals::run);
        self.run(THREAD, control::thread::run);
        self.run(STORES, memory::stores::run);
        self.clean();
        self.compact();
    }

    fn has_loops(&self) -> bool {
        Cfg::of(self.function).has_cycle()
    }

    /// Runs while 64-bit values are still whole.
    fn open_loops(&mut self) {
        self.run(RECURSION, calls::recursion::run);
        self.clean();
        if self.has_loops() {
            self.run(ROTATE, loops::rotate::run);
            self.clean();
            self.run(REPEATS, calls::repeats::run);
            self.run(INDUCTION, loops::trailing::run);
            self.clean();
            self.run(NARROW, loops::narrow::run);
            self.clean();
            self.run(PROPAGATE, scalar::propagate::run);
            self.clean();
            for _ in 0..UNROLLING_ROUNDS {
                if !self.run(UNROLL_FULLY, loops::unroll::fully) {
                    break;
                }
                self.clean();
                self.run(SCALARS, memory::promote::run);
                self.clean();
            }
        }
        self.run(DIVISION, scalar::division::of_pairs);
        self.clean();
    }

    fn tune(&mut self) {
        self.clean();
        self.run(PROPAGATE, scalar::propagate::run);
        self.run(UNUSED_BITS, scalar::unused_bits::run);
        // A collector would not follow an address whose offset alone brings it inside its object.
        if !(self.function.attributes.collected && self.function.calls().next().is_some()) {
            self.run(ADDRESSES, scalar::addresses::run);
        }
        self.clean();
        self.run(LOADS, memory::loads::run);
        self.clean();
        self.run(REPEATS, calls::repeats::run);
        self.run(STRINGS, calls::strings::run);
        self.run(BYTES, memory::bytes::run);
        self.clean();
        self.run(THREAD, control::thread::run);
        self.run(STORES, memory::stores::run);
        self.run(DIVISION, scalar::division::of_words);
        self.clean();
        let has_loops = self.has_loops();
        if has_loops {
            self.empty_loops();
        }
        self.run(FACTOR, control::factor::run);
        for _ in 0..SELECTING_ROUNDS {
            self.clean();
            if !self.run(SELECT, control::select::run) {
                break;
            }
        }
        self.run(SELECT, control::select::split_tests);
        self.clean();
        if has_loops {
            self.count_loops();
        }
        // Cleaning would undo these.
        self.run(SINK, scalar::sink::run);
        self.run(REBASE, scalar::rebase::run);
    }

    /// Takes out of loops what need not be in them.
    fn empty_loops(&mut self) {
        self.run(HOIST, loops::hoist::run);
        if self.run(BOUNDS, loops::bounds::run) | self.run(UNSWITCH, loops::unswitch::run) {
            self.clean();
            self.run(HOIST, loops::hoist::run);
        }
        self.run(PROMOTE, loops::registers::run);
        self.clean();
    }

    /// Makes loops count as cheaply as they can.
    fn count_loops(&mut self) {
        self.run(HOIST, loops::hoist::run);
        self.context.has_stray_pointers = self.function.calls().next().is_some();
        self.run(INDUCTION, loops::induction::run);
        self.clean();
        self.run(SINK, scalar::sink::run);
        self.run(EXIT_TEST, loops::exit_test::run);
        self.clean();
        if self.run(IDIOMS, loops::idioms::run) {
            self.clean();
        }
        if self.run(UNROLL, loops::unroll::partly) {
            self.clean();
            self.run(LOADS, memory::loads::run);
        }
        self.clean();
    }

    fn compact(&mut self) {
        memory::promote::remove_unused_slots(self.function);
        let order = Cfg::of(self.function).reverse_postorder().to_vec();
        self.function.keep_blocks(&order);
        self.function.compact_temps();
    }

    fn clean(&mut self) {
        if std::mem::take(&mut self.has_spare_blocks) || self.is_untidy {
            self.apply(TIDY, control::tidy::run);
        }
        if !std::mem::take(&mut self.is_untidy) {
            return;
        }
        for _ in 0..CLEANING_ROUNDS {
            self.apply(FOLD, scalar::fold::run);
            self.apply(DEAD_CODE, scalar::dead_code::run);
            if !self.apply(TIDY, control::tidy::run) {
                break;
            }
        }
    }

    /// Says whether the pass changed anything.
    fn run(&mut self, pass: Pass, run: impl FnOnce(&mut Function, &Context) -> bool) -> bool {
        let blocks = self.function.blocks.len();
        let changed = !self.is_fragile && self.apply(pass, run);
        self.has_spare_blocks |= self.function.blocks.len() != blocks;
        self.is_untidy |= changed;
        changed
    }

    fn apply(&mut self, pass: Pass, run: impl FnOnce(&mut Function, &Context) -> bool) -> bool {
        self.context.runs(pass) && {
            let changed = run(self.function, &self.context);
            verify(self.function, pass.name, self.context.statics.globals, self.context.options);
            changed
        }
    }
}

/// What a pass knows besides its function.
#[derive(Clone, Copy)]
struct Context<'a> {
    options: &'a Options,
    statics: Statics<'a>,
    effects: &'a Effects,
    /// In how many loops the function may be called.
    heat: u32,
    helpers: Option<Helpers>,
    /// Loops may by now hold pointers that lie outside their objects, which a collector would not follow.
    has_stray_pointers: bool,
}

impl<'a> Context<'a> {
    fn new(options: &'a Options, statics: Statics<'a>, effects: &'a Effects) -> Self {
        Self { options, statics, effects, heat: 0, helpers: None, has_stray_pointers: false }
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
