//! Finds the archives that `-l` names.

use std::path::PathBuf;

use mipskit_diagnostics::Diagnostic;

/// On Linux these are libraries of their own. Here they are all part of the C library.
const BUILT_IN: [&str; 8] = ["c", "m", "gcc", "pthread", "dl", "rt", "atomic", "ssp"];

/// The names of the `-l` flags and the folders of the `-L` flags.
#[derive(Clone, Debug, Default)]
pub struct Archives {
    pub(crate) names: Vec<String>,
    pub(crate) folders: Vec<PathBuf>,
}

impl Archives {
    pub(crate) fn is_empty(&self) -> bool {
        self.names.iter().all(|name| BUILT_IN.contains(&name.as_str()))
    }

    /// Returns the path of a library, or `None` for a part of the C library. `-l:NAME` names a file exactly.
    pub fn find(&self, name: &str) -> Result<Option<PathBuf>, Diagnostic> {
        if BUILT_IN.contains(&name) {
            return Ok(None);
        }
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), String::from);
        // `mipskit cc -shared` writes an archive too.
        let files = [file.clone(), format!("lib{name}.so")];
        let mut paths = self.folders.iter().flat_map(|folder| files.iter().map(|file| folder.join(file)));
        let found = paths.find(|path| path.is_file());
        let missing = || Diagnostic::error(format!("cannot find `-l{name}`: no folder of `-L` holds `{file}`"));
        found.map(Some).ok_or_else(missing)
    }
}
