//! Runs someone else's compiler, which is a command that turns a case into assembly. No shell comes between it and the
//! file names.

pub mod confine;
mod process;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use mipskit_diagnostics::decode_text;
use mipskit_driver::{interrupt, split_command};

use self::confine::Confinement;
use self::process::{Ending, MAX_WRITTEN_BYTES, supervise};

/// A failure shows this much of what the compiler said.
const SHOWN_BYTES: usize = 4096;
/// `test: error TEXT` searches this much of each of the compiler's two streams.
const KEPT_BYTES: u64 = 1 << 20;
/// A shell reports that a signal killed its command by exiting with 128 plus the signal's number.
const SIGNAL_STATUSES: RangeInclusive<i32> = 129..=159;

#[derive(Clone, Debug)]
pub struct Compiler {
    words: Vec<String>,
    limit: Duration,
    /// The folder that the command runs in, if that is not ours.
    folder: Option<PathBuf>,
    confinement: Option<Confinement>,
}

pub enum Compiled {
    Assembly(Vec<u8>),
    Refused(Refusal),
}

/// The compiler rejected the program, by exiting with a status other than 0.
pub struct Refusal {
    pub status: i32,
    /// The compiler's standard error, followed by its standard output.
    pub said: String,
}

/// The compiler neither translated nor rejected the program: it crashed, hung or could not be started.
#[derive(Debug)]
pub struct Breakdown {
    pub cause: String,
    /// The compiler was stopped for taking too much time, disk or memory.
    pub is_runaway: bool,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the compiler exited with status {}{}", self.status, quoted(&self.said))
    }
}

impl From<Breakdown> for String {
    fn from(breakdown: Breakdown) -> Self {
        breakdown.cause
    }
}

impl From<String> for Breakdown {
    fn from(cause: String) -> Self {
        Self { cause, is_runaway: false }
    }
}

impl From<io::Error> for Breakdown {
    fn from(error: io::Error) -> Self {
        format!("the compiler could not be run: {error}").into()
    }
}

impl Compiler {
    pub fn new(command: &str, limit: Duration) -> Result<Self, String> {
        let words = split_command(command).filter(|words| !words.is_empty());
        let words = words.ok_or("the compiler's command is empty, or has a quotation that is not closed")?;
        let is_shell_syntax =
            |word: &&String| ["|", "&&", ";"].contains(&word.as_str()) || word.starts_with(['<', '>']);
        match words.iter().find(is_shell_syntax) {
            Some(word) => Err(format!(
                "the compiler's command runs without a shell, so `{word}` cannot work; \
                 leave out {{input}} to get the case on standard input, or {{output}} to write to standard output"
            )),
            None => Ok(Self { words, limit, folder: None, confinement: None }),
        }
    }

    /// Returns the same command, to be run in a student's folder.
    pub fn in_folder(&self, folder: &Path, confinement: Option<Confinement>) -> Self {
        Self { folder: Some(folder.to_owned()), confinement, ..self.clone() }
    }

