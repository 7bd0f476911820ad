//! Prints the debugger's views of a stopped program.

use mipskit_compiler::mips::text::BODY_SUFFIX;
use mipskit_isa::{FReg, Reg, Resource};
use mipskit_machine::{Cpu, Frame};

use super::commands::{Answer, Dialogue};
use super::operands;
use crate::command::source_text::function_name;

/// This many lines or instructions are shown on either side of the one that was asked for.
const CONTEXT: u32 = 5;
const MAX_FRAMES: usize = 40;
/// A larger frame loses its middle.
const MAX_FRAME_WORDS: usize = 32;
const MAX_ITEMS: u32 = 4096;

impl Dialogue<'_> {
    pub fn where_is(&self, address: u32) -> String {
        let image = &self.program.image;
        let name = function_name(image, address);
        let name = name.strip_suffix(BODY_SUFFIX).unwrap_or(&name);
        match image.location(address).filter(|_| !image.is_library(address)) {
            Some(location) => format!("{name} at {location}"),
            None => format!("{name} at {address:#010x}"),
        }
    }

    /// Returns the line that is about to run.
    pub fn place(&mut self) -> String {
        self.place_of(self.debugger.address())
    }

    pub fn place_of(&mut self, address: u32) -> String {
        let image = &self.program.image;
        let location = image.location(address).filter(|_| !image.is_library(address));
        let line = location.and_then(|at| Some(format!("=> {:>4}  {}\n", at.line, self.text.line(at.file, at.line)?)));
        format!("{}\n{}", self.where_is(address), line.unwrap_or_default())
    }

    pub fn instruction_line(&self, address: u32) -> String {
        let Ok(word) = self.debugger.session().memory().word(address) else { return String::new() };
        let marker = if address == self.debugger.address() { "=>" } else { "" };
        format!("{marker:<2} {address:08x}  {}\n", self.program.image.instruction_text(address, word))
    }

    /// Returns the registers that a step has changed. After a line of compiled code they would mean little.
    pub fn changes(&self, before: &Cpu, is_instruction: bool) -> String {
        let session = self.debugger.session();
        if !is_instruction && self.program.image.source_location(before.pc).is_some() {
            return String::new();
        }
        let mut changes = Vec::new();
        for register in integer_registers().filter(|&it| is_instruction || it != Resource::integer(Reg::AT)) {
            let value = session.cpu().resource(register);
            changes.extend(
                (value != before.resource(register)).then(|| format!("{register} = {}", session.value_text(value))),
            );
        }
        let is_changed = |pair: &FReg| before.double(*pair).to_bits() != session.cpu().double(*pair).to_bits();
        changes.extend(FReg::all().step_by(2).filter(is_changed).map(|pair| self.pair(pair)));
        if changes.is_empty() { String::new() } else { format!("   {}\n", changes.join(", ")) }
    }

    /// Shows a pair of registers. Nothing says whether it holds a double or singles, but few doubles have a high word
    /// of zero.
    pub fn pair(&self, pair: FReg) -> String {
        let cpu = self.debugger.session().cpu();
        let single = format!("{pair} = {:?}", cpu.single(pair));
        match cpu.resource(Resource::float(pair.odd())) {
            0 => single,
            _ => format!(
                "{pair} = {:?} (as singles, {single} and {} = {:?})",
                cpu.double(pair),
                pair.odd(),
                cpu.single(pair.odd())
            ),
        }
    }

    pub fn registers(&self, shows_zeros: bool) -> String {
        let session = self.debugger.session();
        let mut text = String::new();
        for register in integer_registers().filter(|&it| shows_zeros || session.cpu().resource(it) != 0) {
            text += &format!("{:<5} {}\n", register.to_string(), self.word(session.cpu().resource(register)));
        }
        for pair in FReg::all().step_by(2).filter(|&pair| shows_zeros || session.cpu().double(pair).to_bits() != 0) {
            text += &format!("{}\n", self.pair(pair));
        }
        text + &format!("{:<5} {}\n", "$pc", self.word(self.debugger.address()))
    }

    /// Shows a word in hexadecimal, and as a number or by name.
    pub fn word(&self, word: u32) -> String {
        let image = &self.program.image;
        let meaning = match self.debugger.session().stack().contains(&word) {
            true => format!("{}($sp)", word.wrapping_sub(self.debugger.session().cpu().get(Reg::SP)) as i32),
            false if image.symbol_before(word).is_some() && word >= image.memory.text => image.describe(word),
            false => (word as i32).to_string(),
        };
        format!("{word:#010x}  {meaning}")
    }

    fn bytes<const N: usize>(&self, address: u32) -> Result<[u8; N], String> {
        let mut bytes = [0; N];
        let read = self.debugger.session().memory().read(address, &mut bytes);
        read.map(|()| bytes).map_err(|_| format!("nothing is at {address:#010x}"))
    }

    pub fn memory(&self, operands: &str) -> Answer {
        let mut words = operands.split_whitespace();
        let start = self.address(words.next().unwrap_or_default())?;
        let (counts, forms): (Vec<_>, Vec<_>) =
            words.partition(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let count = operands::count(counts.first().unwrap_or(&""), 8)?.min(MAX_ITEMS);
        let form = forms.first().copied().unwrap_or("words");
        let (width, item): (u32, fn(&Self, u32) -> Answer) = match form.as_bytes()[0] {
            b'w' => (4, |it, at| Ok(it.word(u32::from_le_bytes(it.bytes(at)?)))),
            b'h' => (2, |it, at| it.bytes(at).map(i16::from_le_bytes).map(|half| format!("{half:#06x}  {half}"))),
            b'b' => {
                (1, |it, at| it.bytes(at).map(|[byte]| format!("{byte:#04x}  {byte:>3}  '{}'", byte.escape_ascii())))
            }
            b'f' => (4, |it, at| it.bytes(at).map(|bytes| format!("{:?}", f32::from_le_bytes(bytes)))),
            b'd' => (8, |it, at| it.bytes(at).map(|bytes| format!("{:?}", f64::from_le_bytes(bytes)))),
            b's' => {
                self.bytes::<1>(start)?;
                let bytes = (0..MAX_ITEMS).map_while(|offset| self.bytes(start.wrapping_add(offset)).ok());
                let string: Vec<u8> = bytes.map(|[byte]| byte).take_while(|&byte| byte != 0).collect();
                return Ok(format!("{start:08x}  \"{}\"\n", string.escape_ascii()));
            }
            _ => {
                return Err(format!(
                    "unknown form `{form}`; the forms are words, halves, bytes, floats, doubles and string"
                ));
            }
        };
        item(self, start)?;
        let row = |address: u32| {
            let label =
                self.program.image.symbols_at(address).first().map_or(String::new(), |it| format!("{}:\n", it.name));
            Some(format!("{label}{address:08x}  {}\n", item(self, address).ok()?))
        };
        Ok((0..count).map(|index| start.wrapping_add(index * width)).map_while(row).collect())
    }

    /// Returns the frames without those of the start-up code, unless that is all there is.
    pub fn frames(&self) -> Vec<Frame> {
        let mut frames: Vec<_> = self.debugger.frames().collect();
        while frames.len() > 1 && frames.pop_if(|frame| self.program.image.is_library(frame.address)).is_some() {}
        frames
    }

    pub fn backtrace(&self) -> String {
        if self.debugger.has_exited() {
            return "the program has exited, so no call is under way\n".into();
        }
        let frames = self.frames();
        let (mut text, mut number) = (String::new(), 0);
        for run in frames.chunk_by(|inner, outer| inner.address == outer.address).take(MAX_FRAMES) {
            let times = if run.len() > 1 { format!(" ({} times)", run.len()) } else { String::new() };
            text += &format!("#{number:<2} {}{times}\n", self.where_is(run[0].address));
            number += run.len();
        }
        text + &if number < frames.len() { format!("... {} more\n", frames.len() - number) } else { String::new() }
    }

    /// Shows the frames, starting with the innermost, and each from its lowest address.
    pub fn stack(&self, count: &str) -> Answer {
        let (frames, count) = (self.frames(), operands::count(count, 4)? as usize);
        let mut text = String::new();
        for (number, frame) in frames.iter().enumerate().take(count) {
            text += &format!("#{number:<2} {}, {} bytes\n", self.where_is(frame.address), frame.bytes.len());
            let words = frame.bytes.len() / 4;
            let hidden = MAX_FRAME_WORDS / 2..words.saturating_sub(MAX_FRAME_WORDS / 2);
            for index in (0..words.min(hidden.start + 1)).chain(hidden.end.max(hidden.start + 1)..words) {
                text += &match hidden.contains(&index) {
                    true => format!("    ... {} more words\n", hidden.len()),
                    false => self.stack_word(frame.bytes.start, 4 * index as u32),
                };
            }
        }
        Ok(text
            + &if count < frames.len() { format!("... {} more frames\n", frames.len() - count) } else { String::new() })
    }

    fn stack_word(&self, frame: u32, offset: u32) -> String {
        let (session, address) = (self.debugger.session(), frame + offset);
        let known = session.stack_word(address);
        let value = match self.bytes(address) {
            _ if known.is_unwritten => "never written".into(),
            Ok(bytes) => self.word(u32::from_le_bytes(bytes)),
            Err(reason) => reason,
        };
        let is_own = |writer: &u32| !self.program.image.is_library(*writer);
        let origin =
            match (known.saved, known.writer.filter(is_own).and_then(|writer| self.program.image.location(writer))) {
                (Some(register), _) => format!("saved {register}"),
                (None, Some(location)) => format!("stored at {location}"),
                (None, None) => String::new(),
            };
        let pointer = if address == session.cpu().get(Reg::FP) { "  <- $fp" } else { "" };
        format!("    {address:08x} {:>9}  {value:<28}{origin}{pointer}", format!("{offset}($sp)")).trim_end().to_owned()
            + "\n"
    }

    fn code_address(&mut self, place: &str) -> Result<u32, String> {
        if place.is_empty() {
            Ok(if self.chosen_frame.is_some() { self.frame().address } else { self.debugger.address() })
        } else {
            Ok(self.code_addresses(place)?[0])
        }
    }

    pub fn list(&mut self, place: &str) -> Answer {
        let (address, image) = (self.code_address(place)?, &self.program.image);
        let centre = image.location(address).filter(|at| self.text.line(at.file, at.line).is_some());
        let centre = centre.ok_or("there is no source for this code; try `disassemble`")?;
        let here = image.location(self.debugger.address()).map(|at| (at.file, at.line));
        let row = |line| {
            let marker = if here == Some((centre.file, line)) { "=>" } else { "" };
            Some(format!("{marker:<2} {line:>4}  {}", self.text.line(centre.file, line)?).trim_end().to_owned() + "\n")
        };
        Ok((centre.line.saturating_sub(CONTEXT)..=centre.line + CONTEXT).filter_map(row).collect())
    }

    pub fn disassemble(&mut self, place: &str) -> Answer {
        let (centre, image) = (self.code_address(place)?, &self.program.image);
        let addresses = (centre.saturating_sub(4 * CONTEXT)..=centre.saturating_add(4 * CONTEXT)).step_by(4);
        let row = |address| {
            let label = image.symbols_at(address).first().map_or(String::new(), |symbol| format!("{}:\n", symbol.name));
            label + &self.instruction_line(address)
        };
        Ok(addresses
            .filter(|&address| image.code_at(address).is_some() == image.code_at(centre).is_some())
            .map(row)
            .collect())
    }
}

fn integer_registers() -> impl Iterator<Item = Resource> {
    Reg::all().skip(1).map(Resource::integer).chain([Resource::HI, Resource::LO])
}
