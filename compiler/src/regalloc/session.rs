//! Allocates the functions of one program, callees first. For each function it builds the problem, gets an answer from
//! the allocator, applies the answer and has it checked.

use std::time::Instant;

use super::answer::Answer;
use super::bound::LowerBounds;
use super::external::LazyConversation;
use super::problem::Problem;
use super::{Allocator, Options, Outcome, Palette, Spill, block_counts, built_in, checker};
use crate::ids::Table;
use crate::mips::code::Function;
use crate::program::Symbols;

pub struct Session<'a> {
    options: &'a Options,
    verifies: bool,
    symbols: &'a Symbols,
    /// The number of blocks in the earlier functions. The marks number the blocks of the whole program.
    first_block: u32,
    allocator: Option<LazyConversation<'a>>,
    policy: Option<LazyConversation<'a>>,
    lower_bounds: LowerBounds,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a crate::options::Options, symbols: &'a Symbols) -> Self {
        let allocation = &options.allocation;
        let external = allocation.external.as_deref().filter(|_| allocation.allocator == Allocator::Exec);
        Self {
            options: allocation,
            verifies: options.verify,
            symbols,
            first_block: 0,
            allocator: external.map(LazyConversation::new),
            policy: if let Spill::Exec(policy) = &allocation.spill {
                Some(LazyConversation::new(&**policy))
            } else {
                None
            },
            lower_bounds: LowerBounds::default(),
        }
    }

    /// Returns the line of JSON that an external allocator would be sent for the next function.
    pub fn problem(&self, mut function: Function) -> String {
        block_counts::weigh_blocks(&mut function, self.options, self.first_block);
        let palette = Palette::new(&function, self.options);
        Problem::new(function, palette).to_json(self.symbols)
    }

    /// Allocates one function. An error means that an allocator or heuristic that the user supplied went wrong. A
    /// mistake by a built-in allocator is a panic.
    pub fn allocate(&mut self, function: &mut Function) -> Result<Outcome, String> {
        let palette = Palette::new(function, self.options);
        let counts = block_counts::counts(function, self.options, self.first_block);
        let bound =
            counts.filter(|_| self.options.bound).map(|counts| self.lower_bounds.add(function, palette, &counts));
        let estimates = block_counts::weigh_blocks(function, self.options, self.first_block);
        let original = self.verifies.then(|| function.clone());

        // The clock is read only on request, since a browser has none.
        let start = self.options.is_timed.then(Instant::now);
        let problem = Problem::new(function.clone(), palette);
        let outcome = match &self.allocator {
            // Any allocation will do for counting blocks, and the default allocator is the quickest.
            _ if self.options.wants_block_counts() => self.run_built_in(&problem, &Options::default(), function),
            Some(external) => self.run_external(&problem, external, function),
            None => self.run_built_in(&problem, self.options, function),
        }?;
        let time = start.map(|start| start.elapsed());

        if let Some(Err(flaw)) =
            original.map(|original| checker::check(&original, function, palette, &problem.pre_spilled))
        {
            panic!("`{}` allocated `{}` wrongly: {flaw}", self.options.allocator, self.name(&problem));
        }
        block_counts::finish(function, self.options, self.first_block, estimates);
        self.first_block += function.blocks.len() as u32;
        Ok(Outcome { bound, time, ..outcome })
    }

    fn name(&self, problem: &Problem) -> &'a str {
        self.symbols[problem.function.symbol].name()
    }

    fn run_built_in(&self, problem: &Problem, options: &Options, function: &mut Function) -> Result<Outcome, String> {
        let name = self.name(problem);
        let policy = self.policy.as_ref().map(|policy| move |candidates: &[_]| policy.choose(name, candidates));
        let (answer, outcome) = built_in::solve(problem, options, policy.as_ref().map(|policy| policy as _))
            .map_err(|cause| format!("the spill heuristic `{}` failed on function `{name}`: {cause}", options.spill))?;
        if let Err(flaw) = answer.apply(problem, function) {
            panic!("`{}` allocated `{name}` wrongly: {flaw}", options.allocator);
        }
        Ok(outcome)
    }

    fn run_external(
        &self,
        problem: &Problem,
        external: &LazyConversation,
        function: &mut Function,
    ) -> Result<Outcome, String> {
        let judged = external.ask(problem.to_json(self.symbols)).and_then(|answer: Answer| {
            let verdict = answer.apply(problem, function).and_then(|()| checker::check_answer(problem, function));
            verdict.map(|()| answer).map_err(|flaw| format!("its answer is wrong: {flaw}"))
        });
        let answer = judged.map_err(|cause| {
            format!(
                "the allocator `{}` failed on function `{}`: {cause}",
                self.options.allocator_name(),
                self.name(problem)
            )
        })?;
        let mut placements = Table::filled(super::Placement::default(), problem.function.registers.len());
        for (old, operands) in problem.function.instructions().zip(answer.operands.iter().flatten()) {
            let names = old.sources().iter().copied().chain(old.destination);
            let registers = operands.iter().flat_map(|operands| operands.registers());
            names.zip(registers).for_each(|(name, &register)| placements[name].registers.insert(register));
        }
        let spilled_values = (answer.slot_count() + problem.pre_spilled.len()) as u32;
        Ok(Outcome { spilled_values, placements, ..Outcome::default() })
    }
}
