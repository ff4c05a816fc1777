//! What lies over a stratum's archetype: the fades into its neighbours, and its disturbances.

use super::Terrain;
use super::disturbance::DisturbancePatch;
use crate::density::noise::{WaveCursor, Waves};
use crate::density::{Density, Domain, Patch, Region, Value};
use crate::generate::setting::Setting;
use crate::generate::spec::Transition;
use crate::lattice::grid::REACH;
use crate::schema::noise;

pub(crate) struct Overlay {
    fades: Vec<Fade>,
    disturbances: Option<Box<DisturbancePatch>>,
}

/// Where the other terrain of a [`Fade`] is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Neighbor {
    Above,
    Below,
}

/// A cross-fade to the terrain on the other side of a plane.
pub(crate) struct Fade {
    plane: f64,
    /// 1 if the other terrain is above, and -1 if it is below.
    side: f32,
    half_width: f32,
    /// Large and small fingers, which lift and lower the band.
    shift: Option<Box<WaveCursor<2>>>,
    /// The Z beyond which the other terrain has any weight.
    start: f64,
    /// `None` is plain rock.
    other: Option<Box<dyn Patch>>,
}

impl Overlay {
    pub fn new(
        fades: impl Iterator<Item = Fade>,
        setting: &Setting,
        terrain: &dyn Terrain,
        region: &Region,
    ) -> Self {
        let disturbances = DisturbancePatch::new(setting, terrain, region).map(Box::new);
        Self { fades: fades.collect(), disturbances }
    }

    pub fn is_empty(&self) -> bool {
        self.fades.is_empty() && self.disturbances.is_none()
    }

    pub fn over(self, terrain: Box<dyn Patch>) -> Box<dyn Patch> {
        if self.is_empty() { terrain } else { Box::new(Overlaid(terrain, self)) }
    }

    /// `density` and the result are within ±[`REACH`].
    #[inline(always)]
    pub fn apply<D: Domain>(&mut self, at: &D, mut density: D::Value) -> D::Value {
        for fade in &mut self.fades {
            let (low, high) =
                if fade.side > 0.0 { (fade.start, f64::MAX) } else { (f64::MIN, fade.start) };
            if at.spans(low, high) {
                density = fade.apply(at, density);
            }
        }
        match &mut self.disturbances {
            Some(disturbances) => disturbances.apply(at, density),
            None => density,
        }
    }
}

impl Fade {
    /// The transition at the bottom of `setting`, if it reaches the region.
    pub fn new(
        setting: &Setting,
        side: Neighbor,
        region: &Region,
        other: impl FnOnce() -> Option<Box<dyn Patch>>,
    ) -> Option<Self> {
        let side = if side == Neighbor::Above { 1.0f32 } else { -1.0 };
        let (half_width, is_interleaved) =
            (setting.def().band() / 2.0, setting.def().transition == Transition::Interleaved);
        let reach = setting.def().band_reach() + 0.01;
        let (start, (min, max)) = (setting.bottom - f64::from(side) * reach, region.metres());
        if half_width == 0.0 || if side > 0.0 { max.z < start } else { min.z > start } {
            return None;
        }
        let fingers = |(index, share, size): (usize, f64, f64)| {
            let dice = setting.dice.of("fingers").nth(index);
            Waves::new(dice, setting.scale, &noise(share * half_width, size), 0.5)
        };
        Some(Self {
            plane: setting.bottom,
            side,
            half_width: half_width as f32,
            shift: is_interleaved
                .then(|| WaveCursor::new([(0, 0.9, 18.0), (1, 0.4, 8.5)].map(fingers)).into()),
            start,
            other: other(),
        })
    }

    #[inline(always)]
    fn apply<D: Domain>(&mut self, at: &D, own: D::Value) -> D::Value {
        let mut height = at.height(self.plane);
        if let Some(shift) = &mut self.shift {
            let [large, small] = at.waves(shift);
            height = height + (large + small).clamp(-self.half_width, self.half_width);
        }
        let weight = (height * self.side).smooth_step(-self.half_width, self.half_width);
        let other = match &mut self.other {
            Some(other) => at.patch(&mut **other).clamp(-REACH, REACH),
            None => D::Value::constant(-REACH),
        };
        own.mix(other, weight).clamp(-REACH, REACH)
    }
}

struct Overlaid(Box<dyn Patch>, Overlay);

impl Density for Overlaid {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        self.1.apply(at, at.patch(&mut *self.0).clamp(-REACH, REACH))
    }
}
