//! Writes what people read: each student's feedback, and the instructor's summary of the class.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Component, PathBuf};

use mipskit_sort::StableSort;

use super::gradebook::{Gradebook, GradedCase, GradedSubmission, rounded};
use crate::case::common_folder;

/// The summary names this many of the cases that the class failed most.
const MAX_HARDEST_CASES: usize = 10;
/// File systems allow 255 bytes in a name.
const MAX_NAME_BYTES: usize = 200;

/// Spells out the characters with which a submission could move the cursor or reorder text on its reader's screen.
pub fn printable(text: &str) -> String {
    let is_directional = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_hidden = |c: char| c.is_control() && c != '\n' && c != '\t' || is_directional(c);
    let shown = |c: char| if is_hidden(c) { c.escape_debug().to_string() } else { c.to_string() };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// Returns a different file name for each submission, even on a file system that ignores upper and lower case. Each
/// name is the part of the submission's path that tells it from the others.
pub fn feedback_file_names(submissions: &[PathBuf]) -> Vec<String> {
    let (folder, mut taken) = (common_folder(submissions.iter().map(PathBuf::as_path)), HashSet::new());
    let name = |path: &PathBuf| {
        let parts = path.strip_prefix(folder).unwrap_or(path).components().filter_map(|part| match part {
            Component::Normal(name) => Some(name.to_string_lossy()),
            _ => None,
        });
        let stem =
            parts.collect::<Vec<_>>().join("_").replace(|c: char| c.is_control() || "\\:*?\"<>|".contains(c), "_");
        let stem =
            Some(stem[..stem.floor_char_boundary(MAX_NAME_BYTES)].trim_start_matches('.')).filter(|it| !it.is_empty());
        let stem = stem.unwrap_or("submission");
        let numbered = (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") });
        numbered
            .map(|it| it + ".feedback.txt")
            .find(|it| taken.insert(it.to_lowercase()))
            .expect("numbers never run out")
    };
    submissions.iter().map(name).collect()
}

fn out_of(score: f64, max_score: f64) -> String {
    format!("{} / {}", rounded(score, 2), rounded(max_score, 2))
}

fn indented(text: &str) -> String {
    text.lines().flat_map(|line| ["    ", line, "\n"]).collect()
}

impl GradedCase {
    /// Returns what the student is told about this case, besides its verdict.
    pub(super) fn explanation(&self, submission: &GradedSubmission) -> String {
        match &self.result.message {
            _ if self.hidden => "This case is hidden.".into(),
            message if submission.errors.first() == Some(message) => "It could not be run; see the error above.".into(),
            message => printable(message),
        }
    }
}

impl GradedSubmission {
    /// Returns the text that says what is wrong with the submission's files.
    pub(super) fn errors_text(&self) -> String {
        match self.errors.is_empty() {
            true => String::new(),
            false => format!("Fix this first:\n\n{}\n", indented(&printable(&self.errors.join("\n")))),
        }
    }

    pub(super) fn notes_text(&self) -> String {
        match self.notes.is_empty() {
            true => String::new(),
            false => format!("Notes, which cost no points:\n\n{}\n", indented(&printable(&self.notes.join("\n")))),
        }
    }

    fn title(&self) -> String {
        printable(&self.name).replace('\n', "\\n")
    }
}

impl Gradebook {
    /// Returns the plain text that one student gets.
    pub fn feedback(&self, submission: &GradedSubmission) -> String {
        let score = out_of(submission.score, submission.max_score);
        let mut text = format!("{}\nScore: {score}\n\n{}", submission.title(), submission.errors_text());
        for (heading, case) in self.cases.iter().zip(&submission.cases) {
            let verdict = if case.result.passed { "passed" } else { "FAILED" };
            let _ =
                writeln!(text, "{verdict}  {}  ({})", printable(&heading.title), out_of(case.score, case.max_score));
            if !case.result.passed {
                let _ = writeln!(text, "{}", indented(&case.explanation(submission)));
            }
        }
        format!("{}\n\n{}", text.trim_end(), submission.notes_text()).trim_end().to_owned() + "\n"
    }

    /// Returns each submission's score, and the cases that the class failed most.
    pub fn summary(&self) -> String {
        let mut text = String::new();
        for submission in &self.submissions {
            let reason = submission.errors.first().and_then(|error| error.lines().next()).map(printable);
            let reason = reason.map(|reason| format!("  ({:.200})", reason.trim_start_matches("error: ")));
            let score = out_of(submission.score, submission.max_score);
            let _ = writeln!(text, "{score:>15}  {}{}", submission.title(), reason.unwrap_or_default());
        }
        let class = self.submissions.len();
        let failures = |index: usize| self.submissions.iter().filter(|it| !it.cases[index].result.passed).count();
        let mut hardest: Vec<_> = (0..self.cases.len()).map(|index| (failures(index), &self.cases[index])).collect();
        hardest.retain(|(failures, _)| *failures > 0);
        hardest.stable_sort_by_key(|(failures, _)| std::cmp::Reverse(*failures));
        if !hardest.is_empty() {
            text += "\nThe cases that failed most:\n";
        }
        for (failures, case) in hardest.into_iter().take(MAX_HARDEST_CASES) {
            let doubt = if failures == class && class > 2 { "  (nobody passed; is the case right?)" } else { "" };
            let _ = writeln!(text, "{:>15}  {}{doubt}", format!("{failures} of {class}"), printable(&case.title));
        }
        let mean = self.submissions.iter().map(|submission| submission.score).sum::<f64>() / class.max(1) as f64;
        let full = self.submissions.iter().filter(|it| it.cases.iter().all(|case| case.result.passed)).count();
        let mean = out_of(mean, self.cases.iter().map(|case| case.max_score).sum());
        format!("{text}\n{class} graded, {full} with full marks; the mean is {mean}\n")
    }
}
