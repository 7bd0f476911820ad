//! This module has the table of all directives, and obeys those that choose a section, describe a symbol or change a
//! setting.

use std::sync::LazyLock;

use mipskit_isa::{Op, Reg};
use rustc_hash::FxHashMap;

use super::Assembler;
use super::cursor::{Cursor, is_blank, lossy};
use super::data::Item;
use super::encode::find_ignoring_case;
use super::expression::Value;
use super::problem::{Outcome, Problem, Span};
use super::symbols::Meaning;
use crate::SymbolKind;
use crate::object::{Binding, SectionKind};
use crate::relocation::RelocationKind;

#[derive(Clone, Copy)]
enum Directive {
    List(Item),
    /// Resumes the section of that name.
    Segment,
    Bind(Binding),
    /// The directive says nothing that we need.
    Ignored,
    Other(for<'t> fn(&mut Assembler<'_>, &mut Cursor<'t>) -> Outcome),
}

use Directive::{Bind, Ignored, List, Other, Segment};

/// One directive, or several that mean the same.
pub struct Row {
    /// The names, with spaces between them.
    pub names: &'static str,
    pub operands: &'static str,
    pub help: &'static str,
    /// The heading under which the manual lists the row.
    pub group: &'static str,
    directive: Directive,
}

macro_rules! directives {
    ($($group:literal: $(#[doc = $help:literal] $names:literal $operands:literal => $directive:expr;)*)*) => {
        /// The comment above a row is its help. `.if` and its relatives are in `conditions`, and `.cfi_*` in `frames`.
        pub const DIRECTIVES: &[Row] = &[$($(
            Row { names: $names, operands: $operands, help: $help, group: $group, directive: $directive },
        )*)*];
    };
}

/// The end of a macro or a repeat is read with its body, so one that gets here has no beginning.
const UNMATCHED_END: Directive = Other(|_, cursor| Err(Problem::new(cursor.since(0), "there is nothing here to end")));

directives! {
    "Segments":
    /// Starts or resumes the text segment, which holds the instructions.
    ".text" "[address]" => Segment;
    /// Starts or resumes the data segment, which holds variables and strings.
    ".data" "[address]" => Segment;
    /// Starts or resumes the kernel's text segment, which holds the exception handler.
    ".ktext" "[address]" => Segment;
    /// Starts or resumes the kernel's data segment, which holds the exception handler's variables.
    ".kdata" "[address]" => Segment;
    /// Starts or resumes the segment for data that the program only reads.
    ".rdata .rodata" "" => Segment;
    /// Starts or resumes the segment for small variables, which lies near `$gp`.
    ".sdata" "" => Segment;
    /// Starts or resumes the segment for small variables that start as zero.
    ".sbss" "" => Segment;
    /// Starts or resumes the segment for variables that start as zero.
    ".bss" "" => Segment;
    /// Starts or resumes the section of that name; flags may follow, as in GNU as.
    ".section" "name" => Other(|assembler, cursor| assembler.named_section(cursor));
    /// Changes section as `.section` does, and remembers the current one for `.popsection`.
    ".pushsection" "name" => Other(|assembler, cursor| assembler.push_section(cursor));
    /// Returns to the section that the last `.pushsection` left.
    ".popsection" "" => Other(|assembler, cursor| assembler.pop_section(cursor));
    /// Returns to the section that came before the current one.
    ".previous" "" => Other(|assembler, _| assembler.previous_section());

    "Data":
    /// Stores each value in one byte.
    ".byte" "value, ..." => List(Item::Integer { bytes: 1, aligned: false });
    /// Stores each value in two bytes, at an even address.
    ".half .short .hword" "value, ..." => List(Item::Integer { bytes: 2, aligned: true });
    /// Stores each value in four bytes, at a multiple of 4; `7:3` stands for three sevens.
    ".word .long .int" "value, ..." => List(Item::Integer { bytes: 4, aligned: true });
    /// Stores each value in eight bytes, at a multiple of 8.
    ".dword .quad" "value, ..." => List(Item::Integer { bytes: 8, aligned: true });
    /// Stores each value in two bytes, with no alignment.
    ".2byte" "value, ..." => List(Item::Integer { bytes: 2, aligned: false });
    /// Stores each value in four bytes, with no alignment.
    ".4byte" "value, ..." => List(Item::Integer { bytes: 4, aligned: false });
    /// Stores each value in eight bytes, with no alignment.
    ".8byte" "value, ..." => List(Item::Integer { bytes: 8, aligned: false });
    /// Stores the distance from `$gp` to the label in four bytes.
    ".gpword" "label" => List(Item::Address(RelocationKind::GpRelativeWord));
    /// Stores the offset of a thread-local variable in four bytes.
    ".dtprelword" "label" => List(Item::Address(RelocationKind::ThreadWord));
    /// Stores each number as a float, in four bytes at a multiple of 4.
    ".float .single" "number, ..." => List(Item::Float);
    /// Stores each number as a double, in eight bytes at a multiple of 8.
    ".double" "number, ..." => List(Item::Double);
    /// Stores the bytes of each string, with no zero byte after it.
    ".ascii" "\"text\", ..." => List(Item::String { terminated: false, joined: false });
    /// Stores the bytes of each string, and a zero byte that marks its end.
    ".asciiz" "\"text\", ..." => List(Item::String { terminated: true, joined: false });
    /// Stores each string and a zero byte, and joins strings that have no comma between them.
    ".asciz .string" "\"text\", ..." => List(Item::String { terminated: true, joined: true });
    /// Stores each unsigned value in the variable-length encoding of debugging information.
    ".uleb128" "value, ..." => List(Item::Leb128 { signed: false });
    /// Stores each signed value in the variable-length encoding of debugging information.
    ".sleb128" "value, ..." => List(Item::Leb128 { signed: true });
    /// Reserves `size` bytes of zeros, with no alignment, so an array of words needs `.align 2` first.
    ".space .skip .zero" "size" => Other(|assembler, cursor| assembler.space(cursor));
    /// Stores `count` copies of `value`, each in `size` bytes.
    ".fill" "count, size, value" => Other(|assembler, cursor| assembler.fill(cursor));
    /// Pads the segment with zeros up to that offset.
    ".org" "offset" => Other(|assembler, cursor| assembler.origin(cursor));
    /// Pads to the next multiple of 2 to the power `n`; `.align 0` turns automatic alignment off.
    ".align" "n" => Other(|assembler, cursor| assembler.align_labels(cursor));
    /// Pads to the next multiple of 2 to the power `n`, and leaves the labels before it where they are.
    ".p2align" "n" => Other(|assembler, cursor| assembler.align_to_power(cursor));
    /// Pads to the next multiple of `size`, and leaves the labels before it where they are.
    ".balign" "size" => Other(|assembler, cursor| assembler.align_to_bytes(cursor));
    /// Reserves `size` bytes of zeros for a variable that all files share.
    ".comm" "name, size" => Other(|assembler, cursor| assembler.common(cursor, false));
    /// Reserves `size` bytes of zeros for a variable that is private to this file.
    ".lcomm" "name, size" => Other(|assembler, cursor| assembler.common(cursor, true));
    /// Declares a variable that files share; as in SPIM and MARS, its `size` bytes lie near `$gp`.
    ".extern" "name, size" => Other(|assembler, cursor| assembler.external(cursor));

    "Symbols":
    /// Lets other files use the label.
    ".globl .global" "label" => Bind(Binding::Global);
    /// Lets other files use the label, or replace it with a global label of their own.
    ".weak" "label" => Bind(Binding::Weak);
    /// Keeps the label private to this file.
    ".local" "label" => Bind(Binding::Local);
    /// Makes `name` stand for a label that need not be defined anywhere.
    ".weakref" "name, label" => Other(|assembler, cursor| assembler.weak_reference(cursor));
    /// Says that the label names a function, or with `@object` a variable.
    ".type" "label, @function" => Other(|assembler, cursor| assembler.symbol_type(cursor));
    /// Says how many bytes the function or variable takes.
    ".size" "label, size" => Other(|assembler, cursor| assembler.symbol_size(cursor));
    /// Marks the start of a function.
    ".ent" "label" => Other(|assembler, cursor| assembler.begin_function(cursor));
    /// Marks the end of the function that `.ent` started.
    ".end" "label" => Other(|assembler, cursor| assembler.end_function(cursor));
    /// Gives a name to a constant, as `name = value` does.
    ".equ .equiv" "name, value" => Other(|assembler, cursor| assembler.equate(cursor));
    /// Sets an option such as `noreorder` or `noat`; `.set name, value` is the same as `.equ`.
    ".set .module" "option" => Other(|assembler, cursor| assembler.set(cursor));

    "Macros and files":
    /// Replaces `name` with `text` from here on; in the `gnu` dialect it sets a constant.
    ".eqv" "name text" => Other(|assembler, cursor| assembler.equivalence(cursor));
    /// Starts the definition of a macro, whose lines replace each later use of `name`.
    ".macro" "name (%parameter, ...)" => Other(|assembler, cursor| assembler.begin_macro(cursor));
    /// Repeats the lines up to `.endr` that many times.
    ".rept" "count" => Other(|assembler, cursor| assembler.begin_repeat(cursor));
    /// Repeats the lines up to `.endr` for each value, which `\name` stands for.
    ".irp" "name, value, ..." => Other(|assembler, cursor| assembler.begin_loop(cursor, false));
    /// Repeats the lines up to `.endr` for each character, which `\name` stands for.
    ".irpc" "name, characters" => Other(|assembler, cursor| assembler.begin_loop(cursor, true));
    /// Ends a macro of MARS's kind, whose parameters are written `%name`.
    ".end_macro" "" => UNMATCHED_END;
    /// Ends a macro of GNU's kind, whose parameters are written `\name`.
    ".endm" "" => UNMATCHED_END;
    /// Ends the lines that `.rept`, `.irp` or `.irpc` repeats.
    ".endr" "" => UNMATCHED_END;
    /// Skips the rest of the macro that is being expanded.
    ".exitm" "" => Other(|assembler, cursor| assembler.leave_macro(cursor));
    /// Forgets the macro of that name.
    ".purgem" "name" => Other(|assembler, cursor| assembler.forget_macro(cursor));
    /// Assembles the lines of another file at this point.
    ".include" "\"file\"" => Other(|assembler, cursor| assembler.include(cursor));
    /// Stores the bytes of another file at this point.
    ".incbin" "\"file\"" => Other(|assembler, cursor| assembler.include_binary(cursor));
    /// Reports an error with this message.
    ".error .err" "\"text\"" => Other(|_, cursor| Err(message(cursor)?));
    /// Reports a warning with this message.
    ".warning" "\"text\"" => Other(|assembler, cursor| message(cursor).map(|warning| assembler.warn(cursor, warning)));

    "Directives that compilers write":
    /// Gives a number to a source file, for `.loc` to use.
    ".file" "number \"file\"" => Other(|assembler, cursor| assembler.source_file(cursor));
    /// Says from which line of which source file the next instructions were compiled.
    ".loc" "number line" => Other(|assembler, cursor| assembler.source_line(cursor));
    /// Says that the code is position-independent, which only the `gnu` dialect obeys.
    ".abicalls" "" => Other(|assembler, _| assembler.choose_pic(true));
    /// Turns position-independent code off, or with `pic2` on.
    ".option" "pic0" => Other(|assembler, cursor| assembler.choose_pic(cursor.rest() == b"pic2"));
    /// In position-independent code, computes `$gp` from the function's address in `rs`.
    ".cpload" "$rs" => Other(|assembler, cursor| assembler.load_gp(cursor));
    /// In position-independent code, stores `$gp` at `offset($sp)`.
    ".cprestore" "offset" => Other(|assembler, cursor| assembler.save_gp(cursor));
    /// In position-independent code, adds `$gp` to `rs`, which was loaded from a `.gpword`.
    ".cpadd" "$rs" => Other(|assembler, cursor| assembler.add_gp(cursor));
    /// Describes the code to other tools, and is ignored here.
    ".frame .mask .fmask .aent .insn .ident .nan .gnu_attribute .hidden .protected .internal .reloc" "" => Ignored;
    /// Serves another linker, debugger or listing, and is ignored here.
    ".addrsig .addrsig_sym .stabs .stabn .stabd .title .sbttl .list .nolist .print .psize .eject" "" => Ignored;
    /// Gives a hint to the original MIPS assembler, and is ignored here.
    ".alias .noalias .bgnb .endb .livereg .verstamp .vreg .asm0 .lab" "" => Ignored;
}

/// Programs for MARS copy these directives from listings for other tools, often only in part, and MARS skips them.
const SKIPPED_BY_MARS: [&str; 6] = [".ent", ".file", ".loc", ".set", ".size", ".type"];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    DIRECTIVES.iter().flat_map(|row| row.names.split(' '))
}

static BY_NAME: LazyLock<FxHashMap<&[u8], Directive>> = LazyLock::new(|| {
    DIRECTIVES.iter().flat_map(|row| row.names.split(' ').map(|name| (name.as_bytes(), row.directive))).collect()
});

pub fn is_segment(name: &[u8]) -> bool {
    matches!(find_ignoring_case(&BY_NAME, name), Some(Segment))
}

/// Reads the text of `.error` or `.warning`.
fn message(cursor: &mut Cursor<'_>) -> Outcome<Box<Problem>> {
    let start = cursor.at;
    let text = if cursor.more() { cursor.string()? } else { b"the source asks to stop here".to_vec() };
    Ok(Problem::new(cursor.since(start), lossy(&text)))
}

impl Assembler<'_> {
    /// Obeys the directive `name`, and returns whether there is such a directive.
    pub(super) fn directive(&mut self, name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Outcome<bool> {
        let Some(directive) = find_ignoring_case(&BY_NAME, name) else {
            return match name.strip_prefix(b".cfi_") {
                Some(name) => self.frame_directive(name, span, cursor),
                None => self.condition(name, cursor),
            };
        };
        cursor.peek();
        self.note_directive_clues(name);
        match directive {
            List(item) => self.list(item, cursor)?,
            Segment => self.segment(&lossy(name).to_ascii_lowercase(), cursor)?,
            Bind(binding) => self.bind(binding, cursor)?,
            Ignored => cursor.at = cursor.end,
            Other(obey) => {
                if let Err(problem) = obey(self, cursor) {
                    let is_skipped = self.behaviour.skips_unknown_directives && self.options.is_dialect_given;
                    let is_skipped = is_skipped && SKIPPED_BY_MARS.iter().any(|it| it.as_bytes() == name);
                    self.warn_or_fail(is_skipped, cursor, problem.also_in_mars())?;
                    cursor.at = cursor.end;
                }
            }
        }
        Ok(true)
    }

    /// `.text [address]`
    fn segment(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Outcome {
        let name = if name == ".rdata" { self.behaviour.rdata } else { name };
        let kind = SectionKind::of_name(name).expect("each segment's name has a kind");
        self.skip_segment_junk(cursor);
        let start = cursor.at;
        let address = cursor.more().then(|| self.constant(cursor)).transpose()?;
        let address = address.map(|address| Value::of(address).in_word(cursor.since(start))).transpose()?;
        self.skip_segment_junk(cursor);
        let is_kernel = matches!(kind, SectionKind::KernelText | SectionKind::KernelData);
        let mut address = address.map(|address| address.number as u32);
        if address
            .take_if(|_| !self.behaviour.segments_take_addresses && !is_kernel)
            .is_some_and(|subsection| subsection != 0)
        {
            let problem =
                Problem::new(cursor.since(start), "in GNU assembly this names a subsection, which is not supported");
            return Err(problem.help("use `.section` with another name"));
        }
        if kind.is_code() && address.is_some_and(|address| !address.is_multiple_of(4)) {
            return Err(Problem::new(cursor.since(start), "code must start at a multiple of 4"));
        }
        self.end_list();
        self.enter(name, kind, address);
        Ok(())
    }

    /// MARS looks for nothing but an address after `.data`, so its users write `.data:` and `.text main`.
    fn skip_segment_junk(&mut self, cursor: &mut Cursor<'_>) {
        let (start, mut after) = (cursor.at, cursor.clone());
        if after.eat(b':') && after.at_end() {
            self.clues.rules_out_spim = true;
            self.warn(cursor, Problem::new(start..start + 1, "a directive takes no colon, so this one is ignored"));
            cursor.at = cursor.end;
        } else if self.behaviour.skips_unknown_directives && cursor.more() && !cursor.byte().is_ascii_digit() {
            let meaning = self.symbols.find(cursor.clone().word()).map(|symbol| self.symbols[symbol].meaning);
            if !matches!(meaning, Some(Meaning::Number(_))) && !matches!(cursor.byte(), b'(' | b'-') {
                cursor.rest();
                let problem = Problem::new(cursor.since(start), "this is no address, so it is ignored, as in MARS");
                self.warn(cursor, problem.help("put it in a line of its own"));
            }
        }
    }

    /// `.section name [, "flags" [, @type ...]]`
    fn named_section(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let name = match cursor.peek() {
            b'"' => cursor.string()?,
            0 => return Err(cursor.expected("the name of a section")),
            _ => cursor.take_while(|byte| byte != b',' && !is_blank(byte)).to_vec(),
        };
        cursor.more();
        let flags = if cursor.byte() == b'"' { Some(cursor.string()?) } else { None };
        let (name, rest) = (lossy(&name), lossy(cursor.rest()));
        let kind = SectionKind::of_name(&name).unwrap_or(match flags {
            None => SectionKind::Data,
            Some(flags) if flags.contains(&b'x') => SectionKind::Text,
            Some(flags) if !flags.contains(&b'a') => SectionKind::Ignored,
            Some(_) if rest.contains("nobits") => SectionKind::Zero,
            Some(flags) if flags.contains(&b'w') => SectionKind::Data,
            Some(_) => SectionKind::ReadOnly,
        });
        self.end_list();
        self.enter(&name, kind, None);
        Ok(())
    }

    fn push_section(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.output.pushed.push((self.output.current, self.output.previous));
        self.named_section(cursor)
    }

    fn pop_section(&mut self, cursor: &Cursor<'_>) -> Outcome {
        let unmatched = || Problem::new(cursor.since(0), "there is no `.pushsection` to undo");
        let (current, previous) = self.output.pushed.pop().ok_or_else(unmatched)?;
        self.output.switch_to(current);
        self.output.previous = previous;
        Ok(())
    }

    fn previous_section(&mut self) -> Outcome {
        self.output.switch_to(self.output.previous);
        Ok(())
    }

    fn origin(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, target) = (cursor.at, self.expression(cursor)?);
        self.move_to(target, cursor.since(start))
    }

    fn bind(&mut self, binding: Binding, cursor: &mut Cursor<'_>) -> Outcome {
        loop {
            let symbol = self.symbols.intern(cursor.name()?);
            let old = &mut self.symbols[symbol].binding;
            // `.globl` does not undo `.weak` or `.comm`.
            if binding != Binding::Global || matches!(old, None | Some(Binding::Local)) {
                *old = Some(binding);
            }
            if !cursor.more() {
                return Ok(());
            }
        }
    }

    /// `.weakref alias, target`
    fn weak_reference(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (alias, target) = (cursor.name()?, self.symbols.intern(cursor.name()?));
        if self.is_unknown(target) {
            self.symbols[target].binding.get_or_insert(Binding::Weak);
        }
        self.assign(alias, Value { symbol: Some(target), number: 0 }, cursor.since(0))
    }

    fn symbol_type(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let symbol = self.symbols.intern(cursor.name()?);
        let kind = lossy(cursor.rest()).to_ascii_lowercase();
        self.symbols[symbol].kind = match kind {
            _ if kind.contains("func") => Some(SymbolKind::Function),
            _ if kind.contains("object") => Some(SymbolKind::Data),
            _ => None,
        };
        Ok(())
    }

    fn symbol_size(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let symbol = self.symbols.intern(cursor.name()?);
        self.symbols[symbol].size = self.size(cursor)? as u32;
        Ok(())
    }

    fn begin_function(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let symbol = self.symbols.intern(cursor.name()?);
        self.symbols[symbol].kind = Some(SymbolKind::Function);
        self.function = Some(symbol);
        cursor.rest();
        Ok(())
    }

    fn end_function(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        cursor.rest();
        self.debug.source_position = None;
        if let Some(function) = self.function.take()
            && let Meaning::Label { section, offset } = self.symbols[function].meaning
        {
            self.symbols[function].size = self.output.sections[section as usize].size.saturating_sub(offset);
        }
        Ok(())
    }

    /// `.equ name, value`
    pub(super) fn equate(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let name = cursor.name()?;
        let span = cursor.span_of(name);
        cursor.more();
        let value = self.expression(cursor)?;
        self.assign(name, value, span)
    }

    /// `.set option`, or `.set name, value`.
    fn set(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let mut after_name = cursor.clone();
        if !after_name.word().is_empty() && after_name.eat(b',') && after_name.more() {
            return self.equate(cursor);
        }
        let (start, option) = (cursor.at, cursor.rest());
        let problem = |message: &str| Problem::new(cursor.since(start), message);
        match option {
            b"reorder" | b"noreorder" => self.settings.reorder = option == b"reorder",
            b"softfloat" => self.assumptions.push((crate::object::FLOAT_ASSUMPTION.into(), "soft".into())),
            b"singlefloat" => self.assumptions.push((crate::object::FLOAT_ASSUMPTION.into(), "single".into())),
            b"at" | b"noat" => (self.settings.at, self.settings.scratch) = (option == b"at", Reg::AT),
            [b'a', b't', rest @ ..] if rest.trim_ascii_start().starts_with(b"=") => {
                cursor.at = start + 2;
                cursor.expect(b'=')?;
                let register = super::operands::integer_register(cursor)?;
                self.settings.at = register != Reg::ZERO;
                self.settings.scratch = if self.settings.at { register } else { Reg::AT };
            }
            b"push" => self.pushed_settings.push(self.settings),
            b"pop" => self.settings = self.pushed_settings.pop().ok_or_else(|| problem("there is no `.set push`"))?,
            b"mips16" | b"micromips" | b"fp=64" | b"mips32r6" | b"arch=mips32r6" => {
                let problem = problem("only MIPS32 release 2 with 32-bit floating-point registers is supported");
                return Err(problem.help("compile with `-march=mips32r2 -mfp32`"));
            }
            _ => {}
        }
        Ok(())
    }

    fn choose_pic(&mut self, position_independent: bool) -> Outcome {
        self.position_independent = position_independent && self.behaviour.position_independence;
        Ok(())
    }

    /// `.cpload register` computes `$gp` from the address of the function.
    fn load_gp(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let function = super::operands::integer_register(cursor)?;
        if self.position_independent {
            let distance = Value { symbol: Some(self.symbols.intern(b"_gp_disp")), number: 0 };
            self.begin_instruction(cursor.since(0))?;
            self.emit_address_part(Op::Lui, Reg::GP, Reg::ZERO, RelocationKind::High, distance);
            self.emit_address_part(Op::Addiu, Reg::GP, Reg::GP, RelocationKind::Low, distance);
            self.emit_registers(Op::Addu, Reg::GP, Reg::GP, function);
        }
        Ok(())
    }

    /// `.cprestore offset`
    fn save_gp(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let offset = self.constant(cursor)?;
        if self.position_independent {
            self.begin_instruction(cursor.since(0))?;
            self.access(Op::Sw, Reg::GP.number(), Value::of(offset), Reg::SP);
        }
        Ok(())
    }

    /// `.cpadd register` completes an address that was loaded from a `.gpword` table.
    fn add_gp(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let register = super::operands::integer_register(cursor)?;
        if self.position_independent {
            self.begin_instruction(cursor.since(0))?;
            self.emit_registers(Op::Addu, register, register, Reg::GP);
        }
        Ok(())
    }
}
