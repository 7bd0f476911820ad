//! Internal to mipskit: the C library and MinCaml's, compiled. Use the `mipskit` crate; this one may change in any
//! release.
//!
//! ```
//! use mipskit_compiler::options::Target;
//!
//! assert!(mipskit_runtime::header("stdio.h").is_some());
//! assert!(mipskit_runtime::library(Target::Linux).defines("printf"));
//! ```

mod standalone;

use mipskit_assembler::Library;
use mipskit_compiler::options::Target;

/// The name and the text of each header, in order of name.
const HEADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// Returns the text of the header that `#include <name>` asks for.
pub fn header(name: &str) -> Option<&'static [u8]> {
    HEADERS.binary_search_by_key(&name, |(known, _)| known).ok().map(|index| HEADERS[index].1)
}

pub fn library(target: Target) -> Library<'static> {
    Library::open(match target {
        Target::Linux => include_bytes!(concat!(env!("OUT_DIR"), "/linux.library")),
        Target::Spim => include_bytes!(concat!(env!("OUT_DIR"), "/spim.library")),
    })
}

/// Joins the compiler's `text` for [`Target::Spim`] and the parts of the library that it reaches into one file that
/// SPIM and MARS run. The program must link.
pub fn standalone(text: &str) -> String {
    standalone::link(text, include_str!(concat!(env!("OUT_DIR"), "/spim.s")).split('\x0c'))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the names that stand straight before a parenthesis, outside comments and directives.
    fn functions_in(header: &str) -> Vec<String> {
        let code: String =
            header.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code)).collect();
        let code = code.replace("\\\n", "");
        let lines = code.lines().filter(|line| !line.starts_with('#'));
        let calls = lines.flat_map(|line| line.split_inclusive('(').filter_map(|piece| piece.strip_suffix('(')));
        let names = calls.filter_map(|start| start.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next());
        names
            .filter(|name| name.starts_with(|c: char| c.is_ascii_lowercase()) && !["int", "void"].contains(name))
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn every_declared_function_is_defined_for_both_targets() {
        let texts = HEADERS.iter().map(|(_, text)| str::from_utf8(text).unwrap());
        let declared: Vec<String> = texts.flat_map(functions_in).collect();
        assert!(declared.len() > 400);
        for library in [Target::Linux, Target::Spim].map(library) {
            let is_defined =
                |name: &str| library.defines(name) || library.defines(&format!("{name}.returns_in_memory"));
            let missing: Vec<_> = declared.iter().filter(|name| !is_defined(name)).collect();
            assert!(missing.is_empty(), "{missing:?}");
        }
    }

    #[test]
    fn standalone_text_has_only_what_is_reached_under_names_that_spim_takes() {
        let text = standalone(
            "\t.section .text.main\n\t.globl main\nmain:\n\tjal b\n\tj abs\n\
             \t.section .text.b\n\t.ent b\nb:\n\tb b\n\
             \t.section .text.unused\nunused:\n\tj printf\n",
        );
        assert!(text.starts_with("\t.text\n\t.globl\tmain\nmain:\n"));
        for wanted in ["_main:\n\tjal _b\n\tj _abs\n", "_b:\n\tb _b\n", "\n_abs:\n", "\n_exit:\n"] {
            assert!(text.contains(wanted), "{wanted}");
        }
        for unwanted in ["unused", "printf", ".ent", ".section"] {
            assert!(!text.contains(unwanted), "{unwanted}");
        }
    }
}
