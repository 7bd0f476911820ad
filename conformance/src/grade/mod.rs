//! Grades a class, by running every case of an assignment against every submission (`docs/grading.md`).
//!
//! Submissions are graded in parallel, and the cases of one submission in order. Nothing that a submission does is an
//! error here. It only costs that submission its points.

mod assignment;
mod feedback;
mod gradebook;
mod gradescope;
mod submission;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mipskit_driver::{Error, Fence, in_parallel};

use self::assignment::{Assignment, Task};
use self::feedback::feedback_file_names;
pub use self::feedback::printable;
pub use self::gradebook::{Gradebook, GradedCase, GradedSubmission};
use self::submission::Prepared;
use crate::foreign::Compiler;
use crate::foreign::confine::{self, Confinement};
use crate::suite::shell_command;
use crate::trial::{Subject, Trial, Verdict};
use crate::{CaseResult, TestOptions};

/// How long a student's compiler may take over one case, unless the instructor says.
pub const COMPILER_TIMEOUT: Duration = Duration::from_secs(10);
/// An endless submission would use up the default limit in every case. So once it has done that in this many cases, the
/// others get only a small part of the limit.
const RUNAWAYS_AT_FULL_LIMIT: usize = 2;
const REDUCED_INSTRUCTIONS: u64 = 10_000_000;
/// Under a default limit, a run may make one system call for every this many instructions of that limit.
const INSTRUCTIONS_PER_SYSTEM_CALL: u64 = 100;
/// After a compiler has hung once, it gets this long, or `TIMEOUT_MARGIN` times as long as it took over its slowest
/// other case.
const REDUCED_TIMEOUT: Duration = Duration::from_secs(1);
const TIMEOUT_MARGIN: u32 = 4;

/// The flags of `mipskit grade`.
pub struct GradeOptions {
    /// The flags that `test` has too. Here, a shard is a share of the submissions.
    pub test: TestOptions,
    /// The instructor gave the compiler's time limit, so it is never reduced.
    pub is_timeout_given: bool,
    /// The `mipskit` program, through which a student's compiler is confined. `None` runs it unconfined.
    pub launcher: Option<PathBuf>,
    /// More files and folders that a confined compiler may read.
    pub readable: Vec<PathBuf>,
    /// The paths where results are written, which no submission may read.
    pub outputs: Vec<PathBuf>,
}

pub struct Class<'a> {
    asked: &'a GradeOptions,
    assignment: Assignment,
    compiler: Option<Compiler>,
    submissions: &'a [PathBuf],
    /// The canonical path of each submission, if it exists.
    places: Vec<Option<PathBuf>>,
    feedback_files: Vec<String>,
    /// The canonical paths of the assignment, of the results and of all submissions.
    secrets: Arc<[PathBuf]>,
}

/// The time that one submission has cost so far, which decides the limits of its later cases.
#[derive(Default)]
struct CostSoFar {
    runaway_programs: usize,
    has_compiler_hung: bool,
    slowest_case: Duration,
}

impl<'a> Class<'a> {
    /// Reads the assignment. This fails only for a mistake of the instructor's, before any submission is looked at.
    pub fn new(assignment: &Path, submissions: &'a [PathBuf], asked: &'a GradeOptions) -> Result<Self, Error> {
        let compiler = asked.test.foreign_compiler()?;
        if compiler.is_some() && asked.launcher.is_some() {
            let advice = "grade in a container, and give `--unconfined`";
            confine::check_support()
                .map_err(|it| Error::new(format!("cannot confine the compilers: {it}; {advice}")))?;
        }
        let places: Vec<_> = submissions.iter().map(|path| path.canonicalize().ok()).collect();
        let outputs = asked.outputs.iter().filter_map(|path| path.canonicalize().ok());
        let others: Vec<_> = places.iter().flatten().cloned().chain(outputs).collect();
        let assignment = Assignment::read(assignment, &asked.test, &others)?;
        let secrets = others.into_iter().chain([assignment.place.clone()]).collect();
        let feedback_files = feedback_file_names(submissions);
        Ok(Self { asked, assignment, compiler, submissions, places, feedback_files, secrets })
    }

    /// Returns the number of submissions that this shard grades.
    pub fn size(&self) -> usize {
        self.positions().len()
    }

    fn positions(&self) -> Vec<usize> {
        (0..self.submissions.len()).filter(|&position| self.asked.test.shard.takes(position)).collect()
    }

    /// Grades the submissions, and passes each to `finished` as it is done.
    pub fn grade(&self, finished: &(dyn Fn(&GradedSubmission) + Sync)) -> Result<Gradebook, Error> {
        let graded = in_parallel(&self.positions(), self.asked.test.jobs, |&position| {
            let graded = self.grade_one(position);
            finished(&graded);
            graded
        })?;
        Ok(Gradebook::new(&self.assignment, self.submissions.len(), graded))
    }

