//! MARS's Bitmap Display, which shows a range of memory as a picture.

use std::ops::Range;
use std::str::FromStr;

use mipskit_assembler::MemoryMap;

const MAX_SIDE: u32 = 4096;

/// The size and place of a display. Its memory has a word `0x00RRGGBB` for each unit, row by row. It is parsed from
/// `WxH[:UNIT][@ADDRESS]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Display {
    width: u32,
    height: u32,
    /// The width and height of a unit, in pixels. They divide those of the display.
    unit: (u32, u32),
    address: u32,
}

/// Pixels as `0x00RRGGBB`, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<u32>,
}

impl Default for Display {
    fn default() -> Self {
        Self { width: 512, height: 256, unit: (1, 1), address: MemoryMap::DEFAULT.data }
    }
}

impl Display {
    /// Returns the number of units in a row, and the number of rows.
    pub fn units(&self) -> (u32, u32) {
        (self.width / self.unit.0, self.height / self.unit.1)
    }

    fn bytes(&self) -> u32 {
        4 * self.units().0 * self.units().1
    }

    /// Returns the addresses that the display shows.
    pub fn range(&self) -> Range<u32> {
        self.address..self.address.saturating_add(self.bytes())
    }

    /// Draws the display, using `word` to read memory.
    pub(crate) fn picture(&self, word: impl Fn(u32) -> u32) -> Picture {
        let (columns, rows) = self.units();
        let mut pixels = Vec::with_capacity((self.width * self.height) as usize);
        for row in 0..rows {
            let start = pixels.len();
            for column in 0..columns {
                let colour = word(self.address + 4 * (row * columns + column)) & 0xff_ffff;
                pixels.extend(std::iter::repeat_n(colour, self.unit.0 as usize));
            }
            (1..self.unit.1).for_each(|_| pixels.extend_from_within(start..start + self.width as usize));
        }
        Picture { width: self.width, height: self.height, pixels }
    }
}

impl FromStr for Display {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (shape, address) = text.split_once('@').map_or((text, None), |(shape, address)| (shape, Some(address)));
        let (size, unit) = shape.split_once(':').unwrap_or((shape, "1"));
        let Some((width, height)) = size.split_once(['x', 'X']) else {
            return Err(format!("`{size}` is not a width and a height; the form is `256x256:8@0x10008000`"));
        };
        let (width, height) = (side(width, "width")?, side(height, "height")?);
        let (unit_width, unit_height) = unit.split_once(['x', 'X']).unwrap_or((unit, unit));
        let unit_size = (side(unit_width, "unit")?, side(unit_height, "unit")?);
        if !width.is_multiple_of(unit_size.0) || !height.is_multiple_of(unit_size.1) {
            return Err(format!("a unit of {unit} does not divide a display of {width} by {height}"));
        }
        let address = address.map_or(Ok(Self::default().address), word_address)?;
        let display = Self { width, height, unit: unit_size, address };
        match address.checked_add(display.bytes() - 1) {
            Some(_) => Ok(display),
            None => Err(format!("the display's {} bytes would run past the end of memory", display.bytes())),
        }
    }
}

fn side(text: &str, noun: &str) -> Result<u32, String> {
    let pixels = text.trim().parse().ok().filter(|pixels| (1..=MAX_SIDE).contains(pixels));
    pixels.ok_or_else(|| format!("the {noun} must be from 1 to {MAX_SIDE} pixels, not `{text}`"))
}

fn word_address(text: &str) -> Result<u32, String> {
    let lower_case = text.trim().to_ascii_lowercase();
    let number = lower_case.strip_prefix("0x").map_or(lower_case.parse(), |digits| u32::from_str_radix(digits, 16));
    match number {
        Ok(address) if address.is_multiple_of(4) => Ok(address),
        Ok(_) => Err(format!("the address {text} is not a multiple of 4")),
        Err(_) => Err(format!("`{text}` is not an address of 32 bits, such as 0x10008000")),
    }
}
