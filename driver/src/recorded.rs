//! Records the input that a program reads, so that a second run can be given the same bytes.

use std::io::{self, Read};

pub struct Recorded<R> {
    input: R,
    /// What has been read so far.
    pub bytes: Vec<u8>,
}

impl<R> Recorded<R> {
    pub fn new(input: R) -> Self {
        Self { input, bytes: Vec::new() }
    }
}

impl<R: Read> Read for Recorded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.bytes.extend(&buffer[..length]);
        Ok(length)
    }
}
