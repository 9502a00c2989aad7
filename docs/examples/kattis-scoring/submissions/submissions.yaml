accepted:
  score: 100
partially_accepted/smallest.c:
  permitted: [AC]
  score: 65
wrong_answer/half.c:
  score: 40
  message: not a proper divisor
  secret/even:
    permitted: [AC]
