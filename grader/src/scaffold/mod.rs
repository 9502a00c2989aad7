//! Adds files to a user's project, and never overwrites one unasked.
