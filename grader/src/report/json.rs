//! The saved result itself.

use crate::model::results::Report;

pub fn render(report: &Report) -> String {
    let json = serde_json::to_string_pretty(report).expect("a report has only string keys");
    // The same string to a JSON reader, and no workflow command in a log of GitHub Actions.
    if json.contains("##[") {
        json.replace("##[", "##\\u005b") + "\n"
    } else {
        json + "\n"
    }
}
