//! How a frame shares itself among viewers, edits and new specs.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use speleo::{
    Budget, Edit, FrameError, MAX_QUEUED_RECORDS, MAX_VIEWERS, Profiler, Recovery, Refusal, Source,
    Stage, Subject, TileCoord, Viewer, Zone,
};

use crate::host::{Host, Random, small, sphere, threads};
use crate::worlds::{IN_CAVES, SLAB, caves, slab, slab_with, snapshot, white_noise};

const ONE_JOB: Budget = Budget::Time(Duration::ZERO);

fn is_ready(host: &Host, at: [f64; 3], half: f64) -> bool {
    host.handle.view().ready(at.map(|at| at - half), at.map(|at| at + half)).unwrap()
}

fn is_covered(host: &Host, [x, y, z]: [f64; 3], half: f64, height: f64) -> bool {
    let view = host.handle.view();
    view.covered([x - half, y - half, z - height], [x + half, y + half, z + height]).unwrap()
}

fn camera(at: [f64; 3], detail_radius: f64) -> Viewer {
    let mut viewer = small(at);
    viewer.detail_radius = detail_radius;
    viewer
}

fn tiles_in(host: &Host, stage: Stage) -> BTreeSet<TileCoord> {
    let zones = host.world.report().zones.iter().filter(|zone| zone.stage == stage);
    zones.filter_map(tile_of).collect()
}

fn tile_of(zone: &Zone) -> Option<TileCoord> {
    if let Some(Subject::Tile(tile)) = zone.subject { Some(tile) } else { None }
}

#[test]
fn a_viewer_that_keeps_jumping_does_not_starve_one_that_stands() {
    let frames_until = |has_jumper: bool| {
        let (mut host, mut frames) = (Host::new(&slab()), [0u32; 2]);
        host.look(Viewer::new(IN_CAVES));
        for frame in 0..200 {
            if has_jumper {
                let at = [1000.0 * f64::from(frame + 1), 0.0, -20.0];
                host.handle.set_viewer(2, Viewer::new(at)).unwrap();
            }
            frames[0] += u32::from(!is_ready(&host, IN_CAVES, 24.0));
            frames[1] += 1;
            host.frame();
            if is_covered(&host, IN_CAVES, 200.0, 48.0) && is_ready(&host, IN_CAVES, 24.0) {
                break;
            }
        }
        frames
    };
    let ([ground, all], [shared_ground, shared_all]) = (frames_until(false), frames_until(true));
    assert!(ground > 1 && shared_ground <= ground + 1, "{shared_ground} against {ground}");
    assert!(shared_all <= 3 * all, "{shared_all} against {all}");
}

#[test]
fn a_wide_viewer_that_swings_to_and_fro_does_not_hold_up_another_s_ground() {
    let swinger = |frame: usize| {
        // In the sky, where its 36,000 tiles of ground are quick to build.
        Viewer::collision([4.0 + 240.0 * (frame % 2) as f64, 4.0, 9004.0], 128.0)
    };
    let frames_until_ready = |host: &mut Host, swings: bool| {
        host.handle.set_viewer(2, Viewer::collision(IN_CAVES, 16.0)).unwrap();
        (1..100).find(|&frame| {
            if swings {
                host.look(swinger(frame + 1));
            }
            host.frame();
            is_ready(host, IN_CAVES, 16.0)
        })
    };
    let alone = frames_until_ready(&mut Host::new(&slab()), false).unwrap();
    let mut host = Host::settled(&slab(), swinger(0));
    host.look(swinger(1));
    host.frame();
    let shared = frames_until_ready(&mut host, true).unwrap();
    assert!(host.world.report().backlog > 1000 && shared <= alone + 2, "{shared} against {alone}");
}

