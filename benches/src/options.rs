//! The options of a benchmark: who takes part, on which machines, and with which shared flags.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mipskit_compiler::options::Backend;
use mipskit_compiler::regalloc::{self, Allocator, MAX_FLOAT_REGISTERS, Spill};
use mipskit_driver::{Error, Exec, Options, Shard};

use crate::rival::Rival;

const DEFAULT_REGS: [u32; 3] = [6, 8, 16];

/// The flags of `mipskit bench`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BenchOptions {
    /// The options that all runs share. The lists below take the place of its `--allocator`, `--spill` and `--regs`.
    pub options: Options,
    /// The built-in allocators to compare. If no allocator is named, `split` and `briggs` are used, or only `split`
    /// when there are `compilers`.
    pub allocators: Vec<Allocator>,
    /// Allocators in other processes. Each is the COMMAND of `--allocator exec:COMMAND`.
    pub allocator_commands: Vec<String>,
    /// The spill heuristics to compare. [`Spill::custom`] makes one of your own. If the list is empty, each allocator
    /// uses its own heuristic or, if no allocator or compiler is named either, every heuristic but `optimal`.
    pub spills: Vec<Spill>,
    /// Spill policies in other processes. Each is the COMMAND of `--spill exec:COMMAND`.
    pub spill_commands: Vec<String>,
    /// Other compilers, each as `NAME=COMMAND`.
    pub compilers: Vec<String>,
    /// How long another compiler may take over one file.
    pub compiler_timeout: Duration,
    /// The numbers of integer registers, K. An empty list means 6, 8 and 16.
    pub regs: Vec<u32>,
    /// The numbers of floating-point registers. If the list is empty, `options` gives the number.
    pub float_regs: Vec<u32>,
    /// The names or files of the CPUs. If the list is empty, `options` gives the CPU.
    pub cpus: Vec<PathBuf>,
    /// Files to build into every program.
    pub with: Vec<PathBuf>,
    /// Folders that are each one program, whatever they hold.
    pub whole_folders: Vec<PathBuf>,
    /// The input on which `profile` trains, for each program that has no `NAME.train.in`.
    pub training_input: Option<PathBuf>,
    /// The arguments that every program finds in `argv` after its name.
    pub arguments: Vec<String>,
    /// Computes each row's [`spill_bound`](crate::Row::spill_bound).
    pub bound: bool,
    /// Gathers [`BenchResults::times`](crate::BenchResults::times), which differ from one benchmark to the next.
    pub is_timed: bool,
    /// The number of runs that go on at once. `None` means one for each processor.
    pub jobs: Option<usize>,
    pub shard: Shard,
}

impl Default for BenchOptions {
    fn default() -> Self {
        Self {
            options: Options::new(),
            allocators: Vec::new(),
            allocator_commands: Vec::new(),
            spills: Vec::new(),
            spill_commands: Vec::new(),
            compilers: Vec::new(),
            compiler_timeout: Duration::from_secs(20),
            regs: Vec::new(),
            float_regs: Vec::new(),
            cpus: Vec::new(),
            with: Vec::new(),
            whole_folders: Vec::new(),
            training_input: None,
            arguments: Vec::new(),
            bound: false,
            is_timed: false,
            jobs: None,
            shard: Shard::WHOLE,
        }
    }
}

/// One way to turn a program into code.
pub enum Entrant {
    /// One of our allocators with a heuristic. The numbers of registers are filled in for each run.
    Ours(regalloc::Options),
    Rival(Rival),
}

impl Entrant {
    /// Returns the `allocator` and `spill` names that its rows have.
    pub fn names(&self) -> (String, String) {
        match self {
            Self::Ours(choice) => (choice.allocator_name().to_owned(), choice.spill.to_string()),
            Self::Rival(rival) => (rival.name.clone(), Spill::Default.to_string()),
        }
    }
}

/// The number of registers of each class that may hold values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Registers {
    pub integer: u32,
    pub float: u32,
}

impl BenchOptions {
    pub(crate) fn register_counts(&self) -> Result<Vec<Registers>, Error> {
        let shared = [self.options.settings().compiler.allocation.float_regs.unwrap_or(MAX_FLOAT_REGISTERS)];
        let floats = if self.float_regs.is_empty() { &shared[..] } else { &self.float_regs };
        let integers = if self.regs.is_empty() { &DEFAULT_REGS[..] } else { &self.regs };
        let mut counts = Vec::new();
        for (&integer, &float) in integers.iter().flat_map(|integer| floats.iter().map(move |float| (integer, float))) {
            let choice = regalloc::Options { regs: Some(integer), float_regs: Some(float), ..Default::default() };
            choice.validate().map_err(Error::new)?;
            counts.push(Registers { integer, float });
        }
        counts.sort();
        counts.dedup();
        Ok(counts)
    }

