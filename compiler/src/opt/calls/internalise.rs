//! Internalising: in a whole program, what one file defines for another becomes `static`. The other passes then see
//! every call of such a function and every access to such a variable.
//!
//! ```text
//! a.c:  int twice(int x) { … }          static int twice(int x) { … }
//! b.c:  int main() { twice(4); }   =>   int main() { twice(4); }
//! ```
//!
//! A program of one file is left as its author wrote it, since nothing there had to be exported.

use crate::options::{Options, Sight};
use crate::program::{Globals, Linkage};

pub fn run(globals: &mut Globals, options: &Options) {
    let Some(library_defines) = options.library_defines else { return };
    let has_assembly =
        !globals.assembly.is_empty() || globals.symbols.iter().any(|(_, symbol)| symbol.assembly.is_some());
    let has_main = globals.symbols.find("main").is_some_and(|main| globals.symbols[main].defined.is_some());
    // A debugger may call any function, and a chosen convention is to be seen at work.
    if options.sight != Sight::Whole || !has_main || has_assembly || options.debug || options.convention.is_some() {
        return;
    }
    for symbol in globals.symbols.iter_mut() {
        let name = symbol.name();
        let is_wanted_by_library = || name == "main" || name.starts_with('_') || library_defines(name);
        let is_plain = symbol.linkage == Linkage::External && symbol.section.is_none() && !symbol.is_kept;
        if is_plain && symbol.defined.is_some() && !is_wanted_by_library() {
            symbol.linkage = Linkage::Internal;
        }
    }
}
