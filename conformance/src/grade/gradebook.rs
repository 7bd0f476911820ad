//! The scores of a class, and the files that hold them. Serialised, a [`Gradebook`] is what `--json` writes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mipskit_driver::{Error, spreadsheet};
use mipskit_sort::StableSort;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Task};
use crate::CaseResult;
use crate::case::read_text;

/// A case's message is cut to this length, so that a whole class fits in memory whatever its programs print.
const MAX_MESSAGE_BYTES: usize = 8000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Gradebook {
    version: u32,
    /// The number of submissions in all the shards together.
    class_size: usize,
    pub cases: Vec<CaseHeading>,
    pub submissions: Vec<GradedSubmission>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseHeading {
    pub name: String,
    /// The path of the case within the assignment, which is all that students see of it.
    pub title: String,
    pub max_score: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GradedSubmission {
    /// The submission's path, as it was given.
    pub name: String,
    /// The submission's index among all that were given, counting from 0.
    position: usize,
    /// The name of the submission's file in the folder of `--feedback`.
    pub feedback_file: String,
    pub score: f64,
    pub max_score: f64,
    /// The reasons why the submission's files, or some of them, could not be used.
    pub errors: Vec<String>,
    /// Things that the author should know, although they cost no points.
    pub notes: Vec<String>,
    pub cases: Vec<GradedCase>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GradedCase {
    #[serde(flatten)]
    pub result: CaseResult,
    pub score: f64,
    pub max_score: f64,
    pub hidden: bool,
}

impl GradedSubmission {
    pub(super) fn new(path: &Path, position: usize, feedback_file: String) -> Self {
        let (errors, notes, cases) = Default::default();
        Self {
            name: path.display().to_string(),
            position,
            feedback_file,
            score: 0.0,
            max_score: 0.0,
            errors,
            notes,
            cases,
        }
    }

    pub(super) fn add_problems(&mut self, errors: &[String], notes: &[String]) {
        for (known, found) in [(&mut self.errors, errors), (&mut self.notes, notes)] {
            for text in found.iter().map(|text| shortened(text)) {
                if !known.contains(&text) {
                    known.push(text);
                }
            }
        }
    }

    pub(super) fn add_case(&mut self, task: &Task, mut result: CaseResult, credit: f64) {
        let (hidden, score) = (task.case.expectations.is_hidden, task.points * credit);
        let tolerated = result.report.iter().flat_map(|report| &report.violations).filter(|it| it.tolerated && !hidden);
        let notes: Vec<_> = tolerated.map(|it| format!("{}:{}: {}", it.file, it.line, it.message)).collect();
        self.add_problems(&[], &notes);
        // The message of a failure has the diagnostics already, and the notes have the warnings.
        (result.outputs, result.diagnostics) = (None, Vec::new());
        result.message = shortened(&result.message);
        (self.score, self.max_score) = (self.score + score, self.max_score + task.points);
        self.cases.push(GradedCase { result, score, max_score: task.points, hidden });
    }
}

fn shortened(text: &str) -> String {
    match text.len() > MAX_MESSAGE_BYTES {
        true => format!("{}\n...", &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)]),
        false => text.to_owned(),
    }
}

/// Formats a score with at most `decimals` digits after the point, and no trailing zeros.
pub(super) fn rounded(score: f64, decimals: usize) -> String {
    format!("{score:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

impl Gradebook {
    pub(super) fn new(assignment: &Assignment, class_size: usize, submissions: Vec<GradedSubmission>) -> Self {
        let heading = |task: &Task| CaseHeading {
            name: task.case.path.display().to_string(),
            title: task.title.clone(),
            max_score: task.points,
        };
        Self { version: 1, class_size, cases: assignment.tasks.iter().map(heading).collect(), submissions }
    }

    /// Joins the JSON files of shards, in the order that one run would have given.
    pub fn merge(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut merged: Option<Self> = None;
        let mut names = HashSet::new();
        for path in paths {
            let refuse = |cause: String| Error::new(format!("`{}` {cause}", path.display()));
            let shard = Self::parse(&read_text(path).map_err(Error::new)?).map_err(refuse)?;
            let own: HashSet<_> = shard.submissions.iter().map(|submission| submission.name.clone()).collect();
            if let Some(again) = shard.submissions.iter().find(|submission| names.contains(&submission.name)) {
                return Err(refuse(format!("grades `{}`, which an earlier file grades too", again.name)));
            }
            names.extend(own);
            let Some(merged) = &mut merged else {
                merged = Some(shard);
                continue;
            };
            let worth = |book: &Self| book.cases.iter().map(|it| (it.title.clone(), it.max_score)).collect::<Vec<_>>();
            if worth(&shard) != worth(merged) {
                return Err(refuse(format!("has other cases or points than `{}`", paths[0].display())));
            }
            merged.class_size = merged.class_size.max(shard.class_size);
            merged.submissions.extend(shard.submissions);
        }
        let mut merged = merged.ok_or_else(|| Error::new("there is nothing to merge"))?;
        merged.submissions.stable_sort_by_key(|submission| submission.position);
        merged.class_size = merged.class_size.max(merged.submissions.len());
        Ok(merged)
    }

    fn parse(json: &[u8]) -> Result<Self, String> {
        let book: Self =
            serde_json::from_slice(json).map_err(|it| format!("is not what `mipskit grade --json` writes: {it}"))?;
        let is_damaged = |it: &&GradedSubmission| {
            it.cases.len() != book.cases.len()
                || Path::new(&it.feedback_file).file_name() != Some(it.feedback_file.as_ref())
        };
        match book.submissions.iter().find(is_damaged) {
            _ if book.version != 1 => Err(format!("is of version {}, and this mipskit reads version 1", book.version)),
            Some(submission) => Err(format!("has a damaged entry for `{}`", submission.name)),
            None => Ok(book),
        }
    }

    /// Returns the number of the class's submissions that are in shards that this gradebook lacks.
    pub fn missing(&self) -> usize {
        self.class_size.saturating_sub(self.submissions.len())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a gradebook is plain data") + "\n"
    }

    /// Returns CSV with a row for each submission, and a column for each case.
    pub fn to_csv(&self) -> Vec<u8> {
        const DECIMALS: usize = 6;
        let header = ["submission", "score", "max_score"].into_iter().chain(self.cases.iter().map(|it| &*it.name));
        let rows = self.submissions.iter().map(|submission| {
            let scores = [submission.score, submission.max_score].into_iter();
            let scores = scores.chain(submission.cases.iter().map(|case| case.score)).map(|it| rounded(it, DECIMALS));
            [spreadsheet::to_cell(&submission.name)].into_iter().chain(scores).collect()
        });
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [header.map(spreadsheet::to_cell).collect::<Vec<_>>()].into_iter().chain(rows) {
            writer.write_record(row).expect("the rows are equally long");
        }
        writer.into_inner().expect("writing to memory does not fail")
    }
}
