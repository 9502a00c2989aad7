max_score: 40
score_aggregation: min
