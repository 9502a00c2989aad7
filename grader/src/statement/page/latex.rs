//! LaTeX, as Kattis's and Polygon's packages have it. Formulas keep their dollars.

use super::{Line, Writer};
use crate::statement::pattern::{pattern, rewrite, table};

pub fn read(text: &str) -> Vec<Line> {
    let commands = table! { &str:
        r"(?m)(^|[^\\])%.*\n?" => "$1",
        r"\\begin\{problem\}\{[^{}]*\}\{([^{}]*)\}\{([^{}]*)\}\{([^{}]*)\}\{([^{}]*)\}" =>
            "input: $1\n\noutput: $2\n\ntime limit: $3\n\nmemory limit: $4\n\n",
        r"\\exmp\{([^{}]*)\}\s*\{([^{}]*)\}" =>
            "\n\nSample Input\\begin{verbatim}$1\\end{verbatim}Sample Output\\begin{verbatim}$2\\end{verbatim}",
        r"\\(?:sub)*section\*?\{([^{}]*)\}" => "\n\n$1\n\n",
        r"\\(Input|Output)File|\\begin\{(Input|Output|Interaction)\}|\\(Examples?|Notes?|Interaction|Scoring)\b" => "\n\n$1$2$3\n\n",
        r"\\(?:texttt|t)\{([^{}]*)\}|\\verb[|!+]([^|!+]{0,40})[|!+]" => "‹$1$2›",
        r"\\(?:emph|textbf|textit|underline)\{([^{}]*)\}" => "$1",
        r"\\item\b|\\(?:begin|end)\{(?:itemize|enumerate|center|problem|example|Input|Output)\}" => "\n\n",
        "``|''" => "\"",
        r"\\([#&%])" => "$1",
        "~" => " ",
        " ?--- ?| -- " => " — ",
    };
    let text = rewrite(text, commands);
    let mut writer = Writer::default();
    for (index, part) in pattern!(r"\\(?:begin|end)\{verbatim\}")
        .split(&text)
        .enumerate()
    {
        writer.set_verbatim(index % 2 == 1);
        if writer.is_verbatim {
            writer.text(part);
            continue;
        }
        for paragraph in pattern!(r"\n[ \t]*\n").split(part) {
            writer.text(paragraph);
            writer.end_line();
        }
    }
    writer.finish()
}
