//! `speleo export`

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde_json::json;
use speleo::{CellCoord, Layer, MAX_LAKE_SEARCH, Mesh, Prop, Snapshot, TileCoord, Vertex};
use speleo_engine::{CellBuilder, Seams, Simplifier, TileBuilder, Tolerance, check_box};
use speleo_formats::{GlbWriter, WaterSheet};

use crate::Status;
use crate::console::{Format, progress};
use crate::flags::{SimplifyFlag, WorldFlags, parse_numbers};
use crate::outputs::{cannot_write, check_extension};
use crate::palette::Palette;

/// The most tiles, and the most cells of props, in one export.
const MAX_ITEMS: u64 = 1 << 20;

/// The tiles that are built between two turns at writing. Their meshes are then still in the cache.
const TILES_A_THREAD: usize = 16;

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
    #[command(flatten)]
    simplify: SimplifyFlag,
    /// Also write the props in the box, as empty nodes.
    #[arg(long)]
    props: bool,
    /// Write for artists' tools: vertex colours, named materials and lights, in place of surface data.
    #[arg(long)]
    art: bool,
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
    let mut cells =
        if args.props || args.art { cells_over(&snapshot, args.corners)? } else { Vec::new() };
    cells.retain(|cell| args.props || matches!(cell.layer, Layer::Landmarks(_)));
    check_extension(&args.output, "glb")?;
    let mut file = args.world.outputs().create(&args.output)?;

    let pool = args.world.batch_pool()?;
    let mut glb = GlbWriter::new(file.spool().with_context(cannot_write(&args.output))?);
    let (mut surfaces, mut triangles) = (0, 0);
    let palette = Palette::new(snapshot.plan());
    let add = |mesh: Mesh| {
        (surfaces, triangles) = (surfaces + 1, triangles + mesh.triangle_count());
        let added = if args.art {
            add_art(&mut glb, &mesh, &snapshot, &palette)
        } else {
            glb.add_mesh(&mesh)
        };
        added.with_context(cannot_write(&args.output))
    };
    let tolerance = args.simplify.tolerance()?;
    pool.install(|| build_meshes(&snapshot, &tiles.tiles().collect::<Vec<_>>(), tolerance, add))?;
    let mut props = pool.install(|| place_props(&snapshot, &cells, args.corners));
    add_water(&mut glb, &snapshot, args)?;
    props.iter().filter(|_| args.art).for_each(|prop| glb.add_light(prop));
    props.retain(|_| args.props);
    props.iter().for_each(|prop| glb.add_prop(prop));
    glb.finish(&mut file).and_then(|()| file.finish()).with_context(cannot_write(&args.output))?;

    let json = json!({
        "tiles": tiles.count(), "surface_tiles": surfaces, "triangles": triangles, "props": props.len(),
        "simd": args.world.simd.name(), "threads": pool.current_num_threads(),
    });
    let (path, all, props) = (args.output.display(), tiles.count(), props.len());
    args.format.print(
        &json,
        &format!("{path}: {triangles} triangles in {surfaces} of {all} tiles, {props} props"),
    )?;
    Ok(Status::Done)
}

/// Ground is named for its rock type, and sky for its stratum's `ceiling_material`.
fn add_art(
    glb: &mut GlbWriter,
    mesh: &Mesh,
    snapshot: &Snapshot,
    palette: &Palette,
) -> io::Result<()> {
    let plan = snapshot.plan();
    glb.add_art_mesh(
        mesh,
        |vertex| palette.color(vertex).into(),
        |vertex: &Vertex| &plan.rocks()[usize::from(vertex.rock)],
        |vertex| plan.stratum(vertex.stratum.into()).materials()[1].unwrap_or("sky"),
    )
}

/// The strata's planes, and then the lakes.
fn add_water(glb: &mut GlbWriter, snapshot: &Snapshot, args: &Args) -> anyhow::Result<()> {
    let [min, max] = args.corners;
    let mut add = |name: &str, height, rectangles: &[_], material: &Option<String>, color| {
        let material = args.art.then(|| (material.as_deref().unwrap_or("water"), color));
        let sheet = WaterSheet { name, height, rectangles, material };
        glb.add_water(&sheet).with_context(cannot_write(&args.output))
    };
    for stratum in snapshot.plan().strata().filter(|_| min[0] < max[0] && min[1] < max[1]) {
        let (water, whole) = (&stratum.def.water, [[min, max].map(|[x, y, _]| [x, y])]);
        if let Some(height) = stratum.water_height().filter(|z| (min[2]..=max[2]).contains(z)) {
            add(&format!("water {}", stratum.slot), height, &whole, &water.material, water.color)?;
        }
    }
    // Rounding must not take a piece past the limit.
    let edge = MAX_LAKE_SEARCH - 1.0;
    let pieces = |axis: usize| {
        let starts = (0..).map(move |index| min[axis] + edge * f64::from(index));
        starts
            .take_while(move |&start| start < max[axis])
            .map(move |start| [start, max[axis].min(start + edge)])
    };
    for (x, y) in pieces(0).flat_map(|x| pieces(1).map(move |y| (x, y))) {
        for lake in snapshot.lakes([x[0], y[0], min[2]], [x[1], y[1], max[2]])? {
            let name = format!("lake {} {}", lake.slot, lake.def.name);
            add(
                name.trim_end(),
                lake.height,
                &lake.rectangles,
                &lake.def.material,
                lake.def.color,
            )?;
        }
    }
    Ok(())
}

/// Hands over each mesh in the order of the tiles, while the next ones are built.
pub fn build_meshes(
    snapshot: &Snapshot,
    tiles: &[TileCoord],
    tolerance: Tolerance,
    mut take: impl FnMut(Mesh) -> anyhow::Result<()> + Send,
) -> anyhow::Result<()> {
    let (bar, threads) = (progress(tiles.len() as u64, "tiles"), rayon::current_num_threads());
    let builders: Vec<Mutex<(TileBuilder, Simplifier)>> =
        (0..threads).map(|_| Mutex::default()).collect();
    let build = |&tile: &TileCoord| {
        let own = &builders[rayon::current_thread_index().unwrap_or(0)];
        let (builder, simplifier) = &mut *own.lock().expect("no build panics");
        let plain = builder.build(snapshot, tile, Seams::NONE)?;
        Some(simplifier.simplify(snapshot, plain, Seams::NONE, tolerance))
    };
    let mut built = Vec::new();
    for batch in tiles.chunks(TILES_A_THREAD * threads).chain([&[][..]]) {
        let (taken, next) = rayon::join(
            || built.drain(..).try_for_each(&mut take),
            || batch.par_iter().filter_map(build).collect(),
        );
        taken?;
        built = next;
        snapshot.take_damage().map_or(Ok(()), Err)?;
        bar.inc(batch.len() as u64);
    }
    Ok(())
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

pub fn place_props(snapshot: &Snapshot, cells: &[CellCoord], [min, max]: Corners) -> Vec<Prop> {
    let all = cells.par_iter().flat_map_iter(|&cell| CellBuilder::new(snapshot, cell).finish());
    let mut props: Vec<Prop> =
        all.filter(|prop| prop.is_within(min, max) && prop.stands_in(snapshot)).collect();
    props.sort_by_key(|prop| prop.id);
    props
}
