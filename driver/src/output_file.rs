//! Writing a file so that a failure leaves what was there before.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// An ELF executable gets the permission to run.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write(path, bytes).map_err(|error| Error::new(format!("cannot write `{}`: {error}", path.display())))
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device, a pipe or a link is written through, never replaced.
    if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::metadata(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_executable(bytes) { 0o777 } else { 0o666 }));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(unix)]
fn is_executable(bytes: &[u8]) -> bool {
    const TYPE_OFFSET: usize = 16;
    const ET_EXEC: u8 = 2;
    bytes.starts_with(b"\x7fELF") && bytes.get(TYPE_OFFSET) == Some(&ET_EXEC)
}
