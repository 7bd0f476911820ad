//! The host's own file system, confined to some folders. `cap-std` follows each path from the allowed folder that holds
//! it, and refuses a symbolic link that leads out again.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use cap_std::fs::{Dir, DirBuilder, Metadata, OpenOptions};
#[cfg(unix)]
use cap_std::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};

use super::file_system::{Change, File, FileKind, FileStatus, FileSystem, Mode};
use super::without_dots;

/// The allowed folders. Each is listed under every absolute name that we know for it.
pub struct Folders(Vec<(PathBuf, Dir)>);

impl Folders {
    pub fn open(folders: &[PathBuf]) -> Result<Self, String> {
        let mut roots = Vec::new();
        for folder in folders {
            let fail = |error| format!("cannot open the folder `{}`: {error}", folder.display());
            let real = folder.canonicalize().map_err(fail)?;
            let directory = Dir::open_ambient_dir(&real, cap_std::ambient_authority()).map_err(fail)?;
            let as_given = without_dots(&std::path::absolute(folder).map_err(fail)?);
            roots.extend([(as_given, directory.try_clone().map_err(fail)?), (real, directory)]);
        }
        Ok(Self(roots))
    }

    /// Returns the allowed folder that holds `path`, and the rest of the path from there.
    fn locate(&self, path: &Path) -> io::Result<(&Dir, PathBuf)> {
        let found = self.0.iter().find_map(|(root, folder)| Some((folder, path.strip_prefix(root).ok()?)));
        found.map(|(folder, rest)| (folder, Path::new(".").join(rest))).ok_or(ErrorKind::PermissionDenied.into())
    }
}

impl FileSystem for Folders {
    fn first_folder(&self) -> io::Result<PathBuf> {
        std::env::current_dir()
    }

    fn roots(&self) -> Vec<PathBuf> {
        self.0.iter().map(|(root, _)| root.clone()).collect()
    }

    fn open(&self, path: &Path, mode: Mode) -> io::Result<Box<dyn File>> {
        let (folder, rest) = self.locate(path)?;
        // Rust's `OpenOptions` creates a file only for writing, and refuses to both truncate and append.
        let mut options = OpenOptions::new();
        options.read(mode.read).write(mode.write || mode.create).append(mode.append && mode.write);
        options.create(mode.create).create_new(mode.create && mode.exclusive);
        #[cfg(unix)]
        options.mode(0o777 & !mode.withheld);
        let file = folder.open_with(rest, &options)?;
        let is_seekable = file.metadata()?.is_file();
        if mode.truncate && mode.write && is_seekable {
            file.set_len(0)?;
        }
        Ok(Box::new(OpenFile { file, path: path.to_owned(), is_seekable }))
    }

    fn status(&self, path: &Path, follows_link: bool) -> io::Result<FileStatus> {
        let (folder, rest) = self.locate(path)?;
        let metadata = if follows_link { folder.metadata(rest) } else { folder.symlink_metadata(rest) }?;
        Ok(status_of(&metadata, path))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let (folder, rest) = self.locate(path)?;
        folder.read_dir(rest)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        let (folder, rest) = self.locate(path)?;
        folder.read_link(rest)
    }

    fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        let (folder, rest) = self.locate(path)?;
        match change {
            #[cfg(unix)]
            Change::MakeFolder { permissions } => folder.create_dir_with(rest, DirBuilder::new().mode(permissions)),
            #[cfg(not(unix))]
            Change::MakeFolder { .. } => folder.create_dir_with(rest, &DirBuilder::new()),
            #[cfg(unix)]
            Change::MakeSymbolicLink(target) => folder.symlink(target, rest),
            #[cfg(not(unix))]
            Change::MakeSymbolicLink(_) => Err(ErrorKind::Unsupported.into()),
            Change::RemoveFolder => folder.remove_dir(rest),
            Change::RemoveFile => folder.remove_file(rest),
            Change::RenameTo(new) => self.locate(new).and_then(|(to, new)| folder.rename(rest, to, new)),
            Change::LinkAs(new) => self.locate(new).and_then(|(to, new)| folder.hard_link(rest, to, new)),
            Change::SetPermissions(bits) => {
                let mut permissions = folder.metadata(&rest)?.permissions();
                #[cfg(unix)]
                permissions.set_mode(bits);
                #[cfg(not(unix))]
                permissions.set_readonly(bits & 0o200 == 0);
                folder.set_permissions(rest, permissions)
            }
            Change::SetTimes([accessed, modified]) => {
                let times = std::fs::FileTimes::new();
                let times = times.set_accessed(UNIX_EPOCH + accessed).set_modified(UNIX_EPOCH + modified);
                folder.open(rest)?.into_std().set_times(times)
            }
        }
    }
}

struct OpenFile {
    file: cap_std::fs::File,
    path: PathBuf,
    /// A named pipe or a device has no offsets.
    is_seekable: bool,
}

impl File for OpenFile {
    fn read_at(&mut self, offset: u64, max_bytes: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.is_seekable {
            self.file.seek(SeekFrom::Start(offset))?;
            (&self.file).take(max_bytes as u64).read_to_end(&mut bytes)?;
        } else {
            bytes.resize(max_bytes, 0);
            let length = self.file.read(&mut bytes)?;
            bytes.truncate(length);
        }
        Ok(bytes)
    }

    fn write_at(&mut self, offset: Option<u64>, bytes: &[u8]) -> io::Result<u64> {
        let to = offset.map_or(SeekFrom::End(0), SeekFrom::Start);
        let start = if self.is_seekable { self.file.seek(to)? } else { 0 };
        self.file.write_all(bytes).map(|()| start + bytes.len() as u64)
    }

    fn set_size(&mut self, size: u64) -> io::Result<()> {
        self.file.set_len(size)
    }

    fn status(&self) -> io::Result<FileStatus> {
        Ok(status_of(&self.file.metadata()?, &self.path))
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync_all()
    }
}

#[cfg(unix)]
fn status_of(metadata: &Metadata, _: &Path) -> FileStatus {
    FileStatus {
        kind: if metadata.file_type().is_fifo() { FileKind::Pipe } else { kind_of(metadata) },
        size: metadata.len(),
        permissions: metadata.permissions().mode() & 0o777,
        links: metadata.nlink() as u32,
        identity: (metadata.dev(), metadata.ino()),
    }
}

/// On a host that has no inode numbers, files are told apart by their paths.
#[cfg(not(unix))]
fn status_of(metadata: &Metadata, path: &Path) -> FileStatus {
    use std::hash::BuildHasher;
    let writable = if metadata.permissions().readonly() { 0 } else { 0o200 };
    FileStatus {
        kind: kind_of(metadata),
        size: metadata.len(),
        permissions: writable | if metadata.is_dir() { 0o555 } else { 0o444 },
        links: 1,
        identity: (0, rustc_hash::FxBuildHasher.hash_one(path)),
    }
}

fn kind_of(metadata: &Metadata) -> FileKind {
    match metadata.file_type() {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Folder,
        kind if kind.is_symlink() => FileKind::SymbolicLink,
        _ => FileKind::Device,
    }
}
