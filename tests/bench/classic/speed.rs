//! Benchmarks the classic solver without its book: `cargo bench --bench classic_speed [-- SET...]`.
//!
//! Single-threaded node counts are independent of the processor, so they reveal any change to the search.

mod positions;

use std::time::Instant;

use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::engine::Limit;
use super_connect_four::engine::classic::{Cache, ClassicSolver};
use super_connect_four::engine::primitives::cpu::Cpu;
use super_connect_four::engine::primitives::solver::Solver;
use super_connect_four::engine::primitives::table::ExactTable;

const TABLE_BYTES: usize = 64 << 20;

fn main() -> anyhow::Result<()> {
    let selected_sets: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sets = [("end", 28..=36, 20_000), ("middle", 14..=27, 1_000), ("opening", 6..=13, 100), ("empty", 0..=0, 1)];
    println!("set      positions  instructions   threads       nodes  seconds  ns a node");
    for (name, plies, count) in sets {
        if !selected_sets.is_empty() && !selected_sets.iter().any(|selected| selected == name) {
            continue;
        }
        let mut rng = StdRng::seed_from_u64(0);
        let set: Vec<_> = (0..count).map(|_| positions::generate_position(&mut rng, plies.clone())).collect();
        let mut expected_values = None;
        for (cpu, thread_count) in Cpu::iter_available().map(|cpu| (cpu, 1)).chain([(Cpu::detect_best(), 2)]) {
            let (table, mut cache) = (ExactTable::new(TABLE_BYTES)?, Cache::default());
            let mut solver = ClassicSolver::new(&table, &mut cache);
            solver.cpu = cpu;
            solver.thread_count = thread_count;
            let start_time = Instant::now();
            let values: Vec<_> = set.iter().map(|position| solver.value(position, &Limit::default())).collect();
            let seconds = start_time.elapsed().as_secs_f64();
            let node_count = solver.node_count;
            let cpu = format!("{cpu:?}");
            let nanos_per_node = 1e9 * seconds / node_count as f64;
            println!(
                "{name:8} {count:9}  {cpu:14} {thread_count:7} {node_count:11} {seconds:8.3} {nanos_per_node:10.0}"
            );
            assert_eq!(*expected_values.get_or_insert_with(|| values.clone()), values);
        }
    }
    Ok(())
}
