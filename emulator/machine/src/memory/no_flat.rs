//! On hosts without a translator, memory is never flat.

use std::ops::Range;
use std::ptr::NonNull;

use super::{Frame, Memory};

pub(super) enum Flat {}

impl Flat {
    pub(super) fn frame(&self, _: u32) -> NonNull<Frame> {
        match *self {}
    }
}

impl Memory {
    pub(super) fn refresh_flat(&mut self, _: Range<u32>) {}
}
