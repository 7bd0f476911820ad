//! Internal to mipskit: the assembler, the linker and ELF files.
