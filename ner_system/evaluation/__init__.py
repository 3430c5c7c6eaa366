"""Labelled corpora, and scoring a pipeline against them."""
