//! Runs a command that may hang, fill the disk or take all memory, and ends everything that it started.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use mipskit_driver::interrupt;
use walkdir::WalkDir;

/// The most that the command may write, in its two streams and its scratch folder together.
pub const MAX_WRITTEN_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 10_000;
/// A command that floods its output writes some megabytes between two polls.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Listing the host's processes is slow, so it is done at only one poll in this many.
const POLLS_PER_MEMORY_CHECK: u32 = 5;

pub enum Ending {
    Exited(ExitStatus),
    /// The command went past a limit, which the text names.
    Stopped(String),
}

pub fn supervise(mut command: Command, limit: Duration, scratch: &Path) -> io::Result<Ending> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    let ending = watch(&mut child, limit, scratch);
    // Each of these steps fails harmlessly if there is nothing left to end.
    #[cfg(unix)]
    let _ =
        rustix::process::kill_process_group(rustix::process::Pid::from_child(&child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
    ending
}

fn watch(child: &mut Child, limit: Duration, scratch: &Path) -> io::Result<Ending> {
    let (start, mut polls) = (Instant::now(), 0);
    loop {
        let status = wait_briefly(child, POLL_INTERVAL.min(limit))?;
        polls += 1;
        let excess = match (excess_on_disk(scratch), status) {
            (Some(excess), _) => Some(excess),
            (None, Some(status)) => return Ok(Ending::Exited(status)),
            _ if interrupt::is_pending() => Some("was interrupted".into()),
            _ if start.elapsed() >= limit => Some(format!("did not finish in {} seconds", limit.as_secs_f64())),
            _ if polls % POLLS_PER_MEMORY_CHECK == 0 => excess_in_memory(child.id()),
            _ => None,
        };
        if let Some(excess) = excess {
            return Ok(Ending::Stopped(excess));
        }
    }
}

/// Returns the status of `child` if it ends within `time`.
fn wait_briefly(child: &mut Child, time: Duration) -> io::Result<Option<ExitStatus>> {
    const NAP: Duration = Duration::from_micros(500);
    let start = Instant::now();
    while child.try_wait()?.is_none() && start.elapsed() < time {
        thread::sleep(NAP);
    }
    child.try_wait()
}

fn excess_on_disk(scratch: &Path) -> Option<String> {
    let entries = WalkDir::new(scratch).into_iter().flatten().take(MAX_FILES + 1);
    let sizes: Vec<u64> = entries.map(|entry| entry.metadata().map_or(0, |file| file.len())).collect();
    if sizes.len() > MAX_FILES {
        return Some(format!("made more than {MAX_FILES} files"));
    }
    let bytes = sizes.into_iter().fold(0, u64::saturating_add);
    (bytes > MAX_WRITTEN_BYTES).then(|| format!("wrote more than {} MiB", MAX_WRITTEN_BYTES >> 20))
}

/// Checks the memory that the processes of a group use together. A limit on address space would be simpler, but Java,
/// Go and AddressSanitizer reserve far more than they use.
#[cfg(target_os = "linux")]
fn excess_in_memory(group: u32) -> Option<String> {
    const MAX_MEMORY_BYTES: u64 = 4 << 30;
    const MAX_PROCESSES: usize = 256;
    // These fields of `/proc/PID/stat` are counted from the one after the command's name.
    const GROUP: usize = 2;
    const RESIDENT_PAGES: usize = 21;

    let resident_pages = |process: std::fs::DirEntry| {
        let status = std::fs::read(process.path().join("stat")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let fields: Vec<_> = status.rsplit_once(')')?.1.split_whitespace().collect();
        (fields.get(GROUP)?.parse() == Ok(group)).then(|| fields.get(RESIDENT_PAGES)?.parse::<u64>().ok())?
    };
    let members: Vec<u64> = std::fs::read_dir("/proc").ok()?.flatten().filter_map(resident_pages).collect();
    if members.len() > MAX_PROCESSES {
        return Some(format!("started more than {MAX_PROCESSES} processes"));
    }
    let bytes = members.iter().sum::<u64>() * rustix::param::page_size() as u64;
    (bytes > MAX_MEMORY_BYTES).then(|| format!("took more than {} GiB of memory", MAX_MEMORY_BYTES >> 30))
}

#[cfg(not(target_os = "linux"))]
fn excess_in_memory(_: u32) -> Option<String> {
    None
}
