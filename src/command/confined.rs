//! `grade` starts each student's compiler through `mipskit confined`, which limits what it can reach. It is not for
//! users.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use clap::Args;
use mipskit_conformance::foreign::confine::{self, Access};
use mipskit_driver::Error;

use super::{Failure, Status};

/// A shell exits with this status when it cannot start a program.
const NOT_STARTED: u8 = 126;

/// Give up all but the listed rights, and become a command
#[derive(Args)]
#[command(hide = true, after_help = "Example:\n  mipskit confined --scratch out --read /usr -- ls")]
pub struct Arguments {
    /// The only folder in which the command may write
    #[arg(long)]
    scratch: PathBuf,

    /// A file or folder that it may read
    #[arg(long)]
    read: Vec<PathBuf>,

    /// A folder whose names it may list
    #[arg(long)]
    list: Vec<PathBuf>,

    #[arg(required = true, last = true)]
    command: Vec<OsString>,
}

impl Arguments {
    pub fn execute(self) -> Status {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        let Err(cause) = confine::enter(&Access { read: self.read, list: self.list }, &self.scratch, command);
        Err(Failure { error: Error::new(cause), status: NOT_STARTED })
    }
}
