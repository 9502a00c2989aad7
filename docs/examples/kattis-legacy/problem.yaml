# Read two integers and print their mean.
name: Mean
validator_flags: float_tolerance 1e-6
limits:
  memory: 64
