//! mipskit.
