//! A folder in memory, for a host that has no disk. It starts as a copy of some files, and a program changes only the copy.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mipskit_diagnostics::MemoryFiles;

use super::{Change, File, FileKind, FileStatus, FileSystem, Mode};

const ROOT: &str = "/";
/// A program that makes its files grow by more than this, or makes more of them, finds the disk full.
const MAX_ADDED_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 1000;

#[derive(Clone)]
pub struct MemoryFolder(Rc<Shared>);

struct Shared {
    files: RefCell<BTreeMap<PathBuf, OpenFile>>,
    room: Rc<Cell<u64>>,
}

#[derive(Clone)]
struct OpenFile {
    contents: Rc<RefCell<Contents>>,
    room: Rc<Cell<u64>>,
}

struct Contents {
    bytes: Vec<u8>,
    is_written: bool,
}

impl MemoryFolder {
    pub fn new(originals: &MemoryFiles) -> Self {
        let room = Rc::new(Cell::new(MAX_ADDED_BYTES));
        let files = originals.iter().map(|(path, bytes)| (Path::new(ROOT).join(path), OpenFile::new(bytes, &room)));
        Self(Rc::new(Shared { files: RefCell::new(files.collect()), room }))
    }

    /// The names of the files that the program has made or changed.
    pub fn written(&self) -> Vec<String> {
        let files = self.0.files.borrow();
        let written = files.iter().filter(|(_, file)| file.contents.borrow().is_written);
        written.map(|(path, _)| path.strip_prefix(ROOT).unwrap_or(path).display().to_string()).collect()
    }

    pub fn contents(&self, name: &str) -> Option<Vec<u8>> {
        Some(self.find(&Path::new(ROOT).join(name)).ok()?.contents.borrow().bytes.clone())
    }

    fn find(&self, path: &Path) -> io::Result<OpenFile> {
        self.0.files.borrow().get(path).cloned().ok_or(ErrorKind::NotFound.into())
    }

    /// A folder exists as long as some file lies in it.
    fn is_folder(&self, path: &Path) -> bool {
        path == Path::new(ROOT) || self.0.files.borrow().keys().any(|file| file != path && file.starts_with(path))
    }
}

impl FileSystem for MemoryFolder {
    fn first_folder(&self) -> io::Result<PathBuf> {
        Ok(ROOT.into())
    }

    fn roots(&self) -> Vec<PathBuf> {
        vec![ROOT.into()]
    }

    fn open(&self, path: &Path, mode: Mode) -> io::Result<Box<dyn File>> {
        let mut file = match self.find(path) {
            Ok(_) if mode.create && mode.exclusive => return Err(ErrorKind::AlreadyExists.into()),
            Ok(file) => file,
            Err(_) if self.is_folder(path) => return Err(ErrorKind::IsADirectory.into()),
            Err(missing) if !mode.create => return Err(missing),
            Err(_) if self.0.files.borrow().len() >= MAX_FILES => return Err(ErrorKind::StorageFull.into()),
            Err(_) => {
                let mut file = OpenFile::new(&[], &self.0.room);
                file.set_size(0)?;
                self.0.files.borrow_mut().insert(path.to_owned(), file.clone());
                file
            }
        };
        if mode.truncate {
            file.set_size(0)?;
        }
        Ok(Box::new(file))
    }

    fn status(&self, path: &Path, _: bool) -> io::Result<FileStatus> {
        let identity = (1, path.as_os_str().len() as u64);
        let folder = FileStatus { kind: FileKind::Folder, size: 0, permissions: 0o755, links: 1, identity };
        if self.is_folder(path) { Ok(folder) } else { self.find(path)?.status() }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let files = self.0.files.borrow();
        let first_part = |file: &PathBuf| Some(file.strip_prefix(path).ok()?.iter().next()?.display().to_string());
        let mut names: Vec<_> = files.keys().filter_map(first_part).collect();
        names.dedup();
        Ok(names)
    }

    fn read_link(&self, _: &Path) -> io::Result<PathBuf> {
        Err(ErrorKind::InvalidInput.into())
    }

    fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        let remove = || self.0.files.borrow_mut().remove(path).ok_or(io::Error::from(ErrorKind::NotFound));
        match change {
            Change::RemoveFile => remove().map(drop),
            Change::RenameTo(new_path) => {
                let file = remove()?;
                file.contents.borrow_mut().is_written = true;
                self.0.files.borrow_mut().insert(new_path.to_owned(), file);
                Ok(())
            }
            _ => Err(ErrorKind::Unsupported.into()),
        }
    }
}

impl OpenFile {
    fn new(bytes: &[u8], room: &Rc<Cell<u64>>) -> Self {
        let contents = Contents { bytes: bytes.to_vec(), is_written: false };
        Self { contents: Rc::new(RefCell::new(contents)), room: room.clone() }
    }

    fn size(&self) -> u64 {
        self.contents.borrow().bytes.len() as u64
    }
}

impl File for OpenFile {
    fn read_at(&mut self, offset: u64, most: usize) -> io::Result<Vec<u8>> {
        let start = offset.min(self.size()) as usize;
        Ok(self.contents.borrow().bytes[start..].iter().take(most).copied().collect())
    }

    fn write_at(&mut self, offset: Option<u64>, bytes: &[u8]) -> io::Result<u64> {
        let start = offset.unwrap_or(self.size());
        let end = start.saturating_add(bytes.len() as u64);
        self.set_size(end.max(self.size()))?;
        self.contents.borrow_mut().bytes[start as usize..end as usize].copy_from_slice(bytes);
        Ok(end)
    }

    fn set_size(&mut self, size: u64) -> io::Result<()> {
        self.room.set((self.room.get() + self.size()).checked_sub(size).ok_or(ErrorKind::StorageFull)?);
        let mut contents = self.contents.borrow_mut();
        contents.bytes.resize(size as usize, 0);
        contents.is_written = true;
        Ok(())
    }

    fn status(&self) -> io::Result<FileStatus> {
        let identity = (0, Rc::as_ptr(&self.contents).addr() as u64);
        Ok(FileStatus { kind: FileKind::File, size: self.size(), permissions: 0o644, links: 1, identity })
    }

    fn sync(&mut self) -> io::Result<()> {
        Ok(())
    }
}
