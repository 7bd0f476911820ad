//! Computes the bytes of a static object from the entries of its initialiser.

use std::collections::BTreeMap;

use super::Translator;
use super::constant::Constant;
use super::initializer::{Content, Contents, Entry};
use crate::c::ast::Initializer;
use crate::c::limits::MAX_OBJECT_BYTES;
use crate::c::source::{Checked, Span};
use crate::c::types::Ty;
use crate::program::{Data, DataItem, SymbolId};
use crate::scalar::Type;

const PAGE_BYTES: u32 = 64;

/// The contents of an object. Only the pages that were written take memory, since a huge array may have just its last
/// element given.
#[derive(Default)]
struct Image {
    pages: BTreeMap<u32, [u8; PAGE_BYTES as usize]>,
    /// The words that the linker fills in.
    words: BTreeMap<u32, DataItem>,
}

impl Image {
    fn byte(&mut self, offset: u32) -> &mut u8 {
        &mut self.pages.entry(offset / PAGE_BYTES).or_insert([0; PAGE_BYTES as usize])[(offset % PAGE_BYTES) as usize]
    }

    fn clear(&mut self, start: u32, size: u32) {
        let end = start + size;
        self.words.extract_if(start.saturating_sub(3)..end, |_, _| size > 0).for_each(drop);
        for (page, bytes) in self.pages.range_mut(start / PAGE_BYTES..=end / PAGE_BYTES) {
            let within = |offset: u32| offset.saturating_sub(page * PAGE_BYTES).min(PAGE_BYTES) as usize;
            bytes[within(start)..within(end)].fill(0);
        }
    }

    fn write(&mut self, start: u32, bytes: &[u8]) {
        if !self.words.is_empty() {
            self.clear(start, bytes.len() as u32);
        }
        (start..).zip(bytes).for_each(|(offset, &byte)| *self.byte(offset) = byte);
    }

    fn write_bits(&mut self, first_bit: u64, width: u32, value: u64) {
        for (bit, place) in (0..width).zip(first_bit..) {
            let byte = self.byte((place / 8) as u32);
            *byte = *byte & !(1 << (place % 8)) | ((value >> bit & 1) as u8) << (place % 8);
        }
    }

    fn write_item(&mut self, start: u32, item: DataItem) {
        if let DataItem::Bytes(bytes) = item {
            return self.write(start, &bytes);
        }
        self.clear(start, 4);
        self.words.insert(start, item);
    }

    fn into_items(mut self, size: u32) -> Vec<(u32, DataItem)> {
        let mut runs: Vec<(u32, Vec<u8>)> = Vec::new();
        for (page, bytes) in self.pages.iter().filter(|(_, bytes)| bytes.iter().any(|&byte| byte != 0)) {
            let in_word = |offset: u32| self.words.range(offset.saturating_sub(3)..=offset).next().is_some();
            for (offset, &byte) in
                (page * PAGE_BYTES..size).zip(bytes).filter(|&(offset, _)| self.words.is_empty() || !in_word(offset))
            {
                match runs.last_mut() {
                    Some((start, run)) if *start + run.len() as u32 == offset => run.push(byte),
                    _ => runs.push((offset, vec![byte])),
                }
            }
        }
        self.words.extend(runs.into_iter().map(|(start, run)| (start, DataItem::Bytes(run))));
        self.words.into_iter().collect()
    }
}

