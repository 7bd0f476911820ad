//! The end of a translation unit (C11 6.9): what it has defined joins the program.
//!
//! Literals and inline functions that nothing reaches are left out, so headers cost nothing by defining them.

use mipskit_diagnostics::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::constant::Constant;
use super::linkage::{EntityId, State};
use crate::c::source::{Checked, Span};
use crate::c::types::Length;
use crate::program::{Data, DataItem, Hook, Inline, Linkage, Location, SymbolId, SymbolKind, Trust};
use crate::scalar::Width;
use crate::tree::{Expr, ExprKind, Function, Node, NodeMut};

#[derive(Default)]
pub struct Unit {
    pub functions: Vec<(EntityId, Function)>,
    data: Vec<Data>,
    data_by_symbol: FxHashMap<SymbolId, usize>,
    /// The data that no declaration names, and that never changes before the program starts.
    literals: FxHashSet<SymbolId>,
    strings: FxHashMap<(Vec<u8>, u32), SymbolId>,
    /// The words of this file's inline assembly, and whether the assembly defines each as a label.
    pub assembly_words: FxHashMap<String, bool>,
}

impl Unit {
    pub fn add_data(&mut self, data: Data) {
        self.data_by_symbol.insert(data.symbol, self.data.len());
        self.data.push(data);
    }

    pub fn align_data(&mut self, symbol: SymbolId, align: u32) {
        let data = &mut self.data[self.data_by_symbol[&symbol]];
        data.align = data.align.max(align);
    }

    /// Returns the data of `symbol` if another static object's initialiser may copy its first contents.
    pub fn constant_data(&self, symbol: SymbolId) -> Option<&Data> {
        Some(&self.data[*self.data_by_symbol.get(&symbol)?])
            .filter(|data| data.read_only || self.literals.contains(&symbol))
    }

    pub fn read_constant(&self, symbol: SymbolId, offset: u32, width: Width) -> Option<Constant> {
        let data = self
            .constant_data(symbol)
            .filter(|data| u64::from(offset) + u64::from(width.size()) <= data.size.into())?;
        let mut bits = 0;
        for at in (offset..offset + width.size()).rev() {
            let item = data.items[..data.items.partition_point(|&(start, _)| start <= at)].last();
            let byte = match item {
                Some((start, DataItem::Bytes(bytes))) => bytes.get((at - start) as usize).copied().unwrap_or(0),
                Some(&(start, DataItem::Address { symbol, offset: addend }))
                    if (start, width) == (offset, Width::I32) =>
                {
                    return Some(Constant::Address(symbol, addend));
                }
                Some((start, _)) if at - start < 4 => return None,
                _ => 0,
            };
            bits = bits << 8 | u64::from(byte);
        }
        Some(Constant::Number(width.read(bits)))
    }
}

