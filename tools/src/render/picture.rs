//! Linear colours in rows, and the marks drawn over maps.

use std::io::{self, Write};

use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;
use speleo::Snapshot;

const ROUTE: Vec3 = Vec3::new(1.0, 0.75, 0.05);
const PASSAGE: Vec3 = Vec3::new(1.0, 0.2, 0.45);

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

    /// Draws the passages, the route and a 10 m bar. `project` gives a point's pixel, if it shows.
    pub fn annotate(
        &mut self,
        snapshot: &Snapshot,
        pixels_per_metre: f64,
        project: impl Fn(DVec3) -> Option<DVec2>,
    ) {
        let others = snapshot
            .plan()
            .passages()
            .filter(|passage| !passage.is_main)
            .map(|passage| (passage.floor(), PASSAGE));
        for (line, color) in others.chain([(snapshot.route().points, ROUTE)]) {
            for ends in line.windows(2).map(|ends| [ends[0], ends[1]].map(DVec3::from)) {
                let dots = (ends[0].distance(ends[1]) * pixels_per_metre * 2.0).ceil().max(1.0);
                let pixels = (0..=dots as u32)
                    .filter_map(|dot| project(ends[0].lerp(ends[1], f64::from(dot) / dots)));
                pixels.for_each(|pixel| self.dot(pixel, color));
            }
        }
        for along in 0..(10.0 * pixels_per_metre) as u32 {
            self.dot(DVec2::new(f64::from(8 + along), self.height as f64 - 8.0), Vec3::ONE);
        }
    }

    fn dot(&mut self, center: DVec2, color: Vec3) {
        for corner in
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| center + corner - 0.5)
        {
            if (0.0..self.width as f64).contains(&corner.x)
                && (0.0..self.height as f64).contains(&corner.y)
            {
                self.pixels[corner.x as usize + corner.y as usize * self.width] = color;
            }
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
