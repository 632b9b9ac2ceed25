//! Verifies the transcripts and links in the README and the manual.

use std::fs;
use std::path::Path;

use crate::support::{capture_stdout, create_command};

/// Runs the `$ command` of `transcript` with the input shown after each prompt, and compares the output.
fn check_transcript(transcript: &str) {
    let (command, expected) = transcript.split_once('\n').unwrap();
    let (pipeline_prefix, arguments) = command.split_once("super-connect-four ").expect(command);
    let prompt_inputs = expected.lines().filter_map(|line| Some(line.split_once("> ")?.1));
    let echo_input = pipeline_prefix.strip_circumfix("echo ", " | ");
    let input: String = echo_input.into_iter().chain(prompt_inputs).map(|line| format!("{line}\n")).collect();
    let actual = capture_stdout(&mut create_command(&arguments.replace(['\'', '"'], "")), input);
    let trim_lines = |text: &str| text.lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
    assert_eq!(trim_lines(&actual), trim_lines(expected.trim_end()), "$ {command}");
}

fn read_pages() -> Vec<(std::path::PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension() == Some("md".as_ref())).chain([root.join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace('\r', ""))).collect()
}

#[test]
fn documented_transcripts_match_program_output() {
    let pages = read_pages();
    let blocks = pages.iter().flat_map(|(_, text)| text.split("```console").skip(1));
    let transcripts: Vec<_> = blocks.flat_map(|rest| rest.split("```").next().unwrap().split("\n$ ").skip(1)).collect();
    assert!(!transcripts.is_empty());
    transcripts.into_iter().for_each(check_transcript);
}

#[test]
fn relative_link_targets_exist() {
    for (page, text) in read_pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.parent().unwrap().join(target).exists(), "{} links to {target}", page.display());
        }
    }
}
