//! A host provides what a run needs from the world outside: streams, files, a keyboard, and the passing of time.
//!
//! A [`Session`] holds none of this. It collects its output and returns when it needs input, so a
//! caller that cannot block, such as a web page, needs no [`Host`] beyond one that takes messages.

mod file_system;
#[cfg(not(target_family = "wasm"))]
mod folders;
mod memory_folder;

use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use mipskit_diagnostics::without_dots;
use mipskit_diagnostics::{Diagnostic, Disk};

pub use self::file_system::{Change, File, FileKind, FileStatus, FileSystem, Mode, NoFiles};
pub use self::memory_folder::MemoryFolder;
use crate::{Event, Session};

/// A host reads this much input at once. A shorter piece that ends a line is taken as a pause in the input.
pub const INPUT_CHUNK_BYTES: usize = 1 << 15;

/// The kind of input that the program is waiting for. Only a terminal treats the two differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Line,
    Key,
}

/// A piece of what a run has to show, in the order in which it happened.
#[derive(Clone, Debug)]
pub enum Output {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    /// A warning, violation, fault or limit.
    Message(Diagnostic),
}

pub trait Host {
    /// Waits for some input. An empty result means that the input has ended.
    fn read(&mut self, wanted: Wanted) -> Vec<u8>;

    fn write_stdout(&mut self, bytes: &[u8]) -> io::Result<()>;

    fn write_stderr(&mut self, bytes: &[u8]) -> io::Result<()>;

    fn diagnose(&mut self, diagnostic: Diagnostic);

    /// Returns the files that the program may use, given the folders that the configuration allows. The session keeps
    /// them. Where files are mounted in place of the disk, the program gets a copy of them all.
    fn file_system(&self, allowed_folders: &[PathBuf]) -> Result<Box<dyn FileSystem>, String> {
        if let Some(files) = Disk::mounted() {
            return Ok(Box::new(MemoryFolder::new(&files)));
        }
        match allowed_folders {
            [] => Ok(Box::new(NoFiles)),
            #[cfg(not(target_family = "wasm"))]
            _ => Ok(Box::new(folders::Folders::open(allowed_folders)?)),
            #[cfg(target_family = "wasm")]
            _ => Err("this host has no folders".into()),
        }
    }

    /// Returns whether a person is at the keyboard. If so, polling the keyboard never waits, and sleeping really does.
    fn is_live(&self) -> bool {
        false
    }

    /// Returns the keys that have been typed since the last call, without waiting. Only a live host is asked, and only
    /// once the program has polled the keyboard.
    fn typed_keys(&mut self) -> Vec<u8> {
        Vec::new()
    }

    /// Lets real time pass. Only a live host is asked.
    fn wait(&mut self, _time: Duration) {}

    /// Is called when a debugger has stopped the program, so that the host can give the terminal back to the user.
    fn suspend(&mut self) {}

    /// Is called each time that the session hands control back, and when its input ends, so that the host can draw the
    /// devices.
    fn watch(&mut self, _session: &Session, _event: Event) {}
}

/// A host made of ordinary streams. A run on it does not depend on when its input arrives.
pub struct Streams<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    /// The program's own standard error.
    pub errors: &'a mut dyn Write,
    pub diagnose: &'a mut dyn FnMut(Diagnostic),
}

impl Host for Streams<'_> {
    fn read(&mut self, _: Wanted) -> Vec<u8> {
        let mut chunk = vec![0; INPUT_CHUNK_BYTES];
        let length = loop {
            match self.input.read(&mut chunk) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // Input that cannot be read has ended.
                result => break result.unwrap_or(0),
            }
        };
        chunk.truncate(length);
        chunk
    }

    fn write_stdout(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.output.write_all(bytes).and_then(|()| self.output.flush())
    }

    fn write_stderr(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.errors.write_all(bytes)
    }

    fn diagnose(&mut self, diagnostic: Diagnostic) {
        (self.diagnose)(diagnostic);
    }
}

/// A host with no input, which drops all output and messages.
pub struct Silent;

impl Host for Silent {
    fn read(&mut self, _: Wanted) -> Vec<u8> {
        Vec::new()
    }

    fn write_stdout(&mut self, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn write_stderr(&mut self, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn diagnose(&mut self, _: Diagnostic) {}
}
