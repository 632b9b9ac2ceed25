//! The results of `test` as JUnit XML, which CI services display.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::CaseReport;
use super::check::{CaseStatus, MAX_CASE_BYTES};
use crate::text::{self, FileError, visible};

const SUITE_NAME: &str = env!("CARGO_PKG_NAME");

#[derive(Debug, thiserror::Error)]
#[error("--junit would overwrite this file; expected a new path or an existing JUnit report")]
struct NotAReportError;

/// The output file of `--junit`. It is opened before any case runs, so that an invalid path fails early.
pub struct JunitFile<'a> {
    path: &'a Path,
    file: File,
}

impl JunitFile<'_> {
    /// Creates the file at `path` and its parent directories. Overwrites only an empty file or an earlier report.
    pub fn create(path: &Path) -> Result<JunitFile<'_>, FileError> {
        let existing = if path.is_file() { text::read_file(path, MAX_CASE_BYTES)? } else { String::new() };
        let is_report = existing.trim_start().starts_with('<') && existing.contains("<testsuite");
        if !is_report && !existing.trim().is_empty() {
            return Err(FileError::from_content(path, NotAReportError));
        }
        let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
        Ok(JunitFile { path, file: file.map_err(|error| FileError::new(path, error))? })
    }

    pub fn write_reports(self, reports: &[CaseReport], duration: Duration) -> Result<(), FileError> {
        write_suite(self.file, reports, duration).map_err(|error| FileError::new(self.path, error))
    }
}

fn write_suite(file: File, reports: &[CaseReport], duration: Duration) -> io::Result<()> {
    let failures = reports.iter().filter(|report| report.status.is_failure()).count().to_string();
    let tests = reports.len().to_string();
    let time = format_seconds(duration);
    let totals = [("name", SUITE_NAME), ("tests", &tests), ("failures", &failures), ("errors", "0"), ("time", &time)];
    let mut xml = Writer::new_with_indent(BufWriter::new(file), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite.write_inner_content(|xml| reports.iter().try_for_each(|report| write_case(xml, report))).map(drop)
    })?;
    let mut file = xml.into_inner();
    writeln!(file)?;
    file.flush()
}

fn write_case(xml: &mut Writer<impl Write>, report: &CaseReport) -> io::Result<()> {
    let name = replace_noncharacters(&visible(&report.path.to_string_lossy()));
    let time = format_seconds(report.duration);
    let case =
        xml.create_element("testcase").with_attributes([("name", &*name), ("classname", SUITE_NAME), ("time", &time)]);
    let error_message;
    let (message, detail) = match &report.status {
        CaseStatus::Passed | CaseStatus::Updated => return case.write_empty().map(drop),
        CaseStatus::Mismatch(diff) => ("the output differs", diff),
        CaseStatus::Error(error) => {
            error_message = visible(&error.to_string()).into_owned();
            (error_message.as_str(), &error_message)
        }
    };
    let write_failure = |xml: &mut Writer<_>| {
        let failure = xml.create_element("failure").with_attribute(("message", &*replace_noncharacters(message)));
        failure.write_text_content(BytesText::new(&replace_noncharacters(detail))).map(drop)
    };
    case.write_inner_content(write_failure).map(drop)
}

/// Replaces the two noncharacters that XML forbids. Control characters in `text` must already be escaped.
fn replace_noncharacters(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn format_seconds(duration: Duration) -> String {
    format!("{:.3}", duration.as_secs_f64())
}
