//! Finds the cases of a suite, and runs each of them in its variants, in parallel.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use mipskit_assembler::Marks;
use mipskit_driver::{Error, Options, Shard, in_parallel};
use mipskit_sort::StableSort;

use crate::baseline::Baseline;
use crate::case::{Case, Rules, common_folder};
use crate::discover::{Discovered, Selection, discover};
use crate::foreign::Compiler;
use crate::pattern::Pattern;
use crate::trial::{Subject, Trial};
use crate::{CaseResult, TestResults, matrix};

const DEFAULT_FLAGS: [&str; 4] = ["--check=all", "--deny", "--max-instructions=2000000000", "--max-output=16M"];

/// The flags of `mipskit test`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOptions {
    /// The options for building and running. They come after `--check all --deny`, and before each case's own flags.
    pub options: Options,
    /// How output is compared, and which instructions may be used.
    pub rules: Rules,
    /// The command of someone else's compiler, with `{input}` and `{output}`.
    pub compiler: Option<String>,
    /// How long that compiler may take over one case.
    pub compiler_timeout: Duration,
    /// Obeys the marks that loosen checks in what that compiler writes.
    pub trust_marks: bool,
    /// The folder in which to keep what that compiler writes.
    pub keep: Option<PathBuf>,
    /// The JSON of an earlier test. A case fails if its cycles have risen since then.
    pub baseline: Option<PathBuf>,
    /// The cycles may rise above the baseline's by this many per cent.
    pub tolerance: f64,
    /// A pattern for the files in a folder that are cases, such as `*.cl`.
    pub pattern: Option<String>,
    /// Files to link with every case.
    pub with: Vec<PathBuf>,
    /// Runs each case through every back end, allocator and optimisation level that applies.
    pub matrix: bool,
    /// Writes the `.out` file of each case that ends as it should.
    pub bless: bool,
    /// The number of cases that run at once. `None` means one for each processor.
    pub jobs: Option<usize>,
    pub shard: Shard,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self {
            options: Options::new(),
            rules: Rules::default(),
            trust_marks: false,
            keep: None,
            baseline: None,
            tolerance: 0.0,
            compiler: None,
            compiler_timeout: Duration::from_secs(20),
            pattern: None,
            with: Vec::new(),
            matrix: false,
            bless: false,
            jobs: None,
            shard: Shard::WHOLE,
        }
    }
}

impl TestOptions {
    /// Checks the options themselves, before any file is looked at.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), Error> {
        self.foreign_compiler().and(self.selection()).map(drop)
    }

    pub(crate) fn foreign_compiler(&self) -> Result<Option<Compiler>, Error> {
        let compiler = self.compiler.as_deref().map(|command| Compiler::new(command, self.compiler_timeout));
        compiler.transpose().map_err(Error::new)
    }

    pub(crate) fn compiler_marks(&self) -> Marks {
        if self.trust_marks { Marks::All } else { Marks::Untrusted }
    }

    /// Returns the flags that say how one case is built, run and judged.
    pub(crate) fn words(&self) -> Vec<String> {
        let mut words: Vec<_> = self.options.words().iter().map(|word| word.to_string_lossy().into_owned()).collect();
        words.extend(self.rules.words());
        words.extend(self.compiler.iter().flat_map(|command| ["--compiler".to_owned(), command.clone()]));
        if self.compiler_timeout != Self::default().compiler_timeout {
            words.push(format!("--compiler-timeout={}", self.compiler_timeout.as_secs_f64()));
        }
        words.extend(self.trust_marks.then(|| "--trust-marks".to_owned()));
        words.extend(self.with.iter().flat_map(|file| ["--with".to_owned(), file.display().to_string()]));
        words
    }

    pub(crate) fn selection(&self) -> Result<Selection, Error> {
        Ok(match &self.pattern {
            Some(pattern) => Selection::Pattern(Pattern::new(pattern).map_err(Error::new)?),
            None if self.compiler.is_some() => Selection::WithExpectations,
            None => Selection::OurLanguages,
        })
    }
}

