//! Turns a testlib helper's points into a verdict, where the package states each case's full
//! points.

use anyhow::Result;

use super::attempt::CaseData;
use crate::engine::judge::Finding;
use crate::model::results::Award;

/// An output is right if it earns the case's full points, or as many as the jury's answer does.
/// `of_jury` judges that answer.
pub fn weigh(
    finding: Finding,
    case: CaseData,
    of_jury: impl FnOnce() -> Result<Option<Finding>>,
) -> Result<Finding> {
    const ROUNDING: f64 = 1e-9;
    let full = case.options.and_then(|options| options.full_points);
    let (Some(full), Finding::Rejected { said, award }) = (full, &finding) else {
        return Ok(finding);
    };
    let (&Some(Award::Points(points)), said) = (award, said.clone()) else {
        return Ok(finding);
    };
    let reaches = |goal: f64| points >= goal - ROUNDING;
    let is_full = full > 0.0 && reaches(full);
    let jurys = match is_full {
        true => None,
        false => of_jury()?.and_then(|finding| finding.award()),
    };
    let is_right = is_full || matches!(jurys, Some(Award::Points(earned)) if reaches(earned));
    let award = (full > 0.0).then(|| Award::Share((points / full).clamp(0.0, 1.0)));
    Ok(match is_right {
        true => Finding::Accepted {
            said,
            award,
            objective: None,
        },
        false => Finding::Rejected { said, award },
    })
}
