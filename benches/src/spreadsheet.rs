//! Reads and writes results as CSV. Each line repeats the conditions of its run, so that a baseline in this form can be
//! checked too.

use mipskit_compiler::regalloc::MAX_FLOAT_REGISTERS;
use mipskit_driver::spreadsheet::{from_cell, to_cell};
use serde::{Deserialize, Serialize};

use crate::conditions::{Conditions, DEFAULT_CPU};
use crate::{BenchResults, Row, Setup};

/// Every release has written these columns. The later columns may be missing.
const FIRST_COLUMNS: &str =
    "program,allocator,spill,regs,cycles,instructions,spill_loads,spill_stores,spilled_values,moves,code_bytes";
const LATER_COLUMNS: &str = "spill_bound,float_regs,cpu,cpu_hash,program_hash,flags,mipskit";

#[derive(Serialize, Deserialize)]
struct Line {
    program: String,
    allocator: String,
    spill: String,
    regs: u32,
    cycles: u64,
    instructions: u64,
    spill_loads: u64,
    spill_stores: u64,
    spilled_values: u64,
    moves: u64,
    code_bytes: u64,
    spill_bound: Option<u64>,
    float_regs: Option<u32>,
    cpu: Option<String>,
    cpu_hash: Option<String>,
    program_hash: Option<String>,
    flags: Option<String>,
    mipskit: Option<String>,
}

impl BenchResults {
    /// Returns the text that `--csv` writes, which has a line for each row.
    pub fn to_csv(&self) -> String {
        let flags = shlex::try_join(self.flags.iter().map(String::as_str)).unwrap_or_default();
        let lines = self.rows.iter().map(|row @ Row { setup, .. }| Line {
            program: to_cell(&setup.program),
            allocator: to_cell(&setup.allocator),
            spill: to_cell(&setup.spill),
            regs: setup.regs,
            cycles: row.cycles,
            instructions: row.instructions,
            spill_loads: row.spill_loads,
            spill_stores: row.spill_stores,
            spilled_values: row.spilled_values,
            moves: row.moves,
            code_bytes: row.code_bytes,
            spill_bound: row.spill_bound,
            float_regs: self.has_flags.then_some(setup.float_regs),
            cpu: self.has_flags.then(|| to_cell(&setup.cpu)),
            cpu_hash: self.conditions.cpus.get(&setup.cpu).map(|cpu| to_cell(&cpu.hash)),
            program_hash: self.conditions.programs.get(&setup.program).map(|program| to_cell(&program.hash)),
            flags: Some(to_cell(&flags)),
            mipskit: self.conditions.mipskit.as_deref().map(to_cell),
        });
        write(&format!("{FIRST_COLUMNS},{LATER_COLUMNS}"), lines)
    }

    /// Returns the text that `--times` writes, which has the seconds that each run's allocator took.
    pub fn times_to_csv(&self) -> String {
        let lines = self.times.iter().map(|(setup, time)| {
            let names = [&setup.program, &setup.allocator, &setup.spill].map(|name| to_cell(name));
            (names, setup.regs, setup.float_regs, to_cell(&setup.cpu), format!("{:.6}", time.as_secs_f64()))
        });
        write("program,allocator,spill,regs,float_regs,cpu,seconds", lines)
    }

    pub(crate) fn from_csv(bytes: &[u8]) -> Result<Self, String> {
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::Headers).from_reader(bytes);
        let wanted = FIRST_COLUMNS.split(',');
        if !reader.headers().is_ok_and(|names| names.iter().take(wanted.clone().count()).eq(wanted)) {
            return Err(format!("it is neither JSON nor CSV that starts `{FIRST_COLUMNS}`"));
        }
        let mut results = Self::new(Vec::new(), Conditions::default(), Vec::new());
        for (number, line) in reader.deserialize().enumerate() {
            let part = Self::of_line(line.map_err(|error| error.to_string())?);
            match number {
                0 => results = part,
                _ => results.absorb(part).map_err(|cause| format!("its runs are unlike each other: {cause}"))?,
            }
        }
        Ok(results)
    }

    fn of_line(line: Line) -> Self {
        let text = |cell: &str| from_cell(cell).to_owned();
        let setup = Setup {
            program: text(&line.program),
            allocator: text(&line.allocator),
            spill: text(&line.spill),
            regs: line.regs,
            float_regs: line.float_regs.unwrap_or(MAX_FLOAT_REGISTERS),
            cpu: text(line.cpu.as_deref().unwrap_or(DEFAULT_CPU)),
        };
        let mut conditions = Conditions { mipskit: line.mipskit.as_deref().map(text), ..Conditions::default() };
        line.cpu_hash.inspect(|hash| conditions.cpus.entry(setup.cpu.clone()).or_default().hash = text(hash));
        line.program_hash
            .inspect(|hash| conditions.programs.entry(setup.program.clone()).or_default().hash = text(hash));
        let flags = line.flags.and_then(|cell| shlex::split(from_cell(&cell))).unwrap_or_default();
        let mut results = Self::new(flags, conditions, Vec::new());
        results.has_flags = line.cpu.is_some();
        let Line {
            cycles,
            instructions,
            spill_loads,
            spill_stores,
            spilled_values,
            moves,
            code_bytes,
            spill_bound,
            ..
        } = line;
        let row = Row {
            setup,
            cycles,
            instructions,
            spill_loads,
            spill_stores,
            spilled_values,
            moves,
            code_bytes,
            spill_bound,
        };
        results.rows.push(row);
        results
    }
}

fn write(heading: &str, lines: impl Iterator<Item = impl Serialize>) -> String {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(format!("{heading}\n").into_bytes());
    lines.for_each(|line| writer.serialize(line).expect("writing to memory does not fail"));
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory does not fail")).into_owned()
}
