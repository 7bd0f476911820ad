//! Internal to mipskit: the assembler, the linker and ELF files. Use the `mipskit` crate; this one may change in any
//! release.
//!
//! [`assemble`] turns text in the dialect of SPIM, MARS or GNU as into an [`Object`], and [`link`] joins objects into
//! an [`Image`] that is ready to run. Either can be written as an ELF file, and [`Binary`] reads such files.
//!
//! ```
//! use mipskit_assembler::{LinkOptions, Options, assemble, link};
//! use mipskit_diagnostics::Disk;
//!
//! let text = b"main: li $v0, 10\n      syscall\n";
//! let object = assemble("exit.s", text, &Options::default(), &Disk).object.unwrap();
//! let image = link(&[object], None, &LinkOptions::default(), &Disk).unwrap();
//! let main = image.symbol("main").unwrap().address;
//! assert_eq!(image.word_at(main + 4), Some(0x0000_000c));
//! assert_eq!(image.location(main + 4).unwrap().to_string(), "exit.s:2");
//! ```

mod assemble;
pub mod behaviour;
mod elf;
mod image;
mod library;
mod link;
mod listing;
mod notes;
mod object;
mod options;
mod padding;
mod relocation;
mod submission;
mod suggest;

pub use assemble::{
    Assembled, Guess, MARS_WARNS_TOO, ReferenceEntry, ReferenceKind, WrittenInstruction, assemble, guess_dialect,
    is_mnemonic, reference,
};
pub use behaviour::Behaviour;
pub use elf::Binary;
pub use image::{CodeRange, Image, Location, ProgramHeaders, Segment, Symbol, SymbolKind};
pub use library::Library;
pub use link::{UNDEFINED_LABEL_TRAP, link, select, trap_undefined};
pub use notes::{HeapEntry, LineRow, Mark, MarkKind, Position};
pub use object::Object;
pub use options::{DelaySlots, Dialect, Entry, LinkOptions, Marks, MemoryMap, Options};
pub use submission::{Joined, SUBMITTED_MAIN, Submission, join_submission};
