//! Writes a file so that a failure or Ctrl-C leaves either what was there before or all of what is new.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, interrupt};

/// Linux follows at most this many symbolic links in a chain.
const MAX_LINKS: usize = 40;

/// Replaces a file's contents. A symbolic link stays a link, a file keeps its permissions, and an ELF executable gets
/// the permission to run.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write(path, bytes).map_err(|error| failure(path, &error))
}

/// Finds out whether [`replace_file`] could write at `path`, and changes nothing.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    try_writing(path).map_err(|error| failure(path, &error))
}

fn try_writing(path: &Path) -> io::Result<()> {
    match (fs::metadata(path).ok(), follow_links(path)?) {
        (Some(existing), _) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        (existing, Some(target)) if existing.as_ref().is_none_or(fs::Metadata::is_file) => {
            let _deferral = interrupt::defer();
            temporary_file(folder_of(&target)?, None, &[]).map(drop)
        }
        // Opening a pipe would wait for its reader.
        _ => Ok(()),
    }
}

fn failure(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write `{}`: {error}", path.display()))
}

fn folder_of(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::metadata(folder).map(|_| folder)
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe is written through. So is `/dev/stdout`, whatever file the shell has opened for it.
    let target = follow_links(path)?.filter(|_| existing.as_ref().is_none_or(fs::Metadata::is_file));
    let Some(target) = target else { return fs::OpenOptions::new().append(true).open(path)?.write_all(bytes) };
    let folder = folder_of(&target)?;

    let _deferral = interrupt::defer();
    let mut file = temporary_file(folder, existing.as_ref(), bytes)?;
    file.write_all(bytes)?;
    file.persist(target)?;
    Ok(())
}

/// Returns where a chain of links ends, whether or not a file is there yet. A link to an open descriptor gives `None`.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&path) else { return Ok(Some(path)) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

#[cfg(unix)]
fn temporary_file(folder: &Path, old: Option<&fs::Metadata>, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    use std::os::unix::fs::PermissionsExt;
    const TYPE_OFFSET: usize = 16;
    const ET_EXEC: u8 = 2;

    let is_executable = bytes.starts_with(b"\x7fELF") && bytes.get(TYPE_OFFSET) == Some(&ET_EXEC);
    let mode = old.map_or(0o666, |old| old.permissions().mode() & 0o777);
    // Whoever may read an executable may run it.
    let permissions = fs::Permissions::from_mode(if is_executable { mode | (mode & 0o444) >> 2 } else { mode });
    let file = tempfile::Builder::new().permissions(permissions.clone()).tempfile_in(folder)?;
    if old.is_some() {
        // The umask is for new files only.
        file.as_file().set_permissions(permissions)?;
    }
    Ok(file)
}

#[cfg(not(unix))]
fn temporary_file(folder: &Path, _: Option<&fs::Metadata>, _: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    tempfile::NamedTempFile::new_in(folder)
}
