//! Writes objects as an archive in the format of `ar`. It has no index of symbols, because our linker needs none.

use mipskit_diagnostics::Diagnostic;

use super::{ARCHIVE_MAGIC, Binary};
use crate::Object;

impl Binary {
    /// The members are named by their numbers, since a longer name would need a table of its own.
    pub fn archive_of(objects: &[Object]) -> Result<Vec<u8>, Diagnostic> {
        let mut archive = ARCHIVE_MAGIC.to_vec();
        for (number, object) in (1..).zip(objects) {
            let (name, contents) = (format!("{number}.o/"), object.to_elf()?);
            let (time, user, group, mode) = (0, 0, 0, 644);
            archive
                .extend(format!("{name:<16}{time:<12}{user:<6}{group:<6}{mode:<8}{:<10}`\n", contents.len()).bytes());
            archive.extend(contents);
            archive.resize(archive.len().next_multiple_of(2), b'\n');
        }
        Ok(archive)
    }
}
