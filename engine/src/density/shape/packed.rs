//! A group's 27 blocks in two sheets. They have the lanes of three elsewhere, and shapes are too slow
//! to bound in idle lanes.

use crate::lattice::simd::Block;

pub(super) type Packed = [[f32; 16]; 2];

/// The third sheet's rows go to the spare rows of the first two, and its last to a spare column.
#[inline(always)]
pub(super) fn pack(block: &Block) -> Packed {
    let [mut first, mut second, third, _] = block.0;
    first[12..].copy_from_slice(&third[..4]);
    second[12..].copy_from_slice(&third[4..8]);
    (first[3], first[7], first[11]) = (third[8], third[9], third[10]);
    [first, second]
}

/// Lanes with no block get some other lane's value.
#[inline(always)]
pub(super) fn unpack([first, second]: Packed) -> Block {
    let mut third = first;
    third[..4].copy_from_slice(&first[12..]);
    third[4..8].copy_from_slice(&second[12..]);
    (third[8], third[9], third[10]) = (first[3], first[7], first[11]);
    Block([first, second, third, third])
}

/// The same for a bit in each lane. Only lanes that a block can have are kept.
#[inline(always)]
pub(super) fn pack_bits(lanes: u64) -> u32 {
    let (plain, third) = (lanes as u32 & 0x0777_0777, (lanes >> 32) as u32);
    let last_row = (third >> 5 & 1 << 3) | (third >> 2 & 1 << 7) | (third << 1 & 1 << 11);
    plain | (third & 0x7) << 12 | (third & 0x70) << 24 | last_row
}

#[inline(always)]
pub(super) fn unpack_bits(lanes: u32) -> u64 {
    let last_row = (lanes & 1 << 3) << 5 | (lanes & 1 << 7) << 2 | (lanes & 1 << 11) >> 1;
    let third = (lanes >> 12 & 0x7) | (lanes >> 24 & 0x70) | last_row;
    u64::from(lanes & 0x0777_0777) | u64::from(third) << 32
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use super::*;
    use crate::density::region::lane_of;
    use crate::lattice::grid::VoxelBox;

    #[test]
    fn every_block_keeps_its_value_and_its_bit() {
        let numbered = Block(bytemuck::cast::<[f32; 64], _>(std::array::from_fn(|at| at as f32)));
        for lane in VoxelBox::around(IVec3::ONE, 1).points().map(lane_of) {
            let bit = pack_bits(1 << lane);
            assert_eq!(unpack_bits(bit), 1 << lane);
            assert_eq!(pack(&numbered).as_flattened()[bit.ilog2() as usize], lane as f32);
            assert_eq!(unpack(pack(&numbered)).0.as_flattened()[lane], lane as f32);
        }
    }
}
