"""The sandbox's `pip`: it links releases for a plain install, and runs the real pip otherwise."""
