//! The system calls of SPIM (1 to 17) and those that MARS adds (30 to 59). Where the two differ, a program in the MARS
//! dialect gets MARS's behaviour and any other gets SPIM's. MARS's dialog boxes use the console.

use mipskit_isa::SystemCall::{self, *};
use mipskit_isa::{FReg, Reg};

use super::caller::Caller;
use super::files::Mode;
use super::numbers::{atof, atol, java_text, parse_whole, spim_double, spim_float};
use super::random::JavaRandom;
use super::{Halt, System};

/// SPIM reads a number from this much of a line, and leaves the rest.
const NUMBER_LINE_BYTES: usize = 255;
const MAX_RANDOM_STREAMS: usize = 1 << 16;

// What MARS's input dialogs leave in `$a1`.
const GOOD: i32 = 0;
const MALFORMED: i32 = -1;
const CANCELLED: i32 = -2;
const EMPTY: i32 = -3;
const CUT_SHORT: i32 = -4;

impl System<'_> {
    pub(super) fn simulator_call(&mut self, number: u32, caller: &mut Caller) -> Result<(), Halt> {
        let call = SystemCall::from_number(number).ok_or(Halt::UnknownCall(number))?;
        match call {
            PrintInt => self.print((caller.get(Reg::A0)? as i32).to_string())?,
            PrintFloat if self.behaviour.prints_java_floats => self.print(java_text(caller.single(FReg::F12)?))?,
            PrintFloat => self.print(spim_float(caller.single(FReg::F12)?))?,
            PrintDouble if self.behaviour.prints_java_floats => self.print(java_text(caller.double(FReg::F12)?))?,
            PrintDouble => self.print(spim_double(caller.double(FReg::F12)?))?,
            PrintString => self.print(caller.string_in(Reg::A0)?)?,
            ReadInt => caller.set(Reg::V0, self.read_number("an integer", atol)? as u32),
            ReadFloat => caller.set_single(FReg::F0, self.read_number("a number", |line| atof(line) as f32)?),
            ReadDouble => caller.set_double(FReg::F0, self.read_number("a number", atof)?),
            ReadString => self.read_string(caller)?,
            Sbrk => self.sbrk(caller)?,
            Exit => return Err(Halt::Exit(0)),
            PrintChar => self.print([caller.low_byte(Reg::A0)?])?,
            ReadChar => caller.set(Reg::V0, self.read_character()?),
            Open | Read | Write | Close => self.file_call(call, caller)?,
            Exit2 => return Err(Halt::Exit(caller.low_byte(Reg::A0)?)),
            Time => {
                let milliseconds = self.clock.since_1970(caller.cycles).as_millis();
                caller.set(Reg::A0, milliseconds as u32);
                caller.set(Reg::A1, (milliseconds >> 32) as u32);
            }
            MidiOut | MidiOutSync => {}
            Sleep => self.clock.sleep(std::time::Duration::from_millis((caller.get(Reg::A0)? as i32).max(0) as u64)),
            PrintHex => self.print(format!("{:#010x}", caller.get(Reg::A0)?))?,
            PrintBinary => self.print(format!("{:032b}", caller.get(Reg::A0)?))?,
            PrintUnsigned => self.print(caller.get(Reg::A0)?.to_string())?,
            SetSeed | RandomInt | RandomIntRange | RandomFloat | RandomDouble => self.random_call(call, caller)?,
            ConfirmDialog | InputDialogInt | InputDialogFloat | InputDialogDouble | InputDialogString => {
                self.input_dialog(call, caller)?
            }
            MessageDialog | MessageDialogInt | MessageDialogFloat | MessageDialogDouble | MessageDialogString => {
                self.message_dialog(call, caller)?
            }
        }
        Ok(())
    }

    fn print(&mut self, text: impl AsRef<[u8]>) -> Result<(), Halt> {
        Ok(self.console.print(text.as_ref())?)
    }

    /// Reads a whole line as MARS does, for which the end of input is an error.
    fn mars_line(&mut self, max_bytes: usize, wanted: &str) -> Result<Vec<u8>, Halt> {
        let ended = || Halt::BadCall(format!("the input ended where the program wanted {wanted}"));
        self.console.take_line(max_bytes)?.ok_or_else(ended)
    }

    fn read_number<T: std::str::FromStr>(&mut self, wanted: &str, lenient: fn(&[u8]) -> T) -> Result<T, Halt> {
        if !self.behaviour.reads_whole_lines {
            return Ok(lenient(&self.console.read_line(NUMBER_LINE_BYTES)?));
        }
        let line = self.mars_line(NUMBER_LINE_BYTES, wanted)?;
        parse_whole(&line)
            .ok_or_else(|| Halt::BadCall(format!("the input line `{}` is not {wanted}", line.escape_ascii())))
    }

    fn read_string(&mut self, caller: &mut Caller) -> Result<(), Halt> {
        let (buffer, size) = (caller.get(Reg::A0)?, caller.get(Reg::A1)? as i32);
        let room = size.max(1) as usize - 1;
        let line = if self.behaviour.reads_whole_lines {
            self.mars_line(room, "a line")?
        } else {
            self.console.read_line(room)?
        };
        if size > 0 { caller.write(buffer, &terminated(line, room, self.behaviour.reads_whole_lines)) } else { Ok(()) }
    }

    fn read_character(&mut self) -> Result<u32, Halt> {
        if self.behaviour.reads_characters_by_line {
            let empty = || Halt::BadCall("the input line is empty where the program wanted a character".into());
            return self.mars_line(1, "a character")?.first().map(|&byte| byte.into()).ok_or_else(empty);
        }
        Ok(self.console.read_byte()?.filter(|&byte| byte != 0).unwrap_or(b'\n') as i8 as u32)
    }

    fn sbrk(&mut self, caller: &mut Caller) -> Result<(), Halt> {
        let bytes = caller.get(Reg::A0)?;
        if (bytes as i32) < 0 {
            return Err(Halt::BadCall(format!("`sbrk` cannot give {} bytes", bytes as i32)));
        }
        let start = self.space.heap.end;
        let end = start.checked_add(bytes.next_multiple_of(4));
        end.and_then(|end| self.space.move_break(end, caller)).ok_or(Halt::OutOfMemory)?;
        caller.set(Reg::V0, start);
        Ok(())
    }

    fn file_call(&mut self, call: SystemCall, caller: &mut Caller) -> Result<(), Halt> {
        let result = match call {
            Open => {
                let name = caller.string_in(Reg::A0)?;
                self.files.open(&name, open_mode(caller.get(Reg::A1)?))
            }
            Close => match caller.get(Reg::A0)? {
                0..=2 if self.behaviour.silent_close => Ok(0),
                descriptor => self.files.close(descriptor).map(|()| 0),
            },
            _ => {
                let (descriptor, buffer, count) = (caller.get(Reg::A0)?, caller.get(Reg::A1)?, caller.get(Reg::A2)?);
                let transfer = if call == Read { Self::read } else { Self::write };
                transfer(self, caller, descriptor, buffer, count)?
            }
        };
        if call != Close || !self.behaviour.silent_close {
            caller.set(Reg::V0, result.unwrap_or(u32::MAX));
        }
        Ok(())
    }

    fn random_call(&mut self, call: SystemCall, caller: &mut Caller) -> Result<(), Halt> {
        // Any number names a stream, so programs often leave `$a0` as they find it.
        let name = caller.peek(Reg::A0);
        if self.random_streams.len() >= MAX_RANDOM_STREAMS && !self.random_streams.contains_key(&name) {
            self.random_streams.clear();
        }
        self.streams_opened += i64::from(!self.random_streams.contains_key(&name));
        // Neighbouring seeds would start with nearly the same numbers.
        let seed = self.streams_opened.wrapping_mul(0x2545_f491_4f6c_dd1d);
        let stream = self.random_streams.entry(name).or_insert_with(|| JavaRandom::new(seed));
        match call {
            SetSeed => *stream = JavaRandom::new((caller.get(Reg::A1)? as i32).into()),
            RandomInt => caller.set(Reg::A0, stream.int()),
            RandomIntRange => match caller.get(Reg::A1)? as i32 {
                bound @ 1.. => caller.set(Reg::A0, stream.below(bound as u32)),
                bound => return Err(Halt::BadCall(format!("the bound in $a1 is {bound}, but must be positive"))),
            },
            RandomFloat => caller.set_single(FReg::F0, stream.float()),
            _ => caller.set_double(FReg::F0, stream.double()),
        }
        Ok(())
    }

    fn input_dialog(&mut self, call: SystemCall, caller: &mut Caller) -> Result<(), Halt> {
        self.print(caller.string_in(Reg::A0)?)?;
        self.print("\n")?;
        if call == InputDialogString {
            return self.string_dialog(caller);
        }
        let line = self.console.take_line(NUMBER_LINE_BYTES)?;
        let text = line.as_deref().unwrap_or_default();
        let parsed = match call {
            ConfirmDialog => {
                let choice = text.trim_ascii().first().map(u8::to_ascii_lowercase);
                let (yes, no, cancel) = (0, 1, 2);
                caller.set(Reg::A0, choice.map_or(cancel, |first| [no, yes][usize::from(first == b'y')]));
                return Ok(());
            }
            InputDialogInt => store(text, |value: i32| caller.set(Reg::A0, value as u32)),
            InputDialogFloat => store(text, |value| caller.set_single(FReg::F0, value)),
            _ => store(text, |value| caller.set_double(FReg::F0, value)),
        };
        let status = match line {
            None => CANCELLED,
            Some(line) if line.is_empty() => EMPTY,
            _ if parsed => GOOD,
            _ => MALFORMED,
        };
        caller.set(Reg::A1, status as u32);
        Ok(())
    }

    fn string_dialog(&mut self, caller: &mut Caller) -> Result<(), Halt> {
        let (buffer, room) = (caller.get(Reg::A1)?, (caller.get(Reg::A2)? as i32).max(1) as usize - 1);
        let status = match self.console.take_line(room + 1)? {
            None => CANCELLED,
            Some(line) if line.is_empty() => EMPTY,
            Some(line) => {
                let status = if line.len() > room { CUT_SHORT } else { GOOD };
                caller.write(buffer, &terminated(line, room, true))?;
                status
            }
        };
        caller.set(Reg::A1, status as u32);
        Ok(())
    }

    fn message_dialog(&mut self, call: SystemCall, caller: &mut Caller) -> Result<(), Halt> {
        self.print(caller.string_in(Reg::A0)?)?;
        match call {
            MessageDialogInt => self.print((caller.get(Reg::A1)? as i32).to_string())?,
            MessageDialogFloat => self.print(java_text(caller.single(FReg::F12)?))?,
            MessageDialogDouble => self.print(java_text(caller.double(FReg::F12)?))?,
            MessageDialogString => self.print(caller.string_in(Reg::A1)?)?,
            _ => {}
        }
        self.print("\n")
    }
}

/// Passes the number in `text`, or else zero, to `set`. Returns whether there was a number.
fn store<T: std::str::FromStr + Default>(text: &[u8], set: impl FnOnce(T)) -> bool {
    let value = parse_whole(text);
    let parsed = value.is_some();
    set(value.unwrap_or_default());
    parsed
}

fn terminated(mut line: Vec<u8>, room: usize, add_newline: bool) -> Vec<u8> {
    line.extend(add_newline.then_some(b'\n'));
    line.truncate(room);
    line.push(0);
    line
}

/// Decodes the flags of `open`. MARS has three modes. SPIM hands the flags to its host, which we take to be Linux on
/// x86-64.
fn open_mode(flags: u32) -> Mode {
    let writing = Mode { write: true, create: true, ..Mode::default() };
    match flags {
        1 => Mode { truncate: true, ..writing },
        9 => Mode { append: true, ..writing },
        _ => Mode {
            create: flags & 0x40 != 0,
            exclusive: flags & 0x80 != 0,
            truncate: flags & 0x200 != 0,
            append: flags & 0x400 != 0,
            ..Mode::of_access(flags)
        },
    }
}
