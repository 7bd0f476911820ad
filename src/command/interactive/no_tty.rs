//! Only the terminals of Unix can be switched to single keys. Elsewhere, standard input is read like a pipe.

#[derive(Clone, Copy)]
pub enum Mode {
    Lines,
    Keys,
    Polled,
}

pub enum Tty {}

impl Tty {
    pub fn open() -> Option<Self> {
        None
    }

    pub fn set_mode(&mut self, _: Mode) {}

    pub fn typed_keys(&self) -> Vec<u8> {
        match *self {}
    }
}

pub fn size() -> Option<(u32, u32)> {
    None
}
