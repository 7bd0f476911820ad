//! The host for a run that a person watches or may interrupt (`docs/devices.md`).
//!
//! While the terminal is out of its usual mode, or a picture is still to be saved, Ctrl-C is deferred. The host notices
//! it within a moment, tidies up, and then lets it end the process.

mod canvas;
#[cfg_attr(not(unix), path = "no_tty.rs")]
mod tty;

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use mipskit_diagnostics::Diagnostic;
use mipskit_driver::interrupt::{self, Deferral};
use mipskit_machine::host::FileSystem;
use mipskit_machine::{Config, Event, Host, INPUT_CHUNK_BYTES, Picture, Session, Wanted};

use self::canvas::Canvas;
use self::tty::{Mode, Tty};

/// A wait looks for Ctrl-C this often.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const END_OF_TRANSMISSION: u8 = 4;

pub struct Interactive<'a> {
    /// The host that takes the output and the messages.
    streams: &'a mut dyn Host,
    /// Input that was read before the run began.
    read_ahead: Vec<u8>,
    /// The terminal, if keys come from a person.
    tty: Option<Tty>,
    /// The program polls the keyboard's registers.
    is_polling: bool,
    canvas: Option<Canvas>,
    save_screen: Option<(SaveScreen<'a>, Deferral)>,
}

type SaveScreen<'a> = &'a dyn Fn(&Picture);

impl<'a> Interactive<'a> {
    /// `save_screen` is called if Ctrl-C ends the run. Without it, the display is drawn on the terminal.
    pub fn new(
        streams: &'a mut dyn Host,
        read_ahead: Vec<u8>,
        config: &Config,
        save_screen: Option<&'a dyn Fn(&Picture)>,
    ) -> Self {
        let display = config.display.filter(|_| save_screen.is_none());
        Self {
            streams,
            read_ahead,
            tty: config.keys.is_none().then(Tty::open).flatten(),
            is_polling: false,
            canvas: io::stderr().is_terminal().then(|| Canvas::new(display)),
            save_screen: save_screen.map(|save| (save, interrupt::defer())),
        }
    }

    fn set_mode(&mut self, mode: Mode) {
        self.tty.iter_mut().for_each(|tty| tty.set_mode(mode));
    }

    /// Erases the picture, which lies below the cursor, where text is about to go.
    fn erase_picture(&mut self) {
        self.canvas.iter_mut().for_each(Canvas::erase);
    }
}

impl Host for Interactive<'_> {
    fn read(&mut self, wanted: Wanted) -> Vec<u8> {
        if !self.read_ahead.is_empty() {
            return std::mem::take(&mut self.read_ahead);
        }
        let is_key = wanted == Wanted::Key && self.tty.is_some();
        self.set_mode(if is_key { Mode::Keys } else { Mode::Lines });
        let is_deferring = is_key || self.save_screen.is_some();
        let bytes = if is_deferring { read_until_interrupted() } else { read_chunk() };
        if !self.is_polling && !interrupt::is_pending() {
            self.set_mode(Mode::Lines);
        }
        if is_key && bytes == [END_OF_TRANSMISSION] { Vec::new() } else { bytes }
    }

    fn write_stdout(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.erase_picture();
        self.streams.write_stdout(bytes)
    }

    fn write_stderr(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.erase_picture();
        self.streams.write_stderr(bytes)
    }

    fn diagnose(&mut self, diagnostic: Diagnostic) {
        self.erase_picture();
        self.streams.diagnose(diagnostic);
    }

    fn file_system(&self, allowed_folders: &[PathBuf]) -> Result<Box<dyn FileSystem>, String> {
        self.streams.file_system(allowed_folders)
    }

    fn is_live(&self) -> bool {
        self.tty.is_some()
    }

    fn typed_keys(&mut self) -> Vec<u8> {
        self.is_polling = true;
        self.set_mode(Mode::Polled);
        self.tty.as_ref().map(Tty::typed_keys).unwrap_or_default()
    }

    fn wait(&mut self, time: Duration) {
        let start = Instant::now();
        while let Some(left) = time.checked_sub(start.elapsed()).filter(|_| !interrupt::is_pending()) {
            thread::sleep(left.min(POLL_INTERVAL));
        }
    }

    fn suspend(&mut self) {
        self.erase_picture();
        self.set_mode(Mode::Lines);
    }

    fn watch(&mut self, session: &Session, event: Event) {
        let is_interrupted = interrupt::is_pending();
        if let Some(canvas) = &mut self.canvas {
            canvas.update(session, if is_interrupted || session.has_ended() { Event::Ended } else { event });
        }
        if is_interrupted {
            if let (Some((save, _)), Some(picture)) = (&self.save_screen, session.screen()) {
                save(&picture);
            }
            // Dropping the last deferral lets the signal end the process.
            (self.tty, self.save_screen) = (None, None);
        }
    }
}

/// Reads some of standard input. An error counts as the end of input.
fn read_chunk() -> Vec<u8> {
    let mut chunk = vec![0; INPUT_CHUNK_BYTES];
    let length = io::stdin().read(&mut chunk).unwrap_or(0);
    chunk.truncate(length);
    chunk
}

/// Reads some of standard input, unless Ctrl-C comes first. A deferred signal does not end a read, so another thread
/// does the reading.
fn read_until_interrupted() -> Vec<u8> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(read_chunk()));
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) if !interrupt::is_pending() => {}
            result => return result.unwrap_or_default(),
        }
    }
}
