//! The library, while it is empty.

use mipskit_assembler::Library;
use mipskit_compiler::options::Target;

pub fn library(_: Target) -> Library<'static> {
    Library::open(Library::pack(&[]).expect("nothing packs").leak())
}

pub fn standalone(text: &str) -> String {
    text.to_owned()
}
