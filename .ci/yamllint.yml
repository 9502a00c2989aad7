# A line that is indented too far is still YAML: it joins the line before it.
rules:
  indentation:
    spaces: 2
    check-multi-line-strings: true
  comments-indentation: enable
  key-duplicates: enable