#[test]
fn many_new_viewers_get_ground_as_it_is_built_and_before_any_scenery() {
    let mut host = Host::new(&slab());
    let places: Vec<_> = (0..64).map(|id| [f64::from(id) * 512.0 + 4.0, 4.0, -20.0]).collect();
    for (id, &at) in (0..).zip(&places) {
        host.handle.set_viewer(id, camera(at, 8.0)).unwrap();
    }
    let mut ready_counts = Vec::new();
    while !places.iter().all(|&at| is_ready(&host, at, 8.0)) {
        assert!(host.world.meshes().iter().all(|mesh| mesh.tile().level == 0));
        host.frame();
        ready_counts.push(places.iter().filter(|&&at| is_ready(&host, at, 1.0)).count());
    }
    // Their ground is 64 × 27 tiles, which is 14 frames' work.
    assert!(ready_counts[1] == 64 && ready_counts.len() <= 16, "{ready_counts:?}");
}

#[test]
fn the_most_viewers_with_the_greatest_distances_cost_each_frame_a_bounded_effort() {
    let mut host = Host::with(&slab(), threads(1));
    let place = |id: u64| [id as f64 * 3000.0, 0.0, -20.0];
    for id in 0..MAX_VIEWERS as u64 {
        let mut viewer = camera(place(id), 128.0);
        (viewer.distance, viewer.vertical_distance) = (2048.0, 2048.0);
        host.handle.set_viewer(id, viewer).unwrap();
    }
    // They want over 40 million tiles. Opening up each takes an allocation or more.
    for _ in 0..12 {
        let effort = allocation_counter::measure(|| _ = host.world.step(Budget::Lockstep).unwrap());
        assert!(effort.count_total < 200_000 && effort.bytes_max < 64 << 20, "{effort:?}");
        assert!(host.world.report().tiles_built <= 128);
    }
    assert!((0..MAX_VIEWERS as u64).all(|id| is_ready(&host, place(id), 0.0)));
}

#[test]
fn a_reconfigure_and_an_edit_both_show_while_a_viewer_runs() {
    let mut host = Host::settled(&caves(), small(IN_CAVES));
    host.strict = true;
    let (spec, dig) = (caves().with_seed(6), Edit::carve(sphere([0.0, 0.0, -500.0], 1.0)));
    host.handle.reconfigure(spec.clone()).unwrap();
    host.handle.edit(dig.clone()).unwrap();
    let (mut published, mut shown) = (None, None);
    for frame in 1..=30 {
        // It circles, so that it never leaves the old world behind.
        let angle = f64::from(frame) / 4.0;
        host.look(small([16.0 * angle.cos(), 16.0 * angle.sin(), -20.0]));
        host.frame();
        published = published.or((host.handle.view().sequence() == 2).then_some(frame));
        shown = shown.or((published.is_some() && host.world.is_current()).then_some(frame));
    }
    assert!(published.unwrap() <= 2 && shown.unwrap() <= 8, "{published:?} {shown:?}");
    host.look(small(IN_CAVES));
    host.settle();
    let mut fresh = Host::settled(&spec, small(IN_CAVES));
    fresh.edit(dig);
    assert_eq!(host.hashes(), fresh.hashes());
}

#[test]
fn a_reconfigure_never_takes_the_floor_away() {
    for viewer in [Viewer::collision(IN_CAVES, 20.0), camera(IN_CAVES, 20.0)] {
        let mut host = Host::settled(&caves(), viewer);
        host.handle.reconfigure(caves().with_seed(6)).unwrap();
        let mut replaced = 0;
        while !host.world.is_idle() {
            replaced += host.frame().meshes.len();
            assert!(is_covered(&host, IN_CAVES, 20.0, 20.0));
            assert_eq!(is_ready(&host, IN_CAVES, 20.0), replaced > 0);
        }
        assert!(replaced > 20);
    }
}

fn far_seeing(detail_radius: f64) -> Viewer {
    let mut viewer = camera(IN_CAVES, detail_radius);
    (viewer.distance, viewer.vertical_distance) = (120.0, 8.0);
    viewer
}

