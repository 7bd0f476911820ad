//! The register back end: from three-address code to assembly text.

pub mod abi;
pub mod code;
pub mod text;
pub mod wide;
