//! Link-time optimisation.
//!
//! Under `-flto` an object holds its preprocessed C beside its code. The code serves `ar`, other linkers and the
//! choice among the members of archives. When we link, the C of all the chosen objects is compiled again as one.

use mipskit_assembler::{Object, select};
use mipskit_compiler::options::{Level, Sight, Target};
use mipskit_compiler::{Compiled, Form};
use mipskit_diagnostics::Diagnostic;

use crate::build::{Build, COMPILED_NAME};
use crate::options::Settings;
use crate::source::{Language, Source};

const C: Language = Language::Compiled(mipskit_compiler::Language::C);

impl Build<'_> {
    /// Returns the preprocessed C that an object should carry. An object built with `-O0` carries none, so that its
    /// code stays easy to debug.
    pub(crate) fn source_for_lto(&mut self) -> Option<Vec<u8>> {
        let options = self.options();
        let is_wanted = self.settings.lto == Some(true) && options.level > Level::O0 && options.target == Target::Linux;
        let [source @ Source { language: C, .. }] = self.sources else { return None };
        let text = is_wanted.then(|| self.quietly(|build| build.preprocess(source, Form::Portable)))??;
        Some(text.text)
    }

    /// Compiles the C that the objects carry together with the program's own sources, and replaces those objects by the
    /// result.
    pub(crate) fn compile_together(&mut self, objects: &mut Vec<Object>) -> Option<Compiled> {
        if self.settings.lto == Some(false) || self.settings.compiler.target != Target::Linux {
            return None;
        }
        objects.iter().find(|object| object.source.is_some())?;
        let chosen = select(objects, Some(&mipskit_runtime::library(Target::Linux)), &self.link_options(true));
        let chosen: Vec<&Object> = chosen.into_iter().map(|index| &objects[index]).collect();
        let is_joined = |object: &Object| object.source.is_some() || object.name == COMPILED_NAME;
        let first = chosen.iter().position(|object| is_joined(object))?;
        chosen.iter().find(|object| object.source.is_some())?;

        let mut settings = Settings { archives: Default::default(), ..self.settings.clone() };
        let mut sources = Vec::new();
        for object in chosen.iter().filter(|object| is_joined(object)) {
            settings.compiler.debug |= object.has_debug_information();
            match &object.source {
                Some(text) => sources.push(Source::in_language(object.name.clone(), text.clone(), Some(C))),
                None => sources.extend(self.sources.iter().filter(|source| source.as_input().is_some()).cloned()),
            }
        }
        settings.compiler.level = settings.compiler.level.max(Level::O1);
        let others = chosen.iter().filter(|object| !is_joined(object));
        let mut others: Vec<Object> = others.map(|&object| object.clone()).collect();
        let mut build = Build::new(&sources, &settings);
        build.sight = if others.is_empty() { Sight::Whole } else { Sight::Part };
        build.called.clone_from(&self.called);
        build.kept.clone_from(&self.kept);
        let compiled = build.compile();
        let Some(joined) = compiled.as_ref().and_then(|compiled| build.objects(Some(&compiled.text), true)) else {
            let cause = build.diagnostics.into_iter().find(Diagnostic::is_error)?;
            let warning =
                Diagnostic::warning("the objects cannot be optimised together, so they are linked as they are");
            self.diagnostics.push(Diagnostic { excerpt: cause.excerpt, ..warning.note(cause.message) });
            return None;
        };
        others.iter_mut().for_each(|object| object.archive = None);
        others.splice(first..first, joined);
        *objects = others;
        compiled
    }
}
