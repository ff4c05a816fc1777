//! Applies a stratum's ops to its rooms.

use super::graph::Node;
use crate::density::shape::{Room, ShapeSet, Union};
use crate::density::{Domain, Gate, Texture, Value};
use crate::generate::op::{Op, OpEntry, Site};
use crate::generate::setting::Setting;
use crate::lattice::dice::Dice;

/// A room tries this many sites for an op's features.
const SITES: usize = 8;
/// A texture is whole up to the first distance outside its room, and gone at the second, in metres.
pub(super) const FADE: (f32, f32) = (1.0, 2.5);

pub(super) struct Ops {
    entries: Vec<Entry>,
    /// The most that all the textures together move a wall, in metres.
    pub amplitude: f32,
    /// The most metres that a feature reaches outside its room.
    pub reach: f64,
    setting: Setting,
}

struct Entry {
    keys: OpEntry,
    op: Op,
    dice: Dice,
    /// The draws that choose it.
    draws: std::ops::Range<f64>,
    has_texture: bool,
}

impl Ops {
    pub fn new(setting: &Setting) -> Self {
        let share = |entry: &OpEntry| if entry.everywhere { 0.0 } else { entry.probability };
        let total = setting.def().ops.iter().map(share).sum::<f64>().max(1.0);
        let (mut entries, mut drawn, mut amplitude, mut reach) = (Vec::new(), 0.0, 0.0, 0.0f64);
        for (index, keys) in setting.def().ops.iter().enumerate() {
            let (op, dice) =
                (setting.spec.def().ops[&keys.op].clone(), setting.dice.of("op").nth(index));
            let draws = if keys.everywhere { 0.0..1.0 } else { drawn..drawn + share(keys) / total };
            drawn += share(keys) / total;
            let texture = op.kind().texture(keys.weight, dice, setting.scale);
            let (least, most) = texture.as_ref().map_or((0.0, 0.0), |texture| texture.range());
            amplitude += most.max(-least);
            reach = reach.max(op.kind().features().1);
            entries.push(Entry {
                keys: keys.clone(),
                op,
                dice,
                draws,
                has_texture: texture.is_some(),
            });
        }
        Self { entries, amplitude, reach, setting: setting.clone() }
    }

    pub fn texture_count(&self) -> usize {
        self.entries.iter().filter(|entry| entry.has_texture).count()
    }

    /// Adds a room and its features. `masks` has a set for each texture, of the rooms that have it.
    pub fn add_room(
        &self,
        node: &Node,
        room: Room,
        [air, rock]: [&mut ShapeSet; 2],
        masks: &mut [ShapeSet],
    ) {
        let draw = node.dice.of("op").unit();
        let drawn = || self.entries.iter().filter(|entry| entry.draws.contains(&draw));
        let room =
            drawn().fold(room, |room, entry| entry.op.kind().reshape(entry.keys.weight, room));
        air.add(node.floor, room);
        for (entry, mask) in self.entries.iter().filter(|entry| entry.has_texture).zip(masks) {
            if entry.draws.contains(&draw) {
                mask.add(node.floor, room);
            }
        }
        for (entry, site) in drawn().flat_map(|entry| (0..SITES).map(move |site| (entry, site))) {
            let dice = entry.dice.with(node.dice.bits()).nth(site);
            if dice.chance(entry.op.kind().features().0 * entry.keys.weight) {
                let heading = dice.of("bearing").heading();
                let offset =
                    heading * room.floor_reach(heading) * dice.of("distance").between(0.35, 0.9);
                entry.op.kind().build(&Site { dice, room, center: node.floor, offset }, air, rock);
            }
        }
    }

    pub fn textures(&self, masks: Vec<Union>) -> Textures {
        let entries = self.entries.iter().filter(|entry| entry.has_texture).zip(masks);
        let textures = entries.filter(|(_, mask)| !mask.is_empty()).filter_map(|(entry, mask)| {
            let texture =
                entry.op.kind().texture(entry.keys.weight, entry.dice, self.setting.scale)?;
            Some(Textured { texture, rooms: mask, fading: Gate::default() })
        });
        Textures(textures.collect())
    }
}

/// The textures that reach one region.
pub(super) struct Textures(Vec<Textured>);

struct Textured {
    texture: Box<dyn Texture>,
    rooms: Union,
    /// Closed where the texture is whole.
    fading: Gate,
}

impl Textures {
    /// `probe` has no roughness yet.
    #[inline(always)]
    pub fn add<D: Domain>(&mut self, at: &D, probe: &D::Probe, mut wall: D::Value) -> D::Value {
        for Textured { texture, rooms, fading } in &mut self.0 {
            if !at.reaches(rooms) {
                continue;
            }
            let mut texture = at.texture(&mut **texture);
            if at.is_open(fading) {
                let depth = at.shapes(rooms, probe);
                at.close_below_zero(fading, -depth - FADE.0);
                texture = texture * depth.smooth_step(-FADE.1, -FADE.0);
            }
            wall = wall + texture;
        }
        wall
    }
}
