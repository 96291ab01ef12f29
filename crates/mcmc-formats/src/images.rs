//! Pictures as shades of grey: PNG, PNM and JPEG.

use std::io::{self, Cursor, Write};
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
};

use crate::ReadError;
use crate::read::{Fault, Input, Parsed, refuse};

/// The most pixels that a picture may have, which is 4096 x 4096.
const MAX_IMAGE_PIXELS: u64 = 1 << 24;

/// A picture that was read, as 8-bit grey.
#[derive(Clone, Debug)]
pub struct ImageFile {
    /// The length of a row.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// Row by row, with 0 for black.
    pub pixels: Vec<u8>,
    /// What was lost on the way to grey.
    pub notes: Vec<String>,
}

impl ImageFile {
    /// Reads a file, or standard input for `-`. The format is told from the content.
    ///
    /// # Errors
    /// Fails if it cannot be read or decoded; and past 2^24 pixels, before decoding.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let known = |head: &[u8]| image::guess_format(head).is_ok();
        Input::open(path)?.parse_bytes(known, |bytes| decode(bytes).map(|image| Self::grey(&image)))
    }

    fn grey(image: &DynamicImage) -> Self {
        let (mut colored, mut transparent) = (false, false);
        let shade = |pixel: &image::Rgba<u8>| {
            let [red, green, blue, alpha] = pixel.0.map(u32::from);
            colored |= alpha > 0 && (red != green || green != blue);
            transparent |= alpha < 255;
            let luma = (299 * red + 587 * green + 114 * blue + 500) / 1000;
            ((luma * alpha + 255 * (255 - alpha) + 127) / 255) as u8
        };
        let pixels = image.to_rgba8().pixels().map(shade).collect();
        let deep = image.color().bytes_per_pixel() > image.color().channel_count();
        let notes = [
            (colored, "colour was converted to grey"),
            (transparent, "transparency was laid on white"),
            (deep, "16-bit shades were rounded to 8 bits"),
        ];
        let notes = notes.into_iter().filter(|note| note.0).map(|note| note.1.into()).collect();
        Self { width: image.width() as usize, height: image.height() as usize, pixels, notes }
    }
}

fn decode(bytes: &[u8]) -> Parsed<DynamicImage> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Pnm | ImageFormat::Jpeg)) =
        image::guess_format(bytes)
    else {
        refuse!(None, "this is not a PNG, PNM or JPEG picture");
    };
    // The bytes are in memory, so even a failure to read is a fault in the content.
    let broken = |error| Fault::new(None, format!("the picture cannot be decoded: {error}"));
    let mut decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if !(1..=MAX_IMAGE_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        refuse!(
            None,
            "the picture is {width} x {height}, but it must have from 1 to {MAX_IMAGE_PIXELS} pixels"
        );
    }
    let orientation = decoder.orientation().map_err(broken)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// A format in which a grey picture can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GreyFormat {
    /// 8-bit grey PNG.
    Png,
    /// Binary PBM, in which shades below 128 become black and the rest white.
    Pbm,
    /// Binary PGM.
    Pgm,
    /// Binary PPM.
    Ppm,
}

impl GreyFormat {
    /// The format for a file's extension. `.pnm` is PGM.
    #[must_use]
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "png" => Some(Self::Png),
            "pbm" => Some(Self::Pbm),
            "pgm" | "pnm" => Some(Self::Pgm),
            "ppm" => Some(Self::Ppm),
            _ => None,
        }
    }

    /// Writes `pixels` in rows of `width`.
    ///
    /// # Errors
    /// Fails if `out` does, or the pixels make no rectangle.
    pub fn write(self, mut out: impl Write, width: usize, pixels: &[u8]) -> io::Result<()> {
        if pixels.is_empty()
            || !pixels.len().is_multiple_of(width)
            || u32::try_from(pixels.len()).is_err()
        {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let height = pixels.len() / width;
        match self {
            Self::Png => PngEncoder::new(out)
                .write_image(pixels, width as u32, height as u32, ExtendedColorType::L8)
                .map_err(io::Error::other),
            Self::Pbm => {
                write!(out, "P4\n{width} {height}\n")?;
                let bit = |(at, &shade): (usize, &u8)| u8::from(shade < 128) << (7 - at);
                let mut eights = pixels.chunks(width).flat_map(|row| row.chunks(8));
                eights
                    .try_for_each(|eight| out.write_all(&[eight.iter().enumerate().map(bit).sum()]))
            }
            Self::Pgm => {
                write!(out, "P5\n{width} {height}\n255\n")?;
                out.write_all(pixels)
            }
            Self::Ppm => {
                write!(out, "P6\n{width} {height}\n255\n")?;
                pixels.iter().try_for_each(|&shade| out.write_all(&[shade; 3]))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use png::{BitDepth, ColorType};

    use super::*;

    fn read(bytes: &[u8]) -> Vec<u8> {
        ImageFile::grey(&decode(bytes).ok().unwrap()).pixels
    }

    #[test]
    fn every_kind_of_png_gives_the_same_shades() {
        let palette = [255, 0, 0, 9, 9, 9, 0, 0, 0];
        for (color, depth, row) in [
            (ColorType::Grayscale, BitDepth::Eight, &[0, 76, 255][..]),
            (ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 76, 76, 255, 255]),
            (ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 255, 0, 179, 9, 0]),
            (ColorType::Rgba, BitDepth::Eight, &[0, 0, 0, 255, 255, 0, 0, 255, 9, 9, 9, 0]),
            (ColorType::Indexed, BitDepth::Two, &[0b1000_0100]),
        ] {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, 3, 1);
            encoder.set_color(color);
            encoder.set_depth(depth);
            if color == ColorType::Indexed {
                encoder.set_palette(&palette[..]);
                encoder.set_trns(&[255, 0][..]);
            }
            encoder.write_header().unwrap().write_image_data(row).unwrap();
            assert_eq!(read(&bytes), [0, 76, 255], "{color:?}, {depth:?}");
        }
    }

    #[test]
    fn a_jpeg_is_read() {
        let shades: Vec<u8> = (0..128).map(|at| if at < 64 { 40 } else { 200 }).collect();
        let mut bytes = Vec::new();
        image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 100)
            .write_image(&shades, 8, 16, ExtendedColorType::L8)
            .unwrap();
        assert_eq!(read(&bytes), shades);
    }
}
