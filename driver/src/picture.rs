//! Reads and writes pictures of the bitmap display as PNG files.

use std::io::Cursor;

use mipskit_machine::Picture;
use png::{ColorType, Decoder, Encoder, Transformations};

/// No display is larger.
const MAX_PIXELS: u64 = 4096 * 4096;

pub fn to_png(picture: &Picture) -> Vec<u8> {
    let channels = |&pixel: &u32| [(pixel >> 16) as u8, (pixel >> 8) as u8, pixel as u8];
    let samples: Vec<u8> = picture.pixels.iter().flat_map(channels).collect();
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, picture.width, picture.height);
    encoder.set_color(ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples));
    written.expect("a picture has as many pixels as its size says");
    file
}

/// Takes a PNG of any colour type and depth, and ignores its transparency.
pub fn from_png(file: &[u8]) -> Result<Picture, String> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(|error| error.to_string())?;
    let (width, height) = reader.info().size();
    let bytes = reader.output_buffer_size().filter(|_| u64::from(width) * u64::from(height) <= MAX_PIXELS);
    let mut samples = vec![0; bytes.ok_or_else(|| format!("a picture of {width} by {height} is too large"))?];
    let frame = reader.next_frame(&mut samples).map_err(|error| error.to_string())?;
    let colour = |pixel: &[u8]| match *pixel {
        [red, green, blue, ..] => u32::from_be_bytes([0, red, green, blue]),
        _ => u32::from(pixel[0]) * 0x01_0101,
    };
    let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(colour).collect();
    Ok(Picture { width: frame.width, height: frame.height, pixels })
}