#[test]
fn a_reconfigure_swaps_in_coarse_scenery_and_then_refines_it() {
    let (mut host, spec) = (Host::settled(&slab(), far_seeing(48.0)), slab().with_seed(6));
    host.wait_for(host.handle.reconfigure(spec.clone()).unwrap()).unwrap();
    while !host.world.is_current() {
        host.frame();
        assert!(is_covered(&host, IN_CAVES, 120.0, 8.0));
    }
    host.audit();
    let swapped = host.world.mesh_bytes();
    host.settle();
    assert!(swapped < host.world.mesh_bytes());
    assert_eq!(host.hashes(), Host::settled(&spec, far_seeing(48.0)).hashes());
}

#[test]
fn old_scenery_makes_room_for_a_new_world_but_old_ground_does_not() {
    let mut config = threads(2);
    config.max_mesh_bytes = Host::settled(&slab(), far_seeing(24.0)).world.mesh_bytes() * 11 / 10;
    let mut host = Host::with(&slab(), config);
    host.look(far_seeing(24.0));
    host.settle();
    let scenery = |host: &Host| host.world.meshes().iter().filter(|m| !m.is_collision()).count();
    let mut counts = vec![scenery(&host)];
    host.strict = true;
    host.wait_for(host.handle.reconfigure(slab().with_seed(6)).unwrap()).unwrap();
    while !host.world.is_current() {
        counts.push(scenery(&host));
        host.mirror.check_content(&host.world, 1, 0).unwrap();
        assert!(is_covered(&host, IN_CAVES, 24.0, 24.0));
        assert_eq!(
            host.world.mesh_bytes(),
            host.world.meshes().iter().map(|m| m.bytes()).sum::<usize>()
        );
        host.frame();
    }
    assert!(counts[1] == counts[0] && counts[counts.len() - 1] < counts[0] / 2, "{counts:?}");
    assert!(is_covered(&host, IN_CAVES, 120.0, 8.0) && is_ready(&host, IN_CAVES, 24.0));
    host.audit();
}

#[test]
fn a_viewer_that_takes_another_s_place_during_a_reconfigure_keeps_the_floor() {
    let body = Viewer::collision(IN_CAVES, 24.0);
    let mut host = Host::settled(&caves(), body);
    host.wait_for(host.handle.reconfigure(caves().with_seed(6)).unwrap()).unwrap();
    host.handle.drop_viewer(1).unwrap();
    host.handle.set_viewer(2, body).unwrap();
    while !host.world.is_idle() {
        host.frame();
        assert!(is_covered(&host, IN_CAVES, 24.0, 24.0));
    }
    assert!(is_ready(&host, IN_CAVES, 24.0));
}

#[test]
fn a_held_drill_does_not_keep_other_viewers_tiles_under_the_cap_on_changes() {
    let (floor, mut config) = ([8.0, 8.0, SLAB.0], threads(2));
    config.max_mesh_changes = 8;
    let mut host = Host::with(&slab(), config);
    host.look(Viewer::collision(floor, 4.0));
    host.handle.set_viewer(2, small([2000.0, 0.0, -20.0])).unwrap();
    host.settle();
    host.handle.set_viewer(2, small([2030.0, 0.0, -20.0])).unwrap();
    for edit in [Edit::carve, Edit::fill].into_iter().cycle().take(120) {
        assert!(host.dig(edit(sphere(floor, 1.0))).meshes.len() >= 4);
    }
    assert!(is_ready(&host, [2030.0, 0.0, -20.0], 4.0) && host.world.report().backlog == 0);
}

