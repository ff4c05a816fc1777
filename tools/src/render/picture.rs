//! Linear colours in rows.

use std::io::{self, Write};

use glam::{DVec2, Vec3};
use rayon::prelude::*;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    pixels: Vec<Vec3>,
}

impl Picture {
    pub fn new(width: usize, pixels: Vec<Vec3>) -> Self {
        Self { width, height: pixels.len() / width, pixels }
    }

    pub fn from_fn(
        width: usize,
        height: usize,
        color: impl Fn(usize, usize) -> Vec3 + Sync,
    ) -> Self {
        Self::new(
            width,
            (0..width * height).into_par_iter().map(|at| color(at % width, at / width)).collect(),
        )
    }

    pub fn at(&self, x: usize, y: usize) -> Vec3 {
        self.pixels[x + y * self.width]
    }

    /// Averages each square of four pixels.
    pub fn halved(&self) -> Self {
        Self::from_fn(self.width / 2, self.height / 2, |x, y| {
            [0, 1, self.width, self.width + 1]
                .iter()
                .map(|step| self.pixels[2 * (x + y * self.width) + step])
                .sum::<Vec3>()
                / 4.0
        })
    }

    /// Moves a pixel toward a colour by a share, if it is in the picture.
    pub fn blend(&mut self, pixel: DVec2, color: Vec3, share: f32) {
        if (0.0..self.width as f64).contains(&pixel.x)
            && (0.0..self.height as f64).contains(&pixel.y)
        {
            let own = &mut self.pixels[pixel.x as usize + pixel.y as usize * self.width];
            *own = *own * (1.0 - share) + color * share;
        }
    }

    pub fn write_png(&self, out: &mut impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        let encode = |linear: f32| (linear.clamp(0.0, 1.0).powf(1.0 / 2.2) * 255.0).round() as u8;
        let bytes: Vec<u8> =
            self.pixels.iter().flat_map(|color| color.to_array().map(encode)).collect();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }
}
