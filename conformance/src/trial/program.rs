//! Builds the program for each part of a case: for each of its calls, and for the run of `main`.

use std::collections::HashMap;
use std::rc::Rc;

use mipskit_assembler::{Image, Joined, Submission, WrittenInstruction};
use mipskit_compiler::Prototype;
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::{Build, Settings, Source};

use super::subject::Submitted;
use crate::call::Call;
use crate::case::Case;

pub struct Program {
    pub image: Image,
    pub prototypes: Vec<(String, Prototype)>,
    /// The instructions of the code under test, if the rules need them.
    pub instructions: Vec<WrittenInstruction>,
    /// How a submission was joined to the case.
    pub joined: Option<Joined>,
}

/// A program or its errors, shared by the parts that use one build.
pub type Built = Rc<Result<Program, Vec<Diagnostic>>>;

/// One run of a case. `call` is `None` for the run of `main`.
pub struct Part<'a> {
    pub call: Option<&'a Call>,
    pub built: Built,
}

pub struct Builder<'a> {
    pub case: &'a Case,
    pub sources: &'a [Source],
    /// The names of the sources that are under test.
    pub tested: &'a [String],
    pub settings: &'a Settings,
    pub submitted: Option<&'a Submitted>,
    pub lists_instructions: bool,
    pub input: &'a [u8],
    pub warnings: Vec<String>,
}

impl<'a> Builder<'a> {
    /// Builds the parts. With `is_blessing`, `main` runs as well as the calls even if the case has no output yet.
    pub fn parts(&mut self, is_blessing: bool) -> Result<Vec<Part<'a>>, String> {
        let expected = &self.case.expectations;
        let mut parts = self.calls();
        let has_output = self.case.output.is_some() || self.case.picture.is_some();
        let wants_main = has_output || expected.exit.is_some() || is_blessing;
        if parts.is_empty() || !expected.state.expected.is_empty() || wants_main && self.has_main(&parts) {
            parts.push(Part { call: None, built: self.build(Vec::new(), expected.state.names()) });
        } else if !expected.state.is_empty() {
            return Err("a `test: set` above the first call is for `main`, which this case does not run; \
                 write it below the call that it is for"
                .into());
        }
        Ok(parts)
    }

    /// Builds a part for each call. If the program does not build with all the names that the calls need, each call
    /// gets a build of its own. So a missing function fails only its own calls.
    fn calls(&mut self) -> Vec<Part<'a>> {
        let calls = &self.case.expectations.calls;
        let all = sorted(calls.iter().flat_map(Call::names));
        let mut builds = HashMap::new();
        let mut build = |names: Vec<String>| {
            builds.entry(names).or_insert_with_key(|names| self.build(names.clone(), Vec::new())).clone()
        };
        let part = |call: &'a Call| {
            let shared = build(all.clone());
            Part { call: Some(call), built: if shared.is_ok() { shared } else { build(sorted(call.names())) } }
        };
        calls.iter().map(part).collect()
    }

    /// Returns true if the case has a `main` to run. A submission's own `main` is not part of a case that has calls.
    fn has_main(&self, calls: &[Part]) -> bool {
        if self.submitted.is_some() {
            let mut programs = calls.iter().filter_map(|part| part.built.as_ref().as_ref().ok());
            return programs.any(|program| program.joined.as_ref().is_some_and(|joined| joined.case_starts));
        }
        let mut build = Build::new(self.sources, self.settings);
        build.called = vec!["main".into()];
        build.image().is_some_and(|built| built.image.symbol("main").is_some())
    }

    fn build(&mut self, called: Vec<String>, kept: Vec<String>) -> Built {
        let (mut first_input, has_calls) = (self.input, !called.is_empty());
        let mut build = Build::new(self.sources, self.settings);
        (build.called, build.kept) = (called, kept);
        build.profile_input = Some(&mut first_input);
        build.assembling.lists_instructions = self.lists_instructions;
        if let Some(submitted) = self.submitted {
            build.submission = Submission { files: self.tested.to_vec(), assigned: submitted.entries.clone() };
        }
        let program = build.image().and_then(|built| {
            let mut prototypes = if has_calls && built.compiled.is_some() { build.prototypes()? } else { Vec::new() };
            prototypes.extend(self.submitted.iter().flat_map(|submitted| submitted.prototypes.iter().cloned()));
            let tested = build.instructions.drain(..).filter(|(name, _)| self.tested.contains(name));
            let instructions = tested.flat_map(|(_, instructions)| instructions).collect();
            Some(Program { image: built.image, prototypes, instructions, joined: build.joined.take() })
        });
        let (errors, warnings): (Vec<_>, Vec<_>) = build.finish().into_iter().partition(Diagnostic::is_error);
        if program.is_some() {
            self.warnings.extend(warnings.iter().map(ToString::to_string));
        }
        Rc::new(program.ok_or(errors))
    }
}

fn sorted(names: impl IntoIterator<Item = String>) -> Vec<String> {
    names.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
