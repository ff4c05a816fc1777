//! Applies one edit, a brick at a time.

use std::sync::Arc;

use glam::IVec3;

use super::brush::{BAND, Bricks, Solid};
use super::hardness::Hardness;
use super::tally::{Reading, Tally};
use super::{Edit, STRENGTH_STEPS};
use crate::lattice::grid::{REACH, STEPS_PER_METRE, Scale, VoxelBox};
use crate::world::edits::{Action, BRICK_POINTS, Brick, BrickContent};
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

pub(crate) struct Stroke {
    edit: Edit,
    solid: Solid,
    bricks: Bricks,
    upcoming: Option<IVec3>,
    hardness: Option<Hardness>,
    /// A voxel, in steps of density.
    voxel: i32,
    tally: Tally,
    /// If the edit loosens rock: the points that it made air and that may touch rock still.
    pub rim: Vec<IVec3>,
}

impl Stroke {
    /// The edit must be [rounded](Edit::rounded).
    pub fn new(snapshot: &Snapshot, edit: Edit) -> Self {
        let (solid, scale) = (Solid::new(edit.brush), snapshot.scale());
        let power = edit.power.filter(|_| edit.action == Action::Carve);
        let mut bricks = Bricks::new(solid, scale);
        Self {
            solid,
            upcoming: bricks.next(),
            bricks,
            hardness: power.and_then(|power| Hardness::against(snapshot, power)),
            voxel: scale.voxel_steps().into(),
            tally: Tally::new(scale.voxel_steps().into()),
            rim: Vec::new(),
            edit,
        }
    }

    /// The first point of the next brick to [apply](Self::apply) it to.
    pub fn next_brick(&mut self) -> Option<IVec3> {
        std::mem::replace(&mut self.upcoming, self.bricks.next())
    }

    /// What [`next_brick`](Self::next_brick) will give.
    pub fn place(&self) -> Option<IVec3> {
        self.upcoming
    }

    /// Returns the points that changed.
    pub fn apply(
        &mut self,
        first: IVec3,
        snapshot: &mut Snapshot,
        generated: &mut Generated,
    ) -> Option<VoxelBox> {
        let depths = self.depths(snapshot, first)?;
        let old = BrickContent::of(snapshot.edits.brick(first).map(Arc::as_ref));
        let caps =
            self.hardness.as_ref().map(|hardness| hardness.caps(snapshot, first, &old, self.voxel));
        let (action, mut content) = (self.edit.action, old.clone());
        // A fill is a carve of the mirrored field.
        let mirror = |density: i16| if action == Action::Fill { !density } else { density };
        let strength = (self.edit.strength * f64::from(STRENGTH_STEPS)) as u32;
        let is_plain = strength == STRENGTH_STEPS && caps.is_none();
        let mut flips = Vec::new();

        for (index, depth) in depths.into_iter().enumerate().filter(|&(_, depth)| depth != i16::MIN)
        {
            let (voxel, goal) = (
                Brick::voxel(first, index),
                caps.as_ref().map_or(depth, |caps| depth.min(caps[index])),
            );
            let before = mirror(old.clamp(index, generated.at(voxel)));
            let rise = u32::from(goal.abs_diff(before)) * strength;
            let held = if goal > before {
                before.saturating_add_unsigned(rise.div_ceil(STRENGTH_STEPS) as u16)
            } else {
                goal
            };
            content.hold(index, action, mirror(held));

            // A rock type reaches into the air beside it, so a weak tool leaves that alone too.
            let is_near = |density: i16| 2 * i32::from(density).abs() < 3 * self.voxel;
            match action {
                Action::Fill if before < 0 && (depth >= 0 || is_near(depth)) => {
                    content.set_material(index, self.edit.material.as_ref());
                }
                Action::Carve if held >= 0 && !is_near(held) => content.set_material(index, None),
                _ => {}
            }
            self.tally.add(Reading { voxel, densities: [before, held.max(before), depth] });
            if before < 0 && held >= 0 {
                flips.push(voxel);
                if self.edit.loosen.is_some() && (!is_plain || is_near(held)) {
                    self.rim.push(voxel);
                }
            }
        }
        let named = if action == Action::Carve { &old } else { &content };
        for voxels in flips.chunks(16) {
            rocks(snapshot, named, voxels)
                .for_each(|rock| self.tally.flips[usize::from(rock)] += 1);
        }
        snapshot.edits.write(first, &old, content)
    }

    /// After the last brick, does a step of measuring. After the last of those, gives the cubic metres
    /// that changed, by rock type.
    pub fn measure(
        &mut self,
        before: &Snapshot,
        after: &Snapshot,
        generated: &mut Generated,
    ) -> Option<Vec<(Arc<str>, f64)>> {
        let is_fill = self.edit.action == Action::Fill;
        let mut is_rock = |field: usize, voxel: IVec3| match [before, after].get(field) {
            Some(world) => (world.edits.clamp(voxel, generated.at(voxel)) < 0) != is_fill,
            None => depth_steps(&self.solid, after.scale(), voxel) < 0,
        };
        let is_done = !(0..4).all(|_| self.tally.settle_next(&mut is_rock));
        let named = if is_fill { after } else { before };
        let rock_at = |voxel| named.filled_rock(voxel).unwrap_or(named.native_rocks(&[voxel])[0]);
        is_done.then(|| self.tally.volumes(self.edit.brush.volume(), after.plan.rocks(), rock_at))
    }

    /// `None` if every point is out of reach.
    fn depths(&self, snapshot: &Snapshot, first: IVec3) -> Option<[i16; BRICK_POINTS]> {
        let scale = snapshot.scale();
        let depths = std::array::from_fn(|index| {
            depth_steps(&self.solid, scale, Brick::voxel(first, index))
        });
        (depths != [i16::MIN; BRICK_POINTS]).then_some(depths)
    }
}

/// `i16::MIN` for a point out of reach.
#[inline]
fn depth_steps(solid: &Solid, scale: Scale, voxel: IVec3) -> i16 {
    let depth = solid.depth(scale.metres(voxel));
    // The offset makes the cast round down, so only the inside has a depth of 0 or more.
    let steps = (depth.min(REACH.into()) * f64::from(STEPS_PER_METRE) + 65_536.0) as i32;
    if depth > -BAND * scale.voxel_size() { (steps - 65_536) as i16 } else { i16::MIN }
}

/// The rock types' numbers at up to 16 points of a brick.
fn rocks(
    snapshot: &Snapshot,
    content: &BrickContent,
    voxels: &[IVec3],
) -> impl Iterator<Item = u8> {
    voxels.iter().zip(snapshot.native_rocks(voxels)).map(|(&voxel, native)| {
        let filled = content.material(Brick::index(voxel));
        filled.and_then(|name| snapshot.rock_number(name)).unwrap_or(native)
    })
}
