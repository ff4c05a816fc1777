//! `speleo export`

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde_json::json;

use speleo::{CellCoord, Mesh, Prop, Snapshot, TileCoord};
use speleo_engine::{CellBuilder, Seams, TileBuilder, check_box};
use speleo_formats::{GlbMesh, MAX_GLB_BYTES, OutputFile, Scene, WaterSheet, write_glb};

use crate::Status;
use crate::console::{Format, cannot_write, progress};
use crate::flags::{WorldFlags, parse_numbers};

/// The most tiles, and the most cells of props, in one export.
const MAX_ITEMS: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// The box to cover, in metres.
    #[arg(long = "box", value_name = "x0,y0,z0,x1,y1,z1", allow_hyphen_values = true, value_parser = parse_box)]
    corners: Corners,
    /// The level of detail; level L has cells of 2^L voxels.
    #[arg(long, value_name = "L", default_value_t = 0)]
    level: u8,
    /// Also write the props in the box, as empty nodes.
    #[arg(long)]
    props: bool,
    /// The GLB file to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    format: Format,
}

type Corners = [[f64; 3]; 2];

fn parse_box(text: &str) -> Result<Corners, String> {
    let [x0, y0, z0, x1, y1, z1] =
        parse_numbers(text).ok_or("a box is six numbers with commas between them")?;
    check_box([x0, y0, z0], [x1, y1, z1]).map_err(|error| error.to_string())?;
    Ok([[x0, y0, z0], [x1, y1, z1]])
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let snapshot = args.world.snapshot()?;
    let ([min, max], top_level) = (args.corners, snapshot.scale().top_level());
    ensure!(
        args.level <= top_level,
        "--level must be from 0 to {top_level} in this world, not {}",
        args.level
    );
    let tiles = snapshot.scale().tiles_over(min, max, args.level);
    ensure!(
        tiles.count() <= MAX_ITEMS,
        "the box overlaps {} tiles; the limit is {MAX_ITEMS}, so shrink it or raise --level",
        tiles.count()
    );
    let cells = if args.props { cells_over(&snapshot, args.corners)? } else { Vec::new() };
    let mut file = OutputFile::create(&args.output).with_context(cannot_write(&args.output))?;

    let pool = args.world.batch_pool()?;
    let meshes = pool.install(|| {
        build_meshes(&snapshot, &tiles.tiles().collect::<Vec<_>>(), |mesh| GlbMesh::from(&mesh))
    })?;
    let props = pool.install(|| place_props(&snapshot, &cells, args.corners));
    let water = snapshot.plan().strata().filter_map(|stratum| {
        let height = stratum.water_height().filter(|height| (min[2]..=max[2]).contains(height))?;
        Some(WaterSheet {
            slot: stratum.slot,
            origin: [min[0], min[1], height],
            size: [max[0] - min[0], max[1] - min[1]],
        })
    });
    let water: Vec<_> = water.filter(|sheet| !sheet.size.contains(&0.0)).collect();
    let written = write_glb(&mut file, Scene { meshes: &meshes, props: &props, water: &water });
    written.and_then(|()| file.finish()).with_context(cannot_write(&args.output))?;

    let triangles: usize = meshes.iter().map(GlbMesh::triangle_count).sum();
    let json = json!({
        "tiles": tiles.count(), "surface_tiles": meshes.len(), "triangles": triangles, "props": props.len(),
        "simd": args.world.simd.name(), "threads": pool.current_num_threads(),
    });
    let (path, surfaces, all, props) =
        (args.output.display(), meshes.len(), tiles.count(), props.len());
    args.format.print(
        &json,
        &format!("{path}: {triangles} triangles in {surfaces} of {all} tiles, {props} props"),
    )?;
    Ok(Status::Done)
}

/// Gives what `keep` makes of each mesh, in the order of the tiles.
pub fn build_meshes<T: Send>(
    snapshot: &Snapshot,
    tiles: &[TileCoord],
    keep: fn(Mesh) -> T,
) -> anyhow::Result<Vec<T>> {
    let (bar, bytes) = (progress(tiles.len() as u64, "tiles"), AtomicUsize::new(0));
    let build = |builder: &mut TileBuilder, &tile: &TileCoord| {
        bar.inc(1);
        let mesh = builder.build(snapshot, tile, Seams::NONE)?;
        let fits = bytes.fetch_add(mesh.bytes(), Ordering::Relaxed) < MAX_GLB_BYTES;
        Some(fits.then(|| keep(mesh)).context(
            "the meshes pass a GLB file's limit of 4 GiB; shrink the box or raise --level",
        ))
    };
    tiles.par_iter().map_init(TileBuilder::default, build).flatten().collect()
}

fn cells_over(snapshot: &Snapshot, [min, max]: Corners) -> anyhow::Result<Vec<CellCoord>> {
    let cells: Vec<_> =
        CellCoord::over(snapshot.plan(), min, max).take(MAX_ITEMS as usize + 1).collect();
    ensure!(
        cells.len() as u64 <= MAX_ITEMS,
        "the box overlaps more cells of props than the limit of {MAX_ITEMS}"
    );
    Ok(cells)
}

fn place_props(snapshot: &Snapshot, cells: &[CellCoord], [min, max]: Corners) -> Vec<Prop> {
    let all = cells.par_iter().flat_map_iter(|&cell| CellBuilder::new(snapshot, cell).finish());
    let mut props: Vec<Prop> =
        all.filter(|prop| prop.is_within(min, max) && prop.stands_in(snapshot)).collect();
    props.sort_by_key(|prop| prop.id);
    props
}
