"""The subscription gym: billing models in prose, graded by what they charge and when."""
