//! The rules for `make` that `-M` and its family write, which say what an object depends on.

use std::path::PathBuf;

use mipskit_compiler::Dependency;

#[derive(Debug, Default)]
pub struct Rules {
    pub is_wanted: bool,
    /// `-M` and `-MM` write the rule in place of the preprocessed text. `-MD` and `-MMD` write it beside the output.
    pub replaces_text: bool,
    /// The file that `-MF` names.
    pub file: Option<PathBuf>,
    pub(super) omits_system_headers: bool,
    /// `-MP` gives each header an empty rule, so that `make` goes on when one has been removed.
    pub(super) has_phony_targets: bool,
    /// The targets that `-MT` and `-MQ` name.
    pub(super) targets: Vec<String>,
}

impl Rules {
    /// Returns the rule for one source, which makes `output` unless the flags name other targets.
    pub fn rule(&self, output: &str, source: Option<&str>, headers: &[Dependency]) -> String {
        let headers = headers.iter().filter(|header| !(header.is_system && self.omits_system_headers));
        let headers: Vec<String> = headers.map(|header| quoted(header.path.trim_start_matches("./"))).collect();
        let targets = if self.targets.is_empty() { quoted(output) } else { self.targets.join(" ") };
        let needs: Vec<String> = source.map(quoted).into_iter().chain(headers.iter().cloned()).collect();
        let phony = headers.iter().filter(|_| self.has_phony_targets).map(|header| format!("{header}:\n"));
        format!("{targets}: {}\n{}", needs.join(" \\\n "), phony.collect::<String>())
    }
}

/// Quotes a file's name for `make`.
pub(super) fn quoted(name: &str) -> String {
    name.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ").replace('\t', "\\\t")
}
