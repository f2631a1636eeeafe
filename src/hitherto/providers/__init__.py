"""Embedders and rerankers. Their libraries load only when a model is first used."""
