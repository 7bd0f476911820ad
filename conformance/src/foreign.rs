//! Someone else's compiler: a command that turns a case into assembly. No shell comes between it and the file names.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use mipskit_diagnostics::{Disk, Files};
use wait_timeout::ChildExt;

/// How much of what a failing compiler said is shown.
const MESSAGE_BYTES: u64 = 4096;

#[derive(Clone, Debug)]
pub struct Compiler {
    words: Vec<String>,
    limit: Duration,
}

pub enum Compiled {
    Assembly(Vec<u8>),
    /// It exited with a status other than 0, and this describes how.
    Refused(String),
}

impl Compiler {
    pub fn new(command: &str, limit: Duration) -> Result<Self, String> {
        let words = shlex::split(command).filter(|words| !words.is_empty());
        let words = words.ok_or("the compiler's command is empty, or has a quotation that is not closed")?;
        match words
            .iter()
            .find(|word| ["<", ">", "|", "&&", ";"].contains(&word.as_str()) || word.starts_with(['<', '>']))
        {
            Some(word) => Err(format!(
                "the compiler's command runs without a shell, so `{word}` cannot work; \
                 leave out {{input}} to get the case on standard input, or {{output}} to write to standard output"
            )),
            None => Ok(Self { words, limit }),
        }
    }

    pub fn compile(&self, case: &Path) -> Result<Compiled, String> {
        self.run(case).map_err(|error| format!("the compiler `{}` {error}", self.words[0]))
    }

    fn run(&self, case: &Path) -> io::Result<Compiled> {
        let scratch = tempfile::tempdir()?;
        let [output, printed, errors] = ["output.s", "stdout", "stderr"].map(|name| scratch.path().join(name));
        // From `.`, a name that begins with a dash is no option.
        let input =
            if case.as_os_str().as_encoded_bytes().starts_with(b"-") { Path::new(".").join(case) } else { case.into() };
        let mut words = self.words.iter().map(|word| substitute(word, &input, &output));
        let mut command = Command::new(words.next().expect("a command has a first word"));
        let stdin = if self.names("{input}") { Stdio::null() } else { File::open(case)?.into() };
        command.args(words).stdin(stdin).stdout(File::create(&printed)?).stderr(File::create(&errors)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|error| io::Error::other(format!("could not be started: {error}")))?;
        let status = child.wait_timeout(self.limit);
        stop(&mut child);

        let said = || [&errors, &printed].map(|path| beginning(path)).concat();
        let failure = |cause: String| Err(io::Error::other(format!("{cause}\n{}", said()).trim_end().to_owned()));
        match status?.map(|status| (status.code(), status)) {
            None => failure(format!("did not finish in {} seconds", self.limit.as_secs_f64())),
            Some((None, status)) => failure(format!("crashed: {status}")),
            Some((Some(0), _)) if !self.names("{output}") => Disk.read(&printed).map(Compiled::Assembly),
            Some((Some(0), _)) if fs::metadata(&output).is_ok_and(|file| file.is_file()) => {
                Disk.read(&output).map(Compiled::Assembly)
            }
            Some((Some(0), _)) => failure("exited with status 0 but did not write {output}".into()),
            Some((Some(code), _)) => {
                Ok(Compiled::Refused(format!("the compiler exited with status {code}\n{}", said())))
            }
        }
    }

    fn names(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.contains(placeholder))
    }
}

/// In one pass, so that a file whose name holds `{output}` stays what it is.
fn substitute(word: &str, input: &Path, output: &Path) -> OsString {
    let mut result = OsString::new();
    for (index, part) in word.split("{input}").enumerate() {
        result.extend((index > 0).then_some(input.as_os_str()));
        for (index, text) in part.split("{output}").enumerate() {
            result.extend((index > 0).then_some(output.as_os_str()));
            result.push(text);
        }
    }
    result
}

/// Ends the compiler and whatever it started. Each step fails harmlessly if there is nothing left to end.
fn stop(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}

fn beginning(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(MESSAGE_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