#[test]
fn tiles_that_a_cap_withheld_come_once_other_viewers_have_left() {
    let body = |id: u64| Viewer::collision([id as f64 * 100.0 + 4.0, 4.0, SLAB.0], 8.0);
    let (alone, mut config) = (Host::settled(&slab(), body(1)), threads(2));
    config.max_mesh_bytes = 2 * alone.world.mesh_bytes();
    let mut host = Host::with(&slab(), config);
    (1..=60).for_each(|id| _ = host.handle.set_viewer(id, body(id)).unwrap());
    host.settle();
    assert!(!is_ready(&host, body(1).at, 8.0));
    (2..=60).for_each(|id| _ = host.handle.drop_viewer(id).unwrap());
    host.settle();
    assert_eq!(host.hashes(), alone.hashes());
}

#[test]
fn an_identical_spec_changes_no_mesh_and_builds_nothing() {
    let mut host = Host::settled(&caves(), small(IN_CAVES));
    host.handle.reconfigure(caves()).unwrap();
    let frames = host.drain();
    assert!(frames.len() == 1 && frames[0].meshes.is_empty() && frames[0].props_added.is_empty());
    assert!(is_ready(&host, IN_CAVES, 4.0) && host.handle.view().sequence() == 1);
}

#[test]
fn edits_past_the_limit_are_refused_until_frames_have_taken_some() {
    let mut host = Host::new(&slab());
    let dig = || Edit::carve(sphere([0.0, 0.0, -500.0], 0.5));
    (0..MAX_QUEUED_RECORDS).for_each(|_| _ = host.handle.edit(dig()).unwrap());
    assert_eq!(host.handle.edit(dig()), Err(Refusal::TooManyQueued));
    let applied = host.frame().outcomes.len();
    let report = host.world.report();
    assert!(applied > 0 && report.backlog == report.queued_records);
    assert_eq!(report.queued_records, MAX_QUEUED_RECORDS - applied);
    (0..applied).for_each(|_| _ = host.handle.edit(dig()).unwrap());
    assert_eq!(host.handle.undo(), Err(Refusal::TooManyQueued));
}

/// Panics in every job that a test chooses.
struct Saboteur<F>(F);

impl<F: Fn(Stage, Option<Subject>) -> bool + Send + Sync> Profiler for Saboteur<F> {
    fn begin(&self, stage: Stage, subject: Option<Subject>) -> u64 {
        assert!(!self.0(stage, subject), "on purpose");
        0
    }

    fn end(&self, _: u64) {}
}

/// Returns the errors of the frames that failed.
fn drain_with_errors(host: &mut Host) -> Vec<FrameError> {
    let mut errors = Vec::new();
    for _ in 0..1000 {
        match host.world.step(Budget::Lockstep) {
            Ok(events) => host.mirror.apply(events).unwrap(),
            Err(error) => errors.push(error),
        }
        if host.world.is_idle() {
            return errors;
        }
    }
    panic!("the world never came to rest");
}

#[test]
fn a_job_that_always_panics_is_named_and_everything_else_goes_on() {
    let healthy = Host::settled(&caves(), small(IN_CAVES));
    let (broken, folder) = (healthy.world.meshes()[0].tile(), tempfile::tempdir().unwrap());
    let mut config = threads(2);
    let is_broken =
        move |stage, subject| subject == Some(Subject::Tile(broken)) || stage == Stage::Deco;
    config.profiler = Some(Arc::new(Saboteur(is_broken)));
    let mut host = Host::open(Source::open_or_create(&folder, caves()).unwrap(), config);
    host.look(small(IN_CAVES));
    let errors = drain_with_errors(&mut host);
    assert!(errors[0].to_string().starts_with("a deco job for cell "));
    assert!(host.world.meshes() == healthy.world.meshes()[1..] && host.world.props().is_empty());
    host.mirror.check_surface(&host.handle.view()).unwrap();

    let origin = snapshot(&caves()).scale().tile_origin(broken);
    host.handle.edit(Edit::fill(sphere(origin, 2.0))).unwrap();
    let error = drain_with_errors(&mut host)[0].to_string();
    assert_eq!(error, format!("a classify job for {broken} panicked: on purpose"));
    assert!(host.density(origin) < 0.0);
    host.mirror.check_surface(&host.handle.view()).unwrap();
    host.handle.edit(Edit::carve(sphere(origin, 1.0))).unwrap();
    assert_eq!(host.world.close().unwrap(), 2);
    assert!(
        Source::open(&folder, Recovery::Strict).unwrap().snapshot().sample(&[origin]).unwrap()[0]
            .density
            > 0.0
    );
}

