"""The papers' networks in PyTorch, one file each, and the one trainer that they share."""
