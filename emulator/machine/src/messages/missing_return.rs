//! Explains a failed `test: call`, if the cause is a function that lacks its `jr $ra`.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::Flow;

use super::MessageContext;
use crate::calls::reading::{Code, is_return};

impl MessageContext<'_> {
    /// Looks for a path from `function`, or from a function that it calls, that runs on past that function's last line.
    /// Functions start where the program says so, and at `entries`.
    pub fn missing_return(&self, function: u32, entries: &[u32]) -> Option<Diagnostic> {
        let code = Code(self.image);
        let starts_function =
            |address| address == function || entries.contains(&address) || code.starts_function(address);
        let is_outside = |address| starts_function(address) || code.at(address).is_none();
        let reach = code.reach(function, is_outside).addresses;
        let start_of = |line: u32| reach.range(..=line).rev().copied().find(|&address| starts_function(address));
        let runs_on = |line: u32| {
            let instruction =
                code.at(line).filter(|_| self.is_own(line) && self.image.source_location(line).is_none())?;
            // A last label with nothing after it, such as `done:`, names the start of whatever comes next.
            let is_bare_label = |&target: &u32| {
                let is_second_name = starts_function(target) && self.image.symbols_at(target).len() > 1;
                target > line && !instruction.op.links() && (is_second_name || code.at(target).is_none())
            };
            let onward = code.onward(line, instruction).filter(|&next| is_outside(next));
            let next = onward.or_else(|| instruction.target(line).filter(is_bare_label))?;
            let start = start_of(line).or(Some(function).filter(|_| next != function))?;
            // A last call may be one that never returns, and the last of several branches may always be taken.
            let previous = code.at(code.before(line)).map(|previous| previous.op.flow());
            let is_doubtful =
                instruction.op.links() || instruction.op.has_delay_slot() && previous == Some(Flow::Branch);
            let returns = || reach.range(start.min(line)..line).any(|&address| code.at(address).is_some_and(is_return));
            (!(is_doubtful && returns())).then_some((start, line, next))
        };
        let (start, line, next) =
            reach.iter().filter_map(|&line| runs_on(line)).min_by_key(|&(start, ..)| start != function)?;
        let onward = match code.at(next) {
            Some(_) => format!("into `{}`", self.label(next)),
            None => "past the last instruction".into(),
        };
        let error =
            Diagnostic::error(format!("`{}` has no `jr $ra` at its end, so it runs on {onward}", self.label(start)));
        let error = self.excerpt(line).into_iter().fold(error, Diagnostic::at);
        let is_branch = code.at(line).is_some_and(|instruction| instruction.target(line) == Some(next));
        let place = if is_branch { "the label that this line goes to" } else { "this line" };
        Some(error.help(format!("a function goes back to its caller only by `jr $ra`: put one after {place}")))
    }
}