impl Translator<'_> {
    pub(super) fn literal_symbol(&mut self, kind: &str) -> SymbolId {
        let name = format!("{kind}.{}", self.program.globals.data.len() + self.unit.literals.len());
        let symbol = self.program.globals.symbols.internal(&name, SymbolKind::Data);
        self.unit.literals.insert(symbol);
        symbol
    }

    /// Returns the symbol of a string literal. Equal strings share their bytes.
    pub(super) fn string_symbol(&mut self, bytes: &[u8], element_size: u32) -> SymbolId {
        let key = (bytes.to_vec(), element_size);
        if let Some(&symbol) = self.unit.strings.get(&key) {
            return symbol;
        }
        let symbol = self.literal_symbol("str");
        let bytes = [bytes, &[0; 4][..element_size as usize]].concat();
        // A long string is aligned, so that it can be copied and compared by words.
        let zeroed = Data::zeroed(symbol, bytes.len() as u32, if bytes.len() >= 8 { 4 } else { element_size });
        self.unit.add_data(Data { read_only: true, items: vec![(0, DataItem::Bytes(bytes))], ..zeroed });
        self.unit.strings.insert(key, symbol);
        symbol
    }

    /// Makes read-only data that no declaration names.
    pub(super) fn constant_symbol(&mut self, bytes: Vec<u8>, align: u32) -> SymbolId {
        let symbol = self.literal_symbol("constant");
        let zeroed = Data::zeroed(symbol, bytes.len() as u32, align);
        self.unit.add_data(Data { read_only: true, items: vec![(0, DataItem::Bytes(bytes))], ..zeroed });
        symbol
    }

    /// Shows a table for each structure and union that the program itself defines.
    pub fn layouts(&self) -> String {
        let own = self
            .types
            .records()
            .filter(|&ty| self.types.lanes(ty).is_none() && !self.sources.is_system(self.types.record(ty).span));
        let show =
            |ty| Some(self.types.show_layout(self.types.best_name(ty), self.types.layout(ty)?, self.names) + "\n");
        own.filter_map(show).collect()
    }

    pub fn finish(mut self) {
        self.keep_names_in_assembly();
        for id in self.entities.ids() {
            _ = self.complete(id);
        }
        if self.sources.error_count() > 0 {
            return;
        }
        self.describe_records();
        self.keep_inline_definitions_local();
        let reached = self.reached();
        let Unit { functions, data, literals, .. } = std::mem::take(&mut self.unit);
        let mut spans = FxHashMap::default();
        for id in self.entities.ids().filter(|&id| self.entities[id].state == State::Defined) {
            spans.extend(self.entities[id].symbol.map(|symbol| (symbol, id)));
        }
        for data in data.into_iter().filter(|data| reached.contains(&data.symbol)) {
            if literals.contains(&data.symbol) {
                self.program.globals.symbols[data.symbol].defined = Some(Location::NONE);
            } else if self.merges_with_common(spans[&data.symbol], &data)
                || !self.wins(spans[&data.symbol], data.symbol)
            {
                continue;
            }
            self.program.globals.data.push(data);
        }
        for (id, function) in functions.into_iter().filter(|(_, function)| reached.contains(&function.symbol)) {
            if self.wins(id, function.symbol) {
                self.program.functions.push(function);
            }
        }
        self.list_constructors();
        self.distrust_library();
    }

    /// Settles what only the end of the file can tell.
    fn complete(&mut self, id: EntityId) -> Checked<()> {
        let entity = &self.entities[id];
        let (name, span, mut ty) = (entity.name, entity.span, self.types.current(entity.ty));
        if let Some((target, span)) = entity.attributes.alias.clone() {
            return self.alias(id, &target, span);
        }
        match entity.state {
            State::Tentative => {
                if ty.is_array() && self.types.length(ty) == Length::Unknown {
                    self.warn(
                        span,
                        format!("array `{}` is never given a length, so it has one element", self.text(name)),
                    );
                    ty = self.types.array_of(self.types.target(ty), Length::Fixed(1));
                }
                let size = self.object_size(ty, &format!("`{}`", self.text(name)), span)?;
                let symbol = self.symbol_of(id);
                self.unit.add_data(self.static_data(symbol, ty, size, Vec::new()));
                let entity = &mut self.entities[id];
                entity.state = State::Defined;
                let is_plain = !entity.attributes.weak && entity.attributes.section.is_none();
                entity.is_common = self.dialect.common && entity.external && is_plain;
            }
            State::Defined => {}
            State::Implicit | State::Declared => {
                if entity.symbol.is_some() {
                    self.symbol_of(id);
                }
                return Ok(());
            }
        }
        let symbol = self.symbol_of(id);
        if let Some(&index) = self.unit.data_by_symbol.get(&symbol) {
            self.unit.data[index].source_type = self.describe(ty);
            self.unit.align_data(symbol, self.entity_align(id));
        }
        Ok(())
    }

    fn alias(&mut self, id: EntityId, target: &str, span: Span) -> Checked<()> {
        let known = self.names.find(target.as_bytes()).and_then(|name| self.linked.get(&name).copied());
        let is_defined = |target: &EntityId| {
            let target = &self.entities[*target];
            matches!(target.state, State::Tentative | State::Defined) && target.attributes.alias.is_none()
        };
        let Some(target) = known.filter(is_defined).filter(|_| self.entities[id].state != State::Defined) else {
            return Err(self.error(
                span,
                format!("an alias has no definition of its own, and needs one of `{target}` in this file"),
            ));
        };
        self.entities[target].attributes.used = true;
        let (new, old) = (self.symbol_of(id), self.symbol_of(target));
        if self.wins(id, new) {
            self.program.globals.aliases.push((new, old));
        }
        Ok(())
    }

    /// Gives each inline definition (C11 6.7.4p7) a private name, and sends calls to it. The function's address is
    /// still that of its external definition.
    fn keep_inline_definitions_local(&mut self) {
        let mut copies = FxHashMap::default();
        for (id, function) in &mut self.unit.functions {
            let entity = &self.entities[*id];
            if entity.inline && function.attributes.inline == Inline::Auto {
                function.attributes.inline = Inline::Hinted;
            }
            if entity.external && entity.inline_only && entity.name != crate::c::names::word::MAIN {
                let name = self.names.text(entity.name);
                let copy = self.program.globals.symbols.internal(&format!("{name}.inline"), SymbolKind::Function);
                function.attributes.source_name = Some(name.into_owned());
                copies.insert(std::mem::replace(&mut function.symbol, copy), copy);
            }
        }
        let any_used = self
            .entities
            .values()
            .any(|it| it.first_use.is_some() && it.symbol.is_some_and(|it| copies.contains_key(&it)));
        let rename = |symbol: &mut SymbolId| *symbol = copies.get(symbol).copied().unwrap_or(*symbol);
        for (_, function) in
            self.unit.functions.iter_mut().filter(|(_, function)| any_used || function.parent.is_some())
        {
            function.parent.iter_mut().for_each(rename);
            NodeMut::Statement(&mut function.body).rewrite(&mut |node| match node {
                NodeMut::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                    if let ExprKind::Symbol(callee) = &mut call.callee.kind {
                        rename(callee);
                    }
                }
                NodeMut::Expr(Expr { kind: ExprKind::OuterAddress { function, .. }, .. }) => rename(function),
                NodeMut::Statement(crate::tree::Statement {
                    kind: crate::tree::StatementKind::OuterGoto { function, .. },
                    ..
                }) => rename(function),
                _ => {}
            });
        }
    }

    fn reached(&self) -> FxHashSet<SymbolId> {
        let is_root = |(id, function): &&(EntityId, Function)| {
            let (entity, attributes) = (&self.entities[*id], &self.entities[*id].attributes);
            let is_private = !entity.external || entity.symbol != Some(function.symbol);
            let asked_for = || self.options.entry_points.iter().any(|name| *name == self.text(entity.name));
            let is_kept = attributes.used || attributes.constructor.or(attributes.destructor).is_some();
            !(entity.inline && is_private) || is_kept || function.labels.values().any(Option::is_some) || asked_for()
        };
        let functions: FxHashMap<_, _> =
            self.unit.functions.iter().map(|(_, function)| (function.symbol, function)).collect();
        let mut pending: Vec<_> =
            self.unit.functions.iter().filter(is_root).map(|(_, function)| function.symbol).collect();
        pending.extend(
            self.unit.data.iter().map(|data| data.symbol).filter(|symbol| !self.unit.literals.contains(symbol)),
        );
        let mut reached = FxHashSet::default();
        while let Some(symbol) = pending.pop() {
            if !reached.insert(symbol) {
                continue;
            } else if let Some(function) = functions.get(&symbol) {
                pending.extend(function.parent);
                Node::Statement(&function.body).walk(&mut |node| {
                    if let Node::Expr(Expr { kind: ExprKind::Symbol(symbol), .. }) = node {
                        pending.push(*symbol);
                    }
                });
            } else if let Some(&index) = self.unit.data_by_symbol.get(&symbol) {
                let items = self.unit.data[index].items.iter();
                pending.extend(items.filter_map(|(_, item)| {
                    if let DataItem::Address { symbol, .. } = item { Some(symbol) } else { None }
                }));
            }
        }
        for entity in self
            .entities
            .values()
            .filter(|it| !it.external && it.state != State::Defined && it.attributes.alias.is_none())
            .filter(|it| self.unit.assembly_words.get(&*self.text(it.name)) != Some(&true))
        {
            if let Some(used) =
                entity.first_use.filter(|_| entity.symbol.is_some_and(|symbol| reached.contains(&symbol)))
            {
                self.error(
                    used,
                    format!("`{}` is private to this file, but is never defined in it", self.text(entity.name)),
                );
            }
        }
        reached
    }

    /// Under `-fcommon`, tentative definitions in several files are one variable, as large and as aligned as any.
    fn merges_with_common(&mut self, id: EntityId, data: &Data) -> bool {
        let globals = &mut self.program.globals;
        let merges = self.entities[id].is_common && globals.symbols[data.symbol].is_common;
        if merges && let Some(earlier) = globals.data.iter_mut().find(|earlier| earlier.symbol == data.symbol) {
            (earlier.size, earlier.align) = (earlier.size.max(data.size), earlier.align.max(data.align));
        }
        merges
    }

    /// Returns whether this file's definition is the one that the program keeps. Another file may have one too, if
    /// either is weak.
    fn wins(&mut self, id: EntityId, symbol: SymbolId) -> bool {
        let (entity, earlier) = (&self.entities[id], &self.program.globals.symbols[symbol]);
        let (span, weak, is_common) = (entity.span, entity.attributes.weak, entity.is_common);
        let (is_kept, section) = (entity.attributes.used, entity.attributes.section.clone());
        match earlier.defined {
            None => {}
            Some(_) if weak => return false,
            Some(_) if earlier.linkage == Linkage::Weak => self.program.remove_definition(symbol),
            Some(_) if is_common => return false,
            Some(location) => {
                let error = Diagnostic::error(format!("`{}` is defined in two files", earlier.name()));
                let error = error.note_at("the earlier one is here", self.program.globals.excerpt(location));
                self.sources.report(
                    span,
                    error.help("keep one definition and declare it `extern` elsewhere, or make them `static`"),
                );
                return false;
            }
        }
        let defined = Some(self.location(span));
        let symbol = &mut self.program.globals.symbols[symbol];
        (symbol.defined, symbol.is_common, symbol.section) = (defined, is_common, section);
        symbol.is_kept |= is_kept;
        if symbol.linkage != Linkage::Internal {
            symbol.linkage = if weak || is_common { Linkage::Weak } else { Linkage::External };
        }
        true
    }

    fn list_constructors(&mut self) {
        let defined =
            || self.entities.values().filter(|entity| entity.state == State::Defined && entity.ty.is_function());
        let hooks = |priority: fn(&super::attribute::Attributes) -> Option<u16>| {
            defined().filter_map(move |entity| {
                Some(Hook { priority: priority(&entity.attributes)?, function: entity.symbol? })
            })
        };
        self.program.globals.constructors.extend(hooks(|attributes| attributes.constructor));
        self.program.globals.destructors.extend(hooks(|attributes| attributes.destructor));
    }

    /// Keeps the optimiser from adding calls that `-fno-builtin` forbids, such as one of `memset` in place of a loop.
    fn distrust_library(&mut self) {
        for name in ["memset", "memcpy", "memmove", "puts", "putchar", "fwrite"] {
            let symbols = &mut self.program.globals.symbols;
            if !self.dialect.allows_builtin(name) {
                let symbol = symbols.find(name).unwrap_or_else(|| symbols.external(name, SymbolKind::Function));
                symbols[symbol].trust = Trust::Opaque;
            }
        }
    }
}

impl crate::tree::Program {
    fn remove_definition(&mut self, symbol: SymbolId) {
        self.globals.data.retain(|data| data.symbol != symbol);
        self.globals.aliases.retain(|&(new, _)| new != symbol);
        self.functions.retain(|function| function.symbol != symbol);
    }
}
