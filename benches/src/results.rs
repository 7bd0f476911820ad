//! The results of a benchmark, and the JSON that holds them. The fields are fixed: later releases only add to them.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use mipskit_compiler::regalloc::MAX_FLOAT_REGISTERS;
use mipskit_diagnostics::{Disk, Files};
use mipskit_driver::Error;
use serde::{Deserialize, Serialize};

use crate::RankingEntry;
use crate::conditions::{self, Conditions, DEFAULT_CPU};
use crate::programs::unreadable;

const VERSION: u32 = 1;

/// All the runs of a benchmark, sorted by [`Setup`]. It displays as the ranked table that `mipskit bench` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BenchResults {
    version: u32,
    /// The flags that all the runs shared.
    #[serde(default)]
    pub flags: Vec<String>,
    /// This is false for CSV from the first release, which records neither flags, CPU nor floating-point registers.
    #[serde(skip, default = "always")]
    pub(crate) has_flags: bool,
    #[serde(default)]
    pub(crate) conditions: Conditions,
    /// One row for each run that gave the right answer.
    pub rows: Vec<Row>,
    /// The same runs, function by function.
    #[serde(default)]
    pub functions: Vec<FunctionRow>,
    /// The runs that were wrong.
    #[serde(default)]
    pub failures: Vec<BenchFailure>,
    /// Notes on what was skipped, and why.
    #[serde(default)]
    pub notes: Vec<String>,
    /// How long each run's allocator took, if that was asked for. Times are never in the JSON, which is repeatable.
    #[serde(skip)]
    pub times: Vec<(Setup, Duration)>,
}

fn always() -> bool {
    true
}

/// Identifies one run. Every field but the first is the value of the flag that repeats the run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    pub program: String,
    pub allocator: String,
    pub spill: String,
    pub regs: u32,
    #[serde(default)]
    pub float_regs: u32,
    #[serde(default)]
    pub cpu: String,
}

/// The counts of one run. Cycles and instructions are for the whole program, and the other counts leave out the C
/// library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    #[serde(flatten)]
    pub setup: Setup,
    pub cycles: u64,
    pub instructions: u64,
    /// The number of executed reloads of spilled values.
    pub spill_loads: u64,
    /// The number of executed stores of spilled values.
    pub spill_stores: u64,
    /// The number of values that spend some of their lives out of a register.
    pub spilled_values: u64,
    /// The number of executed copies from register to register.
    pub moves: u64,
    pub code_bytes: u64,
    /// No allocation of this code to these registers executes fewer spill loads and stores than this. A function's row
    /// has no bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spill_bound: Option<u64>,
}

/// One function in one run. Its cycles do not include those of the functions that it calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionRow {
    pub function: String,
    #[serde(flatten)]
    pub row: Row,
    /// Under `optimal`, this is 0 if the choice is proved the cheapest, and otherwise the share of the cost that might
    /// still be saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
}

/// A run that did not give the right answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BenchFailure {
    #[serde(flatten)]
    pub setup: Setup,
    pub message: String,
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} --allocator {} --spill {} --regs {}", self.program, self.allocator, self.spill, self.regs)?;
        if self.float_regs != MAX_FLOAT_REGISTERS {
            write!(f, " --float-regs {}", self.float_regs)?;
        }
        if self.cpu != DEFAULT_CPU {
            write!(f, " --cpu {}", self.cpu)?;
        }
        Ok(())
    }
}

impl Row {
    /// Returns the number of executed spill loads and stores together.
    pub fn spill_traffic(&self) -> u64 {
        self.spill_loads.saturating_add(self.spill_stores)
    }
}

impl BenchResults {
    pub(crate) fn new(flags: Vec<String>, conditions: Conditions, notes: Vec<String>) -> Self {
        let (rows, functions, failures, times) = Default::default();
        Self { version: VERSION, flags, has_flags: true, conditions, rows, functions, failures, notes, times }
    }

