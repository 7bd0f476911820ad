//! Where source text comes from, so that the compiler and the assembler do no I/O of their own.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The largest input file. The limit also ends the reading of a device that has no end.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

pub trait Files: Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A header of the C library, by the name written between `<` and `>`.
    fn system_header(&self, _name: &str) -> Option<&[u8]> {
        None
    }
}

/// The host's file system.
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes)
    }
}
