//! Internal to mipskit: the conformance harness.
