//! The keys of features: shapes and props that a designer places or scatters.

use glam::DVec3;

use super::{Color, StratumDef, Water, WorldDef, rock_names};
use crate::schema::reflect::{choice, table};
use crate::schema::{Faults, Length, Range, m, range};

/// The most features of one stratum that are scattered, and the most that the route visits.
const MAX_SCATTERED: usize = 16;
const MAX_STOPS: usize = 16;
/// The route goes no further from the Z axis to a feature, in metres.
const MAX_STOP_DISTANCE: f64 = 1024.0;

choice! {
    /// What a feature does.
    pub enum FeatureAction {
        /// Makes its shape air.
        Carve = "carve",
        /// Makes its shape rock.
        Fill = "fill",
        /// Changes the type of the rock in its shape.
        Paint = "paint",
        /// Puts a lake in its shape's air, up to the height of its origin.
        Flood = "flood",
        /// Places one prop.
        Prop = "prop",
    }
}

choice! {
    /// The surface that a feature is moved to.
    pub enum FeatureAnchor {
        /// It stays where it is.
        None = "none",
        /// The first floor below it in its stratum.
        Floor = "floor",
        /// The first ceiling above it in its stratum.
        Ceiling = "ceiling",
    }
}

table! {
    /// A shape or a prop, at one place or scattered.
    pub struct FeatureDef {
        /// For `info`, pictures and the game.
        name: String = String::new();
        /// What it does.
        action: FeatureAction = FeatureAction::Carve;
        /// The name of one of the world's `shapes`. Every action but `prop` needs it.
        shape: Option<String> = None;
        /// Its origin: the world's X and Y, and the height above the stratum's bottom.
        at: [Length; 3] = [m(0); 3], in -10_000_000..=10_000_000;
        /// Degrees about X, then Y, then Z.
        rotation: [f64; 3] = [0.0; 3], in -3600..=3600;
        /// A uniform scale.
        scale: f64 = 1.0, in 0.1..=100;
        /// In place of `at`: copies without end. At most 16 features of a stratum have it.
        scatter: Option<FeatureScatter> = None;
        /// Moves it straight down or up to a surface. With none there, it is dropped.
        anchor: FeatureAnchor = FeatureAnchor::None;
        /// The width over which a `carve` or a `fill` melts into the rock around it.
        blend: Length = m(0), in 0..=16;
        /// The main route visits its origin. At most 16 of a stratum have it, within 1024 m of the spine.
        route: bool = false;
        /// A formula. Only copies whose origin is inside it are kept.
        r#where: Option<String> = None;
        /// The name of the rock type of a `paint` or a `fill`. A `fill` without one leaves the type.
        rock: Option<String> = None;
        /// What the game draws a `flood` with.
        material: Option<String> = None;
        /// The colour of a `flood`.
        color: Color = Water::default().color, in 0..=100;
        /// A `prop`'s asset: a name that only the game understands.
        asset: Option<String> = None;
        /// A `prop` is listed this far from a viewer, or as far as another of its stratum is.
        view_radius: Length = m(128), in 1..=1024;
    }
}

table! {
    /// One chance of a copy in each cell of a level grid.
    pub struct FeatureScatter {
        /// The grid's cell. A copy may reach 4 times as far from its origin.
        spacing: Length = m(32), in 2..=65536;
        /// The chance in each cell.
        probability: f64 = 1.0, in 0..=1;
        /// The share of its cell that a copy may wander over.
        jitter: f64 = 0.8, in 0..=1;
        /// Above the stratum's bottom. Left out, it is anywhere between the seals, or with an
        /// `anchor` at the seal furthest from that.
        height: Option<Range<Length>> = None, in 0..=2048;
        /// The spread of each angle of `rotation`, half to either side.
        random_rotation: [f64; 3] = [0.0, 0.0, 360.0], in -3600..=3600;
        /// Multiplies the feature's `scale`.
        scale: Range<f64> = range(1.0, 1.0), in 0.1..=10;
    }
}

impl FeatureDef {
    /// In its stratum's coordinates.
    pub(crate) fn origin(&self) -> DVec3 {
        self.at.map(Length::metres).into()
    }

    /// The scale of its largest copy.
    pub(crate) fn greatest_scale(&self) -> f64 {
        self.scale * self.scatter.as_ref().map_or(1.0, |scatter| scatter.scale.max)
    }

    fn check(&self, stratum: &StratumDef, world: &WorldDef, faults: &mut Faults) {
        let needs = format!("is required by `action = \"{}\"`", self.action.name());
        match &self.shape {
            Some(name) => {
                let known = world.shapes.keys().map(String::as_str);
                faults.require_name("shape".to_owned(), name, "shape", known);
            }
            None if self.action != FeatureAction::Prop => faults.add("shape", &needs),
            None => {}
        }
        match &self.rock {
            Some(name) => {
                faults.require_name("rock".to_owned(), name, "rock type", rock_names(world))
            }
            None if self.action == FeatureAction::Paint => faults.add("rock", &needs),
            None => {}
        }
        if self.action == FeatureAction::Prop && self.asset.as_ref().is_none_or(String::is_empty) {
            faults.add("asset", needs);
        }
        let (origin, height) = (self.origin(), stratum.height.metres());
        if self.scatter.is_some() && origin != DVec3::ZERO {
            faults.add("at", "cannot go with `scatter`; for the copies' Z, use `scatter.height`");
        }
        if self.route && self.scatter.is_some() {
            faults.add("route", "cannot go with `scatter`, since the copies have no end");
        } else if self.route && origin.truncate().length() > MAX_STOP_DISTANCE {
            faults.add(
                "at",
                format!("must be within {MAX_STOP_DISTANCE} m of the spine, for `route`"),
            );
        } else if self.route && !(0.0..=height).contains(&origin.z) {
            let problem =
                "is measured from the stratum's bottom, and for `route` must be from 0 to";
            faults.add("at[2]", format!("{problem} {height}, not {}", origin.z));
        }
    }
}

pub(super) fn check_all(stratum: &StratumDef, world: &WorldDef, faults: &mut Faults) {
    let features = &stratum.features;
    faults.each("features", features, |feature, faults| feature.check(stratum, world, faults));
    for (key, count, limit) in [
        ("scatter", features.iter().filter(|it| it.scatter.is_some()).count(), MAX_SCATTERED),
        ("route", features.iter().filter(|it| it.route).count(), MAX_STOPS),
    ] {
        if count > limit {
            faults
                .add("features", format!("has {count} entries with `{key}`; the limit is {limit}"));
        }
    }
}
