//! Finding the cases among files and folders.

use std::fmt;
use std::path::{Path, PathBuf};

use globset::GlobMatcher;
use mipskit_diagnostics::{Disk, Files};
use mipskit_driver::Language;
use walkdir::WalkDir;

use crate::expectation::has_directive;

/// What counts as a case in a folder. A file that is named outright always does.
pub enum Selection {
    /// Whatever we can build.
    OurLanguages,
    /// In a language that we cannot know: whatever has a `.out` beside it or a `test:` comment.
    WithExpectations,
    /// Whatever matches, by its name or by its path below the folder.
    Pattern(GlobMatcher),
}

impl Selection {
    fn takes(&self, path: &Path, folder: &Path) -> bool {
        if path.extension().is_some_and(|extension| extension == "in" || extension == "out") {
            return false;
        }
        match self {
            Self::OurLanguages => Language::of_path(path).is_some(),
            Self::WithExpectations => {
                path.with_extension("out").is_file() || Disk.read_text(path).is_ok_and(|source| has_directive(&source))
            }
            Self::Pattern(glob) => {
                let names = [path.file_name().map(Path::new), path.strip_prefix(folder).ok(), Some(path)];
                names.into_iter().flatten().any(|name| glob.is_match(name))
            }
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OurLanguages => f.write_str("a case ends in .c, .ml, .tac, .s, .asm, .mips or .S"),
            Self::WithExpectations => f.write_str("without `--pattern`, a case has a `.out` file or a `test:` comment"),
            Self::Pattern(glob) => write!(f, "no file matches `{}`", glob.glob()),
        }
    }
}

/// In an order that is the same on every host, which sharding relies on.
pub fn discover(paths: &[PathBuf], selection: &Selection) -> Result<Vec<PathBuf>, String> {
    let mut cases = Vec::new();
    for root in paths {
        let visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(visible) {
            let is_stray_link = |path: &Path| path != root && path.is_symlink() && !selection.takes(path, root);
            if entry.as_ref().is_err_and(|error| error.path().is_some_and(is_stray_link)) {
                continue;
            }
            let entry = entry.map_err(|error| match error.path().zip(error.io_error()) {
                Some((path, cause)) => format!("cannot read `{}`: {cause}", path.display()),
                None => error.to_string(),
            })?;
            if entry.file_type().is_file() && (entry.depth() == 0 || selection.takes(entry.path(), root)) {
                cases.push(entry.into_path());
            }
        }
    }
    cases.sort();
    cases.dedup();
    Ok(cases)
}
