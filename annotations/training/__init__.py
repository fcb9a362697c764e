"""Retraining, evaluation and promotion of model versions."""
