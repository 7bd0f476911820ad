//! Internal to mipskit: MIPS32 instructions, system calls, calling conventions and CPU models as data. Use the
//! `mipskit` crate; this one may change in any release.
//!
//! One table describes every instruction. An [`Op`] is a row of it, and an [`Instruction`] is an `Op` with operands.
//!
//! ```
//! use mipskit_isa::{Class, CpuModel, Instruction, Op, Reg};
//!
//! let load = Instruction::decode(0x8e08_0004).unwrap();
//! assert_eq!((load.op, load.rt(), load.rs(), load.signed()), (Op::Lw, Reg::T0, Reg::S0, 4));
//! assert_eq!(load.display(0x40_0000).to_string(), "lw $t0, 4($s0)");
//! assert_eq!(load.op.class(), Class::Load);
//! assert_eq!(CpuModel::classic().timing(load.op).latency, 2);
//! ```

mod convention;
mod convention_file;
mod cores;
mod cpu;
mod cpu_file;
mod instruction;
mod op;
mod operand;
mod register;
mod settings;
mod system_call;
mod table;

pub use convention::{Convention, Pops, StackPointer};
pub use cpu::{Bypass, Cache, Class, CpuModel, Prediction, Predictor, Replacement, Stall, Timing, Unit};
pub use instruction::Instruction;
pub use op::Flow;
pub use operand::{Access, Field, Operand};
pub use register::{FReg, Reg, Resource, ResourceSet};
pub use settings::SettingsError;
pub use system_call::SystemCall;
pub use table::Op;
