//! VoxelForge.
