//! A suite: the cases found, each in its variants, run side by side.

use std::collections::HashSet;
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use globset::Glob;
use mipskit_driver::{Error, Options, Shard, in_parallel};

use crate::case::{Case, Trial};
use crate::discover::{Selection, discover};
use crate::foreign::Compiler;
use crate::{CaseResult, TestResults, matrix};

const DEFAULT_FLAGS: [&str; 4] = ["--check=all", "--deny", "--max-instructions=2000000000", "--max-output=16M"];

/// The flags of `mipskit test`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOptions {
    /// How to build and run. These come after `--check all --deny`, and before each case's own flags.
    pub options: Options,
    /// The command of someone else's compiler, with `{input}` and `{output}`.
    pub compiler: Option<String>,
    /// How long that compiler may take over one case.
    pub compiler_timeout: Duration,
    /// Which files in a folder are cases, such as `*.cl`.
    pub pattern: Option<String>,
    /// Files to link with every case.
    pub with: Vec<PathBuf>,
    /// Run each case through every back end, allocator and level that applies.
    pub matrix: bool,
    /// Write the `.out` file of each case that ends as it should.
    pub bless: bool,
    /// How many cases run at once. `None` is one for each processor.
    pub jobs: Option<usize>,
    pub shard: Shard,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self {
            options: Options::new(),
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
    /// What is wrong with the options themselves, before any file is looked at.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), Error> {
        self.foreign_compiler().and(self.selection()).map(drop)
    }

    fn foreign_compiler(&self) -> Result<Option<Compiler>, Error> {
        let compiler = self.compiler.as_deref().map(|command| Compiler::new(command, self.compiler_timeout));
        compiler.transpose().map_err(Error::new)
    }

    fn selection(&self) -> Result<Selection, Error> {
        Ok(match &self.pattern {
            Some(pattern) => Selection::Pattern(Glob::new(pattern).map_err(Error::new)?.compile_matcher()),
            None if self.compiler.is_some() => Selection::WithExpectations,
            None => Selection::OurLanguages,
        })
    }
}

/// Runs the cases in files and folders, as `mipskit test` does. Finding no case is an error.
pub fn test(paths: impl IntoIterator<Item = impl AsRef<Path>>, options: &TestOptions) -> Result<TestResults, Error> {
    Suite::find(paths, options)?.run(&|_| ())
}

pub struct Suite<'a> {
    asked: &'a TestOptions,
    options: Options,
    compiler: Option<Compiler>,
    cases: Vec<(PathBuf, Result<Case, String>)>,
    /// The index of a case, and the flags that the matrix adds.
    runs: Vec<(usize, Vec<String>)>,
}

impl<'a> Suite<'a> {
    pub fn find(paths: impl IntoIterator<Item = impl AsRef<Path>>, asked: &'a TestOptions) -> Result<Self, Error> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let options = asked.options.after(&DEFAULT_FLAGS)?;
        let (compiler, selection) = (asked.foreign_compiler()?, asked.selection()?);
        let found = discover(&paths, &selection).map_err(Error::new)?;
        let mut cases: Vec<_> = found.into_iter().map(|path| (path.clone(), Case::read(path, &asked.with))).collect();
        leave_out_companions(&mut cases);
        if cases.is_empty() {
            let places: Vec<_> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
            return Err(Error::new(format!("found no case in {}: {selection}", places.join(", "))));
        }

        let mut runs = Vec::new();
        for (index, (_, case)) in cases.iter().enumerate() {
            runs.push((index, Vec::new()));
            if let Some(case) = case.as_ref().ok().filter(|_| asked.matrix && compiler.is_none()) {
                runs.extend(matrix::variants(case, &options).into_iter().map(|flags| (index, flags)));
            }
        }
        let runs = runs.into_iter().enumerate().filter(|(at, _)| asked.shard.takes(*at)).map(|(_, run)| run).collect();
        Ok(Self { asked, options, compiler, cases, runs })
    }

    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// Tells `finished` of each result as it comes.
    pub fn run(&self, finished: &(dyn Fn(&CaseResult) + Sync)) -> Result<TestResults, Error> {
        // The other variants of a case are compared with what its plain run has blessed.
        let (first, later): (Vec<_>, Vec<_>) =
            self.runs.iter().enumerate().partition(|(_, (_, variant))| variant.is_empty() || !self.asked.bless);
        let mut results = Vec::new();
        for runs in [first, later] {
            results.extend(in_parallel(&runs, self.asked.jobs, |(order, (case, variant))| {
                let result = self.run_one(*case, variant);
                finished(&result);
                (*order, result)
            })?);
        }
        results.sort_by_key(|(order, _)| *order);
        Ok(TestResults::new(results.into_iter().map(|(_, result)| result).collect()))
    }

    fn run_one(&self, index: usize, variant: &[String]) -> CaseResult {
        let (path, case) = &self.cases[index];
        let mut result = CaseResult::new(path, variant.join(" "), self.command(path, variant));
        let start = Instant::now();
        let attempt = AssertUnwindSafe(|| {
            let case = case.as_ref().map_err(String::clone)?;
            let options = case.options(&self.options, variant).map_err(|error| error.to_string())?;
            let (compiler, is_plain) = (self.compiler.as_ref(), variant.is_empty());
            Trial { case, options, compiler, is_plain, bless: self.asked.bless && is_plain, result: &mut result }.run()
        });
        let verdict =
            catch_unwind(attempt).unwrap_or_else(|_| Err("mipskit itself failed here, which is a bug".into()));
        (result.passed, result.time) = (verdict.is_ok(), start.elapsed());
        result.message = verdict.err().unwrap_or_default().trim_end().to_owned();
        result
    }

    fn command(&self, path: &Path, variant: &[String]) -> String {
        let text = |word: &OsString| word.to_string_lossy().into_owned();
        let mut words = vec!["mipskit".to_owned(), "test".to_owned()];
        words.extend(self.asked.options.words().iter().map(text).chain(variant.iter().cloned()));
        words.extend(self.asked.compiler.iter().flat_map(|command| ["--compiler".to_owned(), command.clone()]));
        if self.asked.compiler_timeout != TestOptions::default().compiler_timeout {
            words.push(format!("--compiler-timeout={}", self.asked.compiler_timeout.as_secs_f64()));
        }
        words.extend(self.asked.with.iter().flat_map(|file| ["--with".to_owned(), file.display().to_string()]));
        let name = path.display().to_string();
        words.extend(name.starts_with('-').then(|| "--".to_owned()).into_iter().chain([name]));
        // shlex would quote `--name=value` for its equals sign, which is harmless after the first word.
        let is_plain = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-=:,./_".contains(&byte));
        let quote = |word: String| match shlex::try_quote(&word) {
            Ok(quoted) if !is_plain(&word) => quoted.into_owned(),
            _ => word,
        };
        words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
    }
}

/// A file that is part of another case's program is no case itself.
fn leave_out_companions(cases: &mut Vec<(PathBuf, Result<Case, String>)>) {
    let named = cases.iter().filter_map(|(_, case)| case.as_ref().ok()).flat_map(|case| &case.companions);
    let companions: HashSet<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
    if !companions.is_empty() {
        cases.retain(|(path, _)| !path.canonicalize().is_ok_and(|path| companions.contains(&path)));
    }
}
