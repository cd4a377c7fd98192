"""The identities themselves, a module for each topic."""
