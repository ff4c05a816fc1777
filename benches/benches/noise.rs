//! One octave of 3D gradient noise over a tile's 32³ samples, beside simdnoise.

use criterion::{Criterion, Throughput};
use speleo_engine::{InstructionSet, bench_noise};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("noise");
    group.throughput(Throughput::Elements(32 * 32 * 32));
    let mut out = Vec::new();
    for simd in InstructionSet::available() {
        for level in [0, 3] {
            group.bench_function(format!("speleo {simd} level {level}"), |bencher| {
                bencher.iter(|| bench_noise(simd, 1 << level, std::hint::black_box(&mut out)));
            });
        }
    }
    #[cfg(target_arch = "x86_64")]
    group.bench_function("simdnoise", |bencher| {
        bencher.iter(|| {
            simdnoise::NoiseBuilder::gradient_3d(32, 32, 32).with_freq(1.0 / 32.0).generate()
        });
    });
    group.finish();
}
