//! The program's standard streams. Every system call and the memory-mapped console share one input position and one
//! queue of output, so programs may mix them.
//!
//! Nothing here waits. A read that finds too little input fails with what it [`Wanted`]; the session then undoes the
//! call's reads, and makes the whole call again once more input has been pushed.

use mipskit_diagnostics::Diagnostic;

use super::input::{Cursor, Input};
use crate::host::{Output, Wanted};

/// Standard output is handed over when this much of it has gathered.
const BUFFER_BYTES: usize = 1 << 15;

/// The program has written more than the limit on output allows.
#[derive(Debug)]
pub struct OutputLimit;

#[derive(Clone)]
pub struct Console {
    pub input: Input,
    /// A person is at the keyboard, so a poll does not wait for input.
    pub is_live: bool,
    /// The program has polled a live keyboard.
    pub has_polled: bool,
    pub queue: Vec<Output>,
    /// How many bytes the program has written to both of its streams.
    pub printed_bytes: u64,
    /// The number of bytes that the program may still write, to its streams and files together.
    allowance: u64,
    call: Call,
    /// The number of bytes that the call printed in earlier attempts. They are skipped, so that a prompt does not
    /// appear twice.
    printed_before: usize,
}

/// The system call or device access that is under way.
#[derive(Clone, Copy, Default)]
struct Call {
    /// The number of instructions that have run.
    now: u64,
    first_cursor: Cursor,
    printed: usize,
}

impl Console {
    pub fn new(max_output: Option<u64>) -> Self {
        Self {
            input: Input::default(),
            is_live: false,
            has_polled: false,
            queue: Vec::new(),
            printed_bytes: 0,
            allowance: max_output.unwrap_or(u64::MAX),
            call: Call::default(),
            printed_before: 0,
        }
    }

    /// Begins a system call or a device access, when `now` instructions have run.
    pub fn begin(&mut self, now: u64) {
        self.input.skip_rest_of_line();
        self.call = Call { now, first_cursor: self.input.cursor, printed: 0 };
    }

    /// Takes back what the call has read, because it will be made again.
    pub fn undo(&mut self) {
        (self.input.cursor, self.printed_before) = (self.call.first_cursor, self.call.printed);
    }

    /// Returns whether the queue holds something that should be shown now.
    pub fn is_due(&self) -> bool {
        match &self.queue[..] {
            [] => false,
            [Output::Stdout(bytes)] => bytes.len() >= BUFFER_BYTES,
            _ => true,
        }
    }

    pub fn diagnose(&mut self, diagnostic: Diagnostic) {
        self.queue.push(Output::Message(diagnostic));
    }

    /// Hands `write` as much of `bytes` as the limit on output allows.
    pub fn limited<T>(&mut self, bytes: &[u8], write: impl FnOnce(&mut Self, &[u8]) -> T) -> Result<T, OutputLimit> {
        let allowed = (bytes.len() as u64).min(self.allowance);
        self.allowance -= allowed;
        let result = write(self, &bytes[..allowed as usize]);
        if allowed < bytes.len() as u64 { Err(OutputLimit) } else { Ok(result) }
    }

    pub fn print(&mut self, bytes: &[u8]) -> Result<(), OutputLimit> {
        let repeated = self.printed_before.min(bytes.len());
        self.printed_before -= repeated;
        self.call.printed += bytes.len();
        self.limited(&bytes[repeated..], |console, bytes| {
            console.printed_bytes += bytes.len() as u64;
            match console.queue.last_mut() {
                _ if bytes.is_empty() => {}
                Some(Output::Stdout(pending)) => pending.extend_from_slice(bytes),
                _ => console.queue.push(Output::Stdout(bytes.to_vec())),
            }
        })
    }

    pub fn print_error(&mut self, bytes: &[u8]) -> Result<(), OutputLimit> {
        self.limited(bytes, |console, bytes| {
            console.printed_bytes += bytes.len() as u64;
            console.queue.push(Output::Stderr(bytes.to_vec()));
        })
    }

    /// Returns the next byte for the keyboard's registers, and leaves it unread. Input from a file or a pipe is waited
    /// for, so `None` means its end. From a live keyboard, `None` means that no key has been typed yet.
    pub fn poll_byte(&mut self) -> Result<Option<u8>, Wanted> {
        self.has_polled |= self.is_live;
        if self.is_live { Ok(self.input.poll(self.call.now)) } else { self.input.peek(Wanted::Key) }
    }

    pub fn read_byte(&mut self) -> Result<Option<u8>, Wanted> {
        self.input.read_byte(Wanted::Key)
    }

    /// Reads up to `max_bytes`, and stops after the first newline. The result is empty at the end of input.
    pub fn read_line(&mut self, max_bytes: usize) -> Result<Vec<u8>, Wanted> {
        self.input.read_line(max_bytes)
    }

    /// Consumes a whole line, and returns up to `max_bytes` of it without its ending, or `None` at the end of input.
    pub fn take_line(&mut self, max_bytes: usize) -> Result<Option<Vec<u8>>, Wanted> {
        self.input.take_line(max_bytes)
    }
}