    /// Reads what [`Self::to_json`] or [`Self::to_csv`] wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = Disk.read_text(path).map_err(|error| unreadable(path, &error))?;
        let problem =
            |cause| Error::new(format!("`{}` does not hold the results of a benchmark: {cause}", path.display()));
        Self::parse(&bytes).and_then(Self::in_order).map_err(problem)
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Self::from_csv(bytes);
        }
        let results: Self = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        match results.version {
            VERSION => Ok(results.with_machines()),
            other => Err(format!("its version is {other}, and this mipskit reads version {VERSION}")),
        }
    }

    /// Fills in each run's machine from the flags, for results of the first release. That ran all of a benchmark on one
    /// machine, and named it only there.
    fn with_machines(mut self) -> Self {
        let rows = self.rows.iter_mut().chain(self.functions.iter_mut().map(|function| &mut function.row));
        let setups = rows.map(|row| &mut row.setup).chain(self.failures.iter_mut().map(|failure| &mut failure.setup));
        for setup in setups.filter(|setup| setup.cpu.is_empty()) {
            (setup.cpu, setup.float_regs) =
                (conditions::cpu_in(&self.flags).into(), conditions::float_regs_in(&self.flags));
        }
        self
    }

    /// Merges shards, or any benchmarks with the same version, flags, CPUs and sources. A run that several of them have
    /// must agree in all.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        // The CSV of a shard with no runs has no line on which to record its conditions.
        let (blank, filled): (Vec<_>, Vec<_>) = parts
            .into_iter()
            .partition(|part| part.rows.is_empty() && part.failures.is_empty() && part.conditions.mipskit.is_none());
        let mut parts = if filled.is_empty() { blank } else { filled }.into_iter();
        let mut whole = parts.next().ok_or_else(|| Error::new("there are no results to merge"))?;
        let merged = parts.try_for_each(|part| whole.absorb(part)).and_then(|()| whole.in_order());
        merged.map_err(|cause| Error::new(format!("cannot merge these runs: {cause}")))
    }

    pub(crate) fn absorb(&mut self, part: Self) -> Result<(), String> {
        if self.flags != part.flags {
            conditions::flag_difference(&self.flags, &part.flags, true).map_or(Ok(()), Err)?;
        }
        self.conditions.absorb(part.conditions)?;
        self.has_flags |= part.has_flags;
        self.rows.extend(part.rows);
        self.functions.extend(part.functions);
        self.failures.extend(part.failures);
        self.notes.extend(part.notes);
        self.times.extend(part.times);
        Ok(())
    }

    /// Sorts everything and drops repeats, so that the same runs give the same bytes however they were gathered.
    pub(crate) fn in_order(mut self) -> Result<Self, String> {
        self.rows.sort_by(|a, b| a.setup.cmp(&b.setup));
        // The same run may have been made with a bound and without.
        self.rows.dedup_by(|later, kept| {
            let spill_bound = kept.spill_bound.max(later.spill_bound);
            let is_same = Row { spill_bound, ..later.clone() } == Row { spill_bound, ..kept.clone() };
            if is_same {
                kept.spill_bound = spill_bound;
            }
            is_same
        });
        self.times.sort();
        self.functions.sort_by(|a, b| (&a.row.setup, &a.function).cmp(&(&b.row.setup, &b.function)));
        self.functions.dedup();
        self.failures.sort_by(|a, b| a.setup.cmp(&b.setup));
        self.failures.dedup();
        self.notes.sort();
        self.notes.dedup();
        match self.rows.windows(2).find(|pair| pair[0].setup == pair[1].setup) {
            Some(pair) => Err(format!("`{}` has two different results", pair[0].setup)),
            None => Ok(self),
        }
    }

    pub(crate) fn row(&self, setup: &Setup) -> Option<&Row> {
        self.rows.binary_search_by(|row| row.setup.cmp(setup)).ok().map(|index| &self.rows[index])
    }

    pub(crate) fn functions_of(&self, setup: &Setup) -> &[FunctionRow] {
        let rest = &self.functions[self.functions.partition_point(|function| function.row.setup < *setup)..];
        &rest[..rest.partition_point(|function| function.row.setup == *setup)]
    }

    /// Returns the text that `--json` writes.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Ranked<'a> {
            #[serde(flatten)]
            results: &'a BenchResults,
            ranking: Vec<RankingEntry>,
        }
        let ranked = Ranked { results: self, ranking: self.ranking() };
        serde_json::to_string_pretty(&ranked).expect("results are plain data") + "\n"
    }
}
