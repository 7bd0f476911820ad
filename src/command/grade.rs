//! `mipskit grade` scores a class's submissions. `mipskit_conformance::grade` does the work.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use clap::Args;
use mipskit_conformance::grade::{COMPILER_TIMEOUT, Class, GradeOptions, Gradebook, printable};
use mipskit_driver::flags::Flags;
use mipskit_driver::{Error, Options};

use super::output::{Kind, Output};
use super::suite_flags::SuiteFlags;
use super::{Failure, Status};
use crate::terminal;

/// Grade a class's submissions against a folder of cases
///
/// Each case is linked with the submission. A NAME.out with no source runs the submission's own main, on NAME.in.
/// `test: points 5` sets what a case is worth, and `test: hidden` keeps its details out of the feedback. The status is
/// 0 once all are graded, whatever the scores.
#[derive(Args)]
#[command(override_usage = "mipskit grade [OPTIONS] <ASSIGNMENT> <SUBMISSION>...
       mipskit grade [OPTIONS] --merge <JSON>...")]
#[command(after_help = "Examples:
  mipskit grade cases/ submissions/* --csv grades.csv --feedback feedback/
  mipskit grade cases/ students/*/ --compiler './mycc {input} -o {output}' --csv grades.csv
  mipskit grade --merge part1.json part2.json --csv grades.csv")]
pub struct Arguments {
    /// The folder of cases, and then each student's file or folder
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Write a row of scores for each submission
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Write all results as JSON, including the details of hidden cases
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write a feedback file for each student into this folder; `-` prints them
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,

    /// Write Gradescope's results.json, for one submission
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,

    /// Do not grade; join the JSON files that --shard runs wrote, which are given as the paths
    #[arg(long, conflicts_with_all = ["compiler", "shard", "with", "pattern", "compare", "forbid", "permit"])]
    merge: bool,

    #[command(flatten)]
    suite: SuiteFlags,

    /// Let the students' compilers read this file or folder too
    #[arg(long, value_name = "PATH", requires = "compiler")]
    allow_read: Vec<PathBuf>,

    /// Run the students' compilers outside the sandbox, with all of your own rights
    #[arg(long, requires = "compiler")]
    unconfined: bool,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(self, options: Options) -> Status {
        let csv = Output::optional(&self.csv, Kind::Csv("submission"), &self.paths)?;
        let json = Output::optional(&self.json, Kind::Json, &self.paths)?;
        let gradescope = Output::optional(&self.gradescope, Kind::Named(&["json"]), &self.paths)?;
        self.check_folders()?;
        let book = if self.merge { Gradebook::merge(&self.paths)? } else { self.grade(options)? };

        let is_piped = [&csv, &json, &gradescope].into_iter().flatten().any(Output::is_standard);
        match self.feedback.as_deref() {
            Some(folder) if folder != Path::new("-") => save_feedback(&book, folder, &self.paths)?,
            Some(_) => terminal::print(&(all_feedback(&book) + "\n"))?,
            None if book.submissions.len() == 1 && !is_piped => terminal::print(&all_feedback(&book))?,
            None => {}
        }
        csv.iter().try_for_each(|file| file.save(&book.to_csv()))?;
        json.iter().try_for_each(|file| file.save(book.to_json().as_bytes()))?;
        if let Some(file) = gradescope {
            let [submission] = &book.submissions[..] else { return Err(one_for_gradescope()) };
            file.save(book.to_gradescope(submission).as_bytes())?;
        }
        match book.submissions.len() {
            1 if is_piped || self.feedback.as_deref().is_none_or(|folder| folder == Path::new("-")) => {}
            _ if is_piped => terminal::tell(&book.summary()),
            _ => terminal::print(&book.summary())?,
        }
        if self.merge && book.missing() > 0 {
            terminal::tell(&format!("warning: {} of the class are in shards that were not given\n", book.missing()));
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Checks the folders of the outputs, so that a mistyped one is found before the class is graded.
    fn check_folders(&self) -> Result<(), Failure> {
        let files = [&self.csv, &self.json, &self.gradescope].into_iter().flatten();
        let folder_of = |file: &Path| Path::new(".").join(file.parent().unwrap_or(file));
        let wrong = files
            .filter(|file| file.is_dir() || !folder_of(file).is_dir())
            .chain(self.feedback.iter().filter(|it| it.is_file()));
        match wrong.min() {
            Some(path) if path.is_file() => {
                Err(usage(format!("`--feedback {}` names a file, not a folder", path.display())))
            }
            Some(path) => {
                Err(usage(format!("cannot write `{}`: it is a folder, or its folder is missing", path.display())))
            }
            None => Ok(()),
        }
    }

    fn grade(&self, options: Options) -> Result<Gradebook, Failure> {
        let [assignment, submissions @ ..] = &self.paths[..] else { unreachable!("clap requires a path") };
        if submissions.is_empty() {
            return Err(usage("give the folder of cases, and then at least one submission".into()));
        }
        if self.gradescope.is_some() && submissions.len() > 1 {
            return Err(one_for_gradescope());
        }
        let mut test = self.suite.test_options(options)?;
        test.compiler_timeout = self.suite.compiler_timeout.unwrap_or(COMPILER_TIMEOUT);
        let is_confined = self.suite.compiler.is_some() && !self.unconfined;
        let outputs = [&self.csv, &self.json, &self.gradescope, &self.feedback].into_iter().flatten();
        let request = GradeOptions {
            test,
            is_timeout_given: self.suite.compiler_timeout.is_some(),
            launcher: is_confined.then(env::current_exe).transpose().map_err(Error::new)?,
            readable: self.allow_read.clone(),
            outputs: outputs.cloned().collect(),
        };
        let class = Class::new(assignment, submissions, &request)?;
        let progress = terminal::progress(class.size());
        let book = class.grade(&|graded| {
            progress.set_message(printable(&graded.name));
            progress.inc(1);
        });
        progress.finish_and_clear();
        Ok(book?)
    }
}

fn usage(cause: String) -> Failure {
    Failure::of_arguments(Error::new(cause))
}

fn one_for_gradescope() -> Failure {
    usage("`--gradescope` writes the results of one submission; give the folder that holds its files".into())
}

fn all_feedback(book: &Gradebook) -> String {
    book.submissions.iter().map(|submission| book.feedback(submission)).collect::<Vec<_>>().join("\n")
}

fn save_feedback(book: &Gradebook, folder: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    fs::create_dir_all(folder).map_err(|error| Error::new(format!("cannot make `{}`: {error}", folder.display())))?;
    for submission in &book.submissions {
        let path = folder.join(&submission.feedback_file);
        Output::new(&path, Kind::Named(&["txt"]), inputs)?.save(book.feedback(submission).as_bytes())?;
    }
    Ok(())
}
