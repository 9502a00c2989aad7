//! What the reports in XML, HTML and Markdown share.

/// Makes XML or HTML safe to print into a log, and leaves what it says unchanged.
pub fn defuse(markup: &str) -> String {
    markup.replace("::", "&#58;:").replace("##[", "##&#91;")
}
