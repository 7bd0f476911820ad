//! Parses static data, and the other definitions that are not functions.

use super::header::{Declarator, Specifiers};
use super::operand::converted;
use super::tokens::{Line, ParseError, Parsed};
use super::{File, MAX_OBJECT_BYTES, leading_keyword};
use crate::program::{Data, DataItem, Hook, SymbolId, SymbolKind};
use crate::scalar::{Type, Width};
use crate::tac::edit::item_size;

impl File<'_> {
    pub(super) fn definition(&mut self, line: &mut Line) -> Parsed<()> {
        let keyword = leading_keyword(line);
        line.skip();
        match keyword {
            "global" => self.global(line)?,
            "alias" => self.alias(line)?,
            _ => {
                let function = self.symbol(&line.name()?, SymbolKind::Function);
                let priority = match line.eat("priority") {
                    true => line.count("a priority", u16::MAX.into())? as u16,
                    false => Hook::DEFAULT_PRIORITY,
                };
                let globals = &mut self.program.globals;
                if keyword == "constructor" { &mut globals.constructors } else { &mut globals.destructors }
                    .push(Hook { function, priority });
            }
        }
        line.end()
    }

    fn alias(&mut self, line: &mut Line) -> Parsed<()> {
        let new = self.symbol(&line.name()?, SymbolKind::Data);
        Specifiers::read(line)?;
        line.expect("=")?;
        let old = self.names.get(&line.name()?).filter(|old| old.is_defined && old.symbol != new).map(|old| old.symbol);
        let old = old
            .ok_or_else(|| ParseError::new("an alias names something else that this file defines", line.last_span()))?;
        let globals = &mut self.program.globals;
        globals.symbols[new].kind = globals.symbols[old].kind;
        globals.aliases.push((new, old));
        Ok(())
    }

    fn global(&mut self, line: &mut Line) -> Parsed<()> {
        let span = line.span();
        let (declarator, specifiers) = (Declarator::read(line)?, Specifiers::read(line)?);
        let mut data = Data::zeroed(self.symbol(&declarator.name, SymbolKind::Data), 0, declarator.align);
        data.read_only = specifiers.is_constant;
        let mut has_more = line.eat("=");
        while has_more {
            let span = line.span();
            let (size, item) = self.item(line, &declarator)?;
            data.items.extend(item.map(|item| (data.size, item)));
            data.size = data.size.saturating_add(size);
            let room = declarator.size.unwrap_or(MAX_OBJECT_BYTES);
            if data.size > room {
                let error =
                    ParseError::new(format!("this does not fit in the {room} bytes of `{}`", declarator.name), span);
                return Err(error.help("a size counts bytes; with `name[]` it is worked out"));
            }
            has_more = line.eat(",");
        }
        data.size = declarator.size.unwrap_or(data.size);
        if data.size == 0 && declarator.size.is_none() {
            return Err(ParseError::new("an array needs a size or contents", span));
        }
        self.program.globals.data.push(data);
        Ok(())
    }

    /// Parses one item of an initialiser. Returns its size, and its contents unless it is a run of `zero`.
    fn item(&mut self, line: &mut Line, declarator: &Declarator) -> Parsed<(u32, Option<DataItem>)> {
        let item = if line.eat("zero") {
            return Ok((line.count("a size in bytes", MAX_OBJECT_BYTES)?, None));
        } else if let Some(mut text) = line.text() {
            if !declarator.is_array {
                DataItem::Address { symbol: self.string(text), offset: 0 }
            } else {
                text.extend(declarator.size.is_none().then_some(0));
                DataItem::Bytes(text)
            }
        } else if line.eat("&") {
            self.address_item(line)?
        } else {
            let width = line.width().or(declarator.width).or(declarator.scalar());
            let value =
                line.constant()?.map_or_else(|| line.expected("a number, a string, an address or `zero`"), Ok)?;
            let width = width.unwrap_or(Width::from(value.ty()));
            let message = || ParseError::new(format!("this is not an {}", width.name()), line.last_span());
            let value = converted(value, width.ty()).ok_or_else(message)?;
            DataItem::Bytes(value.bits().to_le_bytes()[..width.size() as usize].to_vec())
        };
        Ok((item_size(&item), Some(item)))
    }

    fn address_item(&mut self, line: &mut Line) -> Parsed<DataItem> {
        let symbol = self.symbol(&line.name()?, SymbolKind::Data);
        if line.eat("-") {
            line.expect("&")?;
            return Ok(DataItem::Difference(symbol, self.symbol(&line.name()?, SymbolKind::Label)));
        }
        let mut offset = 0;
        if line.eat("[") {
            let constant = line.constant()?.filter(|value| value.ty() == Type::I32);
            offset = constant.map_or_else(|| line.expected("an offset in bytes"), Ok)?.bits() as i32;
            line.expect("]")?;
        }
        Ok(DataItem::Address { symbol, offset })
    }

    /// Defines read-only data that holds the text and a terminating zero, and returns its symbol.
    pub(super) fn string(&mut self, mut text: Vec<u8>) -> SymbolId {
        text.push(0);
        let globals = &mut self.program.globals;
        let symbol = globals.symbols.internal("string", SymbolKind::Data);
        globals.symbols[symbol].defined = Some(crate::program::Location::NONE);
        let mut data = Data { read_only: true, ..Data::zeroed(symbol, text.len() as u32, 1) };
        data.items.push((0, DataItem::Bytes(text)));
        globals.data.push(data);
        symbol
    }
}
