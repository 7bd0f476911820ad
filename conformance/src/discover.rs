//! Finds the cases among files and folders.

use std::collections::HashSet;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use mipskit_driver::Language;
use mipskit_sort::StableSort;
use walkdir::{DirEntry, WalkDir};

use crate::case::{Case, Neighbours, Role, directives, read_text};
use crate::pattern::Pattern;

/// Says which files in a folder are cases. A file that is named on the command line always is one.
pub enum Selection {
    /// Every file in a language that we can build is a case.
    OurLanguages,
    /// The language is unknown to us, so a file is a case if it has a `.out` beside it or a `test:` comment.
    WithExpectations,
    /// A file is a case if the pattern matches its name, or its path below the folder.
    Pattern(Pattern),
}

impl Selection {
    fn takes(&self, path: &Path, folder: &Path, neighbours: &mut Neighbours) -> bool {
        match self {
            _ if Role::of(path).is_some() => false,
            // `sum.s.txt` with a `test:` comment was meant as a case. It fails for its name, which is better than
            // silence.
            Self::OurLanguages if path.extension().is_some_and(|extension| extension == "txt") => {
                Language::of_path(&path.with_extension("")).is_some() && has_directive(path)
            }
            Self::OurLanguages => Language::of_path(path).is_some(),
            Self::WithExpectations => neighbours.find(path, Role::Output) != Ok(None) || has_directive(path),
            Self::Pattern(pattern) => {
                let names = [path.file_name().map(Path::new), path.strip_prefix(folder).ok(), Some(path)];
                names.into_iter().flatten().any(|name| pattern.matches(name))
            }
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OurLanguages => f.write_str("a case ends in .c, .ml, .tac, .s, .asm, .mips or .S"),
            Self::WithExpectations => f.write_str("without `--pattern`, a case has a `.out` file or a `test:` comment"),
            Self::Pattern(pattern) => write!(f, "no file matches `{pattern}`"),
        }
    }
}

/// The files that were found. Both lists are in an order that is the same on every host, which sharding relies on.
pub struct Discovered {
    /// Each case, or the reason why it cannot be read.
    pub cases: Vec<(PathBuf, Result<Case, String>)>,
    /// The expected outputs that belong to no case.
    pub orphan_outputs: Vec<PathBuf>,
    pub neighbours: Neighbours,
}

/// Finds the cases under `roots`. `shared` is linked with every case. The canonical paths in `left_out` are not
/// searched.
pub fn discover(
    roots: &[PathBuf],
    selection: &Selection,
    shared: &[PathBuf],
    left_out: &HashSet<PathBuf>,
) -> Result<Discovered, String> {
    let (mut paths, mut orphan_outputs, mut neighbours) = (Vec::new(), Vec::new(), Neighbours::default());
    let is_searched = |entry: &DirEntry| {
        let is_left_out = || !left_out.is_empty() && entry.path().canonicalize().is_ok_and(|it| left_out.contains(&it));
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_left_out()
    };
    for root in roots {
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_searched) {
            let entry = match entry {
                Ok(entry) if entry.file_type().is_file() => entry,
                Ok(_) => continue,
                Err(error) => match error.path().zip(error.io_error()) {
                    Some((path, _)) if is_stray_link(path, root, selection, &mut neighbours) => continue,
                    Some((path, cause)) => return Err(format!("cannot read `{}`: {cause}", path.display())),
                    None if error.loop_ancestor().is_some() => continue,
                    None => return Err(error.to_string()),
                },
            };
            let (path, is_named) = (entry.path().to_owned(), entry.depth() == 0);
            if is_expected_output(&path) {
                // A pattern leaves out some cases on purpose, and their outputs with them.
                let is_left_out = matches!(selection, Selection::Pattern(_)) && neighbours.has_source(&path);
                orphan_outputs.extend((!is_left_out).then_some(path));
            } else if is_named && Role::of(&path).is_none() || selection.takes(&path, root, &mut neighbours) {
                paths.push(path);
            }
        }
    }
    for list in [&mut paths, &mut orphan_outputs] {
        list.stable_sort();
        list.dedup();
    }
    let mut cases: Vec<_> = paths.into_iter().map(|it| (it.clone(), Case::read(it, shared, &mut neighbours))).collect();
    leave_out_companions(&mut cases);
    let used: HashSet<_> = cases.iter().filter_map(|(path, _)| neighbours.find(path, Role::Output).ok()?).collect();
    orphan_outputs.retain(|path| !used.contains(path) && !is_from_another_tool(path));
    Ok(Discovered { cases, orphan_outputs, neighbours })
}

fn has_directive(path: &Path) -> bool {
    read_text(path).is_ok_and(|source| !directives(&String::from_utf8_lossy(&source)).is_empty())
}

fn is_stray_link(path: &Path, root: &Path, selection: &Selection, neighbours: &mut Neighbours) -> bool {
    path != root && path.is_symlink() && !selection.takes(path, root, neighbours)
}

fn is_expected_output(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".out") || name.ends_with(".out.txt")
}

/// Returns true for a `.out` file that a compiler, `nohup` or Slurm left behind.
fn is_from_another_tool(path: &Path) -> bool {
    const EXECUTABLE_MAGIC: [&[u8; 4]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];
    let (name, mut magic) = (path.file_name().unwrap_or_default().to_string_lossy(), [0; 4]);
    let is_executable =
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && EXECUTABLE_MAGIC.contains(&&magic);
    is_executable || name == "nohup.out" || name.starts_with("slurm-")
}

/// Drops each file that is part of another case's program, since it is not a case itself.
fn leave_out_companions(cases: &mut Vec<(PathBuf, Result<Case, String>)>) {
    let named = cases.iter().filter_map(|(_, case)| case.as_ref().ok()).flat_map(|case| &case.companions);
    let companions: HashSet<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
    if !companions.is_empty() {
        cases.retain(|(path, _)| !path.canonicalize().is_ok_and(|path| companions.contains(&path)));
    }
}
