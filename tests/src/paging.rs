//! Stored edits that load where they are read, and leave again.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use speleo::{
    Budget, Config, Edit, Facing, InputError, Mover, PathQuery, QueryError, RecordError, Recovery,
    Refusal, SaveProblem, Snapshot, Source, SpotQuery, Viewer,
};
use speleo_engine::{ChunkBricks, Editor, InstructionSet, Ledger, Page, Record};
use speleo_formats::save::{SaveFolder, encode_state};
use tempfile::{TempDir, tempdir};

use crate::host::{Host, capsule, small, sphere, threads};
use crate::saves::files;
use crate::worlds::{changed, slab};

const MIB: usize = 1 << 20;
/// The tunnel is this many stretches of 10 m, through solid rock.
const STRETCHES: u32 = 100;
const FRAME: Budget = Budget::Time(Duration::from_millis(2));

/// The middle of the tunnel, where a stretch starts.
fn bend(stretch: u32) -> [f64; 3] {
    let along = f64::from(stretch);
    [10.0 * along + 4.0, 4.0 + (along * 0.7).sin(), -60.0 + (along * 0.3).sin()]
}

fn dig(editor: &mut Editor, stretch: u32, radius: f64) {
    let edit = Edit::carve(capsule(bend(stretch), bend(stretch + 1), radius));
    editor.apply(&Record::Edit(edit)).unwrap();
}

fn tunnel() -> Ledger {
    let spec =
        changed(&slab(), |def| (def.edits.undo_depth, def.density_volume.enabled) = (2, true));
    let mut editor = Editor::new(Ledger::new(spec, InstructionSet::best()));
    (0..STRETCHES).for_each(|stretch| dig(&mut editor, stretch, 2.0));
    editor.ledger().clone()
}

fn saved_tunnel() -> TempDir {
    let folder = tempdir().unwrap();
    SaveFolder::create(folder.path(), &tunnel().into()).unwrap();
    folder
}

fn tight() -> Config {
    let mut config = threads(2);
    config.max_edit_bytes = MIB;
    config
}

fn open(folder: &TempDir) -> Host {
    Host::open(Source::open(folder, Recovery::Strict).unwrap(), tight())
}

/// A world that has the tunnel from its records, and so has never stored it.
fn unpaged() -> Host {
    let mut host = Host::new(tunnel().snapshot().plan().spec());
    for stretch in 0..STRETCHES {
        host.edit(Edit::carve(capsule(bend(stretch), bend(stretch + 1), 2.0)));
    }
    host
}

/// How far the walls and the roof are from the middle of each stretch.
fn widths(snapshot: &Snapshot) -> Vec<f64> {
    let width = |stretch| {
        let [x, y, z] = bend(stretch);
        snapshot.raycast([x, y, z], [x, y + 5.0, z + 5.0]).unwrap().unwrap().distance
    };
    (0..STRETCHES).map(width).collect()
}

fn pack_in(folder: &Path) -> PathBuf {
    let packs = Vec::from_iter(files(folder).into_keys().filter(|name| name.starts_with("pages-")));
    assert_eq!(packs.len(), 1, "{packs:?}");
    folder.join(&packs[0])
}

#[test]
fn a_walk_through_a_save_shows_all_of_its_edits_within_the_cap() {
    let (folder, mut whole) = (saved_tunnel(), unpaged());
    let mut host = open(&folder);
    let at_rest = host.world.edit_bytes();
    assert!(whole.world.edit_bytes() > 3 * MIB && at_rest < MIB / 2, "{at_rest}");
    for stretch in (0..STRETCHES).step_by(6).chain([0]) {
        for host in [&mut host, &mut whole] {
            host.look(small(bend(stretch)));
            host.handle.drop_hysteresis().unwrap();
        }
        while !host.world.is_idle() {
            host.step(FRAME);
            assert!(host.world.edit_bytes() < at_rest + MIB + MIB / 8);
        }
        whole.drain();
        assert_eq!(host.hashes(), whole.hashes(), "{stretch}");
    }
    assert!(host.world.edit_bytes() > at_rest + MIB / 2);
    assert!(host.world.density_volume().eq(whole.world.density_volume()));
    host.audit();
}

