//! The register back end: from three-address code to assembly text.

pub mod code;
