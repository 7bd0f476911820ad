//! Judges what the parts of a case printed, or blesses it (saves it as the expected output).

use mipskit_driver::replace_file;

use super::program::Part;
use super::run::Finished;
use super::{Subject, Trial};
use crate::CaseResult;
use crate::case::read_bytes;
use crate::output::{self, Compare};

impl Trial<'_> {
    /// Compares what `parts` printed with the `.out` file. If that has a line for each part, a wrong line is added to
    /// the causes of its part. Any other difference is an error.
    pub(super) fn judge_output(
        &self,
        parts: &[Part],
        finished: &[Finished],
        causes: &mut [Vec<String>],
        input: &[u8],
        result: &mut CaseResult,
    ) -> Result<(), String> {
        let (case, compare) = (self.case, self.rules.compare.unwrap_or(Compare::Exact));
        let actual: Vec<u8> = finished.iter().flat_map(|it| &it.run.stdout).copied().collect();
        let expected = case.output.as_deref().map(read_bytes).transpose()?;
        let are_all_right = causes.iter().all(Vec::is_empty);
        if compare == Compare::Numbers
            && !self.bless
            && expected.as_ref().is_some_and(|it| !it.is_empty() && !output::has_numbers(it))
        {
            return Err("`--compare numbers` judges nothing here, since the expected output has no number".into());
        }
        if expected.as_ref().map_or(actual.is_empty(), |expected| compare.matches(expected, &actual)) {
            return Ok(());
        }
        let path = case.output.clone().unwrap_or_else(|| case.path.with_extension("out"));
        if self.bless {
            result.blessed |= are_all_right;
            return if are_all_right { replace_file(&path, &actual).map_err(|it| it.to_string()) } else { Ok(()) };
        }
        let Some(expected) = expected else {
            let is_judged = !are_all_right || case.expectations.judges_something() || case.picture.is_some();
            let advice = match self.subject {
                Subject::Itself | Subject::Compiler { .. } => "check the output, and run with `--bless` to expect it",
                Subject::StudentCompiler { .. } | Subject::Submission(_) => {
                    "if your code prints nothing, tell your instructor"
                }
            };
            let unjudged =
                format!("the program prints, but there is no `{}` to compare with; {advice}", path.display());
            return if is_judged { Ok(()) } else { Err(unjudged) };
        };
        if causes.iter().all(|causes| !causes.is_empty()) {
            return Ok(());
        }
        let text = mipskit_diagnostics::decode_text(&expected);
        let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
        if parts.len() > 1 && lines.len() == parts.len() {
            let mut has_blamed = false;
            for (index, call) in parts.iter().filter_map(|part| part.call).enumerate() {
                let printed = &finished[index].run.stdout;
                if !compare.matches(lines[index], printed) {
                    has_blamed = true;
                    let difference = || format!("{}: {}", call.text, compare.difference(lines[index], printed));
                    let difference = causes[index].is_empty().then(difference);
                    causes[index].extend(difference);
                }
            }
            if has_blamed {
                return Ok(());
            }
        }
        let lossy = |bytes| String::from_utf8_lossy(bytes).into_owned();
        result.outputs = Some((lossy(&text), lossy(&actual)));
        let note = output::hidden_cause(&expected, &actual, input).map(|cause| format!("\nnote: {cause}"));
        Err(compare.difference(&expected, &actual) + &note.unwrap_or_default())
    }
}
