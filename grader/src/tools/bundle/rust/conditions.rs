//! Settles the part of each `cfg` that Cargo would have settled: features, and that it is no test.

use super::tokens::{self, Token, starts_with};

const NEVER: [&str; 4] = ["test", "doc", "doctest", "docsrs"];

/// Settles the attributes and the `cfg!` calls in one list, and removes attributes that do nothing.
pub fn settle(tokens: Vec<Token>, features: &[String]) -> Vec<Token> {
    let (mut kept, mut blanks) = (Vec::<Token>::new(), None);
    for mut token in tokens {
        token.before = blanks.take().unwrap_or(token.before);
        let ends_with =
            |texts: &[&str]| starts_with(&kept[kept.len().saturating_sub(texts.len())..], texts);
        let signs = [&["#"][..], &["#", "!"]]
            .into_iter()
            .find(|ending| ends_with(ending));
        if ends_with(&["cfg", "!"]) {
            truth(&mut token.inside, features);
        } else if let Some(signs) = signs.filter(|_| token.text == "[")
            && !has_effect(&mut token.inside, features)
        {
            let first = kept.drain(kept.len() - signs.len()..).next();
            blanks = first.map(|token| token.before);
            continue;
        }
        kept.push(token);
    }
    kept
}

/// Whether the attribute is the `cfg` that [`settle`] leaves on code that is never compiled.
pub fn is_never(attribute: &[Token]) -> bool {
    starts_with(attribute, &["cfg", "("])
        && starts_with(&attribute[1].inside, &["any", "(", ")"])
        && attribute[1].inside[1].inside.len() == 1
}

fn has_effect(attribute: &mut Vec<Token>, features: &[String]) -> bool {
    if starts_with(attribute, &["cfg", "("]) {
        return truth(&mut attribute[1].inside, features) != Some(true);
    } else if !starts_with(attribute, &["cfg_attr", "("]) {
        // An exported macro under a tool's attribute counts as expanded, and then has no path.
        return !starts_with(attribute, &["rustfmt", "::"])
            && !starts_with(attribute, &["doc", "=", "include_str"]);
    }
    let arguments = &mut attribute[1].inside;
    let Some(comma) = arguments.iter().position(|token| token.text == ",") else {
        return true;
    };
    let mut rest = arguments.split_off(comma + 1);
    let holds = truth(arguments, features);
    // An attribute such as `path` must stand alone to be seen.
    if holds == Some(true) && rest.iter().all(|token| token.text != ",") {
        rest.pop();
        attribute.splice(..2, rest);
        return has_effect(attribute, features);
    }
    arguments.append(&mut rest);
    holds != Some(false)
}

/// Takes a predicate and the token that ends it. A predicate that is decided becomes `all()` or `any()`.
fn truth(predicate: &mut Vec<Token>, features: &[String]) -> Option<bool> {
    let holds = match &mut predicate[..] {
        [name, _] if NEVER.contains(&&*name.text) => false,
        [name, _, value, _] if name.text == "feature" => features.contains(&value.string()?),
        [name, list, _] if list.text == "(" => {
            let parts = list.inside.split_inclusive(|token| token.text == ",");
            let mut parts = Vec::from_iter(parts.map(<[Token]>::to_vec));
            let operands = parts.iter_mut().filter(|part| part.len() > 1);
            let truths = Vec::from_iter(operands.map(|part| truth(part, features)));
            list.inside = parts.concat();
            let decisive = match &*name.text {
                "any" => true,
                "all" | "not" => false,
                _ => return None,
            };
            if !truths.contains(&Some(decisive)) && truths.contains(&None) {
                return None;
            }
            (truths.contains(&Some(decisive)) == decisive) != (name.text == "not")
        }
        _ => return None,
    };
    let settled = tokens::of(if holds { "all()" } else { "any()" });
    predicate.splice(..predicate.len() - 1, settled);
    Some(holds)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::bundle::bundled::Form;

    #[test]
    fn features_are_settled_and_the_rest_is_left_to_the_judge() {
        for (written, settled) in [
            (r#"#[cfg(feature = "on")] a"#, "a"),
            (
                r#"#[cfg(not(any(test, feature = "on")))] a"#,
                "#[cfg(any())] a",
            ),
            (
                r#"#[cfg(all(unix, feature = "on",))] a"#,
                "#[cfg(all(unix,all(),))] a",
            ),
            (
                r#"#[cfg_attr(not(test),path = "b")] a"#,
                r#"#[path = "b"] a"#,
            ),
            (r#"#![cfg_attr(feature = "off", no_std)] a"#, "a"),
            (r#"cfg!(feature = "off")"#, "cfg!(any())"),
        ] {
            let tokens = settle(tokens::of(written), &["on".to_owned()]);
            assert_eq!(tokens::print(&tokens, Form::Whole), settled);
        }
    }
}
