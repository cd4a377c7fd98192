import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from kkm_teach.derivation.strings import pieces, spectrum_kernel


def test_pieces_overlap_and_a_short_text_has_none():
    assert pieces("aaaa", 2) == {"aa": 3}
    assert spectrum_kernel(["banana", "bandana", "a"], 2).tolist() == [
        [9, 7, 0],
        [7, 8, 0],
        [0] * 3,
    ]
    with pytest.raises(ValueError, match="at least one"):
        pieces("abc", 0)


@given(st.lists(st.text("abé", min_size=3, max_size=12), min_size=1, max_size=5), st.integers(1, 3))
def test_the_kernel_is_the_inner_product_of_scikit_learns_counts(texts, p):
    F = CountVectorizer(analyzer="char", ngram_range=(p, p)).fit_transform(texts).toarray()
    assert (spectrum_kernel(texts, p) == F @ F.T).all()
