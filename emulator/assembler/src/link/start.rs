//! Chooses where a program starts: at its own `__start`, at the library's, or as SPIM and MARS would start it.

use std::borrow::Cow;

use super::{Linker, Origin, SectionId, Target};
use crate::behaviour;
use crate::object::{Binding, SectionKind};
use crate::{DelaySlots, Dialect, Entry, Options, assemble};

/// SPIM puts this stub before a program, which therefore begins at 0x00400024. It calls `main(argc, argv, envp)`, and
/// exits.
const STUB: &str = "
__start: lw    $a0, 0($sp)
         addiu $a1, $sp, 4
         addiu $a2, $a1, 4
         sll   $v0, $a0, 2
         addu  $a2, $a2, $v0
         jal   main
         nop
         li    $v0, 10
         syscall
";

#[derive(Clone, Copy, Default)]
pub struct Start {
    pub entry: Option<Target>,
    /// The place that the stub calls, if there is a stub.
    pub own_entry: Option<Target>,
}

impl Linker<'_> {
    pub(super) fn choose_start(&mut self) -> Start {
        let (own_start, main) = (self.find_own("__start"), self.find_own("main"));
        let main_is_global = self.globals.get("main").is_some_and(|(_, symbol)| symbol.binding != Binding::Local);
        use behaviour::Start::{FirstInstruction, Library};
        let mut own_entry = None;
        let entry = match (self.options.entry, self.dialect.behaviour().start) {
            (Entry::Unneeded, _) => return Start::default(),
            (Entry::GlobalMain, FirstInstruction) if main_is_global => main,
            (Entry::Usual | Entry::GlobalMain, FirstInstruction) => self.first_instruction(),
            _ if own_start.is_some() => own_start,
            (Entry::Library, _) | (_, Library) if main.is_none() => self.find_own("_start"),
            (Entry::Library, _) | (_, Library) => self.library_start(),
            _ => {
                own_entry = main.or_else(|| self.first_instruction());
                own_entry.map(|main| self.stub(main))
            }
        };
        match entry {
            Some(entry) => self.keep_target(entry),
            // MARS assembles a file of macros or data, and runs nothing.
            None if self.dialect.behaviour().start == FirstInstruction && self.options.entry != Entry::Library => {}
            None => self.report_no_start(main.is_some()),
        }
        Start { entry, own_entry }
    }

    fn first_instruction(&self) -> Option<Target> {
        self.objects.iter().enumerate().find_map(|(unit, object)| {
            let section = object.sections.iter().position(|it| it.kind == SectionKind::Text && it.size > 0)?;
            Some(Target::Inside(SectionId { unit, section }, 0))
        })
    }

    fn library_start(&mut self) -> Option<Target> {
        for &root in &self.library.roots {
            let section = self.member(root);
            self.keep(section);
        }
        self.find_in_library("__start")
    }

    fn stub(&mut self, main: Target) -> Target {
        let delay_slots = if self.has_delay_slots() { DelaySlots::Filled } else { DelaySlots::None };
        let options = Options { dialect: Some(Dialect::Spim), delay_slots, ..Options::default() };
        let mut stub = assemble("start-up", STUB.as_bytes(), &options, self.files).object.expect("the stub assembles");
        (stub.sections[0].notes, stub.files) = Default::default();
        let call = stub.sections[0].relocations[0];
        let unit = self.add_unit(Cow::Owned(stub), Origin::Stub);
        self.units[unit].targets[call.symbol as usize] = Some(main);
        Target::Inside(SectionId { unit, section: 0 }, 0)
    }
}
