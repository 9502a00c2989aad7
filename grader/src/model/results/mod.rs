//! The saved result. These types are the JSON schema: add fields with defaults, never rename one.
//!
//! Text in here may come from a solution or from another machine, so renderers escape all of it.

mod explanation;
mod growth;
mod known_failures;
mod load;
mod merge;
mod note;
#[cfg(test)]
pub mod sample;
mod schema;
mod score_rank;
mod scores;

pub use explanation::{ExplainedLine, Explanation, Location};
pub use growth::{Growth, Order, Point, case_of_size};
pub use load::load;
pub use merge::merge;
pub use note::{COMPILER_LACKS, Note};
pub use schema::*;
pub use score_rank::ScoreRank;
pub use scores::BestScores;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::terms::{
        Goal, LegacyGroup, Objective, Overall, Rule, ScoredGroup, Scoring, Subtask, SubtaskRule,
    };

    /// A difference here is a change to what users have stored.
    #[test]
    fn the_schema_changes_only_on_purpose() {
        let (name, rule) = (|| "group".to_owned(), SubtaskRule::Min);
        let secret = ScoredGroup {
            name: name(),
            max_score: None,
            aggregation: rule,
            require_pass: vec![name()],
            cases: 2,
        };
        let scorings = [
            Scoring::Subtasks(vec![Subtask {
                name: name(),
                points: 5.0,
                rule,
                cases: vec![name()],
                depends_on: vec![name()],
                weights: [(name(), 2.0)].into(),
            }]),
            Scoring::KattisLegacy {
                scored: true,
                groups: vec![LegacyGroup::default()],
            },
            Scoring::Kattis {
                secret,
                groups: Vec::new(),
            },
        ];
        let rules = [Overall::Suffices, Overall::Partial { best: None }].map(|overall| Rule {
            cases: Some(name()),
            score: Some((1.0, 2.0)),
            message: Some(name()),
            overall: Some(overall),
            ..Rule::default()
        });
        let mut report = sample::hostile();
        report.solutions[0].cases.truncate(1);
        report.solutions[0].failures_waived = true;
        report.errors.push(crate::model::plan::TaskError {
            task: name(),
            message: name(),
        });
        report.comparison.as_mut().unwrap().truncate(1);
        report.solutions[0].goal = Some(Goal::Min);
        report.solutions[0].cases[0].objective = Some(Objective::ZERO);
        report.score_comparison = Some(vec![ScoreRank {
            name: name(),
            total: Objective::Fractional(2.5),
            failures: 1,
            relative: 0.5,
            wins: 1,
            losses: 2,
            interval: Some((-0.75, -0.25)),
            distinct: true,
        }]);
        let all = (
            report,
            scorings,
            rules,
            [Award::Points(1.0), Award::Share(1.0)],
        );
        let hostile = serde_json::to_string(sample::HOSTILE).unwrap();
        let json = serde_json::to_string_pretty(&all).unwrap();
        insta::assert_snapshot!(json.replace(hostile.trim_matches('"'), "text"));
    }
}
