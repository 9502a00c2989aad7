//! The saved result itself.

use crate::model::results::Report;

pub fn render(report: &Report) -> String {
    let json = serde_json::to_string_pretty(report).expect("a report has only string keys");
    // A JSON reader sees the same string, but GitHub Actions no longer sees a workflow command.
    if json.contains("##[") {
        json.replace("##[", "##\\u005b") + "\n"
    } else {
        json + "\n"
    }
}
