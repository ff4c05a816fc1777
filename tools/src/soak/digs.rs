//! The edits that the soak's bots make, with every tool, brush and option.

use glam::{DQuat, DVec3};
use speleo::Snapshot;
use speleo::spec::Spec;

use crate::run::{
    Capsule, Cuboid, Member, Plane, Point, Request, Roughness, Sphere, Stamp, Stroke,
};

/// Of each so many digs in turn, one each is of a sculpting tool or a group. The rest carve and fill.
pub const TURNS: u64 = 11;
/// A stamp is scaled until the box around it is this many metres long, which a survey takes in.
const STAMP_LENGTH: f64 = 5.0;

/// At the floor under an eye. `bits` are random, and `turn` chooses the tool.
pub fn dig(snapshot: &Snapshot, eye: DVec3, bits: u64, turn: u64, wait: Option<bool>) -> Request {
    let aim = DVec3::new((bits & 1) as f64 - 0.5, 0.5, -2.0) * 4.0;
    let hit = snapshot.raycast(eye.into(), (eye + aim).into()).ok().flatten();
    let center: Point = hit.map_or(eye.into(), |hit| hit.at);
    let chance = |bit: u32| bits >> bit & 3 == 0;
    let rocks = snapshot.plan().rocks();
    let material = Some(rocks[(bits >> 32) as usize % rocks.len()].to_string());
    let stamp = chance(18).then(|| stamp(snapshot.plan().spec(), center, bits >> 48)).flatten();
    let shape = match stamp {
        Some(stamp) => Stroke { stamp: Some(stamp), ..Stroke::default() },
        None => brush(eye, center, aim, bits),
    };
    let stroke = Stroke {
        strength: chance(20).then_some(0.4),
        power: chance(22).then_some(1.5),
        loosen: (!chance(24)).then_some(4.0),
        roughness: chance(26).then_some(Roughness { amplitude: 0.3, wavelength: 1.5 }),
        tag: chance(28).then_some(bits),
        wait,
        ..shape
    };
    let member = match turn % TURNS {
        1 => Member::Paint(Stroke { material, ..stroke }),
        3 => Member::Smooth(stroke),
        5 => {
            let plane = Some(Plane { at: center, normal: (-aim).into() });
            Member::Flatten(Stroke { plane, material, ..stroke })
        }
        7 => Member::Restore(stroke),
        9 => {
            let stroke = Stroke { wait: None, ..stroke };
            let edits = vec![Member::Carve(stroke.clone()), Member::Smooth(stroke)];
            return Request::Group { edits, tag: None, predict: None, wait };
        }
        _ if chance(16) => Member::Fill(Stroke { material, ..stroke }),
        _ => Member::Carve(stroke),
    };
    member.into()
}

/// A zone that takes in a part of what is dug from an eye.
pub fn protect(id: u64, eye: DVec3) -> Request {
    let sphere = Some(Sphere { center: (eye + DVec3::new(1.5, 0.0, -2.0)).into(), radius: 1.5 });
    Request::Protect(Stroke { id: Some(id), sphere, wait: Some(false), ..Stroke::default() })
}

/// One of the world's shapes, turned, with the middle of its box at `center`. `None` if the world has
/// none that can be stamped at that size.
fn stamp(spec: &Spec, center: Point, bits: u64) -> Option<Stamp> {
    let degrees = 40.0 * (bits & 7) as f64;
    let turn = DQuat::from_rotation_z(degrees.to_radians());
    let fitted = |shape: &String| {
        let [min, max] = speleo::Stamp::new(spec, shape, center).ok()?.corners.map(DVec3::from);
        let scale = STAMP_LENGTH / (max - min).max_element();
        let at = DVec3::from(center) - turn * min.midpoint(max) * scale;
        (0.01..=100.0).contains(&scale).then(|| Stamp {
            shape: shape.clone(),
            at: at.into(),
            rotation: Some(vec![0.0, 0.0, degrees]),
            scale: Some(scale),
        })
    };
    let stamps: Vec<Stamp> = spec.def().shapes.keys().filter_map(fitted).collect();
    stamps.get((bits >> 3) as usize % stamps.len().max(1)).cloned()
}

fn brush(eye: DVec3, center: Point, aim: DVec3, bits: u64) -> Stroke {
    let (radius, mut stroke) = (1.0 + (bits >> 8 & 7) as f64 / 4.0, Stroke::default());
    match bits >> 12 & 3 {
        0 => {
            let rotation = Some(vec![20.0, 0.0, 30.0 * (bits >> 14 & 3) as f64]);
            stroke.cuboid = Some(Cuboid { center, half_extents: [radius, 1.0, 0.75], rotation });
        }
        1 => stroke.capsule = Some(Capsule { from: eye.into(), to: center, radius: radius / 2.0 }),
        2 => {
            let to = (DVec3::from(center) + aim / 6.0).into();
            stroke.cylinder = Some(Capsule { from: center, to, radius });
        }
        _ => stroke.sphere = Some(Sphere { center, radius }),
    }
    stroke
}

#[cfg(test)]
mod tests {
    use speleo::InstructionSet;
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    fn stamps_in(shapes: &str) -> Vec<Stamp> {
        let spec = speleo::parse_world("test", &format!("{shapes}\nstrata.name = 'a'")).unwrap();
        let snapshot = Snapshot::new(spec, InstructionSet::best());
        // In the open air, where a dig is at the eye.
        let eye = DVec3::Z * 50.0;
        let digs = (0..200u8).map(|key| dig(&snapshot, eye, xxh3_64(&[key]), 0, None));
        digs.filter_map(|dig| match dig {
            Request::Carve(stroke) | Request::Fill(stroke) => stroke.stamp,
            _ => None,
        })
        .collect()
    }

    #[test]
    fn bots_stamp_each_shape_that_has_an_end_where_they_aim() {
        let endless = "shapes.sheet.formula = 'abs(z) - 1'";
        assert!(stamps_in(endless).is_empty());

        let stamps = stamps_in(&format!(
            "{endless}
            shapes.near.formula = 'sphere(x, y, z, 1)'
            shapes.far.formula = 'sphere(x - 300, y, z, 10)'"
        ));
        let (far, near): (Vec<_>, Vec<_>) = stamps.iter().partition(|stamp| stamp.shape == "far");
        assert!(far.len() > 10 && near.len() > 10 && near.iter().all(|it| it.shape == "near"));
        for stamp in far {
            let (scale, angle) = (stamp.scale.unwrap(), stamp.rotation.as_ref().unwrap()[2]);
            let (sin, cos) = angle.to_radians().sin_cos();
            let middle = DVec3::from(stamp.at) + DVec3::new(cos, sin, 0.0) * 300.0 * scale;
            assert!(middle.distance(DVec3::Z * 50.0) < 0.5, "{stamp:?}");
            assert!((0.2..=0.25).contains(&scale), "{stamp:?}");
        }
    }
}
