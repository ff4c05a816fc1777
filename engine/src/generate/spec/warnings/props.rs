//! Props that can never appear, and keys of theirs that change nothing.

use std::collections::BTreeSet;

use super::list::{SetKeys, Warnings};
use super::{Placed, decorations_in};
use crate::generate::spec::{
    Anchor, Condition, ConditionField, DecorationDef, Profile, StratumDef, Surface, WaterSide,
    WorldDef,
};
use crate::schema::Range;

/// Floors and ceilings tilt by less than this many degrees, and walls by no less.
const WALL_TILT: f64 = 60.0;

/// Where a list of props grows.
pub(super) struct Habitat<'a> {
    pub biomes: BTreeSet<&'a str>,
    /// The biome whose own decorations they are.
    pub owner: Option<&'a str>,
    pub is_wet: bool,
}

impl Habitat<'_> {
    pub fn check_decorations(&self, list: &[DecorationDef], warnings: &mut Warnings) {
        warnings.each("decorations", list, |def, warnings| {
            let wanted = def.profile.biome.as_deref();
            if def.density == 0.0 {
                return never(&def.profile, "its `density` is 0", warnings);
            } else if wanted.zip(self.owner).is_some_and(|(wanted, owner)| wanted != owner) {
                return never(&def.profile, "its `profile.biome` is another biome", warnings);
            }
            self.check_profile(&def.profile, warnings);
            warnings.each("companions", &def.companions, |def, warnings| {
                self.check_ring(&def.profile, def.probability, def.count, warnings);
                warnings.each("companions", &def.companions, |def, warnings| {
                    self.check_ring(&def.profile, def.probability, def.count, warnings);
                });
            });
        });
    }

    fn check_ring(
        &self,
        profile: &Profile,
        chance: f64,
        count: Range<u32>,
        warnings: &mut Warnings,
    ) {
        if chance == 0.0 {
            never(profile, "its `probability` is 0", warnings);
        } else if count.max == 0 {
            never(profile, "its `count` is 0", warnings);
        } else {
            self.check_profile(profile, warnings);
        }
    }

    /// `warnings` are those of the table that holds it.
    fn check_profile(&self, profile: &Profile, warnings: &mut Warnings) {
        if let Some(name) = profile.biome.as_deref().filter(|name| !self.biomes.contains(name)) {
            let cause = format!("its `profile.biome`, {name:?}, is not in the stratum's `biomes`");
            never(profile, &cause, warnings);
        }
        let is_level = matches!(profile.surface, Surface::Floor | Surface::Ceiling);
        if is_level && profile.slope.min >= WALL_TILT {
            let cause = format!("a `profile.slope` of {WALL_TILT} or more is a wall's");
            never(profile, &cause, warnings);
        } else if profile.surface == Surface::Wall && profile.slope.max < WALL_TILT {
            let cause = format!("a wall needs a `profile.slope` that reaches {WALL_TILT}");
            never(profile, &cause, warnings);
        }
        if is_level && profile.no_overhang {
            warnings.add("profile.no_overhang", "has no effect on a `surface` that is no wall");
        }
        // `above` is met everywhere, as its author wants.
        if profile.water == WaterSide::Below && !self.is_wet {
            warnings
                .add("profile.water", "has no effect without water: the prop grows on dry rock");
        }
        for (index, condition) in profile.conditions.iter().enumerate() {
            match self.verdict(condition) {
                Some(true) => warnings.add(
                    &format!("profile.conditions[{index}]"),
                    "has no effect: it holds everywhere",
                ),
                Some(false) => never(
                    profile,
                    &format!("`profile.conditions[{index}]` holds nowhere"),
                    warnings,
                ),
                None => {}
            }
        }
    }

    /// Whether a condition holds, if that is the same everywhere.
    fn verdict(&self, &Condition { field, min, max, invert }: &Condition) -> Option<bool> {
        let greatest = match field {
            ConditionField::Relief | ConditionField::Moisture => 1.0,
            ConditionField::BiomeBorder if self.biomes.len() > 1 => 0.5,
            ConditionField::BiomeBorder => 0.0,
        };
        let (is_all, is_none) = (min == 0.0 && max >= greatest, min > greatest);
        (is_all || is_none).then_some(is_all != invert)
    }
}

pub(super) fn check_landmarks(
    world: &WorldDef,
    placed: &Placed<'_>,
    habitat: &Habitat<'_>,
    warnings: &mut Warnings,
) {
    let stratum = placed.def;
    let has_descents = placed.has_below && stratum.passages.iter().any(|def| def.count > 0);
    let has_rivals = stratum.landmarks.iter().any(|def| def.exclusion_radius.micrometres() > 0);
    warnings.each("landmarks", &stratum.landmarks, |def, warnings| {
        let set = SetKeys::of(def);
        let (chance_key, chance, of_other_anchor) = match def.anchor {
            Anchor::Lattice => {
                ("probability", def.probability, ["at_*", "mouth_probability"].as_slice())
            }
            Anchor::PassageMouth => (
                "mouth_probability",
                def.mouth_probability,
                ["spacing", "jitter", "probability"].as_slice(),
            ),
        };
        let has_mouths = def.at_descent && has_descents || def.at_arrival && placed.has_arrivals;
        if chance == 0.0 {
            return never(&def.profile, &format!("its `{chance_key}` is 0"), warnings);
        } else if def.anchor == Anchor::PassageMouth && !has_mouths {
            let cause = "the stratum has no passage mouth that `at_descent` or `at_arrival` allows";
            return never(&def.profile, cause, warnings);
        }
        let cause = format!("while `anchor` is \"{}\"", def.anchor.name());
        warnings.unused(&set, of_other_anchor, &cause);
        if !has_rivals {
            warnings.unused(&set, &["priority"], "while no landmark has an `exclusion_radius`");
        }
        if decorations_in(world, stratum).next().is_none() {
            warnings.unused(&set, &["clear_radius"], "without `decorations`");
        }
        habitat.check_profile(&def.profile, warnings);
    });
}

/// Those of a stratum's decorations, their companions and its landmarks.
pub(super) fn profiles_in<'a>(
    world: &'a WorldDef,
    stratum: &'a StratumDef,
) -> impl Iterator<Item = &'a Profile> {
    let families = decorations_in(world, stratum).flat_map(|def| {
        let companions = def
            .companions
            .iter()
            .flat_map(|def| def.companions.iter().map(|sub| &sub.profile).chain([&def.profile]));
        companions.chain([&def.profile])
    });
    families.chain(stratum.landmarks.iter().map(|def| &def.profile))
}

fn never(profile: &Profile, cause: &str, warnings: &mut Warnings) {
    warnings.add("", &format!("never places {:?}: {cause}", profile.asset));
}