/// Runs the cases in files and folders, as `mipskit test` does. Finding no case is an error.
pub fn test(paths: impl IntoIterator<Item = impl AsRef<Path>>, options: &TestOptions) -> Result<TestResults, Error> {
    Suite::find(paths, options)?.run(&|_| ())
}

/// Runs the one case at `path` on this thread. It needs no clock and searches no folder, so it works in a web page.
pub fn test_file(path: &Path, asked: &TestOptions) -> Result<CaseResult, Error> {
    let cases = vec![(path.to_owned(), Case::read(path.to_owned(), &asked.with, &mut Default::default()))];
    let (options, folder) = (asked.options.after(&DEFAULT_FLAGS)?, PathBuf::new());
    Ok(Suite { asked, options, compiler: None, baseline: None, cases, folder, runs: Vec::new() }.run_one(0, &[]))
}

pub struct Suite<'a> {
    asked: &'a TestOptions,
    options: Options,
    compiler: Option<Compiler>,
    baseline: Option<Baseline>,
    cases: Vec<(PathBuf, Result<Case, String>)>,
    /// The deepest folder that holds all the cases.
    folder: PathBuf,
    /// Each run is the index of a case, and the flags that the matrix adds.
    runs: Vec<(usize, Vec<String>)>,
}

impl<'a> Suite<'a> {
    pub fn find(paths: impl IntoIterator<Item = impl AsRef<Path>>, asked: &'a TestOptions) -> Result<Self, Error> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let options = asked.options.after(&DEFAULT_FLAGS)?;
        let (compiler, selection) = (asked.foreign_compiler()?, asked.selection()?);
        let kept: HashSet<_> = asked.keep.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let Discovered { mut cases, orphan_outputs, .. } =
            discover(&paths, &selection, &asked.with, &kept).map_err(Error::new)?;
        if compiler.is_some() {
            leave_out_kept_files(&mut cases);
        }
        if cases.is_empty() {
            let places: Vec<_> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
            let stray = orphan_outputs.first().map(|path| format!("; `{}` belongs to no case", path.display()));
            let (places, stray) = (places.join(", "), stray.unwrap_or_default());
            return Err(Error::new(format!("found no case in {places}: {selection}{stray}")));
        }
        let unused = format!("this expected output belongs to no case, so nothing was compared with it; {selection}");
        cases.extend(orphan_outputs.into_iter().map(|path| (path, Err(unused.clone()))));
        cases.stable_sort_by(|(left, _), (right, _)| left.cmp(right));

        let mut runs = Vec::new();
        for (index, (_, case)) in cases.iter().enumerate() {
            runs.push((index, Vec::new()));
            if let Some(case) = case.as_ref().ok().filter(|_| asked.matrix && compiler.is_none()) {
                runs.extend(matrix::variants(case, &options).into_iter().map(|flags| (index, flags)));
            }
        }
        let names = || cases.iter().map(|(path, _)| path.as_path());
        let baseline =
            asked.baseline.as_ref().map(|path| Baseline::read(path, asked.tolerance, names())).transpose()?;
        let folder = common_folder(names()).to_owned();
        let runs = runs.into_iter().enumerate().filter(|(at, _)| asked.shard.takes(*at)).map(|(_, run)| run).collect();
        Ok(Self { asked, options, compiler, baseline, cases, folder, runs })
    }

    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// Runs the cases, and passes each result to `finished` as it comes.
    pub fn run(&self, finished: &(dyn Fn(&CaseResult) + Sync)) -> Result<TestResults, Error> {
        // The other variants of a case are compared with what its plain run has blessed, so they run later.
        let (first, later): (Vec<_>, Vec<_>) =
            self.runs.iter().enumerate().partition(|(_, (_, variant))| variant.is_empty() || !self.asked.bless);
        let mut results = Vec::new();
        for runs in [first, later] {
            results.extend(in_parallel(&runs, self.asked.jobs, |(order, (case, variant))| {
                let start = Instant::now();
                let mut result = self.run_one(*case, variant);
                result.time = start.elapsed();
                finished(&result);
                (*order, result)
            })?);
        }
        results.stable_sort_by_key(|(order, _)| *order);
        Ok(TestResults::new(results.into_iter().map(|(_, result)| result).collect()))
    }

