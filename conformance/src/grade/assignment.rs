//! An assignment is a folder of cases, each with the settings under which it is graded.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use mipskit_driver::{Error, Options, Settings};
use mipskit_sort::StableSort;

use crate::case::{Case, Rules, read_bytes};
use crate::discover::{Discovered, discover};
use crate::output::has_numbers;
use crate::{Compare, TestOptions};

/// These limits are lower than those of `test`, so that an endless program costs little, but far above what course work
/// needs.
const DEFAULT_FLAGS: [&str; 5] =
    ["--check=all", "--deny", "--max-instructions=200000000", "--max-memory=64M", "--max-output=1M"];

pub struct Assignment {
    /// The folder as it was given. `place` is its canonical path.
    pub path: PathBuf,
    pub place: PathBuf,
    pub tasks: Vec<Task>,
    /// Every function and label that a case's comments name.
    pub names: Vec<String>,
    /// The folders of `-I`, which submissions may include from.
    pub include_folders: Vec<PathBuf>,
}

/// A case that is ready to grade with.
pub struct Task {
    pub case: Case,
    /// The case's path within the assignment.
    pub title: String,
    pub points: f64,
    pub settings: Settings,
    pub rules: Rules,
    /// Two tasks with the same flags here can share one build of a submission.
    pub build_flags: Vec<String>,
    /// The instructor gave the limit on instructions, so it is never reduced.
    pub is_limit_given: bool,
}

impl Assignment {
    /// Reads an assignment. `others` are the canonical paths of the submissions and of the results, which are never
    /// taken for cases, wherever they lie.
    pub fn read(path: &Path, asked: &TestOptions, others: &[PathBuf]) -> Result<Self, Error> {
        let place = path.canonicalize().map_err(|it| Error::new(format!("cannot read `{}`: {it}", path.display())))?;
        if others.contains(&place) {
            return Err(Error::new(format!("the assignment `{}` is among the submissions or outputs", path.display())));
        }
        let options = asked.options.after(&DEFAULT_FLAGS)?;
        let included = options.settings().compiler.include_dirs.iter().filter_map(|it| it.canonicalize().ok());
        let left_out: HashSet<_> = others.iter().cloned().chain(included).collect();
        let selection = asked.selection()?;
        let Discovered { mut cases, orphan_outputs, mut neighbours } =
            discover(&[path.to_owned()], &selection, &asked.with, &left_out).map_err(Error::new)?;
        if let Some(stray) = orphan_outputs.first().filter(|_| asked.compiler.is_some()) {
            return Err(Error::new(format!("`{}` belongs to no case: {selection}", stray.display())));
        }
        // An expected output with no source runs the submission's own `main`.
        cases.extend(
            orphan_outputs.into_iter().map(|path| (path.clone(), Case::read(path, &asked.with, &mut neighbours))),
        );
        cases.stable_sort_by(|(left, _), (right, _)| left.cmp(right));

        let mut tasks = Vec::new();
        for (file, case) in cases {
            let about = |cause: String| {
                let cause = cause.trim_start_matches("error: ");
                Error::new(format!("the case `{}` cannot be used: {cause}", file.display()))
            };
            let case = case.map_err(about)?;
            if case.expectations.skip.is_none() && case.expectations.xfail.is_none() {
                let title = file.strip_prefix(path).ok().filter(|it| *it != Path::new("")).unwrap_or(&file);
                tasks.push(Task::new(case, title, &options, asked, others).map_err(about)?);
            }
        }
        if tasks.is_empty() {
            return Err(Error::new(format!("found no case in `{}`: {selection}", path.display())));
        }
        let names = tasks.iter().flat_map(|task| task.case.expectations.names()).collect();
        let include_folders = tasks.iter().flat_map(|task| task.settings.compiler.include_dirs.clone()).collect();
        Ok(Self { path: path.to_owned(), place, tasks, names, include_folders })
    }
}

impl Task {
    fn new(
        case: Case,
        title: &Path,
        options: &Options,
        asked: &TestOptions,
        others: &[PathBuf],
    ) -> Result<Self, String> {
        let (options, mut rules) = case.settings(options, &asked.rules, &[])?;
        let compare = *rules.compare.get_or_insert(Compare::Trimmed);
        let output = case.output.as_deref().map(read_bytes).transpose()?.unwrap_or_default();
        if compare == Compare::Numbers && !output.is_empty() && !has_numbers(&output) {
            return Err("`--compare numbers` judges nothing, since its expected output has no number".into());
        }
        for file in case.companions.iter().chain(&case.input) {
            read_bytes(file)?;
        }
        let is_judged =
            case.expected_picture()?.is_some() || case.output.is_some() || case.expectations.judges_something();
        if !is_judged && case.expectations.calls.is_empty() && case.companions.is_empty() && !case.has_code()? {
            return Err("it has no code, no expectation and no `.out` file, so it tests nothing".into());
        }
        let is_given = |flag: &str| {
            let mut given = asked.options.words().iter().map(|word| word.to_string_lossy());
            case.gives_flag(flag) || given.any(|word| word.split('=').next() == Some(flag))
        };
        let mut settings = options.settings().clone();
        let machine = &mut settings.machine;
        machine.lenient = true;
        // Correct programs often have a private helper that leaves a second result in some register.
        machine.tolerates_clobbered_reads = !is_given("--check") && !machine.strict;
        // What one submission writes to a file must not reach the next.
        machine.is_dry_run = true;
        if !is_given("--max-output") {
            machine.limits.output = machine.limits.output.max(Some(2 * output.len() as u64));
        }
        for folder in &machine.allowed_folders {
            let folder = fs::canonicalize(folder).map_err(|error| error.to_string())?;
            let own = fs::canonicalize(&case.path).map_err(|error| error.to_string())?;
            if let Some(secret) = [&own].into_iter().chain(others).find(|secret| secret.starts_with(&folder)) {
                let advice = "put the files that the program opens in a folder of their own";
                return Err(format!("`--allow-dir` would let submissions read `{}`; {advice}", secret.display()));
            }
        }
        Ok(Self {
            title: title.display().to_string(),
            points: case.expectations.points.unwrap_or(1.0),
            build_flags: case.expectations.flags.clone(),
            is_limit_given: is_given("--max-instructions"),
            settings,
            rules,
            case,
        })
    }
}