#[test]
fn a_record_whose_job_always_panics_is_refused_and_later_ones_are_made() {
    let (is_broken, mut config) = (Arc::new(std::sync::atomic::AtomicBool::new(true)), threads(1));
    let switch = Arc::clone(&is_broken);
    let saboteur = Saboteur(move |stage, _| {
        stage == Stage::Edit && switch.load(std::sync::atomic::Ordering::SeqCst)
    });
    config.profiler = Some(Arc::new(saboteur));
    let mut host = Host::with(&slab(), config);
    let tickets =
        [1.0, 2.0].map(|radius| host.handle.edit(Edit::carve(sphere([0.0; 3], radius))).unwrap());
    let outcome = (0..20)
        .find_map(|_| host.world.step(Budget::Lockstep).ok()?.outcomes.first().cloned())
        .unwrap();
    assert_eq!(
        (outcome.ticket, outcome.result),
        (tickets[0], Err(Refusal::JobPanicked("on purpose".into())))
    );
    is_broken.store(false, std::sync::atomic::Ordering::SeqCst);
    assert_eq!(host.world.close().unwrap(), 1);
}

#[test]
fn a_small_dig_shows_in_the_frame_that_took_it() {
    let floor = [4.0, 4.0, SLAB.0];
    let mut host = Host::settled(&slab(), small(floor));
    host.strict = true;
    for frame in 0..20 {
        let center = [4.0 + f64::from(frame) / 4.0, 4.0, SLAB.0];
        host.handle.edit(Edit::carve(sphere(center, 1.2)).with_strength(0.6)).unwrap();
        assert!(!host.frame().meshes.is_empty() && host.world.is_current());
        assert!(is_ready(&host, floor, 4.0));
        let zones = &host.world.report().zones;
        let mut first_jobs = zones.iter().filter(|zone| zone.stage == Stage::Classify);
        assert!(first_jobs.all(|zone| zones[zone.after.unwrap()].stage == Stage::Edit));
    }
    host.audit();
}

#[test]
fn a_drill_that_has_fallen_behind_its_meshes_catches_up() {
    let floor = [8.0, 8.0, SLAB.0];
    let mut host = Host::settled(&slab(), small(floor));
    host.strict = true;
    for frame in 0..40 {
        host.handle.edit(Edit::carve(sphere(floor, 0.5 + f64::from(frame) / 16.0))).unwrap();
        host.step(if frame < 30 { ONE_JOB } else { Budget::Lockstep });
        assert!(frame != 29 || !host.world.is_current());
        assert!(frame < 33 || host.world.is_current(), "frame {frame}");
    }
}

