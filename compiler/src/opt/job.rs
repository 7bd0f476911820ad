//! Takes one function through lists of passes, and gives each pass the form of code that it needs.

use super::order::{CLEAN, Step};
use super::passes::{Form, Pass, TIDY};
use super::{Context, calls, control, memory, verify};
use crate::graph::{Cfg, reverse_postorder};
use crate::tac::{Function, ssa};

const MAX_CLEANING_ROUNDS: usize = 4;

/// One function on its way through the passes.
pub struct Job<'a> {
    pub function: &'a mut Function,
    pub context: Context<'a>,
    form: Form,
    /// A jump may come back into the function and read any variable, so only cleaning is safe.
    is_fragile: bool,
}

impl<'a> Job<'a> {
    pub fn new(function: &'a mut Function, context: Context<'a>) -> Self {
        let is_fragile = calls::is_fragile(function, &context.statics.globals.symbols);
        Self { function, context, form: Form::Clean, is_fragile }
    }

    /// Notes whether a pass over the whole program has changed the function.
    pub fn changed(mut self, is_changed: bool) -> Self {
        self.form = if is_changed { Form::Ssa } else { self.form };
        self
    }

    /// Takes the function through the steps in order.
    pub fn take(&mut self, steps: &[Step]) {
        for step in steps {
            match *step {
                Step::Once(pass, run) => _ = self.run(pass, run),
                Step::Repeat(pass, run, most, after) => {
                    let mut rounds = 0..most;
                    while rounds.next().is_some() && self.run(pass, run) {
                        self.take(after);
                    }
                }
                Step::InLoops(steps) => {
                    self.clean();
                    if Cfg::of(self.function).has_cycle() {
                        self.take(steps);
                    }
                }
            }
        }
    }

    /// Runs one pass on code of the form that it needs. Returns true if it changed anything.
    pub fn run(&mut self, pass: Pass, run: impl FnOnce(&mut Function, &Context) -> bool) -> bool {
        if pass.needs == Form::Clean {
            self.clean();
        }
        let blocks = self.function.blocks.len();
        let changed = !self.is_fragile && self.apply(pass, run);
        if changed {
            self.form = Form::Ssa;
        } else if self.function.blocks.len() != blocks {
            self.form = self.form.min(Form::Folded);
        }
        changed
    }

    /// Folds, removes dead code and tidies, as far as the passes since the last cleaning have made that necessary.
    pub fn clean(&mut self) {
        let form = std::mem::replace(&mut self.form, Form::Clean);
        if form < Form::Clean {
            self.apply(TIDY, control::tidy::run);
        }
        for _ in 0..if form < Form::Folded { MAX_CLEANING_ROUNDS } else { 0 } {
            let [.., tidied] = CLEAN.map(|(pass, run)| self.apply(pass, run));
            if !tidied {
                break;
            }
        }
    }

    /// Drops the slots, blocks and temporaries that are no longer used.
    pub fn compact(&mut self) {
        memory::promote::remove_unused_slots(self.function);
        let order = reverse_postorder(self.function);
        self.function.keep_blocks(&order);
        self.function.compact_temps();
    }

    /// Runs a pass if it is turned on. This is the one place that repairs SSA form after a pass, and verifies it.
    fn apply(&mut self, pass: Pass, run: impl FnOnce(&mut Function, &Context) -> bool) -> bool {
        if !self.context.runs(pass) {
            return false;
        }
        let changed = run(self.function, &self.context);
        if changed && pass.leaves == Form::Plain {
            ssa::construct(self.function);
        }
        verify(self.function, pass.name, self.context.statics.globals, self.context.options);
        changed
    }
}
