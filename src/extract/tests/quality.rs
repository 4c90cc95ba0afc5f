//! Holds precision and recall on the benchmark's tuning cases. The held-out cases are for the benchmark alone.

use serde_json::Value;

use super::super::{Finding, Kind, Speaker, Turn, extract};

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn matches(finding: &Finding, expected: &Value) -> bool {
    let text = finding.text.to_lowercase();
    items(&expected["contains"]).iter().all(|term| text.contains(&term.as_str().unwrap().to_lowercase()))
}

fn turn(turn: &Value) -> Turn<'_> {
    let speaker = if turn["role"] == "user" { Speaker::Person } else { Speaker::Agent };
    Turn { speaker, text: turn["text"].as_str().unwrap() }
}

/// Precision and recall of the findings that are, or are not, questions.
fn score(cases: &str, questions: bool) -> (f64, f64) {
    let (mut right, mut found, mut met, mut wanted) = (0, 0, 0, 0);
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut findings = extract(&items(&case["turns"]).iter().map(turn).collect::<Vec<_>>());
        findings.retain(|finding| (finding.kind == Kind::Question) == questions);
        let expected = items(&case[if questions { "questions" } else { "decisions" }]);
        right += findings.iter().filter(|finding| expected.iter().any(|one| matches(finding, one))).count();
        met += expected.iter().filter(|one| findings.iter().any(|finding| matches(finding, one))).count();
        found += findings.len();
        wanted += expected.len();
    }
    (right as f64 / found as f64, met as f64 / wanted as f64)
}

#[test]
fn precision_and_recall_hold() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/bench/decisions")).unwrap();
    let files: Vec<_> = folder.map(Result::unwrap).collect();
    for language in ["en", "zh"] {
        let prefix = format!("{language}.tuning");
        let tuning = files.iter().filter(|file| file.file_name().to_string_lossy().starts_with(&prefix));
        let cases: String = tuning.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
        for (questions, floor) in [(false, 0.95), (true, 0.9)] {
            let (precision, recall) = score(&cases, questions);
            assert!(precision >= floor && recall >= floor, "{language}, questions {questions}: {precision}, {recall}");
        }
    }
}
