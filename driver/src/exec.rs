//! Runs `exec:COMMAND`, an allocator or a spill policy in a process of its own, which reads a line and answers with a
//! line. No shell comes between. What the process writes to its standard error goes to ours, for its author to read.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use mipskit_compiler::regalloc::{Conversation, ExternalProgram};

use crate::{interrupt, split_command};

pub const PREFIX: &str = "exec:";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: u64 = 256 << 20;
/// How often a wait looks for Ctrl-C, or for the end of the process.
const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// A process that has closed its output is given this long to exit, so that an error can say how it did.
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Exec {
    name: String,
    words: Vec<String>,
    /// How long each answer may take.
    limit: Duration,
}

impl Exec {
    /// `command` is the text after `exec:`.
    pub fn new(command: &str, limit: Option<Duration>) -> Result<Self, String> {
        let words = split_command(command).filter(|words| !words.is_empty());
        let words = words.ok_or("the command after `exec:` is empty, or has a quotation that is not closed")?;
        Ok(Self { name: format!("{PREFIX}{command}"), words, limit: limit.unwrap_or(DEFAULT_TIMEOUT) })
    }
}

impl ExternalProgram for Exec {
    fn name(&self) -> &str {
        &self.name
    }

    fn start(&self) -> Result<Box<dyn Conversation>, String> {
        // Parallel builds must not keep putting off Ctrl-C by starting one process after another.
        if interrupt::is_pending() {
            return Err("it was interrupted".into());
        }
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        // A process group of its own lets us end whatever the command starts.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let deferral = interrupt::defer();
        let mut child =
            command.spawn().map_err(|error| format!("`{}` could not be started: {error}", self.words[0]))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both streams are pipes");
        let ((questions, asked), (answered, answers)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || relay(input, output, &asked, &answered));
        let process = Process { child, questions: Some(questions), answers, limit: self.limit, _deferral: deferral };
        Ok(Box::new(process))
    }
}

/// Passes questions to the process and answers back. This runs on a thread of its own, since a process that neither
/// reads nor writes would block it for ever.
fn relay(mut input: ChildStdin, output: ChildStdout, asked: &Receiver<String>, answered: &Sender<Vec<u8>>) {
    let mut output = BufReader::new(output);
    for question in asked {
        // A failure of either step leaves an empty or unfinished line, which is reported.
        let _ = input.write_all((question + "\n").as_bytes());
        let mut line = Vec::new();
        let _ = output.by_ref().take(MAX_ANSWER_BYTES).read_until(b'\n', &mut line);
        let _ = answered.send(line);
    }
}

struct Process {
    child: Child,
    /// Dropping this closes the standard input of the process. It is `None` once the process has failed.
    questions: Option<Sender<String>>,
    answers: Receiver<Vec<u8>>,
    limit: Duration,
    _deferral: interrupt::Deferral,
}

impl Conversation for Process {
    fn ask(&mut self, question: String) -> Result<String, String> {
        let questions = self.questions.take().ok_or("it has failed already")?;
        let _ = questions.send(question);
        let line = self.receive()?;
        if line.is_empty() {
            let ending =
                self.wait(TIME_TO_EXIT).map_or("closed its output".into(), |status| format!("ended ({status})"));
            return Err(format!("it {ending} without answering"));
        }
        if line.len() as u64 == MAX_ANSWER_BYTES {
            return Err(format!("its answer is longer than {} MiB", MAX_ANSWER_BYTES >> 20));
        }
        self.questions = Some(questions);
        Ok(String::from_utf8_lossy(&mipskit_diagnostics::decode_text(&line)).into_owned())
    }
}

impl Process {
    fn receive(&self) -> Result<Vec<u8>, String> {
        let start = Instant::now();
        loop {
            match self.answers.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) if interrupt::is_pending() => return Err("it was interrupted".into()),
                Err(RecvTimeoutError::Timeout) if start.elapsed() < self.limit => {}
                Err(RecvTimeoutError::Timeout) => {
                    return Err(format!(
                        "it did not answer in time; it must end each answer with a line break and flush it within {} \
                         seconds, or `--exec-timeout` must allow more",
                        self.limit.as_secs_f64()
                    ));
                }
                line => return Ok(line.unwrap_or_default()),
            }
        }
    }

    fn wait(&mut self, limit: Duration) -> Option<std::process::ExitStatus> {
        let start = Instant::now();
        while start.elapsed() < limit && !interrupt::is_pending() {
            match self.child.try_wait().ok()? {
                Some(status) => return Some(status),
                None => thread::sleep(POLL_INTERVAL),
            }
        }
        None
    }
}

impl Drop for Process {
    /// A process that has behaved sees the end of its input, and has time to save what it has learnt.
    fn drop(&mut self) {
        if self.questions.take().is_some() {
            self.wait(self.limit);
        }
        // Each of these steps fails harmlessly if there is nothing left to end.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
