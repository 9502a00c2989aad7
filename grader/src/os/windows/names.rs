//! The names that Windows does not allow a file.

/// Why no file can have this name, which has no slash in it.
pub fn name_defect(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    let port = (stem.strip_prefix("COM").or(stem.strip_prefix("LPT")))
        .filter(|number| number.chars().count() == 1 && "123456789¹²³".contains(number));
    if name.contains(|c| c < ' ' || r#"<>:"\|?*"#.contains(c)) {
        Some(r#"Windows allows none of < > : " \ | ? * in a name"#)
    } else if port.is_some() || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
    {
        Some("Windows keeps that name for a device")
    } else {
        let is_trimmed = name.ends_with(['.', ' ']) && name != "." && name != "..";
        is_trimmed.then_some("Windows drops a dot or a space from the end of a name")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn devices_drives_and_streams_are_no_names() {
        for name in [
            "con",
            "Aux.in",
            "NUL .1.txt",
            "com1",
            "C:foo",
            "a:b",
            "a.",
            "a ",
        ] {
            assert!(super::name_defect(name).is_some(), "{name}");
        }
        for name in ["contest", "1.in", "com10", "com", "é", ".", ""] {
            assert_eq!(super::name_defect(name), None, "{name}");
        }
    }
}
