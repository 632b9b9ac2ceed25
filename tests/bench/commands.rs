//! Benchmarks the binary against baseline programs, and on inputs of size n and 10n.
//!
//! `cargo bench --bench commands -- [FILTER]` runs the benchmarks whose name contains FILTER.

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const BINARY_PATH: &str = env!("CARGO_BIN_EXE_super-connect-four");
const MAX_BOARD_SIZE: &str = "2147483647";
const SHORT_GAME: &str = "0\n1\n0\n1\n0\n1\n0\n";

/// The approximate duration for which each benchmark repeats its jobs.
const BENCHMARK_DURATION: Duration = Duration::from_secs(1);

fn main() {
    let directory = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&directory).unwrap();
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let run_benchmark = |name: &str, create_jobs: &dyn Fn() -> [Job; 2]| {
        if name.contains(&filter) {
            let [baseline, measured] = measure_medians(create_jobs());
            println!("{name:58} {baseline:>9.2?} {measured:>9.2?} {:6.2}x", measured.div_duration_f64(baseline));
        }
    };
    let run_scaled = |name: &str, size: usize, create_job: &dyn Fn(usize) -> Job| {
        run_benchmark(&format!("{name}: {size} and {}", 10 * size), &|| [size, 10 * size].map(create_job));
    };
    let create_resume_job = |count, input: &str| create_job(&format!("--resume {}", write_saved_game(count)), input);

    run_benchmark("start-up: an empty Rust program, and a game on size 5", &|| {
        [Job::new(compile_empty_program(), "", SHORT_GAME), create_job("5", SHORT_GAME)]
    });
    run_benchmark("output: cat, and a game on size 1000", &|| {
        let game = create_job("1000", SHORT_GAME);
        game.build_command().stdout(File::create("printed").unwrap()).status().unwrap();
        [Job::new("cat", "printed", ""), game]
    });
    run_scaled("drops on the largest board", 10_000, &|count| create_job(MAX_BOARD_SIZE, &format_drops(count)));
    run_scaled("flips and rots on size 5", 10_000, &|count| {
        create_job("5", &format!("0\n{}", "flip\nrot\n".repeat(count / 2)))
    });
    run_scaled("100 rots, by checkers", 10_000, &|count| create_resume_job(count, &"rot\n".repeat(100)));
    run_scaled("set-up board, by cells", 1_000_000, &|count| {
        create_job(&format!("{} --board {}", count.isqrt(), write_board(count.isqrt())), "")
    });
    run_scaled("resume, by moves", 100_000, &|count| create_resume_job(count, ""));
    run_scaled("resume and save, by moves", 100_000, &|count| {
        create_resume_job(count, &format!("save {}\n", write_saved_game(count)))
    });
    run_scaled("resume and undo all, by moves", 10_000, &|count| create_resume_job(count, &"undo\n".repeat(count)));
    run_scaled("review on size 5, by moves", 10_000, &|count| {
        let text = format!("format: 1\ngame: 5\nmoves:\n0 1 2 3 4 0 1 2\n{}", "flip flip\n".repeat(count / 2));
        create_job(&format!("review {}", write_file(&text)), "")
    });
    run_scaled("review on the largest board, by moves", 10_000, &|count| {
        create_job(&format!("review {}", write_saved_game(count)), "")
    });
    run_scaled("check PDN, by games", 5_000, &|count| {
        let game =
            "[Event \"A game\"]\n1. 11-15 22-18 2. 15x22 25x18 3. 8-11 29-25 {so far, so good} 4. 4-8 25-22 *\n\n";
        create_job(&format!("check {}", write_file(&game.repeat(count))), "")
    });
    run_benchmark("test: 1000 games from a script, and 1000 cases", &|| {
        let script = format!("for _ in $(seq 1000); do '{BINARY_PATH}' 5 < {}; done", write_file(SHORT_GAME));
        [Job::new("sh", &write_file(&script), ""), create_job(&format!("test {}", write_cases(1000)), "")]
    });
    run_scaled("test, by cases", 1000, &|count| create_job(&format!("test {}", write_cases(count)), ""));
    run_scaled("solve on size 5, by lines", 10_000, &|count| create_job("solve 5", &"2 2 flip 0 1 3\n".repeat(count)));
    run_scaled("best --think 50 on the largest board, by checkers", 10_000, &|count| {
        create_job(&format!("best {MAX_BOARD_SIZE} --think 50"), &(format_drops(count).replace('\n', " ") + "\n"))
    });
}

