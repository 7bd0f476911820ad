//! Tells a program for MARS from one for SPIM, when no dialect is given.
//!
//! Each dialect takes the syntax of both, so a program is first assembled as SPIM's, and clues are noted on the way. If
//! they show that only MARS could assemble it, it is assembled again as MARS's. A program that neither simulator would
//! take, because it mixes their syntax, stays SPIM's.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::encode::find_ignoring_case;
use super::expression::Value;
use super::flow::Ending;
use super::operands::Written::{self, Immediate, Integer};
use super::symbols::{Meaning, SymbolId};
use super::{Assembled, Assembler};
use crate::object::{Section, SectionKind};
use crate::{Dialect, Entry, Options};

const MARS_MNEMONICS: &str = "abs abs.d abs.s add add.d add.s addi addiu addu and andi b bc1f bc1t beq beqz bge bgeu \
    bgez bgezal bgt bgtu bgtz ble bleu blez blt bltu bltz bltzal bne bnez break c.eq.d c.eq.s c.le.d c.le.s c.lt.d \
    c.lt.s ceil.w.d ceil.w.s clo clz cvt.d.s cvt.d.w cvt.s.d cvt.s.w cvt.w.d cvt.w.s div div.d div.s divu eret \
    floor.w.d floor.w.s j jal jalr jr l.d l.s la lb lbu ld ldc1 lh lhu li ll lui lw lwc1 lwl lwr madd maddu mfc0 mfc1 \
    mfc1.d mfhi mflo mov.d mov.s move movf movf.d movf.s movn movn.d movn.s movt movt.d movt.s movz movz.d movz.s \
    msub msubu mtc0 mtc1 mtc1.d mthi mtlo mul mul.d mul.s mulo mulou mult multu mulu neg neg.d neg.s negu nop nor not \
    or ori rem remu rol ror round.w.d round.w.s s.d s.s sb sc sd sdc1 seq sge sgeu sgt sgtu sh sle sleu sll sllv slt \
    slti sltiu sltu sne sqrt.d sqrt.s sra srav srl srlv sub sub.d sub.s subi subiu subu sw swc1 swl swr syscall teq \
    teqi tge tgei tgeiu tgeu tlt tlti tltiu tltu tne tnei trunc.w.d trunc.w.s ulh ulhu ulw ush usw xor xori";

/// The directives that work in both simulators. MARS obeys the first ones, and skips the rest, which are SPIM's,
/// without harm.
const COMMON_DIRECTIVES: &str = ".text .data .ktext .kdata .byte .half .word .float .double .ascii .asciiz .space \
    .align .globl .extern .set .macro .include .ent .end .frame .mask .fmask .file .option";

pub fn is_mars_mnemonic(name: &[u8]) -> bool {
    static NAMES: LazyLock<FxHashMap<&[u8], ()>> =
        LazyLock::new(|| MARS_MNEMONICS.split(' ').map(|name| (name.as_bytes(), ())).collect());
    find_ignoring_case(&NAMES, name).is_some()
}

/// The evidence that one file gives about its dialect.
#[derive(Clone, Copy, Default)]
pub struct Clues {
    /// The file uses something that only MARS has, such as `.eqv`.
    pub is_surely_mars: bool,
    /// The file uses something that SPIM refuses but others accept, such as `ADD` in capitals.
    pub rules_out_spim: bool,
    pub rules_out_mars: bool,
    /// The file includes another whose name ends in `.inc`.
    includes_helpers: bool,
    pub has_code: bool,
    has_main: bool,
    /// The file would go wrong if it were started as MARS starts it: at its first instruction, with no caller.
    needs_caller: bool,
}

pub struct Guess {
    pub dialect: Dialect,
    pub entry: Entry,
    pub files: Vec<Assembled>,
}

/// Assembles the handwritten files of one program as SPIM's or as MARS's.
/// `assemble_all` calls [`assemble`](super::assemble) on each file.
pub fn guess_dialect(options: &Options, assemble_all: impl Fn(&Options) -> Vec<Assembled>) -> Guess {
    let any = |files: &[Assembled], clue: fn(&Clues) -> bool| files.iter().any(|file| clue(&file.clues));
    let has_failed = |files: &[Assembled]| files.iter().any(|file| file.object.is_none());
    let as_spim = assemble_all(&Options { dialect: Some(Dialect::Spim), ..options.clone() });
    let is_sure = any(&as_spim, |clues| clues.is_surely_mars);
    let is_likely = any(&as_spim, |clues| clues.rules_out_spim && !clues.includes_helpers) && !needs_caller(&as_spim);
    if !has_failed(&as_spim) && (any(&as_spim, |clues| clues.rules_out_mars) || !is_sure && !is_likely) {
        return Guess { dialect: Dialect::Spim, entry: Entry::Stub, files: as_spim };
    }
    let as_mars = assemble_all(&Options { dialect: Some(Dialect::Mars), is_dialect_given: is_sure, ..options.clone() });
    let has_better_errors = is_sure && has_failed(&as_spim);
    if any(&as_mars, |clues| clues.rules_out_mars) || has_failed(&as_mars) && !has_better_errors {
        return Guess { dialect: Dialect::Spim, entry: Entry::Stub, files: as_spim };
    }
    let entry = if needs_caller(&as_mars) { Entry::Stub } else { Entry::Usual };
    Guess { dialect: Dialect::Mars, entry, files: as_mars }
}