#[test]
fn edits_undos_and_predictions_of_stored_places_do_as_they_do_in_memory() {
    let (folder, mut whole) = (saved_tunnel(), unpaged());
    let mut host = open(&folder);
    let outcomes = [&mut host, &mut whole].map(|host| {
        host.handle.undo().unwrap();
        for stretch in (0..STRETCHES).step_by(3) {
            let [x, y, z] = bend(stretch);
            host.handle.edit(Edit::fill(capsule([x, y, z], [x, y, z + 3.0], 0.6))).unwrap();
            host.handle.edit(Edit::carve(sphere([x, y, z + 2.0], 1.0)).loosening(8.0)).unwrap();
            host.handle.edit(Edit::restore(sphere(bend(stretch + 1), 3.0))).unwrap();
        }
        host.handle.predict(Edit::carve(sphere(bend(2), 3.0))).unwrap();
        let frames = std::iter::from_fn(|| (!host.world.is_idle()).then(|| host.step(FRAME)));
        Vec::from_iter(frames.flat_map(|events| events.outcomes).map(|own| own.result.unwrap()))
    });
    assert!(outcomes[0] == outcomes[1]);
    assert!(outcomes[0].iter().any(|applied| !applied.effects()[0].pieces.is_empty()));
    drop(host);
    assert_eq!(open(&folder).hashes(), whole.hashes());
}

#[test]
fn a_view_keeps_its_answers_while_its_chunks_are_unloaded_edited_and_moved() {
    let (folder, expected) = (tempdir().unwrap(), widths(tunnel().snapshot()));
    let mut editor = Editor::new(tunnel());
    let mut save = SaveFolder::create(folder.path(), &editor.ledger().clone().into()).unwrap();
    let (held, first_pack) = (editor.ledger().snapshot().clone(), pack_in(folder.path()));
    held.set_edit_limit(0);
    let size = || {
        let mut files = files(folder.path());
        // Windows may list a deleted file until it is closed, and `held` keeps old pages open.
        if cfg!(windows) {
            let number = |name: &String| name.strip_prefix("pages-")?.parse::<u64>().ok();
            let newest = files.keys().filter_map(number).max();
            files.retain(|name, _| number(name).is_none() || number(name) == newest);
        }
        files.values().map(Vec::len).sum::<usize>()
    };
    for stretch in 0..STRETCHES {
        dig(&mut editor, stretch, 2.5);
        if stretch % 4 == 3 {
            save.compact(&editor.ledger().clone().into()).unwrap();
            let least = encode_state(&editor.ledger().clone().into()).len();
            assert!(size() < least + least / 7, "{} bytes for {least}", size());
        }
    }
    drop(save);
    assert!((cfg!(windows) || !first_pack.exists()) && held.has_absent_chunks());
    assert_eq!(widths(&held), expected);
    drop((held, editor));
    assert_ne!(pack_in(folder.path()), first_pack);
    let wider = widths(Source::read(&folder).unwrap().snapshot());
    assert!(wider.iter().zip(expected).all(|(new, old)| *new > old + 0.4));
}

/// A page that waits for its gate, and notes the threads that load it.
#[derive(Debug)]
struct SlowPage(Arc<ChunkBricks>, Arc<Disk>);

#[derive(Debug, Default)]
struct Disk {
    gate: RwLock<()>,
    readers: Mutex<Vec<String>>,
}

impl Page for SlowPage {
    fn load(&self) -> Result<ChunkBricks, String> {
        let reader = std::thread::current().name().unwrap_or_default().to_owned();
        let _open = (reader == "speleo-pages").then(|| self.1.gate.read().unwrap());
        self.1.readers.lock().unwrap().push(reader);
        Ok((*self.0).clone())
    }

    fn bytes(&self) -> usize {
        0
    }
}

