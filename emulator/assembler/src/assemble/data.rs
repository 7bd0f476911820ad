//! The directives that make data: lists of numbers and strings, gaps, alignment and common symbols.

use mipskit_isa::Op;

use super::Assembler;
use super::cursor::{Cursor, is_blank, is_name_byte, literal_end, lossy};
use super::directives;
use super::expression::Value;
use super::problem::{Outcome, Problem, Span};
use super::symbols::Meaning;
use crate::SymbolKind;
use crate::object::{Binding, MAX_ALIGNMENT, Section};
use crate::relocation::RelocationKind;

/// The type of the values in a data directive's list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Integer {
        bytes: u32,
        aligned: bool,
    },
    /// A word that the linker fills in with this kind of relocation.
    Address(RelocationKind),
    Float,
    Double,
    String {
        terminated: bool,
        /// Strings with no comma between them are one in every dialect, because only GNU as has this directive.
        joined: bool,
    },
    Leb128 {
        signed: bool,
    },
}

impl Assembler<'_> {
    pub(super) fn list(&mut self, item: Item, cursor: &mut Cursor<'_>) -> Outcome {
        self.open_list = Some(item).filter(|_| self.behaviour.loose_lists);
        self.note_data(matches!(item, Item::String { .. }));
        let alignment = match item {
            Item::Integer { bytes, aligned: true } => bytes,
            Item::Float => 4,
            Item::Double => 8,
            _ => 1,
        };
        if self.output.aligns_data {
            self.align(alignment, true, cursor.at..cursor.end)?;
        }
        while cursor.more() {
            self.item(item, cursor)?;
        }
        Ok(())
    }

    /// A new segment or an instruction ends a list, except in MARS.
    pub(super) fn end_list(&mut self) {
        self.open_list.take_if(|_| !self.behaviour.mars_lists);
    }

    /// Returns the type that a line of bare values would have. Before any data directive, MARS takes them for words.
    fn continued_item(&self) -> Option<Item> {
        match self.behaviour.mars_lists {
            true if self.output.in_code() => None,
            true => self.open_list.or(Some(Item::Integer { bytes: 4, aligned: true })),
            false => self.open_list,
        }
    }

    /// Returns whether a statement that begins with `word` holds more values for the previous list, as MARS allows.
    pub(super) fn starts_list_item(&self, word: &[u8], after: &Cursor<'_>) -> bool {
        let mut after = after.clone();
        self.continued_item().is_some()
            && match word {
                [] => matches!(after.byte(), b'"' | b'\'' | b'-' | b'+' | b'('),
                [b'.', b'2' | b'4' | b'8', b'b' | b'B', ..] => false,
                // `1:` is a label, but `1:5` is five ones.
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => !after.eat(b':') || after.peek().is_ascii_digit(),
                _ => false,
            }
    }

    /// Returns whether `name`, which is not one of MARS's instructions, can be another value of the previous list.
    pub(super) fn may_continue_list(&self, name: &[u8]) -> bool {
        let looks_like_directive =
            || name[0] == b'.' && !name.starts_with(b".L") || directives::names().any(|it| it.as_bytes()[1..] == *name);
        matches!(self.open_list, Some(Item::Integer { .. })) && !self.output.in_code() && !looks_like_directive()
    }

    pub(super) fn continue_list(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.clues.rules_out_spim = true;
        if self.open_list.is_none() {
            let problem = Problem::new(cursor.at..cursor.end, "these values have no directive, so they are words");
            self.warn(cursor, problem.help("put `.word` before them"));
        }
        self.continued_item().map_or(Ok(()), |item| self.list(item, cursor))
    }

    fn item(&mut self, item: Item, cursor: &mut Cursor<'_>) -> Outcome {
        let start = cursor.at;
        if matches!(item, Item::Float | Item::Double) {
            // SPIM wants digits on both sides of a point.
            let mut number = cursor.clone();
            number.eat(b'-');
            self.clues.rules_out_spim |= !matches!(number.word(), word @ [b'0'..=b'9', ..] if word.contains(&b'.'));
        }
        match item {
            Item::Integer { bytes, .. } => self.integer(bytes, RelocationKind::Word, cursor),
            Item::Address(kind) => self.integer(4, kind, cursor),
            Item::Float => self.repeated(&self.real::<f32>(cursor, |n| n as f32)?.to_le_bytes(), start, cursor),
            Item::Double => self.repeated(&self.real::<f64>(cursor, |n| n as f64)?.to_le_bytes(), start, cursor),
            Item::String { terminated, joined } => {
                let mut bytes = self.data_string(cursor)?;
                while (joined || self.behaviour.joins_strings) && cursor.peek() == b'"' {
                    bytes.extend(self.data_string(cursor)?);
                }
                bytes.extend(terminated.then_some(0));
                self.emit(&bytes, cursor.since(start))
            }
            Item::Leb128 { signed } => {
                let number = self.constant(cursor)?;
                self.emit(super::debug::leb128(number, signed).bytes(), cursor.since(start))
            }
        }
    }

    /// Reads a floating-point number. A hexadecimal integer or a named constant is converted to one.
    pub(super) fn real<T: std::str::FromStr>(&self, cursor: &mut Cursor<'_>, convert: fn(i64) -> T) -> Outcome<T> {
        cursor.real().or_else(|problem| {
            let word = cursor.word();
            match (word, self.symbols.find(word).map(|symbol| self.symbols[symbol].meaning)) {
                (_, Some(Meaning::Number(number))) => Ok(convert(number)),
                ([b'0', b'x' | b'X', digits @ ..], _) => {
                    super::expression::parse_digits(digits, 16).map(|number| convert(number as i64)).ok_or(problem)
                }
                _ => Err(problem),
            }
        })
    }

    fn integer(&mut self, bytes: u32, kind: RelocationKind, cursor: &mut Cursor<'_>) -> Outcome {
        let start = cursor.at;
        if cursor.byte() == b'"' {
            return Err(cursor.expected("a number").help("a string goes in `.ascii` or `.asciiz`"));
        }
        let mut value = self.list_value(cursor)?;
        let span = cursor.since(start);
        if bytes < 8 && value.in_word(span.clone()).is_err() {
            value = self.word_value(value, cursor, start)?;
        }
        match value.symbol {
            Some(symbol) if bytes == 4 => {
                let count = self.repeat_count(cursor)?;
                self.check_room(4 * count, 0, span.clone())?;
                (0..count).try_for_each(|_| self.emit_address(kind, symbol, value.number, span.clone()))
            }
            Some(_) => Err(self.not_constant(value, span).help_if(Some("an address needs a `.word`".into()))),
            None => {
                let bits = 8 * bytes;
                let fits = |number: i64| (-(1 << (bits - 1))..1 << bits).contains(&number);
                if bytes < 4 && !fits(i64::from(value.number as i32)) {
                    self.warn(
                        cursor,
                        Problem::new(span, format!("{} is cut to {bits} bits", value.number)).also_in_mars(),
                    );
                }
                if let Some(op) = Op::decode(value.number as u32).filter(|_| bytes == 4 && self.output.in_code()) {
                    self.list_instruction(op.mnemonic().as_bytes(), false);
                }
                self.repeated(&value.number.to_le_bytes()[..bytes as usize], start, cursor)
            }
        }
    }

    /// Reads one integer of a list. To SPIM and MARS, the sign in `3-4` belongs to the 4, which is the next value.
    fn list_value(&mut self, cursor: &mut Cursor<'_>) -> Outcome<Value> {
        // SPIM has no macros, so what comes out of one was not written for it.
        let reads_signs = self.behaviour.mars_lists || self.behaviour.loose_lists && !self.macros.is_nested();
        let signs: &[u8] = if self.behaviour.mars_lists { b"-+" } else { b"-" };
        let Some(end) = reads_signs.then(|| first_of_adjacent_numbers(cursor, signs)).flatten() else {
            return self.list_item(cursor);
        };
        let problem = Problem::new(end..end + 1, "this sign starts the next value, as it does in SPIM and MARS");
        self.warn(cursor, problem.help("put a comma between two values, or brackets round one"));
        let value = self.list_item(&mut Cursor { end, ..*cursor })?;
        cursor.at = end;
        Ok(value)
    }

    /// Reads the `:n` of `value:n`. Without it, the count is 1.
    fn repeat_count(&mut self, cursor: &mut Cursor<'_>) -> Outcome<u64> {
        Ok(if cursor.eat(b':') { self.size(cursor)? } else { 1 })
    }

    fn repeated(&mut self, bytes: &[u8], start: usize, cursor: &mut Cursor<'_>) -> Outcome {
        let count = self.repeat_count(cursor)?;
        self.emit_repeated(bytes, count, cursor.since(start))
    }

    pub(super) fn size(&mut self, cursor: &mut Cursor<'_>) -> Outcome<u64> {
        self.bounded(cursor, u32::MAX, "a size").map(u64::from)
    }

    fn constant_or(&mut self, cursor: &mut Cursor<'_>, default: i64) -> Outcome<i64> {
        if cursor.more() { self.constant(cursor) } else { Ok(default) }
    }

    /// `.space size [, fill]`
    pub(super) fn space(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.note_data(true);
        let (start, size) = (cursor.at, self.size(cursor)?);
        let fill = self.constant_or(cursor, 0)?;
        self.emit_repeated(&[fill as u8], size, cursor.since(start))
    }

    /// `.fill count [, size [, value]]`
    pub(super) fn fill(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, count) = (cursor.at, self.size(cursor)?);
        let size = if cursor.more() { self.bounded(cursor, 8, "the size")? } else { 1 };
        let value = u64::from(self.constant_or(cursor, 0)? as u32);
        self.emit_repeated(&value.to_le_bytes()[..size as usize], count, cursor.since(start))
    }

    /// `.align n` pads to a multiple of 2^n, and moves the labels just before it along. `.align 0` turns automatic
    /// alignment off.
    pub(super) fn align_labels(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, power) = (cursor.at, self.bounded(cursor, MAX_ALIGNMENT.ilog2(), "the power of two")?);
        if power == 0 || self.behaviour.align_resumes_alignment {
            self.output.aligns_data = power != 0;
        }
        self.pad(1 << power, true, start, cursor)
    }

    /// `.p2align n`
    pub(super) fn align_to_power(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, power) = (cursor.at, self.bounded(cursor, MAX_ALIGNMENT.ilog2(), "the power of two")?);
        self.pad(1 << power, false, start, cursor)
    }

    /// `.balign bytes`
    pub(super) fn align_to_bytes(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, bytes) = (cursor.at, self.alignment(cursor)?);
        self.pad(bytes, false, start, cursor)
    }

    fn alignment(&mut self, cursor: &mut Cursor<'_>) -> Outcome<u32> {
        let (start, bytes) = (cursor.at, self.bounded(cursor, MAX_ALIGNMENT, "an alignment")?.max(1));
        if bytes.is_power_of_two() {
            Ok(bytes)
        } else {
            Err(Problem::new(cursor.since(start), "an alignment must be a power of two"))
        }
    }

    /// Reads the optional `, fill, max` of an alignment directive, and pads unless that would take more than `max`
    /// bytes.
    fn pad(&mut self, alignment: u32, moves_labels: bool, start: usize, cursor: &mut Cursor<'_>) -> Outcome {
        let has_fill = cursor.eat(b',') && cursor.peek() != b',';
        let fill = if has_fill { self.constant_or(cursor, 0)? as u8 } else { 0 };
        let (max, offset) = (self.constant_or(cursor, i64::MAX)?, self.output.offset());
        if i64::from(offset.wrapping_neg() & (alignment - 1)) <= max {
            let span = cursor.since(start);
            if self.align(alignment, moves_labels, span.clone())? > 0 && fill != 0 {
                self.check_room(1, 0, span)?;
                self.output.push(&[]);
                self.output.section().bytes[offset as usize..].fill(fill);
            }
        }
        Ok(())
    }

    /// `.comm name, size [, alignment]` reserves zeros. `.lcomm` does the same for a private name.
    pub(super) fn common(&mut self, cursor: &mut Cursor<'_>, private: bool) -> Outcome {
        let name = cursor.name()?;
        let (span, size) = (cursor.span_of(name), self.size(cursor)?);
        let alignment = if cursor.more() { self.alignment(cursor)? } else { 1 << size.clamp(1, 8).ilog2() };
        self.reserve(name, size, alignment, false, span)?;
        let symbol = self.symbols.intern(name);
        if !private {
            self.symbols[symbol].binding.get_or_insert(Binding::Common);
        }
        Ok(())
    }

    /// `.extern name [size]`. SPIM and MARS reserve the room near `$gp`. To GNU as, it only declares the name.
    pub(super) fn external(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let name = cursor.name()?;
        let span = cursor.span_of(name);
        if let Some(size) =
            cursor.more().then(|| self.size(cursor)).transpose()?.filter(|_| self.behaviour.extern_reserves)
        {
            self.externals.push((name.into(), size, self.written_at));
            self.check_room(0, size, span)?;
        }
        Ok(())
    }

    /// Reserves room for the `.extern` names that the file has not defined.
    pub(super) fn reserve_externals(&mut self) {
        for (name, size, position) in std::mem::take(&mut self.externals) {
            let symbol = self.symbols.intern(&name);
            self.written_at = position;
            if self.symbols[symbol].meaning == Meaning::Undefined {
                self.symbols[symbol].binding = Some(Binding::Common);
                if self.reserve(&name, size, 1 << size.clamp(1, 4).ilog2(), true, 0..0).is_err() {
                    self.fail_at(position, format!("there is no room for `{}`", lossy(&name)), None);
                }
            }
        }
    }

    fn reserve(&mut self, name: &[u8], size: u64, alignment: u32, small: bool, span: Span) -> Outcome {
        self.check_room(0, size, span.clone())?;
        let symbol = self.symbols.intern(name);
        if self.symbols[symbol].binding == Some(Binding::Global) {
            self.symbols[symbol].binding = Some(Binding::Common);
        }
        let section = self.add_section(Section::common(
            size as u32,
            alignment,
            small || self.behaviour.small_commons && size <= 8,
        ));
        self.define(symbol, Meaning::Label { section, offset: 0 }, span)?;
        (self.symbols[symbol].kind, self.symbols[symbol].size) = (Some(SymbolKind::Data), size as u32);
        Ok(())
    }
}

/// If the cursor is at two plain numbers with only one of `signs` between them, as in `3-4`, returns where the first
/// ends.
fn first_of_adjacent_numbers(cursor: &Cursor<'_>, signs: &[u8]) -> Option<usize> {
    let mut rest = cursor.clone();
    rest.at += usize::from(signs.contains(&rest.byte()));
    match rest.byte() {
        b'\'' => rest.at = literal_end(&rest.line[..rest.end], rest.at),
        b'0'..=b'9' => drop(rest.take_while(is_name_byte)),
        _ => return None,
    }
    let end = rest.at;
    let is_adjacent = signs.contains(&rest.byte()) && rest.byte_after(1).is_ascii_digit();
    rest.at += usize::from(is_adjacent);
    rest.take_while(is_name_byte);
    rest.take_while(is_blank);
    (is_adjacent && !b"*/%<>&|^!=:)".contains(&rest.byte())).then_some(end)
}
