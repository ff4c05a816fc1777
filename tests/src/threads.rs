//! Threads and lifetimes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::time::Duration;

use speleo::spec::{Length, Spec};
use speleo::{Budget, Config, Edit, FrameError, Pool, RecordError, Refusal, Stage, World};

use crate::host::{Host, small, sphere, threads};
use crate::worlds::{IN_CAVES, caves, changed};

fn hooked(mut config: Config, hook: impl Fn(Stage) + Send + Sync + 'static) -> Config {
    config.job_hook = Some(Arc::new(hook));
    config
}

fn sharing(pool: &Pool) -> Config {
    let mut config = Config::default();
    config.pool = Some(pool.clone());
    config
}

#[test]
fn reconfigure_in_mid_build_delivers_no_old_work_and_equals_a_fresh_world() {
    let taller = changed(&caves(), |def| def.strata[0].height = Length::from_metres(40.0));
    let reordered = changed(&caves(), |def| def.strata.reverse());
    let coarser = changed(&caves(), |def| def.voxel_size = Length::from_metres(0.5));
    for spec in [caves().with_seed(6), taller, reordered, coarser] {
        let fresh = Host::settled(&spec, small(IN_CAVES));
        let mut host = Host::new(&caves());
        host.strict = true;
        host.look(small(IN_CAVES));
        while host.world.meshes().is_empty() {
            host.step(Budget::Time(Duration::ZERO));
        }
        assert!(!host.world.is_idle());
        let ticket = host.handle.reconfigure(spec).unwrap();
        host.wait_for(ticket).unwrap();

        let frames = host.settle();
        let mut changing = frames.iter().filter(|events| !events.meshes.is_empty());
        let (swap, expected) = (changing.next().unwrap(), fresh.world.meshes());
        assert!(
            swap.meshes.iter().filter_map(|event| event.mesh()).all(|mesh| expected.contains(mesh))
        );
        assert!(changing.next().is_none(), "the new meshes must come in one frame");
        assert_eq!(host.hashes(), fresh.hashes());
        assert!(host.world.density_volume().eq(fresh.world.density_volume()));
    }
}

#[test]
fn dropping_a_world_waits_for_its_own_jobs_only() {
    let pool = Pool::new(2).unwrap();
    let (blocked, has_blocked) = channel();
    let (release, released) = (Arc::new(AtomicBool::new(false)), AtomicBool::new(false));
    let gate = Arc::clone(&release);
    let mut busy = Host::with(
        &caves(),
        hooked(sharing(&pool), move |_| {
            if !released.swap(true, SeqCst) {
                blocked.send(()).unwrap();
                while !gate.load(SeqCst) {
                    std::thread::yield_now();
                }
            }
        }),
    );
    busy.handle.edit(Edit::carve(sphere([4.0; 3], 1.0))).unwrap();
    busy.world.begin_frame(Budget::Lockstep).unwrap();
    has_blocked.recv().unwrap();

    let jobs = Arc::new(AtomicUsize::new(0));
    let (counter, (began, has_begun)) = (Arc::clone(&jobs), channel());
    let config = hooked(sharing(&pool), move |_| {
        counter.fetch_add(1, SeqCst);
        began.send(()).ok();
    });
    let mut doomed = World::new(caves(), config).unwrap();
    let handle = doomed.handle();
    handle.edit(Edit::carve(sphere(IN_CAVES, 20.0))).unwrap();
    doomed.begin_frame(Budget::Lockstep).unwrap();
    has_begun.recv().unwrap();
    // The other world's job is still blocked, so waiting for it would never end.
    drop(doomed);
    let at_drop = jobs.load(SeqCst);

    release.store(true, SeqCst);
    busy.world.end_frame().unwrap();
    busy.look(small(IN_CAVES));
    busy.settle();
    assert_eq!(jobs.load(SeqCst), at_drop);
    assert_eq!(handle.set_viewer(1, small(IN_CAVES)), Err(Refusal::WorldDropped));
}

