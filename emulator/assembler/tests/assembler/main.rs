//! Tests what cannot be seen by running a program. The tests that do run programs are in `conformance/cases/asm`.

mod dialects;
mod elf;
mod encoding;
mod linking;
mod messages;
mod reference;
mod robustness;
mod written;

use std::io;
use std::path::Path;

use mipskit_assembler::{Dialect, Image, LinkOptions, Object, Options, assemble, link};
use mipskit_diagnostics::{Diagnostic, Files};

/// Files in memory, each a name with its text.
struct Texts<'a>(&'a [(&'a str, &'a str)]);

impl Files for Texts<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }
}

const NO_FILES: Texts = Texts(&[]);

fn object(dialect: Dialect, text: &str) -> Object {
    let assembled =
        assemble("a.s", text.as_bytes(), &Options { dialect: Some(dialect), ..Options::default() }, &NO_FILES);
    assembled.object.unwrap_or_else(|| panic!("{}", assembled.diagnostics[0]))
}

fn linked(objects: &[Object]) -> Result<Image, Vec<Diagnostic>> {
    link(objects, None, &LinkOptions::default(), &NO_FILES)
}

fn image(dialect: Dialect, text: &str) -> Image {
    linked(&[object(dialect, text)]).unwrap()
}

fn address(image: &Image, name: &str) -> u32 {
    image.symbol(name).unwrap_or_else(|| panic!("no `{name}`")).address
}

/// Returns the word at the symbol `name`.
fn word(image: &Image, name: &str) -> u32 {
    image.word_at(address(image, name)).unwrap()
}