    fn grade_one(&self, position: usize) -> GradedSubmission {
        let path = &self.submissions[position];
        let words = ["grade".to_owned()].into_iter().chain(self.asked.test.words());
        let words =
            words.chain((self.compiler.is_some() && self.asked.launcher.is_none()).then(|| "--unconfined".into()));
        let command = shell_command(words, &[&self.assignment.path, path]);
        let mut graded = GradedSubmission::new(path, position, self.feedback_files[position].clone());
        let (mut cost, mut prepared) = (CostSoFar::default(), HashMap::new());
        let fence = self.fence(position);
        let compiler = self.compiler.as_ref().map(|compiler| self.student_compiler(compiler, position));
        for task in &self.assignment.tasks {
            let mut result = CaseResult::new(&task.case.path, String::new(), command.clone());
            let subject = match (&fence, &compiler) {
                (Err(cause), _) | (_, Some(Err(cause))) => Err(cause.clone()),
                (Ok(fence), Some(Ok(compiler))) => Ok(Subject::StudentCompiler {
                    compiler: self.with_time_limit(compiler, &cost),
                    marks: self.asked.test.compiler_marks(),
                    fence: fence.clone(),
                }),
                (Ok(fence), None) => {
                    let prepared: &Prepared = prepared.entry(task.build_flags.clone()).or_insert_with(|| {
                        let prepare = || submission::prepare(path, fence, &task.settings, &self.assignment.names);
                        let prepared = catch_unwind(AssertUnwindSafe(prepare));
                        prepared.unwrap_or_else(|_| Prepared::refused("mipskit itself failed here, which is a bug"))
                    });
                    graded.add_problems(&prepared.errors, &prepared.warnings);
                    prepared.subject()
                }
            };
            let verdict = match subject {
                Ok(subject) => self.try_task(task, subject, &mut cost, &mut result),
                Err(cause) => {
                    if graded.errors.is_empty() {
                        graded.errors.push(cause.clone());
                    }
                    result.message = cause;
                    Verdict::default()
                }
            };
            graded.add_case(task, result, verdict.credit);
        }
        graded
    }

    fn try_task(&self, task: &Task, subject: Subject, cost: &mut CostSoFar, result: &mut CaseResult) -> Verdict {
        let mut settings = task.settings.clone();
        let is_reduced = cost.runaway_programs >= RUNAWAYS_AT_FULL_LIMIT && !task.is_limit_given;
        if is_reduced {
            settings.machine.limits.instructions = Some(REDUCED_INSTRUCTIONS);
        }
        let default_limit = settings.machine.limits.instructions.filter(|_| !task.is_limit_given);
        settings.machine.max_system_calls = default_limit.map(|limit| limit / INSTRUCTIONS_PER_SYSTEM_CALL);
        let trial =
            Trial { case: &task.case, settings: &settings, rules: &task.rules, subject, is_plain: true, bless: false };
        let start = Instant::now();
        let verdict = trial.run(result);
        result.time = start.elapsed();
        match (verdict.is_runaway, &result.report) {
            (true, Some(_)) => cost.runaway_programs += 1,
            (true, None) => cost.has_compiler_hung = true,
            (false, _) => cost.slowest_case = cost.slowest_case.max(result.time),
        }
        if verdict.is_runaway && is_reduced && result.report.is_some() {
            result.message += "\nnote: this case had a lower limit, because the program did not end in earlier cases";
        }
        verdict
    }

    fn with_time_limit(&self, compiler: &Compiler, cost: &CostSoFar) -> Compiler {
        let full = self.asked.test.compiler_timeout;
        let reduced = REDUCED_TIMEOUT.max(cost.slowest_case * TIMEOUT_MARGIN).min(full);
        compiler.with_limit(if cost.has_compiler_hung && !self.asked.is_timeout_given { reduced } else { full })
    }

    /// Returns what a submission may read: itself and the folders of `-I`, but no answers and no other submission.
    fn fence(&self, position: usize) -> Result<Arc<Fence>, String> {
        let path = &self.submissions[position];
        let place = path.canonicalize().map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
        let is_others = |(other, at): (&PathBuf, &Option<PathBuf>)| {
            !other.is_symlink() && at.as_ref().is_some_and(|at| place.starts_with(at))
        };
        if path.is_symlink()
            && (place.starts_with(&self.assignment.place) || self.submissions.iter().zip(&self.places).any(is_others))
        {
            return Err(format!("`{}` is a link to the assignment or to another submission", path.display()));
        }
        Ok(Arc::new(Fence::new(place, &self.assignment.include_folders, self.secrets.clone())))
    }

    fn student_compiler(&self, compiler: &Compiler, position: usize) -> Result<Compiler, String> {
        let Some(folder) = self.places[position].as_ref().filter(|place| place.is_dir()) else {
            let name = self.submissions[position].display();
            return Err(format!(
                "`{name}` is not a folder, and with `--compiler` a submission is the folder to run it in"
            ));
        };
        let confinement = self.asked.launcher.as_ref().map(|launcher| {
            // The instructor may name a script or a library of the course's in the command.
            let named = compiler.words().iter().map(PathBuf::from).filter(|word| word.is_absolute() && word.is_file());
            let own: Vec<_> = named.chain(self.asked.readable.iter().cloned()).chain([folder.clone()]).collect();
            let secrets: Vec<_> = self.secrets.iter().filter(|secret| *secret != folder).cloned().collect();
            Confinement::new(launcher, &own, &secrets)
        });
        Ok(compiler.in_folder(folder, confinement))
    }
}
