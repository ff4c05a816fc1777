//! A lit, fogged view of the meshes that a viewer at the camera is given.

use glam::{DVec3, Vec2, Vec3};
use speleo::spec::{Atmosphere, Color};
use speleo::{Budget, Snapshot, Viewer, World};

use super::camera::Camera;
use super::lakes::Lakes;
use super::picture::Picture;
use super::raster::Raster;
use crate::palette::{Palette, rgb};

/// The focal length, in widths of the picture.
const FOCAL: f32 = 0.62;
/// Meshes reach this many metres, and the fog is total there.
const DISTANCE: f32 = 190.0;
/// A prop's pin is this many metres tall, and a landmark's.
const PINS: [f32; 2] = [0.2, 1.0];

struct Scene<'a> {
    raster: Raster,
    /// Right, down and forward.
    axes: [Vec3; 3],
    atmosphere: Atmosphere,
    eye: DVec3,
    /// The Z and the colour of the water that the eye is in, or else of its stratum's plane.
    water: Option<(f64, Color)>,
    lakes: Lakes<'a>,
    /// A typical depth in metres, which sets the lamp's place and strength.
    depth: f32,
}

pub fn draw(
    snapshot: &Snapshot,
    camera: &Camera,
    mut world: World,
    width: usize,
) -> anyhow::Result<Picture> {
    let mut viewer = Viewer::new(camera.eye.into());
    (viewer.detail_radius, viewer.distance, viewer.vertical_distance) =
        (128.0 * snapshot.scale().voxel_size(), DISTANCE.into(), 64.0);
    world.handle().set_viewer(0, viewer)?;
    while !world.is_idle() {
        world.step(Budget::Lockstep)?.save_error.clone().map_or(Ok(()), Err)?;
    }

    // Twice the size, to smooth the edges.
    let (size, [right, up]) = ((2 * width, 2 * (width * 9 / 16)), camera.axes());
    let (axes, center) = (
        [right, -up, camera.forward].map(|axis| axis.as_vec3()),
        Vec2::new(size.0 as f32, size.1 as f32) / 2.0,
    );
    let project = |point: DVec3| {
        let [x, y, depth] = axes.map(|axis| axis.dot((point - camera.eye).as_vec3()));
        (depth > 0.02).then(|| {
            (center + Vec2::new(x, y) * (FOCAL * size.0 as f32 / depth)).extend(1.0 / depth)
        })
    };
    let raster = Raster::new(
        size,
        world.meshes().iter().map(AsRef::as_ref),
        &Palette::new(snapshot.plan()),
        project,
    );

    let place = snapshot.place(camera.eye.into())?;
    let water = place.as_ref().and_then(|place| match place.water {
        Some(water) if water.submerged => Some((water.height, water.color)),
        _ => Some((place.stratum.water_height()?, place.stratum.def.water.color)),
    });
    let around =
        [-DISTANCE, DISTANCE].map(|side| super::within_world(camera.eye + f64::from(side)));
    let lakes = Lakes::within(snapshot, around)?;
    let atmosphere = place.map_or_else(Atmosphere::default, |place| place.atmosphere);
    let mut scene = Scene { raster, axes, atmosphere, eye: camera.eye, water, lakes, depth: 0.0 };
    let mut depths: Vec<f32> = (0..256)
        .map(|at| {
            scene.point((at % 16 * size.0 / 16) as isize, (at / 16 * size.1 / 16) as isize).length()
        })
        .collect();
    depths.sort_by(f32::total_cmp);
    scene.depth = depths[128].clamp(3.0, 70.0);
    let mut picture =
        Picture::from_fn(size.0, size.1, |x, y| scene.shade(x as isize, y as isize)).halved();
    for prop in world.props() {
        let Some(foot) = project(prop.position.into()) else { continue };
        // It stands on the surface that its pixel sees, give or take a slanting cell.
        let seen =
            1.0 / scene.raster.at(foot.x as isize, foot.y as isize).nearness.max(1.0 / DISTANCE);
        if 1.0 / foot.z < 1.03 * seen + 0.3 {
            let height = PINS[usize::from(prop.is_landmark)] * foot.z * FOCAL * width as f32;
            picture.pin(
                &prop,
                foot.truncate().as_dvec2() / 2.0,
                height.min(width as f32 / 24.0).into(),
            );
        }
    }
    Ok(picture)
}

