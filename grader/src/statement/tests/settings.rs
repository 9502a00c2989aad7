//! How outputs are judged. A rule that the statement does not give would let a wrong answer pass.

use super::*;

fn with_output(output: &str) -> Statement {
    read(&format!("Input\nAn integer $n$.\nOutput\n{output}\n"))
}

#[test]
fn any_answer_is_right_only_where_the_reader_may_print_any() {
    for output in [
        "If there are multiple solutions, you may print any.",
        "If there are several answers print any of them.",
        "If there are multiple possible answers, any will be accepted.",
        "If there are several ways to do it, you can use any of them.",
        "If there are many kings, print the index of any of them.",
        "You can find any suitable string.",
        "Help Ann to find any such array.",
        "Any correct answer is accepted.",
        "Print the edges in any order.",
    ] {
        assert!(with_output(output).has_many_answers, "{output}");
    }
    for output in [
        "There aren't multiple possible answers — the answer is unique for any input data.",
        "If it is impossible to choose any of the items, print -1.",
        "If Ann cannot find any valid pair, print -1.",
        "If there are several answers, print the smallest one, or -1 if there is not any.",
        "If there are multiple answers, print the least. Do not print any of the others.",
        "Print YES if there are several ways to get from any city to the capital.",
        "If there are several ways to choose any two cards, print YES.",
        "Print how many ways there are to pick any two cards.",
        "Print YES if any of the answers is correct.",
    ] {
        assert!(!with_output(output).has_many_answers, "{output}");
    }
    let story = "If there are several kites, you can choose any of them and fly it.";
    assert!(!read(&format!("{story}\nInput\nAn integer.\n")).has_many_answers);
}

#[test]
fn each_error_has_its_own_amount() {
    for (output, absolute, relative) in [
        (
            "The absolute error must be below $0.01$, and the relative error below $10^{-9}$.",
            Some(1e-9),
            None,
        ),
        (
            "It is correct if its absolute error is at most $10^{-2}$ or its relative error is at most $10^{-9}$.",
            Some(1e-2),
            Some(1e-9),
        ),
        (
            "An error of $10^{-4}$ relative or $0.001$ absolute is accepted.",
            Some(1e-3),
            Some(1e-4),
        ),
        (
            "It is correct if the relative or the absolute error is at most $10^{-6}$.",
            Some(1e-6),
            Some(1e-6),
        ),
        (
            r"The absolute error mustn't exceed $5 \cdot 10^{-7}$.",
            Some(5e-7),
            None,
        ),
        (
            "Your answer must have a relative error less than $10^{-1}$.",
            None,
            Some(0.1),
        ),
        (
            "Print one real number with precision $10^{-6}$.",
            Some(1e-6),
            None,
        ),
        (
            "The judge compares the answers with $10^{-6}$ precision.",
            Some(1e-6),
            None,
        ),
    ] {
        let expected = Tolerance { absolute, relative };
        assert_eq!(with_output(output).tolerance, Some(expected), "{output}");
    }
}

#[test]
fn an_error_that_the_task_is_about_is_no_tolerance() {
    for output in [
        "Print the least number of steps after which the error is below $0.5$, and the mean.",
        "Print the smallest $x$ such that the relative error is at most $0.001$.",
        "Print the number of gauges with an error below $0.5$.",
    ] {
        assert_eq!(with_output(output).tolerance, None, "{output}");
    }
}

#[test]
fn in_any_case_may_mean_whatever_happens() {
    for (output, ignores_case) in [
        ("You may print each letter in any case (YES or yes).", true),
        (
            "Print YES if Bob wins, or NO otherwise (in any case).",
            true,
        ),
        ("The checker is case-insensitive.", true),
        (
            "Print YES if Bob wins in any case, and NO otherwise.",
            false,
        ),
        ("In any case, print the string on one line.", false),
        ("Print the words in case-insensitive order.", false),
    ] {
        assert_eq!(with_output(output).ignores_case, ignores_case, "{output}");
    }
}

#[test]
fn another_version_may_be_the_interactive_one() {
    for (story, is_interactive) in [
        ("Pay attention: this problem is interactive.", true),
        ("In this version, the problem is interactive.", true),
        ("In the hard version, the problem is interactive.", false),
    ] {
        let statement = read(&format!("{story}\nInput\nAn integer.\n"));
        assert_eq!(statement.is_interactive, is_interactive, "{story}");
    }
}

#[test]
fn limits_in_a_sentence() {
    let note = "Note: The time limit for this problem is 4s. The memory limit is 512MB, twice the default.";
    let limits = with_output(note).limits;
    assert_eq!(limits.time, Some(Duration::from_secs(4)));
    assert_eq!(limits.memory, Some(512 << 20));
}