#[test]
fn timed_frames_go_on_while_the_disk_stalls_and_never_read_it_themselves() {
    let (mut host, disk) = (unpaged(), Arc::new(Disk::default()));
    let view = host.handle.view();
    for chunk in view.snapshot().stored_chunks() {
        chunk.move_to(Arc::new(SlowPage(chunk.bricks(), Arc::clone(&disk))));
    }
    [0, 64 * MIB].into_iter().for_each(|bytes| view.snapshot().set_edit_limit(bytes));

    let (stalled, elsewhere) = (disk.gate.write().unwrap(), [0.0, 900.0, -22.0]);
    let mut camera = small(bend(5));
    camera.sight = true;
    host.look(camera);
    host.handle.set_viewer(2, Viewer::collision(elsewhere, 8.0)).unwrap();
    (0..2).for_each(|_| _ = host.handle.undo().unwrap());
    host.handle.edit(Edit::carve(sphere(bend(40), 3.0)).loosening(8.0)).unwrap();
    host.handle.find_paths(PathQuery::new(bend(60), bend(63), Mover::flier(0.5))).unwrap();
    let is_ready = |host: &Host, at| host.handle.view().ready(at, at).unwrap();
    assert!((0..100_000).any(|_| (host.step(FRAME), is_ready(&host, elsewhere)).1));
    assert!(!is_ready(&host, bend(5)) && host.handle.view().sequence() == view.sequence());

    drop(stalled);
    while !host.world.is_idle() {
        assert!(host.step(FRAME).outcomes.iter().all(|outcome| outcome.result.is_ok()));
    }
    assert!(is_ready(&host, bend(5)) && host.handle.view().sequence() > view.sequence());
    let readers = disk.readers.lock().unwrap();
    assert!(readers.len() > 20 && readers.iter().all(|name| name == "speleo-pages"), "{readers:?}");
}

/// Zeroes a little of the file of pages, and returns a stretch that starts inside a place that this
/// spoils. A query is also refused just outside one.
fn spoil(folder: &Path) -> u32 {
    let mut bytes = fs::read(pack_in(folder)).unwrap();
    zero_the_middle(&mut bytes);
    fs::write(pack_in(folder), bytes).unwrap();
    let source = Source::read(folder).unwrap();
    let is_spoilt = |at: [f64; 3]| {
        let error = source.snapshot().sample(&[at]).err();
        let damage = error.as_ref().and_then(InputError::damage);
        damage.is_some_and(|damage| (damage.min[0]..damage.max[0]).contains(&at[0]))
    };
    (0..STRETCHES).find(|&stretch| is_spoilt(bend(stretch))).unwrap()
}

#[test]
fn every_query_of_a_damaged_place_is_an_error_that_names_it() {
    let folder = saved_tunnel();
    let stretch = spoil(folder.path());
    let (at, before) = (bend(stretch), bend(stretch - 5));
    let (min, max) = (at.map(|at| at - 2.0), at.map(|at| at + 2.0));
    let input =
        |error| if let QueryError::Input(error) = error { error } else { panic!("{error}") };
    type Query<'a> = &'a dyn Fn(&Snapshot) -> Option<InputError>;
    let queries: [Query; 13] = [
        &|world| world.sample(&[at]).err(),
        &|world| world.raycast(at, max).err(),
        &|world| world.sweep_capsule([at; 2], 0.3, [1.0, 0.0, 0.0]).err(),
        &|world| world.closest(at, 4.0).err(),
        &|world| world.push_out(at, 0.3, 1.0, 4.0).err(),
        &|world| world.grid(min, max, 0.25).err(),
        &|world| world.survey(min, max).err(),
        &|world| world.find(at, "rock", 4.0).err().map(input),
        &|world| world.spots(&SpotQuery::new(min, max, 4, Facing::Wall)).err(),
        &|world| world.path(before, at, Mover::flier(0.5)).err().map(input),
        &|world| world.path(before, bend(stretch + 9), Mover::flier(0.5)).err().map(input),
        &|world| world.path_holds(&[at], &Mover::flier(0.5)).err(),
        &|world| world.walk(&[at, bend(stretch + 1)], 1000).err(),
    ];
    for (number, query) in queries.into_iter().enumerate() {
        // Each is the first to find the damage.
        let source = Source::read(&folder).unwrap();
        let error = query(source.snapshot()).unwrap_or_else(|| panic!("query {number} answered"));
        let damage = error.damage().unwrap();
        assert!((damage.min[0] - at[0]).abs() < 40.0 && damage.max[0] == damage.min[0] + 8.0);
        assert!(error.to_string().contains(&format!("from {:?} to", damage.min)), "{error}");
        assert!(source.snapshot().sample(&[bend(0)]).unwrap()[0].density > 1.0);
    }
}