/// Formats `count` drops that never complete a line, even after a rot.
fn format_drops(count: usize) -> String {
    (0..count).map(|drop_index| format!("{}\n", drop_index * 1000)).collect()
}

fn write_saved_game(move_count: usize) -> String {
    let moves = format_drops(move_count);
    write_file(&format!("# Super Connect Four saved game\nformat: 1\ngame: {MAX_BOARD_SIZE}\nturn: X\nmoves:\n{moves}"))
}

/// Writes a board of `size` that is full except for its top row, and returns the file name.
fn write_board(size: usize) -> String {
    let iter_cells =
        |row: usize| (0..size).map(move |column| if row == 0 { '.' } else { ['X', 'O'][(column / 2 + row) % 2] });
    write_file(&(0..size).flat_map(|row| iter_cells(row).chain(['\n'])).collect::<String>())
}

/// Writes `count` golden cases of [`SHORT_GAME`], and returns the directory name.
fn write_cases(count: usize) -> String {
    let directory = format!("cases-{count}");
    if fs::create_dir(&directory).is_ok() {
        create_job(&format!("5 --record {directory}/0.txt"), SHORT_GAME).measure_run();
        for case_index in 1..count {
            fs::copy(format!("{directory}/0.txt"), format!("{directory}/{case_index}.txt")).unwrap();
        }
    }
    directory
}

/// Writes `content` to a file that is named after its hash, and returns the file name.
fn write_file(content: &str) -> String {
    let name = format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(content));
    fs::write(&name, content).unwrap();
    name
}

fn compile_empty_program() -> &'static str {
    fs::write("empty.rs", "fn main() {}").unwrap();
    assert!(Command::new("rustc").args(["-O", "-Cstrip=symbols", "empty.rs"]).status().unwrap().success());
    "./empty"
}

struct Job {
    program: &'static str,
    arguments: String,
    input: String,
}

fn create_job(arguments: &str, input: &str) -> Job {
    Job::new(BINARY_PATH, arguments, input)
}

impl Job {
    fn new(program: &'static str, arguments: &str, input: &str) -> Job {
        Job { program, arguments: arguments.to_owned(), input: write_file(input) }
    }

    fn build_command(&self) -> Command {
        let mut command = Command::new(self.program);
        command.args(self.arguments.split_whitespace()).stdin(File::open(&self.input).unwrap());
        command
    }

    /// Returns the wall-clock time of one run, with stdout drained through a pipe.
    fn measure_run(&self) -> Duration {
        let mut command = self.build_command();
        let start_time = Instant::now();
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        io::copy(&mut io::BufReader::with_capacity(1 << 16, child.stdout.take().unwrap()), &mut io::sink()).unwrap();
        assert!(child.wait().unwrap().success(), "{} failed", self.arguments);
        start_time.elapsed()
    }
}

/// Returns the median run time of each of `jobs`. The runs are interleaved, so that both see the same system load.
fn measure_medians(jobs: [Job; 2]) -> [Duration; 2] {
    let start_time = Instant::now();
    let mut times = [Vec::new(), Vec::new()];
    while times[0].is_empty() || start_time.elapsed() < BENCHMARK_DURATION {
        times.iter_mut().zip(&jobs).for_each(|(times, job)| times.push(job.measure_run()));
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    })
}
