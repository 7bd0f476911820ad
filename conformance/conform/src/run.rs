//! Runs the suite. Each case is compiled and judged, and a random case that fails is reduced.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use mipskit_assembler::Marks;
use mipskit_conformance::CaseResult;
use mipskit_conformance::foreign::{Breakdown, Compiled};
use mipskit_driver::{Error, Options, Source, in_parallel, interrupt};

use crate::abi::Abi;
use crate::folder::{self, Folder};
use crate::judge::{self, Stage, Texts, Verdict};
use crate::level::Level;
use crate::oracle;
use crate::plan::{Plan, Selection, Subject};
use crate::program::Program;
use crate::random::RandomProgram;
use crate::results::Results;
use crate::suite::CASES;

/// The case that shows in which order a compiler pushes arguments.
const ORDER_CASE: &str = "3-calls/parameters";

/// The compiler under test, which is given the path of a C file.
pub type Compile<'a> = dyn Fn(&Path) -> Result<Compiled, Breakdown> + Sync + 'a;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub selection: Selection,
    /// These options come after `--strict --deny` and the limits.
    pub options: Options,
    /// Files to link with every case.
    pub with: Vec<PathBuf>,
    /// The folder in which to keep the files of the cases. Without it, the files of the failures stay in a temporary
    /// folder.
    pub keep: Option<PathBuf>,
    /// The number of cases that run at once. `None` means one for each processor.
    pub jobs: Option<usize>,
    /// If this is set, marks that loosen the checks are obeyed in what the compiler writes.
    pub trusts_marks: bool,
    /// If this is set, no case is begun once one has failed.
    pub stops_at_failure: bool,
    /// The shell command for this run, without the flags that select cases.
    pub command: String,
}

pub struct Conform<'a> {
    request: &'a Request,
    compile: &'a Compile<'a>,
    plan: Plan,
    with: Vec<Source>,
    folder: Folder,
}

impl<'a> Conform<'a> {
    /// Prepares a run. An error means that the request is wrong.
    pub fn new(request: &'a Request, compile: &'a Compile<'a>) -> Result<Self, Error> {
        let (plan, with) = (Plan::new(&request.selection, &request.options)?, Source::read_all(&request.with)?);
        let folder = Folder::new(request.keep.as_deref())?;
        plan.subjects.iter().try_for_each(|subject| folder.claim(&subject.stem()))?;
        Ok(Self { request, compile, plan, with, folder })
    }

    pub fn case_count(&self) -> usize {
        self.plan.subjects.len()
    }

    /// Runs the cases, and passes each result to `finished` as it comes.
    pub fn run(mut self, finished: &(dyn Fn(&CaseResult) + Sync)) -> Result<Results, Error> {
        // Ctrl-C ends the process only once the temporary folder is gone.
        let deferral = interrupt::defer();
        self.learn_argument_order()?;
        let has_failed = AtomicBool::new(false);
        let results = in_parallel(&self.plan.subjects, self.request.jobs, |&subject| {
            if interrupt::is_pending() || self.request.stops_at_failure && has_failed.load(Ordering::Relaxed) {
                return None;
            }
            let result = self.result(subject);
            has_failed.fetch_or(!result.passed, Ordering::Relaxed);
            finished(&result);
            Some((subject.level(), result))
        })?;
        let Self { request, folder, .. } = self;
        let is_wanted = !folder.is_temporary() || has_failed.into_inner() && !interrupt::is_pending();
        let folder = is_wanted.then(|| folder.keep());
        drop(deferral);
        Ok(Results::new(results.into_iter().flatten().collect(), request.selection.level, folder))
    }

    /// Finds the order in which the compiler pushes arguments. A convention that passes everything on the stack leaves
    /// that to the compiler.
    fn learn_argument_order(&mut self) -> Result<(), Error> {
        if !self.plan.abi.leaves_order_open() || self.request.selection.level < Level::Calls {
            return Ok(());
        }
        let case = CASES.iter().find(|case| case.stem() == ORDER_CASE).expect("the suite has this case");
        let (mut program, scratch) = (case.program().map_err(Error::new)?, Folder::new(None)?);
        program.checks.retain(|check| check.callbacks.is_empty());
        let reversed = Abi { pushes_first_first: true, ..self.plan.abi.clone() };
        if self.verdict(Subject::Fixed(case), &program, &reversed, &scratch).failure.is_none() {
            self.plan.abi = reversed;
        }
        Ok(())
    }

