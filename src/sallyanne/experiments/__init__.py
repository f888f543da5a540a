"""The papers' tables and figures, and the sweeps that make them."""