#[test]
fn edits_moves_and_half_built_groups_never_open_the_surface() {
    for (seed, spec) in [caves(), caves(), white_noise()].iter().enumerate() {
        let (mut random, mut config) = (Random(seed as u64), threads(2));
        config.max_mesh_changes = [256, 30, 256][seed];
        let (mut host, mut at) = (Host::with(spec, config), IN_CAVES);
        let viewer = |at| {
            let mut viewer = camera(at, 2.0);
            (viewer.distance, viewer.vertical_distance) = (18.0, 6.0);
            viewer
        };
        host.strict = true;
        let mut outdated = 0;
        for _ in 0..[90, 90, 25][seed] {
            match random.below(8) {
                0 | 1 => at = random.near(IN_CAVES, 14.0),
                2 if host.handle.view().undoable() > 0 => _ = host.handle.undo(),
                _ => {
                    let brush = sphere(random.near(at, 12.0), 0.5 + 2.0 * random.unit());
                    let edit =
                        if random.below(2) == 0 { Edit::carve(brush) } else { Edit::fill(brush) };
                    host.handle.edit(edit).unwrap();
                }
            }
            host.look(viewer(at));
            (0..random.below(40)).for_each(|_| _ = host.step(ONE_JOB));
            outdated += usize::from(!host.world.is_current());
            if random.below(5) == 0 {
                host.frame();
            }
        }
        host.settle();
        host.audit();
        let mut fresh =
            Host::open(Source::from_bytes(&host.handle.view().to_bytes()).unwrap(), threads(2));
        fresh.look(viewer(at));
        fresh.settle();
        assert!(host.hashes() == fresh.hashes() && outdated > 5);
    }
}

#[test]
fn a_seam_that_changes_is_made_again_without_its_tile() {
    let mut host = Host::settled(&caves(), small(IN_CAVES));
    let held: BTreeSet<_> = host.world.meshes().iter().map(|mesh| mesh.tile()).collect();
    host.look(small([20.0, 2.0, -20.0]));
    let (mut new_seams, mut fan_ins) = (0, 0);
    while !host.world.is_idle() {
        host.frame();
        assert!(tiles_in(&host, Stage::Classify).is_disjoint(&held));
        new_seams += tiles_in(&host, Stage::Seam).intersection(&held).count();
        let zones = &host.world.report().zones;
        let seams = zones.iter().filter(|zone| zone.stage == Stage::Seam);
        let awaited =
            seams.filter_map(|zone| Some((tile_of(zone)?, tile_of(&zones[zone.after?])?)));
        fan_ins += awaited.filter(|(own, other)| other.level + 1 == own.level).count();
    }
    assert!(new_seams > 10 && fan_ins > 0, "{new_seams} {fan_ins}");
    host.audit();
}

#[test]
fn a_stratum_is_laid_out_by_a_job_that_its_tiles_wait_for() {
    let mut host = Host::new(&caves());
    host.look(Viewer::collision(IN_CAVES, 8.0));
    host.frame();
    let zones = &host.world.report().zones;
    let awaited = zones
        .iter()
        .filter(|zone| zone.stage == Stage::Classify)
        .map(|zone| zones[zone.after.unwrap()].stage);
    assert!(awaited.clone().count() >= 27 && awaited.into_iter().all(|stage| stage == Stage::Plan));
}

#[test]
fn jobs_that_nobody_wants_any_more_never_run() {
    let mut host = Host::new(&caves());
    host.look(small(IN_CAVES));
    host.step(ONE_JOB);
    assert!(host.world.report().backlog > 0);
    host.handle.drop_viewer(1).unwrap();
    while !host.world.is_idle() {
        host.frame();
        assert!(!host.world.report().had_work());
    }
}

#[test]
fn past_the_cap_on_props_the_furthest_are_withheld() {
    let crowd = r#"decorations = [{ profile.asset = "a", density = 1, max_per_tile = 16384, companions = [{ profile.asset = "b", count = [9, 9], snap = false }] }]"#;
    let (spec, mut config) = (slab_with(crowd, ""), threads(2));
    let all = Host::settled(&spec, small(IN_CAVES)).world.props();
    config.max_props = all.len() / 4;
    let mut host = Host::with(&spec, config);
    host.look(small(IN_CAVES));
    while !host.world.is_idle() {
        host.frame();
        assert!(host.world.props().len() <= all.len() / 4);
    }
    let held = host.world.props();
    let near = |prop: &&speleo::Prop| prop.is_within([-8.0, -8.0, -99.0], [12.0, 12.0, 0.0]);
    assert!(held.len() > all.len() / 8 && held.iter().filter(near).eq(all.iter().filter(near)));
}
