//! Internal to mipskit: allocators and spill heuristics compared by cycles.