#[test]
fn worlds_that_share_a_pool_each_equal_their_own_run_alone() {
    let sealed = changed(&caves(), |def| def.strata[0].seal = Length::from_metres(9.0));
    let plays = [(caves(), 2.0), (caves(), 3.0), (sealed, 2.0)];
    let play = |(spec, radius): &(Spec, f64), config: Config| {
        let mut host = Host::with(spec, config);
        host.look(small(IN_CAVES));
        host.edit(Edit::fill(sphere(IN_CAVES, *radius)));
        host.settle();
        host.hashes()
    };
    let alone = plays.each_ref().map(|each| play(each, threads(1)));
    let pool = Pool::new(3).unwrap();
    let together = std::thread::scope(|scope| {
        plays
            .each_ref()
            .map(|each| scope.spawn(|| play(each, sharing(&pool))))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(together, alone);
    assert!(alone[0].1 != alone[1].1 && alone[0].1 != alone[2].1);
}

#[test]
fn invalid_reconfigure_keeps_the_old_world() {
    let mut host = Host::settled(&caves(), small(IN_CAVES));
    host.edit(Edit::carve(sphere(IN_CAVES, 2.0)));
    host.settle();
    let before = host.hashes();

    let mut empty = caves().def().clone();
    empty.strata.clear();
    assert!(Spec::new(empty).unwrap_err().to_string().contains("`strata` is empty"));
    let coarser = changed(&caves(), |def| def.voxel_size = Length::from_metres(0.5));
    assert_eq!(host.handle.reconfigure(coarser), Err(RecordError::VoxelSizeChange.into()));
    assert!(host.settle().iter().all(|events| events.meshes.is_empty()));
    assert_eq!((host.hashes(), host.handle.view().sequence()), (before, 1));
}

#[test]
fn reconfigure_to_one_stratum_leaves_nothing_of_the_passages() {
    let landing = crate::worlds::snapshot(&caves()).plan().passages().next().unwrap().arrival();
    let above_landing = [landing[0], landing[1], landing[2] + 1.0];
    let mut host = Host::settled(&caves(), small(landing));
    assert!(host.density(above_landing) > 0.0);

    let single = changed(&caves(), |def| def.strata.truncate(1));
    host.handle.reconfigure(single.clone()).unwrap();
    host.settle();
    assert_eq!(host.density(above_landing), -4.0);
    assert_eq!(host.handle.view().snapshot().plan().passages().count(), 0);
    assert_eq!(host.hashes(), Host::settled(&single, small(landing)).hashes());
}

#[test]
fn a_panicking_job_ends_the_frame_with_an_error_and_applies_nothing() {
    let play = |host: &mut Host| {
        host.handle.reconfigure(caves().with_seed(9)).unwrap();
        host.handle.edit(Edit::fill(sphere(IN_CAVES, 2.0))).unwrap();
        let mut camera = small(IN_CAVES);
        camera.sight = true;
        host.look(camera);
        let query = speleo::PathQuery::new(IN_CAVES, IN_CAVES, speleo::Mover::flier(0.3));
        host.handle.find_paths(query).unwrap();
    };
    let simplifying = |mut config: Config| {
        config.simplify = 0.2;
        config
    };
    let mut healthy = Host::with(&caves(), simplifying(threads(2)));
    play(&mut healthy);
    healthy.settle();

    for &stage in Stage::ALL.iter().filter(|&&stage| stage != Stage::Barrier) {
        let has_panicked = AtomicBool::new(false);
        let hook = move |now: Stage| {
            assert!(now != stage || has_panicked.swap(true, SeqCst), "on purpose")
        };
        let mut host = Host::with(&caves(), simplifying(hooked(threads(3), hook)));
        play(&mut host);
        let error = loop {
            assert!(!host.world.is_idle(), "no {stage:?} job ran");
            let before = host.hashes();
            match host.world.step(Budget::Lockstep) {
                Ok(events) => host.mirror.apply(events).unwrap(),
                Err(error) => {
                    assert_eq!(host.hashes(), before);
                    break error;
                }
            }
        };
        let FrameError::JobPanicked { stage: blamed, message, .. } = error else {
            panic!("{error}")
        };
        assert_eq!((blamed, &*message), (stage, "on purpose"));
        host.settle();
        assert_eq!(host.hashes(), healthy.hashes());
    }
}

#[test]
fn other_threads_command_and_query_during_a_frame() {
    let mut host = Host::new(&caves());
    host.look(small(IN_CAVES));
    host.world.begin_frame(Budget::Lockstep).unwrap();
    assert_eq!(host.world.begin_frame(Budget::Lockstep), Err(FrameError::AlreadyBegun));
    let (handle, deep) = (host.handle.clone(), [0.0, 0.0, -500.0]);
    let other = std::thread::spawn(move || {
        (handle.edit(Edit::carve(sphere(deep, 2.0))).unwrap(), handle.view())
    });
    let (ticket, old_view) = other.join().unwrap();
    host.mirror.apply(host.world.end_frame().unwrap()).unwrap();
    assert_eq!(host.world.end_frame().err(), Some(FrameError::NotBegun));

    host.wait_for(ticket).unwrap();
    assert_eq!(host.density(deep), 2.0);
    assert_eq!(old_view.snapshot().sample(&[deep]).unwrap()[0].density, -4.0);
}
