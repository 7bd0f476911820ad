//! Internal to mipskit: MIPS32 instructions, calling conventions and CPU models as data.
