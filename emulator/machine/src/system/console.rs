//! The program's standard streams. Every system call and the memory-mapped console share one input position and one
//! output buffer, so programs may mix them.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use mipskit_diagnostics::Diagnostic;

const BUFFER_BYTES: usize = 1 << 15;

/// Where a run's streams lead.
pub struct Host<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    /// The program's own standard error.
    pub errors: &'a mut dyn Write,
    /// Takes each warning, violation, fault or limit when it happens, after the output that came before it.
    pub diagnose: &'a mut dyn FnMut(Diagnostic),
}

/// Why output was not written.
#[derive(Debug)]
pub enum OutputError {
    Limit,
    Host(io::Error),
}

/// The host's input. For a debugger that goes back in time, it can give the same answers to the same reads again.
struct Tape<'a> {
    host: &'a mut dyn Read,
    answers: Option<Vec<Vec<u8>>>,
    reads: usize,
}

impl Read for Tape<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(answers) = &mut self.answers else { return self.host.read(buffer) };
        if self.reads == answers.len() {
            let length = self.host.read(buffer)?;
            answers.push(buffer[..length].to_vec());
        }
        self.reads += 1;
        answers[self.reads - 1].as_slice().read(buffer)
    }
}

pub struct Console<'a> {
    input: BufReader<Tape<'a>>,
    /// The host's last read ended a line and left room: a person, or a program in dialogue, may now await an answer.
    input_paused: bool,
    output: &'a mut dyn Write,
    errors: &'a mut dyn Write,
    diagnose: &'a mut dyn FnMut(Diagnostic),
    pending: Vec<u8>,
    /// A failure of a flush that had nobody to tell. The next write or flush returns it.
    failure: Option<io::Error>,
    /// How many more bytes the program may write, to its streams and files together.
    allowance: u64,
    /// Output and messages go nowhere.
    pub is_muted: bool,
}

impl<'a> Console<'a> {
    pub fn new(host: Host<'a>, max_output: Option<u64>) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, Tape { host: host.input, answers: None, reads: 0 }),
            input_paused: false,
            output: host.output,
            errors: host.errors,
            diagnose: host.diagnose,
            pending: Vec::new(),
            failure: None,
            allowance: max_output.unwrap_or(u64::MAX),
            is_muted: false,
        }
    }

    /// Keeps the input, for [`Self::rewind`].
    pub fn record(&mut self) {
        self.input.get_mut().answers.get_or_insert_default();
    }

    /// Makes ready for the same program to run again.
    pub fn rewind(&mut self, max_output: Option<u64>) {
        self.input.consume(self.input.buffer().len());
        (self.input.get_mut().reads, self.input_paused) = (0, false);
        self.allowance = max_output.unwrap_or(u64::MAX);
    }

    pub fn diagnose(&mut self, diagnostic: Diagnostic) {
        self.flush_quietly();
        if !self.is_muted {
            (self.diagnose)(diagnostic);
        }
    }

    /// Hands `write` as much of `bytes` as the limit on output allows.
    pub fn limited<T>(&mut self, bytes: &[u8], write: impl FnOnce(&mut Self, &[u8]) -> T) -> Result<T, OutputError> {
        let allowed = (bytes.len() as u64).min(self.allowance);
        self.allowance -= allowed;
        let result = write(self, &bytes[..allowed as usize]);
        if allowed < bytes.len() as u64 { Err(OutputError::Limit) } else { Ok(result) }
    }

    pub fn print(&mut self, bytes: &[u8]) -> Result<(), OutputError> {
        self.limited(bytes, |console, bytes| console.pending.extend_from_slice(bytes))?;
        if self.pending.len() >= BUFFER_BYTES || self.failure.is_some() { self.flush() } else { Ok(()) }
    }

    pub fn print_error(&mut self, bytes: &[u8]) -> Result<(), OutputError> {
        self.flush()?;
        let write =
            |console: &mut Self, bytes: &[u8]| if console.is_muted { Ok(()) } else { console.errors.write_all(bytes) };
        self.limited(bytes, write)?.map_err(OutputError::Host)
    }

    pub fn flush(&mut self) -> Result<(), OutputError> {
        self.flush_quietly();
        self.failure.take().map_or(Ok(()), |error| Err(OutputError::Host(error)))
    }

    fn flush_quietly(&mut self) {
        if !self.pending.is_empty() && !self.is_muted {
            self.failure = self.output.write_all(&self.pending).and_then(|()| self.output.flush()).err();
        }
        self.pending.clear();
    }

    /// The input that has arrived, waiting for some if there is none. Empty at the end, and if input cannot be read.
    fn arrived(&mut self) -> &[u8] {
        if self.input.buffer().is_empty() {
            // The prompt must be on the screen before we wait for its answer.
            self.flush_quietly();
            while self.input.fill_buf().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {}
            let fresh = self.input.buffer();
            self.input_paused = fresh.len() < BUFFER_BYTES && fresh.ends_with(b"\n");
        }
        self.input.buffer()
    }

    pub fn peek_byte(&mut self) -> Option<u8> {
        self.arrived().first().copied()
    }

    pub fn read_byte(&mut self) -> Option<u8> {
        self.peek_byte().inspect(|_| self.input.consume(1))
    }

    /// Up to `most` bytes, ending after the first newline. Empty at the end of input.
    pub fn read_line(&mut self, most: usize) -> Vec<u8> {
        let mut line = Vec::new();
        while line.len() < most && !line.ends_with(b"\n") {
            let Some(byte) = self.read_byte() else { break };
            line.push(byte);
        }
        line
    }

    /// Takes a whole line, and gives up to `most` bytes of it without its ending; `None` at the end of input.
    pub fn take_line(&mut self, most: usize) -> Option<Vec<u8>> {
        self.peek_byte()?;
        let mut line = self.read_line(most.saturating_add(2));
        if line.pop_if(|last| *last == b'\n').is_some() {
            line.pop_if(|last| *last == b'\r');
        } else {
            while self.read_byte().is_some_and(|byte| byte != b'\n') {}
        }
        line.truncate(most);
        Some(line)
    }

    /// Fills `buffer` unless the input ends or pauses, so that counts do not depend on how a pipe cuts it up.
    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        let mut filled = 0;
        while filled < buffer.len() {
            let arrived = self.arrived();
            let count = arrived.len().min(buffer.len() - filled);
            buffer[filled..filled + count].copy_from_slice(&arrived[..count]);
            self.input.consume(count);
            filled += count;
            if count == 0 || self.input_paused {
                break;
            }
        }
        filled
    }
}