    pub fn with_limit(&self, limit: Duration) -> Self {
        Self { limit, ..self.clone() }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Compiles a file where it lies, so that it can include its neighbours.
    pub fn compile(&self, case: &Path) -> Result<Compiled, Breakdown> {
        // With `./` in front, a name that begins with a dash cannot be taken for an option.
        let is_like_option = case.as_os_str().as_encoded_bytes().starts_with(b"-");
        self.in_scratch(|_| Ok(if is_like_option { Path::new(".").join(case) } else { case.into() }))
    }

    /// Compiles `source` from a temporary file that is called `file_name`.
    pub fn compile_text(&self, file_name: &str, source: &[u8]) -> Result<Compiled, Breakdown> {
        self.in_scratch(|scratch| {
            let input = scratch.join("case").join(file_name);
            fs::create_dir(scratch.join("case"))?;
            fs::write(&input, source).map(|()| input)
        })
    }

    fn in_scratch(&self, input: impl FnOnce(&Path) -> io::Result<PathBuf>) -> Result<Compiled, Breakdown> {
        if interrupt::is_pending() {
            return Err(io::Error::from(io::ErrorKind::Interrupted).into());
        }
        // Ctrl-C ends this process only once the compiler is stopped and its folder is gone.
        let _deferral = interrupt::defer();
        let scratch = tempfile::Builder::new().prefix("mipskit-").tempdir()?;
        self.run(&input(scratch.path())?, scratch.path())
    }

    fn run(&self, input: &Path, scratch: &Path) -> Result<Compiled, Breakdown> {
        let output = scratch.join("output.s");
        // The streams are read through their handles, since the compiler may put anything under their names.
        let stream = |name| File::options().read(true).append(true).create_new(true).open(scratch.join(name));
        let (printed, errors) = (stream("stdout")?, stream("stderr")?);
        let mut command = self.command(input, &output, scratch);
        command.stdin(if self.names("{input}") { Stdio::null() } else { File::open(input)?.into() });
        command.stdout(printed.try_clone()?).stderr(errors.try_clone()?);

        let ending = supervise(command, self.limit, scratch);
        let said = [read(&errors, KEPT_BYTES)?, read(&printed, KEPT_BYTES)?].concat();
        let said = String::from_utf8_lossy(&said).into_owned();
        let is_runaway = matches!(ending, Ok(Ending::Stopped(_)));
        let cause = match ending {
            Err(error) => format!("could not be started: {error}"),
            Ok(Ending::Stopped(excess)) => excess,
            Ok(Ending::Exited(status)) => match status.code() {
                None => format!("crashed: {status}"),
                Some(0) if !self.names("{output}") => {
                    return Ok(Compiled::Assembly(read(&printed, MAX_WRITTEN_BYTES)?));
                }
                // A symbolic link is not followed, since it could lead to a file that the compiler may not read.
                Some(0) if fs::symlink_metadata(&output).is_ok_and(|file| file.is_file()) => {
                    return Ok(Compiled::Assembly(read(&File::open(output)?, MAX_WRITTEN_BYTES)?));
                }
                Some(0) => "exited with status 0 but did not write {output}".into(),
                Some(code @ (126 | 127)) => format!("exited with status {code}: a program could not be started"),
                Some(code) if SIGNAL_STATUSES.contains(&code) => {
                    format!("exited with status {code}: a program crashed with signal {}", code - 128)
                }
                // Windows reports a crash as a status with its top bit set.
                Some(code) if code < i32::from(i16::MIN) => format!("crashed: {status}"),
                Some(status) => return Ok(Compiled::Refused(Refusal { status, said })),
            },
        };
        Err(Breakdown { cause: format!("the compiler `{}` {cause}{}", self.words[0], quoted(&said)), is_runaway })
    }

    fn command(&self, input: &Path, output: &Path, scratch: &Path) -> Command {
        let mut words = self.words.iter().map(|word| substitute(word, input, output));
        let program = words.next().expect("a command has a first word");
        let mut command = match &self.confinement {
            Some(confinement) => confinement.command(&program, scratch),
            None => Command::new(program),
        };
        // If the compiler is stopped, its temporary files are then removed with the scratch folder.
        command.args(words).env("TMPDIR", scratch);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }

    fn names(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.contains(placeholder))
    }
}

/// Fills in the placeholders. It works in one pass, so that a file name that holds `{output}` stays as it is.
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

fn read(mut file: &File, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(decode_text(&bytes))
}

/// Returns the beginning of what a compiler said, to follow a message on lines of its own.
fn quoted(said: &str) -> String {
    const SHOWN_LINES: usize = 40;
    let beginning = &said[..said.floor_char_boundary(SHOWN_BYTES)];
    beginning.trim_end().lines().take(SHOWN_LINES).flat_map(|line| ["\n", line]).collect()
}
