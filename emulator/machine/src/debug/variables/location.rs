//! Works out DWARF's expressions, which say where a variable is or how long an array is (DWARF 5, section 2.5).

use std::rc::Rc;

use gimli::{
    BaseAddresses, CfaRule, DebugFrame, Encoding, EndianSlice, EvaluationResult, LittleEndian, Location, Piece,
    RegisterRule, UnwindContext, UnwindSection, Value,
};
use mipskit_isa::Reg;

use super::Variables;
use crate::{Frame, Guest};

/// An expression may loop, so it is given only so many steps.
const MAX_STEPS: u32 = 1000;

#[derive(Clone, Debug)]
pub struct Formula {
    bytes: Rc<[u8]>,
    encoding: Encoding,
}

impl Formula {
    pub(super) fn new(bytes: &[u8], encoding: Encoding) -> Self {
        Self { bytes: bytes.into(), encoding }
    }

    /// Returns whether it gives the same result in every frame, as the address of a static variable does.
    pub fn is_constant(&self) -> bool {
        self.bytes.first() == Some(&gimli::DW_OP_addr.0)
    }

    /// Returns the result, or `None` if it needs something that is not known or gives no plain number.
    pub fn evaluate(&self, guest: &Guest, frame: &Frame, variables: &Variables) -> Option<u32> {
        let mut evaluation = gimli::Expression(EndianSlice::new(&self.bytes, LittleEndian)).evaluation(self.encoding);
        evaluation.set_max_iterations(MAX_STEPS);
        // Both our compiler and gcc make the frame base the value that `$sp` had at the call.
        let base = frame.bytes.end.into();
        let mut state = evaluation.evaluate();
        loop {
            state = match state.ok()? {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresFrameBase => evaluation.resume_with_frame_base(base),
                EvaluationResult::RequiresCallFrameCfa => evaluation.resume_with_call_frame_cfa(base),
                EvaluationResult::RequiresRelocatedAddress(address) => {
                    evaluation.resume_with_relocated_address(address)
                }
                EvaluationResult::RequiresMemory { address, size: 4, .. } => {
                    evaluation.resume_with_memory(Value::Generic(guest.memory.word(address as u32).ok()?.into()))
                }
                EvaluationResult::RequiresRegister { register: gimli::Register(number @ 0..32), .. } => {
                    let value = variables.register_in(frame, Reg::new(number as u8), guest)?;
                    evaluation.resume_with_register(Value::Generic(value.into()))
                }
                _ => return None,
            };
        }
        match evaluation.as_result() {
            [Piece { location: Location::Address { address }, .. }] => Some(*address as u32),
            _ => None,
        }
    }
}

impl Variables {
    /// In an outer frame only `$sp` and the frame pointer are known. The rule that finds the frame from the frame
    /// pointer is read backwards for that.
    fn register_in(&self, frame: &Frame, register: Reg, guest: &Guest) -> Option<u32> {
        match register {
            _ if frame.number == 0 => return Some(guest.cpu.get(register)),
            Reg::SP => return Some(frame.bytes.start),
            _ => {}
        }
        let mut section = DebugFrame::new(&self.frames, LittleEndian);
        section.set_address_size(4);
        let (bases, mut context) = (BaseAddresses::default(), UnwindContext::new());
        let row =
            section.unwind_info_for_address(&bases, &mut context, frame.address.into(), DebugFrame::cie_from_offset);
        let row = row.ok()?;
        // A stack machine's caller pushes `$fp` above the arguments, and the rules count from there.
        let frame_address = match row.register(gimli::Register(Reg::FP.number().into())) {
            Some(RegisterRule::Offset(above @ 0..)) => {
                guest.calls.links.iter().rfind(|&&link| link > frame.bytes.end)?.wrapping_sub(above as u32)
            }
            _ => frame.bytes.end,
        };
        match *row.cfa() {
            CfaRule::RegisterAndOffset { register: base, offset } if base.0 == u16::from(register.number()) => {
                Some(frame_address.wrapping_sub(offset as u32))
            }
            _ => None,
        }
    }
}
