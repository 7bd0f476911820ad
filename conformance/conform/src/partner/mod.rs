//! The *partner* is our side of a case's calls, written as assembly that is linked with the compiler's.
//!
//! The partner keeps to the convention, and is as hostile as that allows. It fills every register and stack word that
//! it may change with garbage, aligns nothing better than it has to, and checks everything that it is promised. A
//! compiler that is wrong in the same way on both sides of a call agrees with itself, but cannot agree with the
//! partner.
//!
//! A failed check is a trap, which leaves the machine as it was for `explain` to look at. The partner works in `$k0`,
//! `$k1` and `$at`, the only registers that no convention can use for anything else.

mod callee;
mod caller;
mod text;

use mipskit_isa::Resource;

use self::text::Text;
use crate::abi::Abi;
use crate::program::{Call, Program};

/// The function that makes all of a case's calls, and returns 0.
pub const ENTRY: &str = "suite_run";

/// The purpose of a stretch of the partner's lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Site {
    /// The lines make the call of the check with this index.
    Call(usize),
    /// The lines compare the result, and what the arguments point to.
    Answer,
    /// The lines compare the address that is returned with a structure.
    ResultAddress,
    /// The lines compare the guard bytes around an object.
    Guard,
    /// The lines compare a word of the stack above the arguments.
    CallersStack,
    /// The lines check that the callback with this index has been made often enough.
    Callback(usize),
    StackPointer,
    Saved(Resource),
    RoundingMode,
    /// The lines check `$sp` on entry to a partner function.
    Alignment,
    ControlLink,
    /// The lines look for an expected call with the arguments that this function was given.
    Arguments(String),
    /// The lines store a structure result at the address that was passed for it.
    StoreResult,
    Other,
}

pub struct Partner {
    pub text: String,
    /// Each site with its first line, sorted by line.
    sites: Vec<(u32, Site)>,
}

impl Partner {
    pub fn new(heading: &str, program: &Program, abi: &Abi) -> Self {
        let checks = &program.checks;
        let mut callbacks: Vec<&Call> = Vec::new();
        for (callback, _) in checks.iter().flat_map(|check| &check.callbacks) {
            if !callbacks.contains(&callback) {
                callbacks.push(callback);
            }
        }
        let mut writer = Writer { abi, callbacks, code: Text::default(), data: String::new() };
        writer.code.comment(heading);
        writer.code.comment("This is the other side of the case's calls. It traps where the compiled code is wrong.");
        writer.code.line(".text");
        writer.caller(checks);
        writer.callees(&program.outside_functions());
        let Writer { code, data, .. } = writer;
        Self { text: code.text + "\n\t.data\n\t.align 3\n" + &data, sites: code.sites }
    }

    pub fn site(&self, line: u32) -> &Site {
        self.sites_up_to(line).last().map_or(&Site::Other, |(_, site)| site)
    }

    /// Returns the index of the check that was last begun at or before `line`.
    pub fn check_before(&self, line: u32) -> Option<usize> {
        let mut sites = self.sites_up_to(line).iter().rev();
        sites.find_map(|(_, site)| if let Site::Call(index) = site { Some(*index) } else { None })
    }

    fn sites_up_to(&self, line: u32) -> &[(u32, Site)] {
        &self.sites[..self.sites.partition_point(|(first, _)| *first <= line)]
    }
}

struct Writer<'a> {
    abi: &'a Abi,
    /// Every call that the partner's functions expect. The word `suite_due_N` counts how often the Nth is still to
    /// come.
    callbacks: Vec<&'a Call>,
    code: Text,
    data: String,
}

impl Writer<'_> {
    fn reserve_word(&mut self, label: &str) {
        self.data += &format!("\t.align 2\n{label}:\t.word 0\n");
    }
}
