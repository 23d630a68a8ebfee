"""The guided run behind `kb demo`."""
