//! Writes the `results.json` of a Gradescope autograder, as its "Autograder Specifications" describe it.

use serde_json::{Value, json};

use super::gradebook::{Gradebook, GradedSubmission};

impl Gradebook {
    /// Returns one submission's results. A hidden case is visible, so that the student sees its verdict and the total,
    /// but it has no details.
    pub fn to_gradescope(&self, submission: &GradedSubmission) -> String {
        let tests = self.cases.iter().zip(&submission.cases).map(|(heading, case)| {
            json!({
                "name": heading.title,
                "name_format": "text",
                "score": case.score,
                "max_score": case.max_score,
                "status": if case.result.passed { "passed" } else { "failed" },
                "output": if case.result.passed { String::new() } else { case.explanation(submission) },
                "output_format": "text",
                "visibility": "visible",
            })
        });
        let results = json!({
            "score": submission.score,
            "output": submission.errors_text() + &submission.notes_text(),
            // Gradescope takes this output for HTML unless it is told otherwise.
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "stdout_visibility": "hidden",
            "tests": tests.collect::<Vec<Value>>(),
        });
        format!("{results:#}\n")
    }
}
