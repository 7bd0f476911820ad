//! Finds the files beside a case that hold its input, its output and its picture.
//!
//! Windows and macOS ignore upper and lower case in names, and Notepad adds `.txt`. A file with such a near name is
//! used, since ignoring it would pass a case that was never judged.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use mipskit_diagnostics::Disk;
use mipskit_sort::StableSort;

use super::folder_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    Output,
    Picture,
}

const SUFFIXES: [(&str, Role); 7] = [
    (".in", Role::Input),
    (".in.txt", Role::Input),
    (".out", Role::Output),
    (".out.txt", Role::Output),
    (".expected", Role::Output),
    (".output", Role::Output),
    (".png", Role::Picture),
];

impl Role {
    /// Returns the role that a file's name gives it, and the name of the case that it is for.
    pub fn of(path: &Path) -> Option<(Self, &str)> {
        let name = path.file_name()?.to_str()?;
        SUFFIXES.iter().find_map(|&(suffix, role)| {
            let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
            end.eq_ignore_ascii_case(suffix).then_some((role, stem))
        })
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Input => "in",
            Self::Output => "out",
            Self::Picture => "png",
        }
    }
}

/// The listings of the cases' folders. Each folder is read once.
#[derive(Default)]
pub struct Neighbours(HashMap<PathBuf, Listing>);

#[derive(Default)]
struct Listing {
    /// The files that have a role, keyed by that role and the lower-case name of their case.
    by_case: HashMap<(Role, String), Vec<PathBuf>>,
    /// The stems of the other files.
    stems: HashSet<String>,
}

impl Neighbours {
    /// Returns the file with `role` for the case at `path`.
    pub fn find(&mut self, path: &Path, role: Role) -> Result<Option<PathBuf>, String> {
        let lossy = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
        let stem = Role::of(path).map_or_else(|| lossy(path.file_stem()), |(_, stem)| stem.to_owned());
        let exact = path.with_extension(role.extension());
        let listing = self.listing(folder_of(path));
        let keys = [&stem, &lossy(path.file_name())].map(|name| (role, key(name)));
        let mut near: Vec<_> = keys.iter().filter_map(|key| listing.by_case.get(key)).flatten().cloned().collect();
        if near.contains(&exact) || near.is_empty() && exact.symlink_metadata().is_ok() {
            return Ok(Some(exact));
        }
        // `sum.out` is not for `Sum.s` if there is a `sum.s` too.
        near.retain(|file| Role::of(file).is_some_and(|(_, it)| it == stem || !listing.stems.contains(it)));
        near.stable_sort();
        near.dedup();
        match &near[..] {
            [first, second, ..] => Err(format!(
                "both `{}` and `{}` could belong to this case; name the right one `{}`",
                first.display(),
                second.display(),
                exact.display()
            )),
            _ => Ok(near.pop()),
        }
    }

    /// Returns true if some file beside the expected output at `path` has the same stem, and so could be its source.
    pub fn has_source(&mut self, path: &Path) -> bool {
        Role::of(path).is_some_and(|(_, stem)| self.listing(folder_of(path)).stems.contains(stem))
    }

    fn listing(&mut self, folder: &Path) -> &Listing {
        self.0.entry(folder.to_owned()).or_insert_with(|| {
            let mut listing = Listing::default();
            for name in Disk::list(folder) {
                let path = folder.join(name);
                match Role::of(&path) {
                    Some((role, stem)) => listing.by_case.entry((role, key(stem))).or_default().push(path.clone()),
                    None => {
                        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                        listing.stems.insert(stem.into_owned());
                    }
                }
            }
            listing
        })
    }
}

fn key(name: &str) -> String {
    name.trim().to_lowercase()
}
