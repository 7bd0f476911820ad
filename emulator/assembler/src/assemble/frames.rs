//! Obeys the `.cfi_*` directives, and makes the `.debug_frame` section from them (DWARF 5, section 6.4).
//!
//! This *call frame information* tells a debugger how to find a function's caller. For each instruction, it gives the
//! *canonical frame address* (CFA), which is the value of `$sp` on entry, and says where each register is saved.

use gimli::constants::*;
use mipskit_isa::{FReg, Reg};

use super::Assembler;
use super::cursor::Cursor;
use super::debug::leb128;
use super::problem::{Outcome, Problem, Span};

struct Frame {
    section: u32,
    start: u32,
    /// The offset in the section up to which `instructions` describes the code.
    end: u32,
    instructions: Vec<u8>,
    /// The distance from the frame's base register to the CFA.
    frame_offset: i64,
    /// The offsets that `.cfi_remember_state` has saved.
    remembered: Vec<i64>,
}

#[derive(Default)]
pub struct Frames {
    finished: Vec<Frame>,
    open: Option<Frame>,
}

impl Assembler<'_> {
    /// Obeys `.cfi_NAME`, and returns whether there is such a directive.
    pub(super) fn frame_directive(&mut self, name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Outcome<bool> {
        let (section, here) = (self.output.current, self.output.offset());
        match name {
            b"startproc" => {
                let (instructions, remembered) = (Vec::new(), Vec::new());
                self.frames.open =
                    Some(Frame { section, start: here, end: here, instructions, frame_offset: 0, remembered });
            }
            b"sections" | b"personality" | b"lsda" | b"signal_frame" | b"return_column" => {}
            _ => {
                let open = self.frames.open.take_if(|frame| frame.section == section);
                let mut frame = open.ok_or_else(|| Problem::new(span, "this section has no open `.cfi_startproc`"))?;
                let advance = here - std::mem::replace(&mut frame.end, here);
                if name == b"endproc" {
                    self.frames.finished.push(frame);
                    return Ok(true);
                }
                if advance > 0 {
                    frame.instructions.push(DW_CFA_advance_loc4.0);
                    frame.instructions.extend(advance.to_le_bytes());
                }
                let known = self.frame_instruction(name, &mut frame, cursor);
                self.frames.open = Some(frame);
                return known;
            }
        }
        cursor.rest();
        Ok(true)
    }

    /// Encodes one directive. All offsets are signed and in bytes, since our common entry has an alignment factor of 1.
    fn frame_instruction(&mut self, name: &[u8], frame: &mut Frame, cursor: &mut Cursor<'_>) -> Outcome<bool> {
        let (operation, registers, has_offset) = match name {
            b"def_cfa" => (DW_CFA_def_cfa_sf, 1, true),
            b"def_cfa_register" => (DW_CFA_def_cfa_register, 1, false),
            b"def_cfa_offset" | b"adjust_cfa_offset" => (DW_CFA_def_cfa_offset_sf, 0, true),
            b"offset" | b"rel_offset" => (DW_CFA_offset_extended_sf, 1, true),
            b"val_offset" => (DW_CFA_val_offset_sf, 1, true),
            b"register" => (DW_CFA_register, 2, false),
            b"restore" => (DW_CFA_restore_extended, 1, false),
            b"undefined" => (DW_CFA_undefined, 1, false),
            b"same_value" => (DW_CFA_same_value, 1, false),
            b"remember_state" => (DW_CFA_remember_state, 0, false),
            b"restore_state" => (DW_CFA_restore_state, 0, false),
            b"escape" => {
                while cursor.more() {
                    frame.instructions.push(self.constant(cursor)? as u8);
                }
                return Ok(true);
            }
            _ => return Ok(false),
        };
        frame.instructions.push(operation.0);
        for _ in 0..registers {
            frame.instructions.push(self.dwarf_register(cursor)?);
        }
        let mut offset = if has_offset { i64::from(self.constant(cursor)? as i32) } else { 0 };
        match name {
            b"adjust_cfa_offset" => {
                (frame.frame_offset, offset) = (frame.frame_offset + offset, frame.frame_offset + offset)
            }
            b"def_cfa" | b"def_cfa_offset" => frame.frame_offset = offset,
            b"rel_offset" => offset -= frame.frame_offset,
            b"remember_state" => frame.remembered.push(frame.frame_offset),
            b"restore_state" => frame.frame_offset = frame.remembered.pop().unwrap_or(0),
            _ => {}
        }
        if has_offset {
            frame.instructions.extend(leb128(offset, true).bytes());
        }
        Ok(true)
    }

    fn dwarf_register(&mut self, cursor: &mut Cursor<'_>) -> Outcome<u8> {
        cursor.more();
        let mut after = cursor.clone();
        let name = after.word();
        let named = Reg::from_name(name).map(Reg::number).or(FReg::from_name(name).map(|float| 32 + float.number()));
        match named {
            Some(number) => {
                *cursor = after;
                Ok(number)
            }
            None => Ok(self.bounded(cursor, 127, "a register's number")? as u8),
        }
    }

    /// Writes `.debug_frame`, but only if the file has debug information.
    pub(super) fn write_frames(&mut self) {
        let frames = std::mem::take(&mut self.frames.finished);
        if frames.is_empty() || self.output.find(".debug_info").is_none() {
            return;
        }
        let common_entry = self.enter_debug_section(".debug_frame");
        self.output.section().alignment = 4;
        self.frame_entry(|assembler| {
            // The fields are the id of a common entry, version 1, no augmentation, two factors of 1, and `$ra`.
            assembler.output.push(&[0xff, 0xff, 0xff, 0xff, 1, 0, 1, 1, Reg::RA.number()]);
            assembler.output.push(&[DW_CFA_def_cfa.0, Reg::SP.number(), 0]);
        });
        for frame in frames {
            self.frame_entry(|assembler| {
                assembler.push_address(common_entry.0, common_entry.1);
                assembler.push_address(assembler.output.start_of(frame.section), frame.start);
                assembler.output.push(&(frame.end - frame.start).to_le_bytes());
                assembler.output.push(&frame.instructions);
            });
        }
    }

    fn frame_entry(&mut self, write: impl FnOnce(&mut Self)) {
        self.with_length(|assembler| {
            write(assembler);
            let padding = assembler.output.offset().wrapping_neg() % 4;
            assembler.output.push(&[DW_CFA_nop.0; 3][..padding as usize]);
        });
    }
}
