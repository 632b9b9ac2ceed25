//! The `test` command, which runs this program once per golden case. `docs/testing.md` specifies the cases.

mod case;
mod check;
mod confinement;
mod find;
mod junit;
mod recording;
mod run;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use clap::Args;

use super::console::Console;
use crate::text::visible;
use check::{CaseError, CaseRunner, CaseStatus};
pub(super) use confinement::confine_writes_from_env;
use find::CaseSearchResult;
use junit::JunitFile;
pub(super) use recording::Recording;

#[derive(Debug, Args)]
pub struct TestArgs {
    /// Cases, and folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Rewrite the expected output of each case that differs
    #[arg(long)]
    update: bool,
    /// Write the results as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Fail a case that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    timeout: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("no case was found; expected a text file with a '--- run' line")]
struct NoCaseError;

struct CaseReport {
    path: PathBuf,
    status: CaseStatus,
    duration: Duration,
}

impl TestArgs {
    /// Runs the cases and returns whether none failed. Finding no case is an error.
    pub(super) fn run(&self, console: &mut Console) -> anyhow::Result<bool> {
        let start_time = Instant::now();
        let cases = find::find_cases(&self.paths);
        let junit = self.junit.as_deref().map(JunitFile::create).transpose()?;
        let runner = CaseRunner { program: &env::current_exe()?, timeout: self.timeout, should_update: self.update };
        // Even if the output cannot be written, the exit code and the XML must report failures.
        let reports = check_cases(&runner, &cases, |report| _ = print_report(report, console));
        if let Some(junit) = junit {
            junit.write_reports(&reports, start_time.elapsed())?;
        }
        if reports.is_empty() {
            return Err(NoCaseError.into());
        }
        let failed_count = reports.iter().filter(|report| report.status.is_failure()).count();
        let updated_count = reports.iter().filter(|report| matches!(report.status, CaseStatus::Updated)).count();
        let update_summary = if self.update { format!(", {updated_count} updated") } else { String::new() };
        let passed_count = reports.len() - failed_count - updated_count;
        _ = writeln!(console, "{passed_count} passed, {failed_count} failed{update_summary}");
        Ok(failed_count == 0)
    }
}

/// Checks `cases` on all cores, and calls `on_report` for each in order as soon as it and all earlier cases finish.
fn check_cases(
    runner: &CaseRunner,
    cases: &[CaseSearchResult],
    mut on_report: impl FnMut(&CaseReport),
) -> Vec<CaseReport> {
    let next_index = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let mut reports = Vec::with_capacity(cases.len());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(cases.len()) {
            let (sender, next_index) = (sender.clone(), &next_index);
            scope.spawn(move || {
                let indices = std::iter::repeat_with(|| next_index.fetch_add(1, Ordering::Relaxed));
                for (index, case) in indices.map_while(|index| Some((index, cases.get(index)?))) {
                    _ = sender.send((index, check_timed_case(runner, case)));
                }
            });
        }
        drop(sender);
        let mut pending_reports = BTreeMap::new();
        for (index, report) in receiver {
            pending_reports.insert(index, report);
            while let Some(report) = pending_reports.remove(&reports.len()) {
                on_report(&report);
                reports.push(report);
            }
        }
    });
    reports
}

fn check_timed_case(runner: &CaseRunner, case: &CaseSearchResult) -> CaseReport {
    let start_time = Instant::now();
    let (path, status) = match case {
        Ok(path) => (path.as_path(), runner.check_case(path)),
        Err(error) => (error.path().unwrap_or(Path::new("")), CaseStatus::Error(CaseError::Search(error.clone()))),
    };
    CaseReport { path: path.to_owned(), status, duration: start_time.elapsed() }
}

fn print_report(report: &CaseReport, console: &mut Console) -> io::Result<()> {
    let path = report.path.to_string_lossy();
    let path = visible(&path);
    match &report.status {
        CaseStatus::Passed => return Ok(()),
        CaseStatus::Updated => writeln!(console, "updated {path}")?,
        CaseStatus::Mismatch(diff) => writeln!(console, "FAILED {path}\n{diff}")?,
        CaseStatus::Error(error) => writeln!(console, "FAILED {path}: {}", visible(&error.to_string()))?,
    }
    console.flush()
}

#[derive(Debug, thiserror::Error)]
#[error("expected a number of seconds above 0, such as 10 or 0.5")]
struct SecondsError;

fn parse_seconds(text: &str) -> Result<Duration, SecondsError> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|duration| !duration.is_zero()).ok_or(SecondsError)
}
