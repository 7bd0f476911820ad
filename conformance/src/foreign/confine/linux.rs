//! Confinement on Linux: Landlock guards the files, and a seccomp filter guards what Landlock does not.

use std::convert::Infallible;
use std::error::Error;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::super::process::MAX_WRITTEN_BYTES;
use super::Access;

/// Before this version, which came with Linux 6.2, a confined program could still truncate any file.
const OLDEST_ABI: ABI = ABI::V3;
const NEWEST_ABI: ABI = ABI::V9;
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// These calls reach the network, or would let a process leave its group and outlive the time limit.
const REFUSED_CALLS: [i64; 6] = [
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_io_uring_setup,
    libc::SYS_setsid,
    libc::SYS_setpgid,
    libc::SYS_keyctl,
];

/// These calls change a file's mode, owner, times or attributes, which Landlock allows on any path. They are made to
/// succeed without effect, so that `cp -p` and the like still work in the scratch folder.
const IGNORED_CALLS: &[i64] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    FCHMODAT2,
    SETXATTRAT,
    REMOVEXATTRAT,
];
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;

/// Only x86-64 still has these older forms.
#[cfg(target_arch = "x86_64")]
const OLDER_IGNORED_CALLS: &[i64] =
    &[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_IGNORED_CALLS: &[i64] = &[];

/// On x86-64, each call has a second number with this bit set.
const X32_BIT: i64 = 1 << 30;

/// Returns the reason if this system cannot confine a command.
pub fn check_support() -> Result<(), String> {
    ruleset().map(drop).map_err(|_| "confinement needs Linux 6.2 or later, with Landlock enabled".into())
}

/// Confines this process, which then becomes `command`.
pub fn enter(access: &Access, scratch: &Path, mut command: Command) -> Result<Infallible, String> {
    restrict(access, scratch).map_err(|error| format!("cannot confine the command: {error}"))?;
    let error = command.exec();
    Err(format!("cannot start `{}`: {error}", command.get_program().display()))
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST_ABI))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST_ABI))?
        .scope(Scope::from_all(NEWEST_ABI))?
        .create()
}

fn restrict(access: &Access, scratch: &Path) -> Result<(), Box<dyn Error>> {
    for (resource, limit) in [(Resource::Fsize, 2 * MAX_WRITTEN_BYTES), (Resource::Core, 0)] {
        // This fails only if the limit is lower already.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
    // Root keeps only its right to read a folder that a student owns.
    let kept = capabilities(None)?.permitted & CapabilitySet::DAC_OVERRIDE;
    set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() })?;
    ruleset()?
        .add_rules(path_beneath_rules(&access.read, AccessFs::from_read(NEWEST_ABI)))?
        .add_rules(path_beneath_rules(&access.list, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules([scratch], AccessFs::from_all(NEWEST_ABI)))?
        .restrict_self()?;
    stub_system_calls(&REFUSED_CALLS, libc::EPERM)?;
    stub_system_calls(&[IGNORED_CALLS, OLDER_IGNORED_CALLS].concat(), 0)
}

/// Makes each of `calls` do nothing and return `errno`.
fn stub_system_calls(calls: &[i64], errno: i32) -> Result<(), Box<dyn Error>> {
    let rules = calls.iter().flat_map(|&call| [(call, Vec::new()), (call | X32_BIT, Vec::new())]).collect();
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(errno as u32), architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
