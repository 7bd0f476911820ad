//! Internal to mipskit: the compiler from C, MinCaml and three-address code to MIPS32 assembly.
