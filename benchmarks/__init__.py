"""Speed and quality, measured beside the alternatives in one run."""
