//! On hosts without a translator, memory is never flat.

use std::ops::Range;
use std::ptr::NonNull;

use super::{Frame, Page};

pub(super) enum Flat {}

impl Flat {
    pub(super) fn frame(&self, _: u32) -> NonNull<Frame> {
        match *self {}
    }

    pub(super) fn protect(&mut self, _: Range<u32>, _: impl Fn(u32) -> Page) {}

    pub(super) fn clear(&mut self, _: Range<u32>) {}
}
