"""The statements of the course, each with a numerical check and, if algebraic, a proof."""

from kkm_teach.identities.catalogue import all_identities, check, find, prove
from kkm_teach.identities.claims import IdentityError

__all__ = ["IdentityError", "all_identities", "check", "find", "prove"]