fn needs_caller(files: &[Assembled]) -> bool {
    let mut with_code = files.iter().map(|file| file.clues).filter(|clues| clues.has_code);
    with_code.next().is_some_and(|first| first.needs_caller || !first.has_main && with_code.any(|it| it.has_main))
}

impl Assembler<'_> {
    /// Returns whether a clue could still change the guess.
    fn wants_clues(&self) -> bool {
        self.behaviour.is_handwritten && !self.clues.rules_out_mars
    }

    pub(super) fn note_directive_clues(&mut self, name: &[u8]) {
        if !self.wants_clues() {
            return;
        }
        self.clues.rules_out_spim |= name.iter().any(u8::is_ascii_uppercase);
        match &*name.to_ascii_lowercase() {
            b".eqv" => self.clues.is_surely_mars = true,
            b".global" => self.clues.rules_out_spim = true,
            b".align" if self.output.in_code() => self.clues.rules_out_mars = true,
            name => self.clues.rules_out_mars = !COMMON_DIRECTIVES.split(' ').any(|known| known.as_bytes() == name),
        }
    }

    /// Notes an `.include`. MARS's users include `.asm` and `.s` files. But test cases of any dialect share their
    /// macros in files named `.inc`, so the contents of such a file say nothing about a program that has a `main`.
    /// `before` holds the clues from before the file was read.
    pub(super) fn note_include_clues(&mut self, name: &[u8], before: Clues) {
        let Clues { is_surely_mars, rules_out_spim, .. } = before;
        match name.ends_with(b".inc") {
            true => self.clues = Clues { is_surely_mars, rules_out_spim, includes_helpers: true, ..self.clues },
            false => self.clues.is_surely_mars = true,
        }
    }

    pub(super) fn note_label_clues(&mut self, name: &[u8]) {
        if self.wants_clues() {
            self.clues.rules_out_mars = name[0].is_ascii_digit();
            let is_mnemonic = !name.iter().any(u8::is_ascii_uppercase) && is_mars_mnemonic(name);
            self.clues.rules_out_spim |= is_mnemonic || !name.is_ascii();
        }
    }

    pub(super) fn note_instruction_clues(&mut self, name: &[u8], written: &[Written], is_machine: bool) {
        self.clues.has_code = true;
        if !self.wants_clues() {
            return;
        }
        self.clues.rules_out_spim |= name.iter().any(u8::is_ascii_uppercase);
        let name = &*name.to_ascii_lowercase();
        self.clues.is_surely_mars |= matches!(name, b"subi" | b"subiu" | b"mulu");
        self.clues.rules_out_mars = match (name, written) {
            // The versions of MARS that take registers without `$` have these too.
            (b"push" | b"pop", _) => false,
            (_, [.., Written::Part(..) | Written::PartMemory(..)]) => true,
            (b"li", [_, Immediate(Value { symbol: Some(_), .. })]) => true,
            (b"j" | b"jal" | b"sll" | b"srl" | b"sra", [.., Integer(_)]) => true,
            (b"slt" | b"sltu" | b"nor" | b"sllv" | b"srlv" | b"srav", _) => !is_machine,
            (b"add" | b"addu" | b"addi" | b"addiu" | b"sub" | b"subu" | b"mul", [_, _]) => true,
            _ => !is_mars_mnemonic(name),
        };
    }

    /// Notes how the file would have to be started. This needs the relocations of its branches.
    pub(super) fn note_start_clues(&mut self) {
        if !self.wants_clues() {
            return;
        }
        let place = |name: &[u8]| self.symbols.find(name).and_then(|symbol| self.label_place(symbol));
        let (main, has_own_start) = (place(b"main"), place(b"__start").is_some());
        self.clues.has_main = main.is_some() || has_own_start;
        // SPIM cannot start a program that has no `main`.
        let has_contents = self.output.sections.iter().any(|section| section.size > 0);
        self.clues.rules_out_spim |= !self.clues.has_main && self.options.alone && has_contents;
        self.clues.is_surely_mars |= !self.clues.has_main && self.clues.includes_helpers && self.options.alone;
        let is_code = |section: &Section| section.kind == SectionKind::Text;
        let Some(first) = self.output.sections.iter().position(|section| is_code(section) && section.size > 0) else {
            return;
        };
        let opening = self.reachability(first as u32, 0);
        let returns = opening.ending != Ending::Never;
        let relocations = &self.output.sections[first].relocations;
        self.clues.needs_caller = match main {
            _ if has_own_start => true,
            Some(place @ (section, offset)) if place != (first as u32, 0) => {
                let label = |symbol: u32| self.symbols[SymbolId(symbol)].meaning;
                let mut uses = relocations.iter().filter(|it| label(it.symbol) == Meaning::Label { section, offset });
                match uses.next() {
                    Some(jump) if jump.offset == 0 => returns,
                    _ if section as usize == first && opening.reached.contains(&offset) => false,
                    used => returns || used.is_none(),
                }
            }
            _ => returns,
        };
    }
}
