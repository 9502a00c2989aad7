//! A Kattis validator may bring its own `build` and `run` scripts, which then act as its language.

use std::sync::Arc;
use std::time::Duration;

use crate::model::language::Language;
use crate::model::plan::Source;

const NAME: &str = "script";

pub fn are_used_by(language: &Language) -> bool {
    language.name == NAME && language.extensions.is_empty()
}

pub fn language(source: &Source) -> Option<Arc<Language>> {
    let Source::Bundle(bundle) = source else {
        return None;
    };
    let has = |script: &str| {
        bundle
            .files
            .iter()
            .any(|(place, _)| place.as_os_str() == script)
    };
    let shell = |script: &str| ["sh", "-c", script, "{dir}"].map(str::to_owned).to_vec();
    (has("build") || has("run")).then(|| {
        Arc::new(Language {
            name: NAME.to_owned(),
            compile: shell("cd \"$0\" && if [ -e build ]; then ./build; fi && chmod +x run"),
            compile_time: Duration::from_secs(60),
            run: shell("exec \"$0/run\" \"$@\""),
            time_factor: 1.0,
            ..Language::default()
        })
    })
}
