//! Functions and static variables, which several declarations may describe (C11 6.2.2 and 6.9.2).

use mipskit_diagnostics::Diagnostic;

use super::attribute::Attributes;
use super::declaration::Declared;
use super::operand::Object;
use super::{Meaning, Translator};
use crate::c::ast::{Initializer, StorageClass};
use crate::c::library::{self, Prototype};
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::c::types::{FunctionType, Length, Ty};
use crate::ids::define_id;
use crate::program::{Access, Data, Linkage, Location, SymbolId, SymbolKind, Trust};
use crate::scalar::{BinaryOp, Type};
use crate::tree::{Expr, ExprKind};

define_id!(EntityId, "entity");

/// The section of all `_Thread_local` variables. The main thread uses it in place, and each other thread has a copy.
const THREAD_LOCAL_SECTION: &str = "__thread_locals";
/// The variable that holds the distance from that section to the running thread's copy.
const THREAD_LOCAL_OFFSET: &str = "__thread_local_offset";

/// A function or a static variable, with all that its declarations have said of it so far.
pub struct Entity {
    pub name: Name,
    /// The place of its definition, or else of its first declaration.
    pub span: Span,
    pub ty: Ty,
    pub external: bool,
    pub attributes: Attributes,
    pub assembly_name: Option<String>,
    /// The symbol is made when first needed, since most of what headers declare is never used.
    pub symbol: Option<SymbolId>,
    pub first_use: Option<Span>,
    pub state: State,
    /// Its only definition in this file is a tentative one, under `-fcommon`.
    pub is_common: bool,
    pub dynamic: bool,
    thread_local: bool,
    pub inline: bool,
    /// So far, the declarations ask for a definition that serves calls in this file alone (C11 6.7.4p7).
    pub inline_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It was called before any declaration.
    Implicit,
    Declared,
    /// A variable that is zero unless a definition follows.
    Tentative,
    Defined,
}

impl Entity {
    fn new(name: Name, span: Span, ty: Ty, external: bool, attributes: Attributes) -> Self {
        let (assembly_name, symbol, first_use, state) = (None, None, None, State::Declared);
        Self {
            name,
            span,
            ty,
            external,
            attributes,
            assembly_name,
            symbol,
            first_use,
            state,
            is_common: false,
            dynamic: false,
            thread_local: false,
            inline: false,
            inline_only: true,
        }
    }
}

