//! Generator version 1 and format versions 1 and 2, for good.
//!
//! The files in `pinned/1` were written by the first release. Never write them again, and never
//! change a hash of a field: users' saves lie on that terrain. A new version gets a new folder:
//! `pinned/2` has format version 2, for the same world file, and two worlds with the keys that it brought.

use std::fs;
use std::path::PathBuf;

use speleo::{CellCoord, Edit, Misfit, Recovery, Snapshot, Source};
use speleo_engine::{CellBuilder, Seams, TileBuilder};
use tempfile::TempDir;

use crate::host::{Host, sphere, threads};
use crate::worlds::snapshot;

/// The world that the pinned save, records and state all hold: its sequence number, its own hash, and
/// the hash of its field.
const DUG: (u64, u64, u32) = (16, 0xa0685e4ae802235f, 0x59eea77b);

/// The sequence number and the hash of the world that the files of format version 2 hold.
const DUG_IN_2: (u64, u64) = (18, 0x2334d106ca9b7db9);

fn pinned(name: &str) -> PathBuf {
    pinned_in("1", name)
}

fn pinned_in(version: &str, name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "pinned", version, name].iter().collect()
}

fn copy_of_save(version: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in crate::saves::files(&pinned_in(version, "save")) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

/// The file is a stream of records, each after its length as four bytes.
fn records_in(version: &str, name: &str) -> Vec<Vec<u8>> {
    let (bytes, mut records) = (fs::read(pinned_in(version, name)).unwrap(), Vec::new());
    let mut rest = &bytes[..];
    while let Some((&length, after)) = rest.split_first_chunk() {
        let record;
        (record, rest) = after.split_at(u32::from_le_bytes(length) as usize);
        records.push(record.to_vec());
    }
    records
}

/// Near the spine and far from it in every stratum, and a level for each.
fn places(snapshot: &Snapshot) -> Vec<([f64; 3], u8)> {
    let strata = snapshot.plan().strata().map(|stratum| stratum.top.midpoint(stratum.bottom));
    strata.flat_map(|z| [([1.0, 1.0, z], 0), ([-9.0, 9.0, z], 3), ([9e6, -9e6, z], 2)]).collect()
}

/// Densities, rock types, and the ids and places of props, which harvests name.
fn field_hash(snapshot: &Snapshot) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for (at, level) in places(snapshot) {
        let lattice =
            snapshot.lattice(snapshot.scale().tiles_over(at, at, level).tiles().next().unwrap());
        for index in 0..32 * 32 * 32 {
            hasher.update(&lattice.at([index % 32, index / 32 % 32, index / 1024]).to_le_bytes());
        }
        let line: Vec<_> = (0..24).map(|step| at.map(|at| at + f64::from(step) / 2.0)).collect();
        snapshot
            .sample(&line)
            .unwrap()
            .iter()
            .for_each(|sample| hasher.update(sample.material.as_bytes()));
        let cells = CellCoord::over(snapshot.plan(), at, at);
        let props = cells.flat_map(|cell| CellBuilder::new(snapshot, cell).finish());
        props
            .filter(|prop| prop.stands_in(snapshot))
            .for_each(|prop| hasher.update(&prop.hash().to_le_bytes()));
    }
    hasher.finalize()
}

/// A better mesher may change this one. It shows that every platform gives the same meshes.
fn mesh_hash(snapshot: &Snapshot) -> u64 {
    let mut builder = TileBuilder::default();
    let meshes = places(snapshot).into_iter().filter_map(|(at, level)| {
        let tile = snapshot.scale().tiles_over(at, at, level).tiles().next()?;
        builder.build(snapshot, tile, Seams::from_fn(|[x, ..]| x > 0))
    });
    meshes.fold(0, |hash, mesh| hash ^ mesh.hash())
}

fn state_of(host: &Host) -> (u64, u64, u32) {
    let view = host.handle.view();
    (view.sequence(), view.snapshot().hash(), field_hash(view.snapshot()))
}

#[test]
fn every_preset_has_its_pinned_field() {
    let hashes: Vec<_> = speleo::preset_names()
        .map(|name| {
            let snapshot = snapshot(&speleo::load_world(name).unwrap());
            format!("{name} {:08x} {:016x}", field_hash(&snapshot), mesh_hash(&snapshot))
        })
        .collect();
    assert_eq!(
        hashes,
        [
            "default 7763e841 77f9514034d6602d",
            "tunnel_network aa4af447 c3eb75955b027740",
            "underwater 5a87edae 07b85987361aebac",
            "flat_plain 2ee19b50 9823b3e4625d3cff",
            "crystal_chamber ddc2f9ac 50130f94e392e630",
            "maze dbaf1749 77ee94ea8ab2cb80",
            "surface_world cfb55f58 579b720c7628dd6f",
            "vertical_shafts 079f9209 6980f05e70285094",
            "floating_islands bdade65a 58476d5654211474",
            "formula be0bd517 fec0842c5542bf66",
            "mine 48b8cf60 1299f59fe85aa3be"
        ]
    );
}

#[test]
fn the_pinned_world_file_has_every_feature_and_its_pinned_field() {
    let snapshot = snapshot(&speleo::load_world(pinned("world.toml")).unwrap());
    assert_eq!((snapshot.hash(), field_hash(&snapshot)), (0xcf60169d705769a6, 0xe5a5b4d1));
}

