"""Predictions to answers: aspects, trends, quotes and rows to check."""
