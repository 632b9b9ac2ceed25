//! Runs this program once, with a temporary working directory and home directory.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::case::{CaseOutput, GoldenCase};
use super::confinement::ROOT_VARIABLE;
use crate::text::{self, MIB, format_excerpt};

/// The size limit for each output stream of a case.
pub const MAX_OUTPUT_BYTES: u64 = 128 * MIB;

/// The environment variables that specify the home directory.
const HOME_VARIABLES: [&str; 2] = ["HOME", "USERPROFILE"];

/// The environment variables that would expose the user's files to a case or change its output.
const UNSET_VARIABLES: [&str; 8] = [
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "COLUMNS",
    "NO_COLOR",
];

/// An error that prevented a case from running to completion.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("it timed out: it had not ended after {} s; --timeout SECONDS sets the limit", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("it printed more than the limit of {} MiB", MAX_OUTPUT_BYTES / MIB)]
    OutputTooLarge,
    #[error("it was ended by {0}")]
    Killed(std::process::ExitStatus),
    #[error("its file '{0}' cannot be made: {1}")]
    CreateFile(String, io::Error),
    #[error("it cannot be run: {0}")]
    Start(#[from] io::Error),
}

/// Runs `program` with the arguments, files and standard input of `case`, and kills it after `timeout`.
pub fn run_case(program: &Path, case: &GoldenCase, timeout: Duration) -> Result<CaseOutput, RunError> {
    let root = tempfile::tempdir()?;
    let directory = root.path().join("case");
    let home = root.path().join("home");
    fs::create_dir(&directory)?;
    fs::create_dir(&home)?;
    for (name, content) in &case.files {
        write_file(&directory.join(name), content)
            .map_err(|error| RunError::CreateFile(format_excerpt(name), error))?;
    }
    // Only stdout is a pipe, so the child cannot deadlock on a full pipe that is not being read.
    let mut stdin = tempfile::tempfile()?;
    let mut stderr = tempfile::tempfile()?;
    stdin.write_all(case.stdin.as_bytes())?;
    stdin.rewind()?;

    let mut command = Command::new(program);
    command.args(&case.arguments).current_dir(&directory).env(ROOT_VARIABLE, root.path());
    command.envs(HOME_VARIABLES.map(|name| (name, &home)));
    for name in UNSET_VARIABLES {
        command.env_remove(name);
    }
    let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr.try_clone()?).spawn()?;
    let stdout = read_output(&mut child, timeout);
    let status = child.wait()?;
    let stdout = stdout?;
    stderr.rewind()?;
    Ok(CaseOutput {
        stdout: String::from_utf8_lossy(&stdout).into_owned(),
        stderr: String::from_utf8_lossy(&text::read_to_end_limited(&stderr, MAX_OUTPUT_BYTES)?).into_owned(),
        exit_code: status.code().ok_or(RunError::Killed(status))?,
    })
}

fn write_file(path: &Path, content: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::create_new(path)?.write_all(content.as_bytes())
}

/// Reads the standard output of `child` to the end. Kills `child` before returning an error.
fn read_output(child: &mut Child, timeout: Duration) -> Result<Vec<u8>, RunError> {
    let (sender, receiver) = mpsc::channel();
    let pipe = child.stdout.take();
    let read_pipe = move || {
        let mut bytes = Vec::new();
        let result = pipe.map_or(Ok(0), |pipe| pipe.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes));
        // The receiver is dropped after a timeout.
        _ = sender.send(result.map(|_| bytes));
    };
    let output = match thread::Builder::new().spawn(read_pipe).map(|_| receiver.recv_timeout(timeout)) {
        Ok(Ok(Ok(bytes))) if bytes.len() as u64 > MAX_OUTPUT_BYTES => Err(RunError::OutputTooLarge),
        Ok(Ok(Ok(bytes))) => Ok(bytes),
        Ok(Err(_)) => Err(RunError::TimedOut(timeout)),
        Ok(Ok(Err(error))) | Err(error) => Err(error.into()),
    };
    if output.is_err() {
        child.kill()?;
    }
    output
}
