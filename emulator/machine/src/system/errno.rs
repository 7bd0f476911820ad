//! The error numbers of Linux on MIPS, from its `asm/errno.h`.

use std::io::{self, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub u32);

impl Errno {
    pub const NOT_PERMITTED: Self = Self(1);
    pub const NO_ENTRY: Self = Self(2);
    pub const NO_PROCESS: Self = Self(3);
    pub const IO: Self = Self(5);
    pub const BAD_DESCRIPTOR: Self = Self(9);
    pub const NO_CHILD: Self = Self(10);
    pub const AGAIN: Self = Self(11);
    pub const NO_MEMORY: Self = Self(12);
    pub const ACCESS: Self = Self(13);
    pub const FAULT: Self = Self(14);
    pub const BUSY: Self = Self(16);
    pub const EXISTS: Self = Self(17);
    pub const OTHER_DEVICE: Self = Self(18);
    pub const NO_DEVICE: Self = Self(19);
    pub const NOT_DIRECTORY: Self = Self(20);
    pub const IS_DIRECTORY: Self = Self(21);
    pub const INVALID: Self = Self(22);
    pub const TOO_MANY_FILES: Self = Self(24);
    pub const NOT_TERMINAL: Self = Self(25);
    pub const TOO_LARGE: Self = Self(27);
    pub const NO_SPACE: Self = Self(28);
    pub const NOT_SEEKABLE: Self = Self(29);
    pub const READ_ONLY: Self = Self(30);
    pub const BROKEN_PIPE: Self = Self(32);
    pub const RANGE: Self = Self(34);
    pub const NAME_TOO_LONG: Self = Self(78);
    pub const OVERFLOW: Self = Self(79);
    pub const NO_SUCH_CALL: Self = Self(89);
    pub const LOOP: Self = Self(90);
    pub const NOT_EMPTY: Self = Self(93);
    pub const NOT_SUPPORTED: Self = Self(122);
    pub const TIMED_OUT: Self = Self(145);
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        // Rust has no `ErrorKind` for `EPERM` or `ELOOP`, so they are recognised by their numbers on a Linux host.
        match (error.raw_os_error().filter(|_| cfg!(target_os = "linux")), error.kind()) {
            (Some(1), _) => Self::NOT_PERMITTED,
            (Some(40), _) => Self::LOOP,
            (_, ErrorKind::NotFound) => Self::NO_ENTRY,
            (_, ErrorKind::PermissionDenied) => Self::ACCESS,
            (_, ErrorKind::ReadOnlyFilesystem) => Self::READ_ONLY,
            (_, ErrorKind::AlreadyExists) => Self::EXISTS,
            (_, ErrorKind::NotADirectory) => Self::NOT_DIRECTORY,
            (_, ErrorKind::IsADirectory) => Self::IS_DIRECTORY,
            (_, ErrorKind::DirectoryNotEmpty) => Self::NOT_EMPTY,
            (_, ErrorKind::InvalidInput) => Self::INVALID,
            (_, ErrorKind::InvalidFilename) => Self::NAME_TOO_LONG,
            (_, ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => Self::NO_SPACE,
            (_, ErrorKind::FileTooLarge) => Self::TOO_LARGE,
            (_, ErrorKind::CrossesDevices) => Self::OTHER_DEVICE,
            (_, ErrorKind::ResourceBusy) => Self::BUSY,
            (_, ErrorKind::Unsupported) => Self::NOT_SUPPORTED,
            _ => Self::IO,
        }
    }
}