    /// Returns the name of each CPU, with the shared options for that CPU.
    pub(crate) fn processors(&self) -> Result<Vec<(String, Options)>, Error> {
        let given = self.cpus.iter().map(|cpu| cpu.display().to_string());
        let mut names: Vec<String> = given.collect();
        if names.is_empty() {
            names.push(crate::conditions::cpu_in(&self.flags()).to_owned());
        }
        names.sort();
        names.dedup();
        names.into_iter().map(|name| self.options.flags([format!("--cpu={name}")]).map(|it| (name, it))).collect()
    }

    /// Returns the flags that all runs share, as the results record them.
    pub(crate) fn flags(&self) -> Vec<String> {
        let mut flags: Vec<_> = self.options.words().iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let cpus: Vec<_> = self.cpus.iter().map(|cpu| cpu.display().to_string()).collect();
        for (flag, values) in
            [("--cpu=", cpus), ("--float-regs=", self.float_regs.iter().map(u32::to_string).collect())]
        {
            if !values.is_empty() {
                flags.retain(|word| !word.starts_with(flag));
                flags.push(format!("{flag}{}", values.join(",")));
            }
        }
        flags
    }

    /// Returns the contenders, and a note for each allocator whose pairings with some heuristics were skipped.
    pub(crate) fn entrants(&self) -> Result<(Vec<Entrant>, Vec<String>), Error> {
        if self.options.settings().compiler.backend != Backend::Registers {
            return Err(Error::new("the stack back ends allocate no registers, so there is nothing to compare"));
        }
        let (mut entrants, mut notes) = (Vec::<Entrant>::new(), Vec::new());
        for choice in self.allocator_choices()? {
            let spills = self.spill_choices(choice.allocator)?.into_iter();
            let (taken, skipped): (Vec<_>, Vec<_>) = spills.partition(|spill| choice.allocator.takes(spill));
            entrants
                .extend(taken.into_iter().map(|spill| Entrant::Ours(regalloc::Options { spill, ..choice.clone() })));
            if !skipped.is_empty() {
                let names = skipped.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
                notes.push(format!(
                    "skipped `{}` with {names}: it has no use for such a heuristic",
                    choice.allocator_name()
                ));
            }
        }
        let mut seen = std::collections::HashSet::new();
        entrants.retain(|entrant| seen.insert(entrant.names()));
        for text in &self.compilers {
            let entrant = Entrant::Rival(Rival::new(text, self).map_err(Error::new)?);
            if !seen.insert(entrant.names()) {
                return Err(Error::new(format!("two compilers are called `{}`", entrant.names().0)));
            }
            entrants.push(entrant);
        }
        if entrants.is_empty() {
            Err(Error::new(format!("nothing to run: {}", notes[0])))
        } else {
            Ok((entrants, notes))
        }
    }

    fn names_no_contender(&self) -> bool {
        self.allocators.is_empty() && self.allocator_commands.is_empty() && self.compilers.is_empty()
    }

    fn exec(&self, command: &str) -> Result<Arc<Exec>, Error> {
        Exec::new(command, self.options.settings().exec_timeout).map(Arc::new).map_err(Error::new)
    }

    fn allocator_choices(&self) -> Result<Vec<regalloc::Options>, Error> {
        let built_in = match self.allocators.is_empty() && self.allocator_commands.is_empty() {
            true if self.compilers.is_empty() => &[Allocator::Split, Allocator::Briggs][..],
            true => &[Allocator::Split],
            false => &self.allocators,
        };
        let choice = |allocator| regalloc::Options { allocator, ..Default::default() };
        let mut choices: Vec<_> = built_in.iter().copied().map(choice).collect();
        for command in &self.allocator_commands {
            choices.push(regalloc::Options { external: Some(self.exec(command)?), ..choice(Allocator::Exec) });
        }
        choices.iter().try_for_each(regalloc::Options::validate).map_err(Error::new)?;
        Ok(choices)
    }

    fn spill_choices(&self, allocator: Allocator) -> Result<Vec<Spill>, Error> {
        let mut spills = self.spills.clone();
        for command in &self.spill_commands {
            spills.push(Spill::Exec(self.exec(command)?));
        }
        let is_usual = |spill: &&Spill| match spill {
            // The default heuristic of `briggs` is `cost-degree`, which takes part under that name.
            Spill::Default => allocator == Allocator::Split,
            other => !matches!(other, Spill::Optimal),
        };
        Ok(match spills.is_empty() {
            true if self.names_no_contender() => Spill::ALL.iter().filter(is_usual).cloned().collect(),
            true => vec![Spill::Default],
            false => spills,
        })
    }
}
