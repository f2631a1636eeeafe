"""Recall on LongMemEval-S and LoCoMo, beside baselines and peers, and its speed."""
