//! Selects the cases that a command asks for, and writes the text of their files.

use std::fs;
use std::path::Path;

use mipskit_driver::{Error, Options, in_parallel};

use crate::abi::Abi;
use crate::folder::{self, Folder, SIGNATURE};
use crate::level::Level;
use crate::oracle;
use crate::partner::{ENTRY, Partner};
use crate::program::Program;
use crate::random::RandomProgram;
use crate::suite::{CASES, Case};

/// A compiler that keeps everything on the stack needs under a fifth of these instructions for the longest case.
const DEFAULT_FLAGS: [&str; 4] = ["--strict", "--deny", "--max-instructions=10000000", "--max-output=1M"];

/// Which cases to run or export.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The highest level to include.
    pub level: Level,
    /// The number of random programs of that level to add.
    pub random: u32,
    /// The seed of the first random program. The others take the following numbers.
    pub seed: u64,
    /// If this is not empty, only the cases whose names contain one of these strings are selected.
    pub only: Vec<String>,
}

impl Default for Selection {
    fn default() -> Self {
        Self { level: Level::Indirect, random: 0, seed: 1, only: Vec::new() }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Fixed(&'static Case),
    Random(Level, u64),
}

impl Subject {
    pub fn level(self) -> Level {
        match self {
            Self::Fixed(case) => case.level,
            Self::Random(level, _) => level,
        }
    }

    /// Returns the path of the case's files within the folder, without an extension.
    pub fn stem(self) -> String {
        match self {
            Self::Fixed(case) => case.stem(),
            Self::Random(level, seed) => format!("random/level{}_seed{seed}", level.number()),
        }
    }

    pub fn program(self) -> Result<Program, String> {
        match self {
            Self::Fixed(case) => case.program(),
            Self::Random(level, seed) => oracle::program(RandomProgram::new(level, seed).source()),
        }
    }

    /// Returns the C as an ordinary case of `mipskit test`. Its `main` is never called, but many compilers insist on
    /// one.
    pub fn source(self, program: &Program) -> String {
        let (stem, level) = (self.stem(), self.level().number());
        let name = stem.rsplit('/').next().unwrap_or_default();
        let heading = format!("// {SIGNATURE}, at level {level}.\n// test: with {name}.partner.s\n");
        let gap = if matches!(self, Self::Fixed(_)) { "\n" } else { "" };
        let body = program.source.trim_start();
        let expectations = format!("// test: call {ENTRY}() = 0\n// test: flags --strict\n");
        format!("{heading}{expectations}{gap}{body}{gap}int main() {{ return 0; }}\n")
    }

    pub fn partner(self, program: &Program, abi: &Abi) -> Partner {
        Partner::new(&format!("{SIGNATURE}, for {}.c.", self.stem()), program, abi)
    }
}

pub(crate) struct Plan {
    pub subjects: Vec<Subject>,
    pub options: Options,
    pub abi: Abi,
}

impl Plan {
    pub fn new(selection: &Selection, options: &Options) -> Result<Self, Error> {
        let options = options.after(&DEFAULT_FLAGS)?;
        let abi = Abi { convention: options.settings().machine.convention.clone(), pushes_first_first: false };
        let applies =
            |case: &&Case| case.level <= selection.level && (!case.has_variadic_calls() || abi.covers_variadic_calls());
        let seeds = (0..selection.random).map(|index| selection.seed.wrapping_add(index.into()));
        let random = seeds.map(|seed| Subject::Random(selection.level, seed));
        let mut subjects: Vec<_> = CASES.iter().filter(applies).map(Subject::Fixed).chain(random).collect();
        let has_part = |subject: &Subject, part: &String| format!("{}.c", subject.stem()).contains(part.as_str());
        if let Some(part) = selection.only.iter().find(|part| !subjects.iter().any(|subject| has_part(subject, part))) {
            return Err(Error::new(format!(
                "no case up to level {} has `{part}` in its name",
                selection.level.number()
            )));
        }
        subjects
            .retain(|subject| selection.only.is_empty() || selection.only.iter().any(|part| has_part(subject, part)));
        Ok(Self { subjects, options, abi })
    }
}

/// Writes each case and its partner into `folder`, where `mipskit test` can run them. Returns the number of cases.
pub fn export(selection: &Selection, options: &Options, folder: &Path) -> Result<usize, Error> {
    let (plan, folder) = (Plan::new(selection, options)?, Folder::new(Some(folder))?);
    let files = in_parallel(&plan.subjects, None, |&subject| {
        let (program, paths) = (subject.program().map_err(Error::new)?, folder.paths(&subject.stem()));
        Ok([(paths.source, subject.source(&program)), (paths.partner, subject.partner(&program, &plan.abi).text)])
    })?;
    let files = files.into_iter().collect::<Result<Vec<_>, Error>>()?.concat();
    // A file that differs may have been edited since it was exported.
    if let Some((path, _)) = files.iter().find(|(path, text)| fs::read(path).is_ok_and(|old| old != text.as_bytes())) {
        return Err(folder::in_the_way(path));
    }
    files.iter().try_for_each(|(path, text)| folder::write(path, text.as_bytes()))?;
    Ok(plan.subjects.len())
}
