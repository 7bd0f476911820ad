//! Confines a student's compiler. It can read the system and its own folder, can write only a scratch folder, and has
//! no network.
//!
//! A process can put restrictions only on itself. So the command is started through `mipskit confined`, which restricts
//! its own process and then becomes the command.

#[cfg_attr(not(target_os = "linux"), path = "unavailable.rs")]
mod linux;

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use self::linux::{check_support, enter};

const SYSTEM_FOLDERS: [&str; 12] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/snap", "/proc", "/sys"];
/// Graders often run as root, who could otherwise read these.
const SYSTEM_SECRETS: [&str; 6] =
    ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];
/// An interpreter that is installed under a home folder keeps the rest of itself under these names, beside its folder
/// on `PATH`.
const BESIDE_PROGRAMS: [&str; 10] =
    ["lib", "lib64", "libexec", "include", "conf", "versions", "version", "plugins", "pyenv.d", "pyvenv.cfg"];
/// The other environment variables are dropped, since on a CI machine they hold tokens.
const KEPT_VARIABLES: [&str; 8] =
    ["PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "JAVA_HOME", "CLASSPATH", "PYTHONPATH", "PYENV_VERSION"];

/// What a confined command may reach.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The files, and the folders with all that is in them, that the command may read and execute.
    pub read: Vec<PathBuf>,
    /// The folders in which the command may see names, but open only what `read` allows.
    pub list: Vec<PathBuf>,
}

impl Access {
    /// Allows `path` except for the `secrets` in it. All these paths have their symbolic links resolved. Landlock has
    /// no rule that denies, so a folder that holds a secret is allowed entry by entry.
    fn allow(&mut self, path: PathBuf, secrets: &[PathBuf]) {
        if secrets.contains(&path) {
            return;
        }
        if !secrets.iter().any(|secret| secret.starts_with(&path)) {
            return self.read.push(path);
        }
        let entries = fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
        entries.filter(|entry| !entry.is_symlink()).for_each(|entry| self.allow(entry, secrets));
        self.list.push(path);
    }
}

#[derive(Clone, Debug)]
pub struct Confinement {
    /// The `mipskit` program.
    launcher: PathBuf,
    access: Access,
}

impl Confinement {
    /// Lets a command read the system and `own`, but none of `secrets`.
    pub fn new(launcher: &Path, own: &[PathBuf], secrets: &[PathBuf]) -> Self {
        let resolve = |path: &Path| path.canonicalize().ok();
        let own: Vec<_> = own.iter().filter_map(|path| resolve(path)).collect();
        let secrets = secrets.iter().map(PathBuf::as_path).chain(SYSTEM_SECRETS.map(Path::new));
        // Other students' scratch folders are in the temporary folder.
        let secrets: Vec<_> = secrets.filter_map(resolve).chain(resolve(&env::temp_dir())).collect();
        let mut access = Access::default();
        for path in system_paths().iter().filter_map(|path| resolve(path)).chain(own) {
            if !access.read.iter().any(|allowed| path.starts_with(allowed)) {
                access.allow(path, &secrets);
            }
        }
        Self { launcher: launcher.to_owned(), access }
    }

    /// Returns a command that runs `program` confined, with whatever arguments are then added.
    pub(super) fn command(&self, program: &OsStr, scratch: &Path) -> Command {
        let mut command = Command::new(&self.launcher);
        command.arg("confined").arg("--scratch").arg(scratch);
        for (flag, paths) in [("--read", &self.access.read), ("--list", &self.access.list)] {
            command.args(paths.iter().flat_map(|path| [OsStr::new(flag), path.as_os_str()]));
        }
        command.arg("--").arg(program).env_clear().env("HOME", scratch);
        command.envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command
    }
}

fn system_paths() -> Vec<PathBuf> {
    let mut paths = Vec::from(SYSTEM_FOLDERS.map(PathBuf::from));
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()) {
        paths.extend(folder.parent().into_iter().flat_map(|prefix| BESIDE_PROGRAMS.map(|name| prefix.join(name))));
        paths.push(folder);
    }
    paths
}
