//! The flags of GNU ld, which come through `-Wl,` and `-Xlinker`.

use super::{Input, Invocation};
use crate::Error;
use crate::gcc_flags::{lists, refusal};

/// These flags are dropped. They concern shared libraries, the form of the file or messages, or ask for what our linker
/// always does.
const HARMLESS: &str = "E export-dynamic as-needed no-as-needed Bstatic Bdynamic Bsymbolic* static gc-sections \
    no-gc-sections start-group end-group ( ) s S x X O* strip-all strip-debug build-id* hash-style=* rpath=* \
    rpath-link=* no-undefined allow-shlib-undefined warn-* fatal-warnings sort-common sort-section=* relax \
    no-relax eh-frame-hdr enable-new-dtags disable-new-dtags exclude-libs=* push-state pop-state z* EL v \
    version-script=* dynamic-list=*";

/// The value of each of these is the next word.
const TAKE_A_VALUE: &str = "rpath rpath-link R z exclude-libs u undefined soname version-script dynamic-list";

impl Invocation {
    pub(super) fn linker_word(&mut self, word: &str) -> Result<(), Error> {
        // GNU ld takes its long flags after one dash or two.
        let name = word.trim_start_matches('-');
        match self.open_linker_flag.take() {
            Some(flag) if matches!(flag.trim_start_matches('-'), "u" | "undefined") => self.kept.push(word.into()),
            Some(flag) => self.has_soname |= flag.ends_with("soname"),
            None if name == word => self.add(Input::File(word.into(), None)),
            None if lists(TAKE_A_VALUE, name) => self.open_linker_flag = Some(word.into()),
            None if lists("whole-archive no-whole-archive", name) => self.is_in_whole_archive = name == "whole-archive",
            None if let Some(symbol) = name.strip_prefix("undefined=") => self.kept.push(symbol.into()),
            None if let Some(library) = word.strip_prefix("-l") => self.add(Input::Library(library.into())),
            None if word.starts_with("-L") => self.flags.push(word.into()),
            None if name.starts_with("soname=") => self.has_soname = true,
            None if lists(HARMLESS, name) => {}
            None => return Err(refusal(&format!("-Wl,{word}"))),
        }
        Ok(())
    }
}
