//! The edits that the soak's bots make, with every tool, brush and option.

use glam::DVec3;
use speleo::Snapshot;

use crate::run::{Capsule, Cuboid, Member, Plane, Point, Request, Roughness, Sphere, Stroke};

/// Of each so many digs in turn, one each is of a sculpting tool or a group. The rest carve and fill.
pub const TURNS: u64 = 11;

/// At the floor under an eye. `bits` are random, and `turn` chooses the tool.
pub fn dig(snapshot: &Snapshot, eye: DVec3, bits: u64, turn: u64, wait: Option<bool>) -> Request {
    let aim = DVec3::new((bits & 1) as f64 - 0.5, 0.5, -2.0) * 4.0;
    let hit = snapshot.raycast(eye.into(), (eye + aim).into()).ok().flatten();
    let center: Point = hit.map_or(eye.into(), |hit| hit.at);
    let chance = |bit: u32| bits >> bit & 3 == 0;
    let rocks = snapshot.plan().rocks();
    let material = Some(rocks[(bits >> 32) as usize % rocks.len()].to_string());
    let stroke = Stroke {
        strength: chance(20).then_some(0.4),
        power: chance(22).then_some(1.5),
        loosen: (!chance(24)).then_some(4.0),
        roughness: chance(26).then_some(Roughness { amplitude: 0.3, wavelength: 1.5 }),
        tag: chance(28).then_some(bits),
        wait,
        ..brush(eye, center, aim, bits)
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