    fn result(&self, subject: Subject) -> CaseResult {
        let (name, start) = (format!("{}.c", subject.stem()), Instant::now());
        let selected = match subject {
            Subject::Fixed(_) => format!("--only {name}"),
            Subject::Random(level, seed) => {
                format!("--level {} --random 1 --seed {seed} --only random/", level.number())
            }
        };
        let mut result =
            CaseResult::new(Path::new(&name), String::new(), format!("{} {selected}", self.request.command));
        let verdict =
            catch_unwind(AssertUnwindSafe(|| self.reduced_verdict(subject))).unwrap_or(Err("it panicked".into()));
        let verdict = verdict.unwrap_or_else(|cause| {
            Verdict::failed(Stage::Running, format!("mipskit itself failed here, which is a bug: {cause}"))
        });
        (result.passed, result.time) = (verdict.failure.is_none(), start.elapsed());
        (result.cycles, result.instructions) =
            verdict.report.as_ref().map_or((0, 0), |it| (it.cycles, it.instructions));
        (result.report, result.diagnostics) = (verdict.report, verdict.diagnostics);
        result.message = verdict.failure.map(|failure| failure.message).unwrap_or_default();
        if result.passed && (self.folder.is_temporary() || matches!(subject, Subject::Random(..))) {
            self.folder.paths(&subject.stem()).remove();
        }
        result
    }

    fn reduced_verdict(&self, subject: Subject) -> Result<Verdict, String> {
        let verdict_on = |program: &Program| self.verdict(subject, program, &self.plan.abi, &self.folder);
        let program = subject.program()?;
        let verdict = verdict_on(&program);
        let stage = verdict.failure.as_ref().map(|failure| failure.stage).filter(|&stage| stage != Stage::Runaway);
        let (Subject::Random(level, seed), Some(stage)) = (subject, stage) else { return Ok(verdict) };

        let fails_alike = |verdict: &Verdict| verdict.failure.as_ref().is_some_and(|failure| failure.stage == stage);
        let mut still_fails = |source: &str| {
            !interrupt::is_pending() && oracle::program(source.to_owned()).is_ok_and(|it| fails_alike(&verdict_on(&it)))
        };
        let reduced = RandomProgram::new(level, seed).reduced(&mut still_fails);
        // This leaves the files of the reduced program in the folder.
        let last = verdict_on(&oracle::program(reduced.source())?);
        if fails_alike(&last) {
            return Ok(last);
        }
        // A compiler that fails only now and then has still failed. This puts the original program's files back.
        verdict_on(&program);
        Ok(verdict)
    }

    /// Writes the files of a case into `folder`, and judges what the compiler makes of it.
    fn verdict(&self, subject: Subject, program: &Program, abi: &Abi, folder: &Folder) -> Verdict {
        let (paths, partner) = (folder.paths(&subject.stem()), subject.partner(program, abi));
        let save = |path: &Path, bytes: Vec<u8>| -> Result<Source, (Stage, String)> {
            folder::write(path, &bytes).map_err(|error| (Stage::Runaway, error.to_string()))?;
            Source::new(path.display().to_string(), bytes).map_err(|error| (Stage::Assembling, error.to_string()))
        };
        let marks = if self.request.trusts_marks { Marks::All } else { Marks::Untrusted };
        let texts = || {
            paths.remove();
            let source = save(&paths.source, subject.source(program).into_bytes())?;
            let partner = save(&paths.partner, partner.text.clone().into_bytes())?;
            let assembly = match (self.compile)(&paths.source) {
                Ok(Compiled::Assembly(text)) => Source { marks, ..save(&paths.assembly, text)? },
                Ok(Compiled::Refused(refusal)) => {
                    return Err((Stage::Compiling, format!("{}: {refusal}", source.name)));
                }
                Err(Breakdown { cause, is_runaway }) => {
                    return Err((
                        if is_runaway { Stage::Runaway } else { Stage::Compiling },
                        format!("{}: {cause}", source.name),
                    ));
                }
            };
            Ok(Texts { source, assembly, partner, with: &self.with })
        };
        match texts() {
            Ok(texts) => judge::judge(texts, program, &partner, abi, self.plan.options.settings()),
            Err((stage, message)) => Verdict::failed(stage, message),
        }
    }
}
