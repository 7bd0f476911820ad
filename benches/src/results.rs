//! What a benchmark measured, and the files that hold it. Their fields are fixed: later releases only add to them.

use std::fmt;
use std::path::Path;

use mipskit_diagnostics::{Disk, Files};
use mipskit_driver::{Error, spreadsheet};
use serde::{Deserialize, Serialize};

use crate::programs::unreadable;

const VERSION: u32 = 1;
const COLUMNS: [&str; 11] = [
    "program",
    "allocator",
    "spill",
    "regs",
    "cycles",
    "instructions",
    "spill_loads",
    "spill_stores",
    "spilled_values",
    "moves",
    "code_bytes",
];

/// All the runs of a benchmark, in order of [`Setup`]. It displays as the ranked table that `mipskit bench` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BenchResults {
    version: u32,
    /// The flags that all the runs shared.
    #[serde(default)]
    pub flags: Vec<String>,
    /// One for each run that was right.
    pub rows: Vec<Row>,
    /// The same runs, function by function.
    #[serde(default)]
    pub functions: Vec<FunctionRow>,
    /// The runs that were wrong.
    #[serde(default)]
    pub failures: Vec<BenchFailure>,
    /// What was skipped, and why.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// What sets one run apart from the others. The last three are the values of the flags that repeat it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    pub program: String,
    pub allocator: String,
    pub spill: String,
    pub regs: u32,
}

/// One run. Cycles and instructions are those of the whole program; the rest leave out the C library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    #[serde(flatten)]
    pub setup: Setup,
    pub cycles: u64,
    pub instructions: u64,
    /// Executed reloads of spilled values.
    pub spill_loads: u64,
    /// Executed stores of spilled values.
    pub spill_stores: u64,
    /// How many values spend some of their lives out of a register.
    pub spilled_values: u64,
    /// Executed copies from register to register.
    pub moves: u64,
    pub code_bytes: u64,
}

/// One function in one run. Its cycles do not include those of the functions that it calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionRow {
    pub function: String,
    #[serde(flatten)]
    pub row: Row,
    /// Under `optimal`: 0 if its choice is proved the cheapest, or else the share of the cost that might yet be saved.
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
        write!(f, "{} --allocator {} --spill {} --regs {}", self.program, self.allocator, self.spill, self.regs)
    }
}

impl Setup {
    fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        let [program, allocator, spill] = [&self.program, &self.allocator, &self.spill].map(|text| change(text));
        Self { program, allocator, spill, regs: self.regs }
    }
}

impl Row {
    /// Executed spill loads and stores together.
    pub fn spill_traffic(&self) -> u64 {
        self.spill_loads.saturating_add(self.spill_stores)
    }
}

impl BenchResults {
    pub(crate) fn new(flags: Vec<String>, notes: Vec<String>) -> Self {
        Self { version: VERSION, flags, rows: Vec::new(), functions: Vec::new(), failures: Vec::new(), notes }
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
            return Self::parse_csv(bytes);
        }
        let results: Self = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        match results.version {
            VERSION => Ok(results),
            other => Err(format!("its version is {other}, and this mipskit reads version {VERSION}")),
        }
    }

    fn parse_csv(bytes: &[u8]) -> Result<Self, String> {
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::Headers).from_reader(bytes);
        if !reader.headers().is_ok_and(|names| names.iter().take(COLUMNS.len()).eq(COLUMNS)) {
            return Err(format!("it is neither JSON nor CSV that starts `{}`", COLUMNS.join(",")));
        }
        let mut results = Self::new(Vec::new(), Vec::new());
        for record in reader.records() {
            let (setup, [cycles, instructions, spill_loads, spill_stores, spilled_values, moves, code_bytes]) =
                record.and_then(|record| record.deserialize(None)).map_err(|error| error.to_string())?;
            let setup = Setup::map_text(&setup, |cell| spreadsheet::from_cell(cell).to_owned());
            let row = Row { setup, cycles, instructions, spill_loads, spill_stores, spilled_values, moves, code_bytes };
            results.rows.push(row);
        }
        Ok(results)
    }

    /// Puts shards, or any benchmarks with the same flags, together. A run that several have must agree in all.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let mut parts = parts.into_iter();
        let mut whole = parts.next().ok_or_else(|| Error::new("there are no results to merge"))?;
        for part in parts {
            if part.flags != whole.flags {
                let (first, second) = (whole.flags.join(" "), part.flags.join(" "));
                return Err(Error::new(format!("cannot merge runs with different flags: `{first}` and `{second}`")));
            }
            whole.rows.extend(part.rows);
            whole.functions.extend(part.functions);
            whole.failures.extend(part.failures);
            whole.notes.extend(part.notes);
        }
        whole.in_order().map_err(|cause| Error::new(format!("cannot merge: {cause}")))
    }

    /// Sorts everything and drops repeats, so that the same runs give the same bytes however they were gathered.
    pub(crate) fn in_order(mut self) -> Result<Self, String> {
        self.rows.sort_by(|a, b| a.setup.cmp(&b.setup));
        self.rows.dedup();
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

    /// What `--json` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("results are plain data") + "\n"
    }

    /// What `--csv` writes: the rows.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        writer.write_record(COLUMNS).expect("writing to memory does not fail");
        for row in &self.rows {
            let Row { setup, cycles, instructions, spill_loads, spill_stores, spilled_values, moves, code_bytes } = row;
            let counts = [cycles, instructions, spill_loads, spill_stores, spilled_values, moves, code_bytes];
            writer.serialize((setup.map_text(spreadsheet::to_cell), counts)).expect("writing to memory does not fail");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("writing to memory does not fail")).into_owned()
    }
}