impl Translator<'_> {
    /// Defines a static object. Returns its type, which the initialiser may have completed.
    pub(super) fn define_static(&mut self, symbol: SymbolId, ty: Ty, initializer: &Initializer) -> Checked<Ty> {
        let outer = std::mem::replace(&mut self.in_static_initializer, true);
        let contents = self.contents(ty, initializer);
        self.in_static_initializer = outer;
        let contents = contents?;
        // GNU C lets the initialiser of a structure fill its flexible array member.
        let size =
            u64::from(self.object_size(contents.ty, "this object", contents.span)?).max(contents.end.div_ceil(8));
        if size > MAX_OBJECT_BYTES.into() {
            return Err(self.error(contents.span, format!("this object is larger than {} GiB", MAX_OBJECT_BYTES >> 30)));
        }
        let image = self
            .image(&contents)
            .map_err(|span| self.error(span, "the initialiser of a static variable must be a constant"))?;
        self.unit.add_data(self.static_data(symbol, contents.ty, size as u32, image.into_items(size as u32)));
        Ok(contents.ty)
    }

    pub(super) fn static_data(&self, symbol: SymbolId, ty: Ty, size: u32, items: Vec<(u32, DataItem)>) -> Data {
        // An aggregate is aligned to a word, which lets the library copy and compare it by words.
        let align = self.types.align(ty).max(if ty.is_scalar() { size } else { 4 });
        Data { read_only: ty.is_const() && !ty.is_volatile(), items, ..Data::zeroed(symbol, size, align) }
    }

    /// Makes read-only data that an automatic object can be copied from, if its contents are constant.
    pub(super) fn template(&mut self, contents: &Contents, size: u32) -> Option<SymbolId> {
        let items = self.image(contents).ok()?.into_items(size);
        let symbol = self.literal_symbol("initial");
        self.unit.add_data(Data { read_only: true, items, ..Data::zeroed(symbol, size, 4) });
        Some(symbol)
    }

    /// Computes the image, or returns the span of an entry that is not constant.
    fn image(&self, contents: &Contents) -> Result<Image, Span> {
        let mut image = Image::default();
        for entry in &contents.entries {
            self.write_entry(&mut image, entry).ok_or(entry.span)?;
        }
        Ok(image)
    }

    fn write_entry(&self, image: &mut Image, Entry { subobject, content, .. }: &Entry) -> Option<()> {
        let (start, size) = (subobject.offset as u32, self.types.size(subobject.ty).unwrap_or(0));
        let value = match content {
            Content::Value(value) => value,
            Content::Bytes(bytes) => {
                image.write(start, bytes);
                return Some(());
            }
            Content::Zero => {
                image.clear(start, size);
                return Some(());
            }
        };
        match (value.constant.map(Constant::Number).or_else(|| self.evaluate(&value.expr))?, subobject.bits) {
            (Constant::Address(symbol, from), _) if subobject.ty.is_record() => {
                self.copy_constant(image, start, symbol, from as u32, size)?
            }
            _ if subobject.ty.is_record() => return None,
            (Constant::Number(number), Some(bits)) => {
                image.write_bits(subobject.first_bit(), bits.width, number.bits())
            }
            (Constant::Number(number), None) => image.write(start, &number.bits().to_le_bytes()[..size as usize]),
            (_, bits) if bits.is_some() || size != Type::I32.size() => return None,
            (Constant::Address(symbol, offset), _) => image.write_item(start, DataItem::Address { symbol, offset }),
            (Constant::Difference(first, second), _) => image.write_item(start, DataItem::Difference(first, second)),
        }
        Some(())
    }

    /// Copies constant data into the image. GNU C lets a static structure be initialised from a compound literal or a
    /// `const` structure.
    fn copy_constant(&self, image: &mut Image, to: u32, source: SymbolId, from: u32, size: u32) -> Option<()> {
        let (data, end) = (self.unit.constant_data(source)?, from.checked_add(size)?);
        image.clear(to, size);
        for (start, item) in data.items.iter().take_while(|&&(start, _)| start < end) {
            match item {
                DataItem::Bytes(bytes) => {
                    let within = |offset: u32| (offset.saturating_sub(*start) as usize).min(bytes.len());
                    image.write(to + start.saturating_sub(from), &bytes[within(from)..within(end)]);
                }
                word if *start >= from && start + 4 <= end => image.write_item(to + start - from, word.clone()),
                _ => {}
            }
        }
        Some(())
    }
}
