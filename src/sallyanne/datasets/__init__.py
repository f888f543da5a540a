"""Benchmark data: file formats, scoring, generators and the audit."""
