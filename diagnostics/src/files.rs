//! The compiler and the assembler read all their input through the [`Files`] trait, so they do no I/O of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The largest input file. The limit also ends the reading of a device that has no end.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Every path that [`Disk`] has opened, so that no output replaces an input that was reached indirectly.
static PATHS_READ: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// The contents of some files, by path.
pub type MemoryFiles = BTreeMap<PathBuf, Arc<[u8]>>;

/// The files that [`Disk::mount`] has put in place of the host's.
static MOUNTED: Mutex<Option<Arc<MemoryFiles>>> = Mutex::new(None);

pub trait Files: Sync {
    /// Returns the bytes of a file, exactly as they are stored.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Returns the bytes of a text file, after [`decode_text`].
    fn read_text(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read(path).map(|bytes| decode_text(&bytes))
    }

    /// Returns a header of the C library, given the name that is written between `<` and `>`.
    fn system_header(&self, _name: &str) -> Option<&[u8]> {
        None
    }
}

/// Turns text that starts with a byte-order mark into UTF-8 without one. Any other text stays as it is.
pub fn decode_text(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    decoder.read_to_end(&mut text).expect("reading from memory does not fail");
    text
}

/// The host's file system.
pub struct Disk;

impl Disk {
    /// Makes `files` the only ones that this process can read. A web page has no other disk.
    pub fn mount(files: Arc<MemoryFiles>) {
        *MOUNTED.lock().unwrap_or_else(PoisonError::into_inner) = Some(files);
    }

    pub fn mounted() -> Option<Arc<MemoryFiles>> {
        MOUNTED.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn is_folder(path: &Path) -> bool {
        let holds_a_file = |files: Arc<MemoryFiles>| files.keys().any(|file| file.starts_with(without_dots(path)));
        Self::mounted().map_or_else(|| path.is_dir(), holds_a_file)
    }

    /// The names in a folder, in any order. A folder that cannot be read has none.
    pub fn list(folder: &Path) -> Vec<OsString> {
        let Some(files) = Self::mounted() else {
            let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
            return entries.map(|entry| entry.file_name()).collect();
        };
        let folder = without_dots(folder);
        let within = files.keys().filter(|path| path.parent() == Some(&folder));
        within.filter_map(|path| Some(path.file_name()?.to_owned())).collect()
    }

    /// Returns the paths of all the files that this process has read so far.
    pub fn paths_read() -> Vec<PathBuf> {
        PATHS_READ.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(files) = Self::mounted() {
            let missing = || io::Error::new(io::ErrorKind::NotFound, "there is no such file");
            return files.get(&without_dots(path)).map(|bytes| bytes.to_vec()).ok_or_else(missing);
        }
        let file = File::open(path)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_FILE_BYTES) as usize + 1);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        PATHS_READ.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes)
    }
}

/// Removes each `.` from `path`, and each `..` together with the name before it.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            Component::CurDir => {}
            _ => plain.push(component),
        }
    }
    plain
}
