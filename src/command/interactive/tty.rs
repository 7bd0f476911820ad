//! Switches the terminal on standard input between whole lines and single keys.

use std::io;

use mipskit_driver::interrupt::{self, Deferral};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

/// The value of a special key that is turned off.
const NO_KEY: u8 = if cfg!(target_os = "linux") { 0 } else { 0xff };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The terminal is as we found it.
    Lines,
    /// A read waits for one key, which is shown.
    Keys,
    /// A read never waits, and keys are not shown.
    Polled,
}

/// The terminal. Dropping this restores its original mode.
pub struct Tty {
    original: Termios,
    mode: Mode,
    deferral: Option<Deferral>,
}

impl Tty {
    pub fn open() -> Option<Self> {
        Some(Self { original: termios::tcgetattr(io::stdin()).ok()?, mode: Mode::Lines, deferral: None })
    }

    pub fn set_mode(&mut self, mode: Mode) {
        if std::mem::replace(&mut self.mode, mode) == mode {
            return;
        }
        let mut settings = self.original.clone();
        if mode != Mode::Lines {
            self.deferral.get_or_insert_with(interrupt::defer);
            settings.local_modes.remove(LocalModes::ICANON);
            settings.local_modes.set(LocalModes::ECHO, mode == Mode::Keys);
            settings.special_codes[SpecialCodeIndex::VMIN] = (mode == Mode::Keys).into();
            settings.special_codes[SpecialCodeIndex::VTIME] = 0;
            // Ctrl-Z and Ctrl-\ would leave the terminal in this mode.
            settings.special_codes[SpecialCodeIndex::VSUSP] = NO_KEY;
            settings.special_codes[SpecialCodeIndex::VQUIT] = NO_KEY;
        }
        // This fails only if the terminal has gone.
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &settings);
        self.deferral.take_if(|_| mode == Mode::Lines);
    }

    /// Returns the keys that are waiting. The terminal must be in [`Mode::Polled`].
    pub fn typed_keys(&self) -> Vec<u8> {
        let mut keys = [0; 256];
        let length = rustix::io::read(io::stdin(), &mut keys[..]).unwrap_or(0);
        keys[..length].to_vec()
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        // Keys that the game has not read must not reach the shell.
        if self.mode == Mode::Polled {
            self.typed_keys();
        }
        self.set_mode(Mode::Lines);
    }
}

/// Returns the columns and rows of the terminal on standard error.
pub fn size() -> Option<(u32, u32)> {
    let size = termios::tcgetwinsize(io::stderr()).ok().filter(|size| size.ws_col > 0)?;
    Some((size.ws_col.into(), size.ws_row.into()))
}
