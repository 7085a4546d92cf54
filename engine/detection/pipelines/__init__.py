"""The Classifiers page's study: discretise, select, resample, classify; and triage."""
