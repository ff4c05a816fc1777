use super::*;
use crate::density::region::{GROUP_EDGE, lane_in_group};
use crate::lattice::simd::Block;
use crate::schema::noise;

fn region(origin: IVec3, step: i32) -> Region {
    Region::sampled(Scale::new(0.25), InstructionSet::best(), origin, IVec3::splat(3), step)
}

/// Over many seeds and places: the standard deviation, and that of the slope along each axis.
fn spreads(fill: impl Fn(Dice, &Points) -> Block) -> [f64; 4] {
    let (mut sums, count) = ([0.0; 4], 3000);
    for index in 0..count {
        let origin = IVec3::new(index * 977, index * -613, index * 389);
        let block = fill(Dice::new(index as u64), &region(origin, 1).block_points(IVec3::ZERO, 1));
        let at = |lane: usize| f64::from(block.0.as_flattened()[lane]);
        let parts = [at(0), at(1) - at(0), at(4) - at(0), at(16) - at(0)];
        sums = std::array::from_fn(|part| sums[part] + parts[part] * parts[part]);
    }
    sums.map(|sum| (sum / f64::from(count)).sqrt())
}

#[test]
fn lumps_and_waves_are_as_tall_and_as_steep_as_each_other_along_every_axis() {
    let (scale, def) = (Scale::new(0.25), noise(1, 8));
    let lumps = spreads(|dice, at| Lumps::<1>::new(dice, scale, &def, 1.0).cursor().fill(at));
    let waves =
        spreads(|dice, at| WaveCursor::new([Waves::new(dice, scale, &def, 1.0)]).fill(at)[0]);
    // Gradient noise climbs by about twice its deviation in a cell, which is 32 voxels here.
    let slope = 2.0 * DEVIATION / 32.0;
    for measured in [lumps, waves] {
        let shares = [0, 1, 2, 3].map(|i| measured[i] / if i == 0 { DEVIATION } else { slope });
        assert!(shares.iter().all(|share| (0.9..1.15).contains(share)), "{shares:?}");
    }
}

#[test]
fn waves_stay_within_their_bounds_and_the_bounds_are_close() {
    let (mut slack, mut blocks) = (0.0, 0.0);
    for seed in 0..300 {
        let (dice, step) = (Dice::new(seed), 1 << (seed % 4));
        let def = noise(4, dice.of("size").between(12.0, 48.0));
        let stretch = [0.5, 1.0, f64::INFINITY][seed as usize % 3];
        let region = region(IVec3::splat(dice.bits() as i32 >> 6), step);
        let mut cursor = WaveCursor::new([Waves::new(dice, region.scale, &def, stretch)]);
        let [bounds] = cursor.bounds(&region.group(IVec3::ZERO));
        for block in (VoxelBox { min: IVec3::ZERO, max: IVec3::splat(GROUP_EDGE - 1) }).points() {
            let [low, high] =
                [bounds.low, bounds.high].map(|b| b.0.as_flattened()[lane_in_group(block)]);
            let [values] = cursor.fill(&region.block_points(block, step));
            let values = values.0.as_flattened().iter();
            let (least, most) = values.fold((f32::MAX, f32::MIN), |r, &v| (r.0.min(v), r.1.max(v)));
            assert!(low <= least && most <= high, "seed {seed}: {least}..{most} in {low}..{high}");
            (slack, blocks) = (slack + (high - low) - (most - least), blocks + 1.0);
        }
    }
    assert!(slack / blocks < 1.5, "{} m of the 8 m range", slack / blocks);
}