impl Scene<'_> {
    /// What a pixel sees, in metres from the eye.
    fn point(&self, x: isize, y: isize) -> Vec3 {
        let (width, height) = (self.raster.width as f32, self.raster.height as f32);
        let offset = (Vec2::new(x as f32, y as f32) + 0.5 - Vec2::new(width, height) / 2.0)
            / (FOCAL * width);
        (self.axes[0] * offset.x + self.axes[1] * offset.y + self.axes[2])
            / self.raster.at(x, y).nearness.max(1.0 / DISTANCE)
    }

    fn shade(&self, x: isize, y: isize) -> Vec3 {
        let (point, surface) = (self.point(x, y), self.raster.at(x, y));
        let lamp =
            (self.axes[0] * -0.38 + self.axes[2] * 0.15 + Vec3::Z * 0.14) * self.depth - point;
        let lamp =
            Vec3::new(1.0, 0.84, 0.62) * 1.25 * surface.normal.dot(lamp.normalize()).max(0.0)
                / (0.4 + (lamp.length() / self.depth).powi(3));
        let glow = (self.axes[0] * 0.7 + self.axes[2] * 0.35 + Vec3::Z * 0.62).normalize();
        let ambient =
            rgb(self.atmosphere.ambient_color) * self.atmosphere.ambient_intensity as f32 * 4.0;
        let ambient = ambient * (0.4 + 1.3 * surface.normal.dot(glow).max(0.0));
        let open = self.openness(x, y, point, surface.normal);
        let lit = self
            .through_water(surface.color * (lamp * (0.35 + 0.65 * open) + ambient * open), point);

        let thickness = self.atmosphere.fog_density as f32 * 0.035 * point.length();
        let clear = (-thickness).exp() * (1.0 - (point.length() / DISTANCE).powi(4)).max(0.0);
        let color = rgb(self.atmosphere.fog_color).lerp(lit, clear);
        // Rolls off the highlights, and deepens the shadows.
        (Vec3::ONE - (-1.9 * color).exp()).powf(1.55)
    }

    /// From 0 in a crevice to 1 in the open, judged from the depths around a pixel.
    fn openness(&self, x: isize, y: isize, point: Vec3, normal: Vec3) -> f32 {
        const TAPS: u32 = 14;
        let reach = (0.14 * self.depth).max(1.0);
        let pixels = (reach / point.length() * FOCAL * self.raster.width as f32)
            .min(0.08 * self.raster.width as f32);
        // The four pixels that are averaged into one each take another quarter of the taps.
        let phase = ((x & 1) + 2 * (y & 1)) as f32 / 4.0;
        let hidden = (0..TAPS).map(|tap| {
            let step = tap as f32 + phase;
            let offset = Vec2::from_angle(step * 9.6) * pixels * (0.06 + step / TAPS as f32);
            let way = self.point(x + offset.x as isize, y + offset.y as isize) - point;
            (way.normalize_or_zero().dot(normal) - 0.1).max(0.0)
                / (1.0 + (way.length() / (2.0 * reach)).powi(2))
        });
        (1.0 - 2.6 * hidden.sum::<f32>() / TAPS as f32).max(0.05)
    }

    fn through_water(&self, color: Vec3, point: Vec3) -> Vec3 {
        let lake = self.lakes.between(self.eye, self.eye + point.as_dvec3());
        let water = lake.map(|lake| (lake.height, lake.def.color)).or(self.water);
        let Some((height, tint)) = water else { return color };
        let level = (height - self.eye.z) as f32;
        let to_surface = (level / point.z).clamp(0.0, 1.0);
        let wet = match (level > 0.0, point.z < level) {
            (true, true) => 1.0,
            (true, false) => to_surface,
            (false, true) => 1.0 - to_surface,
            (false, false) => return color,
        };
        if rgb(tint).max_element() > 1.0 {
            // It glows, as lava does, and hides what is under it.
            return rgb(tint) * (0.25 + 0.12 * (wet * point.length()).min(4.0));
        }
        // Red is lost first.
        let kept = (Vec3::new(-0.09, -0.045, -0.035)
            * (wet * point.length() * tint[3] as f32)
            * if level > 0.0 { 1.0 } else { 3.0 })
        .exp();
        let seen = color * kept + rgb(tint) * (Vec3::ONE - kept);
        let mirror = 0.12 + 0.6 * (1.0 - point.normalize().z.abs()).powi(5);
        if level > 0.0 {
            seen
        } else {
            seen.lerp(rgb(self.atmosphere.fog_color) + rgb(tint), mirror)
        }
    }
}
