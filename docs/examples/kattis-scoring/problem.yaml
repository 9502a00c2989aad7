# Read n and print a divisor of it, other than 1 and n. The largest earns full marks, any other half.
problem_format_version: 2025-09
type: scoring
name: Divisor
uuid: 6f1d0c52-8a4e-4b7d-9c35-2e7a41b9d803
limits:
  time_limit: 1
  memory: 64
