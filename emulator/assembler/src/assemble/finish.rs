//! After the last pass, this resolves what the file can resolve by itself, and makes an object for the linker.

use mipskit_isa::Op;
use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::operands::suggest_register;
use super::symbols::{GENERATED_SEPARATOR, Meaning, SymbolId};
use super::{Assembled, Assembler};
use crate::notes::{Landing, at_address, row_at};
use crate::object::{Binding, Definition, ObjectSymbol, SectionKind};
use crate::relocation::{Relocation, RelocationKind, read_word, write_word};
use crate::suggest::did_you_mean;
use crate::{DelaySlots, MarkKind, Object, SymbolKind};

impl Assembler<'_> {
    pub(super) fn finish(mut self) -> Assembled {
        if !self.report.stopped {
            self.check_blocks_ended();
            self.reserve_externals();
            self.name_sections();
            self.infer_functions();
            self.infer_data_sizes();
            self.order_marks_and_labels();
            self.note_start_clues();
            self.warn_of_mistakes();
            self.resolve_branches();
            self.replace_far_jumps();
            self.check_undefined();
        }
        let object = (self.report.errors == 0).then(|| {
            self.write_line_table();
            self.write_frames();
            self.object()
        });
        Assembled {
            object,
            diagnostics: self.report.into_diagnostics(),
            instructions: self.instructions,
            clues: self.clues,
        }
    }

    fn check_blocks_ended(&mut self) {
        if let Some(position) = self.macros.unended() {
            let help = "`.macro` ends with `.end_macro` or `.endm`; `.rept` and `.irp` end with `.endr`";
            self.fail_at(position, "the file ends inside this body".into(), Some(help.into()));
        } else if let Some(condition) = self.conditions.last() {
            self.fail_at(condition.position, "this `.if` has no `.endif`".into(), None);
        }
    }

    /// To GNU as, a section's name is a symbol for its start.
    fn name_sections(&mut self) {
        for (index, section) in (0..).zip(&self.output.sections) {
            let symbol = self.symbols.find(section.name.as_bytes());
            if let Some(symbol) = symbol.filter(|&symbol| self.symbols[symbol].meaning == Meaning::Undefined) {
                self.symbols[symbol].meaning = Meaning::Label { section: index, offset: 0 };
            }
        }
    }

    pub(super) fn all_symbols(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.all.len() as u32).map(SymbolId)
    }

    pub(super) fn label_place(&self, symbol: SymbolId) -> Option<(u32, u32)> {
        if let Meaning::Label { section, offset } = self.symbols[symbol].meaning {
            Some((section, offset))
        } else {
            None
        }
    }

    pub(super) fn is_exported(&self, symbol: SymbolId) -> bool {
        self.symbols[symbol].binding.is_some_and(|binding| binding != Binding::Local)
    }

    /// Returns whether the name is of no use outside the file, so that the object need not keep it.
    pub(super) fn is_temporary(&self, symbol: SymbolId) -> bool {
        let name = &self.symbols.all[symbol.0 as usize].name;
        name.contains(&(GENERATED_SEPARATOR as u8))
            || self.behaviour.has_temporary_labels
                && (name.starts_with(b"$") || name.starts_with(b".L"))
                && !self.is_exported(symbol)
    }

    /// Handwritten code seldom declares its functions, so a label that is called, global or `main` counts as one. A
    /// function with no declared size extends to the next function.
    fn infer_functions(&mut self) {
        let mut called = vec![false; self.symbols.all.len()];
        for section in self.output.sections.iter().filter(|section| section.kind.is_code()) {
            for relocation in &section.relocations {
                let op = Op::decode(read_word(&section.bytes, relocation.offset));
                called[relocation.symbol as usize] |= op.is_some_and(|op| op.links());
            }
        }
        let mut functions = Vec::new();
        for symbol in self.all_symbols() {
            let Some((section, offset)) = self.label_place(symbol) else { continue };
            let in_code = self.output.sections[section as usize].kind.is_code();
            let is_entry = matches!(&*self.symbols.all[symbol.0 as usize].name, b"main" | b"__start");
            let likely =
                (called[symbol.0 as usize] || is_entry || self.is_exported(symbol)) && !self.is_temporary(symbol);
            match self.symbols[symbol].kind {
                Some(SymbolKind::Function) if in_code => functions.push((section, offset, false, symbol.0)),
                None if in_code && likely => functions.push((section, offset, true, symbol.0)),
                _ if !in_code => self.symbols[symbol].kind = Some(SymbolKind::Data),
                _ => {}
            }
        }
        functions.stable_sort();
        let mut declared_end = (0, 0);
        functions.retain(|&(section, offset, inferred, symbol)| {
            let is_inside = inferred && (section, offset) < declared_end;
            declared_end = declared_end.max((section, offset.saturating_add(self.symbols[SymbolId(symbol)].size)));
            !is_inside
        });
        for &(section, offset, _, symbol) in &functions {
            let next = functions.get(functions.partition_point(|other| (other.0, other.1) <= (section, offset)));
            let end = next
                .filter(|next| next.0 == section)
                .map_or(self.output.sections[section as usize].size, |next| next.1);
            let info = &mut self.symbols[SymbolId(symbol)];
            info.size = if info.size == 0 { end.saturating_sub(offset) } else { info.size };
            info.kind = Some(if info.size == 0 { SymbolKind::Label } else { SymbolKind::Function });
        }
    }

    /// The data of a label without a `.size` extends to the next label, less any padding before that.
    fn infer_data_sizes(&mut self) {
        let sections = &self.output.sections;
        let in_data = |&(section, _): &(u32, u32)| !sections[section as usize].kind.is_code();
        let mut labels: Vec<_> = (self.all_symbols())
            .filter_map(|symbol| Some((self.label_place(symbol).filter(in_data)?, symbol)))
            .collect();
        labels.stable_sort_by_key(|&(place, _)| place);
        // A name that is set with `=` may point into the middle of an array, so it ends nothing.
        let ends: Vec<_> = (labels.iter().filter(|(_, symbol)| self.symbols[*symbol].first_assigned.is_none()))
            .map(|&(place, _)| place)
            .collect();
        for (place @ (section, offset), symbol) in labels {
            let next = ends.get(ends.partition_point(|&end| end <= place)).filter(|next| next.0 == section);
            let end = next.map_or(sections[section as usize].size, |next| next.1);
            let end = self.output.paddings.get(&(section, end)).copied().unwrap_or(end);
            let size = &mut self.symbols[symbol].size;
            if *size == 0 {
                *size = end.saturating_sub(offset);
            }
        }
    }

    /// Records which marks each jump skips. A jump runs only the marks that were written after its label:
    ///
    /// ```text
    ///     #@ end       only code that falls through runs this mark
    /// done:
    ///     #@ expr      a jump to `done` runs this mark too
    /// ```
    ///
    /// For a jump through a register or from another file, the label is unknown. It is taken to be the last label at
    /// the address that such a jump could name.
    fn order_marks_and_labels(&mut self) {
        let sections = &self.output.sections;
        if !sections.iter().flat_map(|section| &section.notes.marks).any(|mark| mark.kind == MarkKind::End) {
            return;
        }
        let is_jump =
            |relocation: &Relocation| matches!(relocation.kind, RelocationKind::Branch | RelocationKind::Jump);
        let mut escapes: Vec<bool> = self.all_symbols().map(|symbol| self.is_exported(symbol)).collect();
        let loaded = sections.iter().filter(|section| section.kind != SectionKind::Debug);
        for relocation in loaded.flat_map(|section| &section.relocations).filter(|relocation| !is_jump(relocation)) {
            escapes[relocation.symbol as usize] = true;
        }
        let mut usual = FxHashMap::<(u32, u32), (bool, u32)>::default();
        for symbol in self.all_symbols() {
            if let Some(place) = self.label_place(symbol) {
                let best = usual.entry(place).or_default();
                *best = (escapes[symbol.0 as usize], self.symbols[symbol].marks_before).max(*best);
            }
        }
        for index in 0..sections.len() {
            let landings = self.output.sections[index].relocations.iter().filter(|it| is_jump(it)).filter_map(|jump| {
                let place = self.label_place(SymbolId(jump.symbol))?;
                let skipped = self.symbols[SymbolId(jump.symbol)].marks_before;
                let has_marks =
                    !at_address(&self.output.sections[place.0 as usize].notes.marks, place.1, |it| it.address)
                        .is_empty();
                (has_marks && skipped != usual[&place].1).then_some(Landing { address: jump.offset, skipped })
            });
            self.output.sections[index].notes.landings = landings.collect();
            for marks in self.output.sections[index].notes.marks.chunk_by_mut(|a, b| a.address == b.address) {
                let skipped = usual.get(&(index as u32, marks[0].address)).map_or(0, |best| best.1);
                marks.iter_mut().take(skipped as usize).for_each(|mark| mark.before_label = true);
            }
        }
    }

    /// Fills in each branch that stays within its section, since its distance does not depend on the linker.
    fn resolve_branches(&mut self) {
        for index in 0..self.output.sections.len() {
            let mut relocations = std::mem::take(&mut self.output.sections[index].relocations);
            relocations.retain(|&Relocation { offset, kind, symbol, addend }| {
                let symbol = SymbolId(symbol);
                let is_settled = kind == RelocationKind::Branch && self.symbols[symbol].binding != Some(Binding::Weak);
                let Some((_, target)) = self.label_place(symbol).filter(|place| is_settled && place.0 == index as u32)
                else {
                    return true;
                };
                let section = &mut self.output.sections[index];
                match kind.apply(read_word(&section.bytes, offset), offset, target.wrapping_add_signed(addend), 0) {
                    Ok(word) => write_word(&mut section.bytes, offset, word),
                    Err(why) => {
                        let position = row_at(&section.notes.assembly_lines, offset).map(|row| row.position);
                        self.fail_at(position.unwrap_or_default(), format!("the target {why}"), None);
                    }
                }
                false
            });
            self.output.sections[index].relocations = relocations;
        }
    }

    /// Reports the undefined names that no other file could define.
    fn check_undefined(&mut self) {
        let report_misspelt = self.options.alone && self.report.errors > 0;
        let is_tolerated = self.behaviour.tolerates_undefined_labels && self.options.is_dialect_given;
        let mut referenced = vec![false; self.symbols.all.len()];
        let relocations = self.output.sections.iter().flat_map(|section| &section.relocations);
        relocations.for_each(|relocation| referenced[relocation.symbol as usize] = true);
        let mut suggestions_left = 20;
        for symbol in self.all_symbols().filter(|symbol| referenced[symbol.0 as usize]) {
            if self.symbols[symbol].meaning != Meaning::Undefined {
                continue;
            }
            let name = self.symbols.name(symbol).into_owned();
            let is_private =
                (name.starts_with('$') || name.starts_with(".L")) && !self.is_exported(symbol) && !is_tolerated;
            let mut help = None;
            if (is_private || report_misspelt) && suggestions_left > 0 {
                (help, suggestions_left) = (self.suggest_symbol(symbol), suggestions_left - 1);
            }
            let message = match name.split_once(GENERATED_SEPARATOR) {
                Some((number, "0")) => format!("there is no `{number}:` before this"),
                Some((number, _)) => format!("there is no `{number}:` after this"),
                None if is_private || help.is_some() => format!("undefined symbol `{name}`"),
                None => continue,
            };
            self.fail_at(self.symbols[symbol].position, message, help);
        }
    }

    pub(super) fn suggest_symbol(&self, symbol: SymbolId) -> Option<String> {
        let name = self.symbols.name(symbol);
        if self.report.is_full() {
            return None;
        }
        let defined = self.all_symbols().filter(|&other| !self.is_unknown(other));
        let names = defined.filter_map(|other| str::from_utf8(&self.symbols.all[other.0 as usize].name).ok());
        suggest_register(&name)
            .or_else(|| did_you_mean(&name, names.filter(|other| !other.contains(GENERATED_SEPARATOR))))
    }

    fn object(&mut self) -> Object {
        let mut sections = std::mem::take(&mut self.output.sections);
        let mut symbols = Vec::new();
        let mut indices = vec![None; self.symbols.all.len()];
        let mut index_of = |symbol: SymbolId| {
            *indices[symbol.0 as usize].get_or_insert_with(|| {
                symbols.push(self.object_symbol(symbol));
                symbols.len() as u32 - 1
            })
        };
        for symbol in self.all_symbols().filter(|&symbol| !self.is_temporary(symbol)) {
            match self.symbols[symbol].meaning {
                Meaning::Label { .. } => drop(index_of(symbol)),
                Meaning::Number(_) if self.is_exported(symbol) => drop(index_of(symbol)),
                _ => {}
            }
        }
        for relocation in sections.iter_mut().flat_map(|section| &mut section.relocations) {
            let mut symbol = SymbolId(relocation.symbol);
            if let Some((section, offset)) = self.label_place(symbol).filter(|_| self.is_temporary(symbol)) {
                (symbol, relocation.addend) =
                    (self.output.start_of(section), relocation.addend.wrapping_add_unsigned(offset));
            }
            relocation.symbol = index_of(symbol);
        }
        Object {
            name: self.sources.name(0).into(),
            dialect: self.dialect,
            delay_slots: if self.behaviour.obeys_noreorder { DelaySlots::Filled } else { self.options.delay_slots },
            archive: None,
            assumptions: std::mem::take(&mut self.assumptions),
            source: None,
            sections,
            symbols,
            files: self.sources.names.clone(),
        }
    }

    fn object_symbol(&self, symbol: SymbolId) -> ObjectSymbol {
        let info = &self.symbols[symbol];
        let definition = match info.meaning {
            Meaning::Label { section, offset } => Definition::InSection { section, offset },
            Meaning::Number(number) => Definition::Absolute(number as u32),
            Meaning::Undefined | Meaning::Alias(..) => Definition::Undefined,
        };
        let binding = match info.binding {
            Some(Binding::Weak) => Binding::Weak,
            _ if definition == Definition::Undefined => Binding::Global,
            binding => binding.unwrap_or(Binding::Local),
        };
        if binding == Binding::Local && self.is_temporary(symbol) {
            return ObjectSymbol::nameless(definition);
        }
        let (name, kind) = (self.symbols.name(symbol).into_owned(), info.kind.unwrap_or(SymbolKind::Label));
        ObjectSymbol { name, binding, kind, definition, size: info.size, position: info.position }
    }
}
