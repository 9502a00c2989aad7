# Copy into .gitlab-ci.yml, and set the CI/CD variable GRADER_WHEEL_URL.
judge:
  # It has pip, gcc and g++. Solutions in other languages need their compilers too.
  image: python:3
  script:
    - pip install "$GRADER_WHEEL_URL"
    - grader run --cached --json result.json --junit junit.xml --html report.html
  cache:
    key: grader
    when: always
    paths:
      - .grader/
  artifacts:
    when: always
    paths:
      - result.json
      - report.html
    reports:
      junit: junit.xml
