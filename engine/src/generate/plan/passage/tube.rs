//! The styles that are chains of capsules: worm, spiral and cascade.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::{PassageDef, PassageStyle};
use crate::density::shape::Path;
use crate::lattice::dice::Dice;

/// The floor of the way down from `top` to the Z of `bottom`. It keeps outward of `top`, so that
/// it does not undermine the landing.
pub(super) fn path(def: &PassageDef, dice: Dice, top: DVec3, bottom: f64, outward: DVec2) -> Path {
    let mut path = Path::default();
    let mut push = |share: f64, offset: DVec2, lift: f64| {
        path.push(
            top + offset.rotate(outward).extend((bottom - top.z) * share + lift),
            def.radius_at(share),
        );
    };
    let shares = (0..=def.segments).map(|link| f64::from(link) / f64::from(def.segments));
    match def.style {
        PassageStyle::Spiral => shares.for_each(|share| {
            push(
                share,
                (DVec2::X - DVec2::from_angle(share * def.spiral_turns * TAU))
                    * def.spiral_radius.metres(),
                0.0,
            );
        }),
        PassageStyle::Cascade => {
            let (steps, run) = (
                f64::from(def.cascade_steps),
                def.cascade_ledge.metres() + 1.5 * def.mid_radius.metres(),
            );
            for step in (0..def.cascade_steps).map(f64::from) {
                push(step / steps, DVec2::X * run * step, 0.0);
                push((step + 1.0) / steps, DVec2::X * run * step, 0.0);
            }
        }
        _ => shares.for_each(|share| {
            let [x, y, z] =
                [0, 1, 2].map(|axis| swing(dice.nth(axis), share) * libm::sin(PI * share));
            push(share, DVec2::new(x.abs(), y) * def.wander.metres(), z * def.wobble.metres());
        }),
    }
    path
}

/// Two waves of hashed phase, within ±1.
fn swing(dice: Dice, share: f64) -> f64 {
    let wave =
        |index: usize, cycles: f64| libm::sin(TAU * (cycles * share + dice.nth(index).unit()));
    0.7 * wave(0, 1.3) + 0.3 * wave(1, 3.1)
}