#[test]
fn the_pinned_save_opens_whole_and_goes_on() {
    let folder = copy_of_save("1");
    let source = Source::open(&folder, Recovery::Strict).unwrap();
    assert_eq!(source.notice(), None);
    let mut host = Host::open(source, threads(1));
    assert_eq!(state_of(&host), DUG);
    host.undo();
    assert_ne!(host.handle.view().snapshot().hash(), DUG.1);
    let undone = state_of(&host);
    drop(host);
    assert_eq!(state_of(&Host::open(Source::read(&folder).unwrap(), threads(1))), undone);
}

#[test]
fn new_edits_lie_on_version_1s_and_undo_goes_back_through_both() {
    let open = || Host::open(Source::read(pinned("save")).unwrap(), threads(1));
    let (mut host, mut untouched) = (open(), open());
    let (history, spawn) = (host.handle.view().undoable(), host.handle.view().snapshot().spawn());
    let rock = |host: &Host| {
        let survey = host
            .handle
            .view()
            .snapshot()
            .survey(spawn.map(|at| at - 8.0), spawn.map(|at| at + 8.0));
        survey.unwrap().volume.iter().map(|(_, volume)| volume).sum::<f64>()
    };
    let (before, dug) = (rock(&host), host.edit(Edit::carve(sphere(spawn, 3.0))));
    assert!(dug > 1.0 && (before - rock(&host) - dug).abs() < 1e-9 && history > 3);
    for _ in 0..history {
        host.undo();
        assert_eq!(host.hashes().0, untouched.hashes().0);
        untouched.undo();
    }
}

#[test]
fn a_save_of_version_1_is_not_erased_by_a_hosts_state() {
    let mut host = Host::new(&speleo::load_world(pinned("world.toml")).unwrap());
    (0..20).for_each(|id| _ = host.handle.harvest_unseen(speleo::PropId(id)).unwrap());
    host.drain();
    let host = Host::open(Source::from_bytes(&host.handle.view().to_bytes()).unwrap(), threads(1));
    let (folder, state) = (copy_of_save("1"), host.handle.view().records(DUG.0).unwrap());
    // The first opening makes it version 2.
    for _ in 0..2 {
        let peer = Host::open(Source::open(&folder, Recovery::Strict).unwrap(), threads(1));
        assert_eq!(peer.handle.apply(&state), Err(Misfit::Diverged(20).into()));
    }
}

#[test]
fn the_save_the_records_and_the_state_of_version_2_give_their_world() {
    let reached = |host: &Host| (host.handle.view().sequence(), host.hashes().0);
    let folder = copy_of_save("2");
    let saved = Host::open(Source::open(&folder, Recovery::Strict).unwrap(), threads(1));
    assert_eq!(reached(&saved), DUG_IN_2);
    let copy = copy_of_save("2");
    assert_eq!(Source::open(copy.path(), Recovery::Salvage).unwrap().notice(), None);
    assert_eq!(
        saved.handle.apply(&records_in("2", "records")[..1]),
        Err(Misfit::OwnRecords.into())
    );
    for name in ["records", "state"] {
        let mut peer = Host::new(&speleo::load_world(pinned("world.toml")).unwrap());
        peer.wait_for(peer.handle.apply(&records_in("2", name)).unwrap()).unwrap();
        assert_eq!(reached(&peer), DUG_IN_2, "{name}");
    }
}

#[test]
fn the_pinned_records_and_the_pinned_state_give_that_world() {
    for name in ["records", "state"] {
        let records = records_in("1", name);
        let mut peer = Host::new(&speleo::load_world(pinned("world.toml")).unwrap());
        peer.wait_for(peer.handle.apply(&records).unwrap()).unwrap();
        assert_eq!(state_of(&peer), DUG, "{name}");
    }
}

#[test]
fn the_world_files_of_version_2_keep_their_crags_formulas_and_features() {
    let hashes = ["default.toml", "mine.toml"].map(|name| {
        let snapshot = snapshot(&speleo::load_world(pinned_in("2", name)).unwrap());
        // The route passes the crags and the placed features.
        let mut hasher = crc32fast::Hasher::new();
        for feet in snapshot.route().points.iter().step_by(24) {
            let [min, max] = [-6.0, 6.0].map(|side| feet.map(|at| (at + side).floor()));
            let points = [min, max, [min[0], max[1], min[2]], [max[0], min[1], feet[2].floor()]];
            for sample in snapshot.sample(&points).unwrap() {
                hasher.update(&sample.density.to_le_bytes());
                hasher.update(sample.material.as_bytes());
            }
        }
        format!("{:016x} {:08x} {:08x}", snapshot.hash(), field_hash(&snapshot), hasher.finalize())
    });
    assert_eq!(
        hashes,
        ["0be64bf3d2842868 7763e841 c46887fa", "5dc10884ed74fd35 48b8cf60 7c97ba91"]
    );
}

#[test]
fn the_pinned_season_opens_with_its_field() {
    let snapshot = snapshot(&speleo::load_world(pinned("season.json")).unwrap());
    assert_eq!((snapshot.hash(), field_hash(&snapshot)), (0x083769d674daa685, 0x36cf422c));
}
