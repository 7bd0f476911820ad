//! On a host that is not Linux, nothing can be confined.

use std::convert::Infallible;
use std::path::Path;
use std::process::Command;

use super::Access;

const REASON: &str = "confinement needs Linux";

pub fn check_support() -> Result<(), String> {
    Err(REASON.into())
}

pub fn enter(_: &Access, _: &Path, _: Command) -> Result<Infallible, String> {
    Err(REASON.into())
}
