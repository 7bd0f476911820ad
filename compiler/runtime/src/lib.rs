//! Internal to mipskit: the C library and MinCaml's, compiled.
