"""The interview track: question cards, and the ways of rehearsing them."""

from kkm_teach.practice.interview.deck import Card, all_cards, card, cards_on, topics

__all__ = ["Card", "all_cards", "card", "cards_on", "topics"]