    /// Returns a sentence on how the cycles compare with the baseline's, if there is a baseline.
    pub fn baseline_summary(&self, results: &TestResults) -> Option<String> {
        self.baseline.as_ref().map(|baseline| baseline.summary(results))
    }

    fn run_one(&self, index: usize, variant: &[String]) -> CaseResult {
        let (path, case) = &self.cases[index];
        let words = ["test".to_owned()].into_iter().chain(self.asked.words()).chain(variant.iter().cloned());
        let mut result = CaseResult::new(path, variant.join(" "), shell_command(words, &[path]));
        if let Err(cause) = case.as_ref().map_err(String::clone).and_then(|it| self.try_case(it, variant, &mut result))
        {
            result.message = cause.trim_end().to_owned();
        }
        result
    }

    fn try_case(&self, case: &Case, variant: &[String], result: &mut CaseResult) -> Result<(), String> {
        let (expected, is_plain) = (&case.expectations, variant.is_empty());
        if let Some(why) = &expected.skip {
            (result.skipped, result.message) = (true, why.clone());
            return Ok(());
        }
        let (options, rules) = case.settings(&self.options, &self.asked.rules, variant)?;
        let subject = self.compiler.as_ref().map_or(Subject::Itself, |compiler| Subject::Compiler {
            compiler,
            marks: self.asked.compiler_marks(),
            kept: self.kept_path(&case.path),
        });
        let blessed;
        let case = if self.asked.bless && !is_plain {
            blessed = Case::read(case.path.clone(), &self.asked.with, &mut Default::default())?;
            &blessed
        } else {
            case
        };
        let bless = self.asked.bless && is_plain && expected.xfail.is_none();
        Trial { case, settings: options.settings(), rules: &rules, subject, is_plain, bless }.run(result);
        if let Some(why) = &expected.xfail {
            (result.xfail, result.passed) = (true, !result.passed);
            result.message = match result.passed {
                true => why.clone(),
                false => format!("the case passes, but it is marked `test: xfail {why}`; remove that comment"),
            };
        } else if let Some(cause) = self.baseline.as_ref().and_then(|baseline| baseline.regression(result)) {
            (result.passed, result.message) = (false, cause);
        }
        Ok(())
    }

    /// Returns where to keep the compiler's output. The files are laid out in the folder of `--keep` as the cases are
    /// in theirs.
    fn kept_path(&self, case: &Path) -> Option<PathBuf> {
        let relative = case.strip_prefix(&self.folder).unwrap_or(case).components().filter_map(|part| match part {
            Component::Normal(name) => Some(name),
            Component::ParentDir => Some("parent".as_ref()),
            _ => None,
        });
        Some(self.asked.keep.as_ref()?.join(relative.collect::<PathBuf>()).with_added_extension("s"))
    }
}

/// Drops each `a.c.s` that lies beside a case `a.c`. It is a compiler's output for that case, and may have copied its
/// comments.
fn leave_out_kept_files(cases: &mut Vec<(PathBuf, Result<Case, String>)>) {
    let kept: HashSet<_> = cases.iter().map(|(path, _)| path.with_added_extension("s")).collect();
    cases.retain(|(path, _)| !kept.contains(path));
}

/// Returns a shell command that runs mipskit with `words` on `paths`.
pub(crate) fn shell_command(words: impl Iterator<Item = String>, paths: &[&Path]) -> String {
    let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let separator = paths.iter().any(|path| path.starts_with('-')).then(|| "--".to_owned());
    // shlex would quote `--name=value` for its equals sign, which is harmless after the first word.
    let is_plain = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-=:,./_".contains(&byte));
    let quote = |word: String| match shlex::try_quote(&word) {
        Ok(quoted) if !is_plain(&word) => quoted.into_owned(),
        _ => word,
    };
    ["mipskit".to_owned()]
        .into_iter()
        .chain(words)
        .chain(separator)
        .chain(paths)
        .map(quote)
        .collect::<Vec<_>>()
        .join(" ")
}