#[test]
fn a_ray_or_a_sweep_may_pass_a_damaged_place_that_is_in_its_box() {
    let folder = saved_tunnel();
    let [x, y, z] = bend(spoil(folder.path()));
    let (mut host, (from, to)) = (open(&folder), ([x - 80.0, y, z], [x, y + 80.0, z]));
    for leg in [[0.0, 0.25], [0.25, 0.5], [0.5, 0.75], [0.75, 1.0]] {
        let [a, b] = leg.map(|share| [from[0] + 80.0 * share, y + 80.0 * share, z]);
        host.edit(Edit::carve(capsule(a, b, 1.0)));
    }
    assert!(host.world.is_idle());

    let view = host.handle.view();
    assert!(view.snapshot().sample(&[[x, y, z]]).is_err());
    assert_eq!(view.snapshot().raycast(from, to), Ok(None));
    assert_eq!(view.snapshot().sweep_capsule([from; 2], 0.3, [80.0, 80.0, 0.0]), Ok(None));
    // A query found the damage, and a frame has yet to tell of it.
    assert!(!host.world.is_idle() && host.step(FRAME).save_error.is_some());
}

#[test]
fn a_damaged_place_gets_no_mesh_and_no_edit_while_the_rest_goes_on() {
    let (folder, mut whole) = (saved_tunnel(), unpaged());
    let at = bend(spoil(folder.path()));
    let hole = Edit::carve(sphere(at, 3.0));
    let is_damage = |result| matches!(result, Err(Refusal::Record(RecordError::Input(error))) if error.damage().is_some());
    for is_prediction in [false, true] {
        let (mut host, hole) = (open(&folder), hole.clone());
        let ticket = if is_prediction { host.handle.predict(hole) } else { host.handle.edit(hole) };
        assert!(is_damage(host.wait_for(ticket.unwrap())));
        assert!(host.hashes() == whole.hashes() && host.handle.view().predictions().is_empty());
    }

    let mut host = open(&folder);
    host.look(small(at));
    let error = host.settle().into_iter().find_map(|events| events.save_error).unwrap();
    assert!(matches!(error.problem, SaveProblem::Place(_)) && error.path == folder.path());
    assert!(!host.handle.view().ready(at, at).unwrap());
    whole.look(small(at));
    whole.settle();
    let right = whole.world.meshes();
    assert!(host.world.meshes().iter().all(|mesh| right.contains(mesh)));

    host.edit(Edit::carve(sphere(bend(0), 3.0)));
    let copy = tempdir().unwrap();
    let state = Source::from_bytes(&host.handle.view().to_bytes()).unwrap().saved_to(&copy);
    assert!(state.unwrap().snapshot().sample(&[at]).is_err(), "a copy has fresh rock");
}

#[test]
fn no_damage_to_the_pages_gives_a_wrong_answer() {
    let folder = saved_tunnel();
    let (pack, sound) = (pack_in(folder.path()), tunnel());
    let bytes = fs::read(&pack).unwrap();
    let points = Vec::from_iter((0..STRETCHES).flat_map(|stretch| {
        let [x, y, z] = bend(stretch);
        (0..10).map(move |step| [x + f64::from(step), y, z + 1.0])
    }));
    let (right, mut refused) = (sound.snapshot().sample(&points).unwrap(), 0);
    for offset in (0..bytes.len()).step_by(bytes.len() / 12 + 1) {
        let mut flipped = bytes.clone();
        flipped[offset] ^= 1 << (offset % 8);
        for damaged in [&flipped, &bytes[..offset]] {
            fs::write(&pack, damaged).unwrap();
            let source = Source::read(&folder).unwrap();
            let answers = points.iter().map(|&point| source.snapshot().sample(&[point]));
            let (errors, answers): (Vec<_>, Vec<_>) =
                answers.zip(&right).partition(|(answer, _)| answer.is_err());
            assert!(answers.into_iter().all(|(own, right)| own.unwrap()[0] == *right), "{offset}");
            refused += usize::from(!errors.is_empty());
        }
    }
    assert!(refused > 20, "{refused}");
}