impl Translator<'_> {
    pub(super) fn symbol_of(&mut self, id: EntityId) -> SymbolId {
        let entity = &mut self.entities[id];
        let symbols = &mut self.program.globals.symbols;
        let symbol = *entity.symbol.get_or_insert_with(|| {
            let kind = if entity.ty.is_function() { SymbolKind::Function } else { SymbolKind::Data };
            let name = entity.assembly_name.as_deref().map_or_else(|| self.names.text(entity.name), Into::into);
            // gcc returns complex numbers and vectors in registers, and we as structures. The two must not link.
            let result = entity.ty.is_function().then(|| self.types.target(entity.ty));
            let has_lanes = result.is_some_and(|result| self.types.lanes(result).is_some());
            let name = if has_lanes { format!("{name}.returns_in_memory").into() } else { name };
            if entity.external { symbols.external(&name, kind) } else { symbols.internal(&name, kind) }
        });
        let record = &mut symbols[symbol];
        record.no_return |= entity.attributes.no_return;
        record.returns_twice |= entity.attributes.returns_twice || matches!(record.name(), "setjmp" | "_setjmp");
        if entity.external && record.trust != Trust::Opaque {
            let is_the_librarys = self.sources.is_system(entity.span) || entity.attributes.replaceable;
            if !self.dialect.allows_builtin(record.name()) {
                record.trust = Trust::Opaque;
            } else if is_the_librarys {
                record.trust = Trust::Library;
            }
        }
        if entity.attributes.weak && entity.external && record.defined.is_none() {
            record.linkage = Linkage::Weak;
        }
        symbol
    }

    pub(super) fn entity_object(&mut self, id: EntityId, span: Span) -> Object {
        let symbol = self.symbol_of(id);
        let entity = &mut self.entities[id];
        entity.first_use = entity.first_use.or(Some(span));
        let ty = self.types.current(entity.ty);
        if entity.dynamic && !self.in_static_initializer {
            return self.object_at(ty, Expr::new(ExprKind::DynamicAddress(symbol), Some(Type::I32)));
        }
        let address = match entity.thread_local {
            true => Expr::binary(BinaryOp::Add, Expr::symbol(symbol), self.thread_local_offset()),
            false => Expr::symbol(symbol),
        };
        Object { align: self.entity_align(id), ..self.object_at(ty, address) }
    }

    /// Reads the offset. The program defines it weakly, so that one without threads needs nothing from the library.
    fn thread_local_offset(&mut self) -> Expr {
        let globals = &mut self.program.globals;
        let offset = globals.symbols.external(THREAD_LOCAL_OFFSET, SymbolKind::Data);
        let symbol = &mut globals.symbols[offset];
        if symbol.defined.is_none() {
            (symbol.defined, symbol.linkage) = (Some(Location::NONE), Linkage::Weak);
            globals.data.push(Data::zeroed(offset, 4, 4));
        }
        Expr::load(Expr::symbol(offset), Access::WORD)
    }

    pub(super) fn entity_align(&self, id: EntityId) -> u32 {
        self.types.align(self.entities[id].ty).max(self.entities[id].attributes.align.unwrap_or(1))
    }

    pub(super) fn implicit_entity(&mut self, name: Name, known: Option<Prototype>, span: Span) -> EntityId {
        let attributes = Attributes {
            no_return: known.as_ref().is_some_and(|known| known.no_return),
            replaceable: known.is_some(),
            ..Attributes::default()
        };
        let ty = known.map_or(FunctionType { result: Ty::INT, parameters: None, variadic: false }, |known| known.ty);
        let entity = Entity::new(name, span, self.types.function_type(ty), true, attributes);
        let entity = self.entities.push(Entity { state: State::Implicit, ..entity });
        self.linked.insert(name, entity);
        entity
    }

    /// Returns all that the file has declared at its outermost scope.
    pub fn declared(&self) -> library::Declared {
        let portable = |ty: Ty| match self.types.pointee(ty) {
            Some(target) if target.is_const() => Some(Ty::CONST_VOID_POINTER),
            Some(_) => Some(Ty::VOID_POINTER),
            None => (!ty.is_record()).then_some(Ty::of(ty.class)),
        };
        let prototype = |name: Name| {
            let entity = Some(&self.entities[*self.linked.get(&name)?]).filter(|entity| entity.ty.is_function())?;
            let function = self.types.function(entity.ty);
            let parameters = Some(function.parameters.as_ref()?.iter().map(|&ty| portable(ty)).collect::<Option<_>>()?);
            let is_string = self.types.pointee(function.result).is_some_and(|target| target.is_plain_char());
            let result = if is_string { Ty::CHAR_POINTER } else { portable(function.result)? };
            let ty = FunctionType { result, parameters, variadic: function.variadic };
            Some(Prototype { ty, no_return: entity.attributes.no_return })
        };
        self.ordinary.visible_names().map(|name| (self.text(name).into_owned(), prototype(name))).collect()
    }

    pub(super) fn declare_function(&mut self, declared: Declared<'_>, defines: bool) -> Checked<EntityId> {
        let Declared { specifiers, span, .. } = declared;
        let in_block = !self.ordinary.is_outermost();
        let id = match specifiers.storage {
            Some(StorageClass::Auto) | None if in_block && (defines || specifiers.storage.is_some()) => {
                self.nested_function(declared)?
            }
            None | Some(StorageClass::Extern) if !(in_block && defines) => self.link(declared, None)?,
            Some(StorageClass::Static) if !in_block => self.link(declared, Some(false))?,
            storage => {
                let (keyword, place) =
                    (storage.map_or("", StorageClass::keyword), if in_block { " inside another" } else { "" });
                return Err(self.error(span, format!("a function{place} cannot be `{keyword}`")));
            }
        };
        let entity = &mut self.entities[id];
        entity.inline |= specifiers.inline;
        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let is_gnu = entity.attributes.gnu_inline || self.dialect.has_gnu89_inline();
        if is_gnu && defines {
            entity.inline_only = specifiers.inline && is_extern;
        } else if !in_block && !is_gnu {
            entity.inline_only &= specifiers.inline && !is_extern;
        }
        Ok(id)
    }

    /// Returns whether the function has the `extern inline` definition of GNU's C89.
    pub(super) fn is_only_for_inlining(&self, id: EntityId) -> bool {
        let entity = &self.entities[id];
        (entity.attributes.gnu_inline || self.dialect.has_gnu89_inline()) && entity.inline_only
    }

    /// Declares a nested function. GNU C declares one ahead of its definition with `auto`.
    fn nested_function(&mut self, declared: Declared<'_>) -> Checked<EntityId> {
        if let Some((Meaning::Entity(id), _)) = self.ordinary.get_innermost(declared.name)
            && self.linked.get(&declared.name) != Some(&id)
        {
            return self.redeclare(id, declared).map(|()| id);
        }
        self.unlinked(declared)
    }

    /// Declares a function or a static variable that belongs to one block. Its symbol is named after the enclosing
    /// function.
    fn unlinked(&mut self, Declared { name, span, ty, attributes, .. }: Declared<'_>) -> Checked<EntityId> {
        let owner = self.body.name.map(|owner| self.text(owner)).unwrap_or_default();
        let assembly_name = Some(format!("{owner}.{}", self.text(name)));
        let id = self.entities.push(Entity { assembly_name, ..Entity::new(name, span, ty, false, attributes) });
        self.bind_new(name, Meaning::Entity(id), span).map(|()| id)
    }

    /// Finds or makes the entity that a name with linkage means. If `external` is `None`, an earlier declaration
    /// decides.
    fn link(&mut self, declared: Declared<'_>, external: Option<bool>) -> Checked<EntityId> {
        let Declared { name, span, ty, specifiers, declarator, .. } = declared;
        let gives_way = |earlier: &Entity| {
            earlier.attributes.replaceable && (external == Some(false) || !self.types.compatible(earlier.ty, ty))
        };
        let id = match self.linked.get(&name).copied().filter(|&id| !gives_way(&self.entities[id])) {
            Some(id) => {
                let earlier = &self.entities[id];
                if external.is_some_and(|external| external != earlier.external) {
                    let (now, before) = if earlier.external { ("is", "was not") } else { ("is not", "was") };
                    let message = format!("`{}` {now} `static` here, but {before} before", self.text(name));
                    return Err(self.sources.clash(span, message, earlier.span));
                } else if (earlier.dynamic, earlier.thread_local) != (specifiers.dynamic, specifiers.thread_local) {
                    let keyword = if earlier.dynamic == specifiers.dynamic { "_Thread_local" } else { "_Dynamic" };
                    let message =
                        format!("`{}` must be `{keyword}` in all its declarations or in none", self.text(name));
                    return Err(self.sources.clash(span, message, earlier.span));
                }
                self.redeclare(id, declared)?;
                id
            }
            None => {
                let entity = Entity::new(name, span, ty, external.unwrap_or(true), declared.attributes);
                self.entities.push(Entity { dynamic: specifiers.dynamic, ..entity })
            }
        };
        if let Some(assembly_name) = &declarator.assembly_name {
            if assembly_name.is_empty() || !assembly_name.chars().all(|it| it.is_alphanumeric() || "_.$".contains(it)) {
                return Err(self.error(span, "this is not a name that assembly can use"));
            }
            self.entities[id].assembly_name = Some(assembly_name.clone());
        }
        if !matches!(self.ordinary.get_innermost(name), Some((Meaning::Entity(bound), _)) if bound == id) {
            self.bind_new(name, Meaning::Entity(id), span)?;
        }
        self.linked.insert(name, id);
        Ok(id)
    }

    fn redeclare(&mut self, id: EntityId, Declared { name, span, ty, attributes, .. }: Declared<'_>) -> Checked<()> {
        let earlier = &self.entities[id];
        let implicit = earlier.state == State::Implicit;
        let ty = if self.types.compatible(earlier.ty, ty) {
            self.types.composite(ty, earlier.ty)
        } else if implicit && ty.is_function() && self.types.target(ty).is_void() {
            ty
        } else {
            let (text, now, before) = (self.text(name), self.spell(ty), self.spell(earlier.ty));
            let error = Diagnostic::error(format!("`{text}` is declared as `{now}`, but was `{before}` before"));
            let note = if implicit {
                "this call came first, and declared it; put a prototype above"
            } else {
                "the earlier one is here"
            };
            return Err(self.sources.report(span, error.note_at(note, self.sources.excerpt(earlier.span))));
        };
        let entity = &mut self.entities[id];
        entity.ty = ty;
        entity.attributes.merge(attributes);
        if implicit {
            (entity.state, entity.span) = (State::Declared, span);
        }
        Ok(())
    }

    /// Notes that this is the one definition.
    pub(super) fn claim_definition(&mut self, id: EntityId, span: Span) -> Checked<()> {
        let entity = &mut self.entities[id];
        let (state, earlier) =
            (std::mem::replace(&mut entity.state, State::Defined), std::mem::replace(&mut entity.span, span));
        if state == State::Defined {
            return Err(self.sources.clash(
                span,
                format!("`{}` is defined twice", self.names.text(entity.name)),
                earlier,
            ));
        }
        Ok(())
    }

    pub(super) fn static_variable(&mut self, declared: Declared<'_>, initializer: Option<&Initializer>) -> Checked<()> {
        let Declared { name, span, ty, .. } = declared;
        let (storage, in_block) = (declared.specifiers.storage, !self.ordinary.is_outermost());
        let thread_local = declared.specifiers.thread_local;
        let is_extern = storage == Some(StorageClass::Extern);
        if is_extern && in_block && initializer.is_some() {
            return Err(self.error(span, "an `extern` variable cannot have an initialiser inside a function"));
        } else if is_extern && self.types.is_variably_modified(ty) {
            return Err(self.error(span, "an `extern` variable cannot have a type of variable size"));
        }
        let id = if in_block && !is_extern {
            self.unlinked(declared)?
        } else {
            self.link(declared, (!is_extern).then_some(storage.is_none()))?
        };
        if thread_local {
            let entity = &mut self.entities[id];
            (entity.thread_local, entity.attributes.section) = (true, Some(THREAD_LOCAL_SECTION.into()));
        }
        let mut ty = self.entities[id].ty;
        let awaits_length = ty.is_array() && self.types.length(ty) == Length::Unknown && initializer.is_some();
        if (initializer.is_some() || in_block && !is_extern) && !awaits_length {
            self.object_size(ty, &format!("`{}`", self.text(name)), span)?;
        }
        if let Some(initializer) = initializer {
            self.claim_definition(id, span)?;
            let symbol = self.symbol_of(id);
            ty = self.define_static(symbol, ty, initializer)?;
            self.entities[id].ty = ty;
        } else if !is_extern && self.entities[id].state == State::Declared {
            (self.entities[id].state, self.entities[id].span) = (State::Tentative, span);
        }
        Ok(())
    }
}
