"""Rounds recorded in short segments, and the clips and stills cut from them."""