#[test]
fn a_salvage_gives_up_only_the_damaged_places_and_keeps_a_copy() {
    let folder = saved_tunnel();
    let (at, pack) = (bend(spoil(folder.path())), pack_in(folder.path()));
    let (damaged, source) =
        (fs::read(&pack).unwrap(), Source::open(&folder, Recovery::Salvage).unwrap());
    assert!(source.notice().unwrap().contains("are generated rock again"));
    let mut host = Host::open(source, tight());
    assert!(host.density(at) < 0.0 && host.density(bend(0)) > 1.0);
    host.edit(Edit::carve(sphere(at, 2.0)));
    let hash = host.hashes().0;
    drop(host);
    assert_eq!(fs::read(pack.with_extension("damaged-1")).unwrap(), damaged);
    let again = Source::open(&folder, Recovery::Salvage).unwrap();
    assert_eq!((again.snapshot().hash(), again.notice()), (hash, None));
}

#[test]
fn an_upgrade_that_fails_leaves_the_old_save_as_it_was() {
    let (folder, old) =
        (tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("pinned/1/save"));
    files(&old)
        .into_iter()
        .for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let (source, obstacle) =
        (Source::open(&folder, Recovery::Strict).unwrap(), folder.path().join("snapshot.new"));
    let hash = source.snapshot().hash();
    fs::create_dir(&obstacle).unwrap();
    assert!(speleo::World::new(source, tight()).is_err());
    fs::remove_dir(obstacle).unwrap();
    fs::remove_file(folder.path().join("lock")).unwrap();
    assert!(files(folder.path()) == files(&old));

    drop(open(&folder));
    let upgraded = Source::open(&folder, Recovery::Salvage).unwrap();
    assert_eq!((upgraded.snapshot().hash(), upgraded.notice()), (hash, None));
    assert!(upgraded.snapshot().has_absent_chunks());
}

#[test]
fn a_snapshot_without_its_pages_or_too_small_a_cap_is_a_clear_error() {
    let folder = saved_tunnel();
    let error = Source::from_bytes(&files(folder.path())["snapshot"]).unwrap_err();
    assert!(error.to_string().contains("in the rest of its folder"), "{error}");
    let pack = pack_in(folder.path());
    fs::remove_file(&pack).unwrap();
    assert_eq!(Source::read(&folder).unwrap_err().path, pack);
    let mut config = tight();
    config.max_edit_bytes -= 1;
    let error = speleo::World::new(slab(), config).unwrap_err();
    assert!(error.to_string().starts_with("`max_edit_bytes` must be from 1048576"), "{error}");
}

#[test]
fn a_salvage_keeps_the_records_after_one_that_needs_a_damaged_place() {
    let (folder, far) = (saved_tunnel(), [0.0, 900.0, -60.0]);
    let (pack, sound) = (pack_in(folder.path()), fs::read(pack_in(folder.path())).unwrap());
    let at = bend(spoil(folder.path()));
    fs::write(&pack, sound).unwrap();
    let mut host = open(&folder);
    [at, far].into_iter().for_each(|center| _ = host.edit(Edit::carve(sphere(center, 3.0))));
    let sequence = host.handle.view().sequence();
    drop(host);
    let mut bytes = fs::read(&pack).unwrap();
    zero_the_middle(&mut bytes);
    fs::write(&pack, bytes).unwrap();
    assert!(matches!(Source::read(&folder).unwrap_err().problem, SaveProblem::Place(_)));
    let host = Host::open(Source::open(&folder, Recovery::Salvage).unwrap(), tight());
    assert!(host.handle.view().sequence() == sequence && host.density(far) > 1.0);
}

#[test]
fn saving_goes_on_in_the_journal_while_the_snapshot_cannot_be_replaced() {
    let folder = saved_tunnel();
    let (mut host, snapshot) = (open(&folder), files(folder.path()).remove("snapshot").unwrap());
    fs::create_dir(folder.path().join("snapshot.new")).unwrap();
    (0..STRETCHES).for_each(|stretch| _ = host.edit(Edit::carve(sphere(bend(stretch), 6.0))));
    let hash = host.hashes().0;
    host.world.close().unwrap();
    assert_eq!(fs::read(folder.path().join("snapshot")).unwrap(), snapshot);
    assert_eq!(Source::read(&folder).unwrap().snapshot().hash(), hash);
}

fn zero_the_middle(bytes: &mut [u8]) {
    let middle = bytes.len() / 2;
    bytes[middle - 12_000..middle + 12_000].fill(0);
}
