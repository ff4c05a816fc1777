//! A formula's noise: a sum of octaves, each of which is a step of its own.

use fearless_simd::Simd;

use super::graph::{Graph, Term};
use super::tape::Op;
use crate::density::domain::Domain;
use crate::density::noise::{LevelWaveCursor, LumpCursor, Lumps, WaveCursor, Waves};
use crate::density::region::Points;
use crate::schema::noise;

const WAVELENGTHS: (f64, f64) = (0.25, 4096.0);
const MAX_OCTAVES: f64 = 8.0;
/// From one octave to the next, the wavelength is divided by the first and the height by the second.
const FALL: (f64, f64) = (2.13, 2.2);
/// Octaves finer than this many metres are hashed. No block is small enough to bound them closely.
const FINE: f64 = 2.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dimensions {
    Two,
    Three,
}

/// Each is from -1 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) enum Octave {
    Waves(Waves),
    Level(Waves),
    Lumps(Lumps<1>),
}

pub(super) enum OctaveCursor {
    Waves(WaveCursor<1>),
    Level(Box<LevelWaveCursor>),
    Lumps(LumpCursor<1>),
}

/// `arguments` are the wavelength and, if given, the octaves and the salt.
pub(super) fn sum_of_octaves(
    graph: &mut Graph,
    dimensions: Dimensions,
    arguments: &[Term],
) -> Result<Term, String> {
    let mut numbers = [0.0, 1.0, 0.0];
    for (number, argument) in numbers.iter_mut().zip(arguments) {
        *number = argument.as_constant().ok_or(
            "gives a noise an argument that is not a constant; it takes no coordinates, so write \
             `noise(wavelength)`",
        )?;
    }
    let ([wavelength, count, salt], (least, most)) = (numbers, WAVELENGTHS);
    if !(least..=most).contains(&wavelength) {
        return Err(format!("gives a noise the wavelength {wavelength}; use {least} to {most}"));
    }
    if !(1.0..=MAX_OCTAVES).contains(&count) || count.fract() != 0.0 {
        return Err(format!("gives a noise {count} octaves; use a whole 1 to {MAX_OCTAVES}"));
    }
    let dice = graph.dice.nth(dimensions as usize).with(wavelength.to_bits());
    let (dice, scale) = (dice.with((salt + 0.0).to_bits()), graph.scale);

    let next = |&(size, height): &(f64, f64)| Some((size / FALL.0, height / FALL.1));
    let series = std::iter::successors(Some((wavelength, 1.0)), next).take(count as usize);
    let mut octaves: Vec<_> = series.collect();
    let is_hashed = |size: f64| dimensions == Dimensions::Three && size < FINE;
    if !is_hashed(wavelength) {
        // One set of plane waves alone would show its pattern.
        octaves[0].1 = std::f64::consts::FRAC_1_SQRT_2;
        octaves.insert(0, octaves[0]);
    }
    let spread = octaves.iter().map(|(_, height)| height * height).sum::<f64>().sqrt();
    let mut sum = Term::constant(0.0);
    for (index, &(size, height)) in octaves.iter().enumerate() {
        let (dice, def) = (dice.nth(index), noise(1, size));
        let octave = graph.octave(dice, || match dimensions {
            Dimensions::Two => Octave::Level(Waves::new(dice, scale, &def, f64::INFINITY)),
            _ if is_hashed(size) => Octave::Lumps(Lumps::new(dice, scale, &def, 1.0)),
            _ => Octave::Waves(Waves::new(dice, scale, &def, 1.0)),
        });
        let octave = graph.scale(octave, height / spread);
        sum = graph.add(sum, octave);
    }
    Ok(if octaves.len() == 1 { sum } else { graph.apply(Op::Clamp, &[sum], 1.0) })
}

impl Octave {
    pub fn cursor(&self) -> OctaveCursor {
        match *self {
            Self::Waves(waves) => OctaveCursor::Waves(WaveCursor::new([waves])),
            Self::Level(waves) => OctaveCursor::Level(Box::new(LevelWaveCursor::new(waves))),
            Self::Lumps(lumps) => OctaveCursor::Lumps(lumps.cursor()),
        }
    }

    /// The value at one height in each column.
    #[inline(always)]
    pub fn scattered<S: Simd>(&self, simd: S, points: &Points, heights: &[i32; 16]) -> [f32; 16] {
        match self {
            Self::Waves(waves) => waves.scattered(simd, points, heights),
            Self::Level(waves) => LevelWaveCursor::new(*waves).fill(points),
            Self::Lumps(lumps) => lumps.scattered(simd, points, heights),
        }
    }
}

impl OctaveCursor {
    #[inline(always)]
    pub fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        match self {
            Self::Waves(waves) => at.waves(waves)[0],
            Self::Level(waves) => at.level_waves(waves),
            Self::Lumps(lumps) => at.texture(lumps),
        }
    }
}
