//! Internal to mipskit: the emulator, its cycle model and its checks.
