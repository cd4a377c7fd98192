"""Feature vectors of any length, in samples of any size, for the proofs that `sums` verifies.

A vector is written as its r-th coordinate, so vectors add and scale as ordinary expressions.
"""

from collections.abc import Callable

from kkm_teach.identities.proofs import Equations, Proof
from kkm_teach.identities.sums import Expression, normal_form


def general_proof(scope: str, equations: Callable[[], Equations]) -> Proof:
    """A proof whose equations hold sums with symbolic limits."""
    return Proof("general", scope, equations, normal_form)


def count(name: str, *cluster: Expression) -> Expression:
    """An unknown positive whole number, or one for each cluster."""
    import sympy

    kind = sympy.Function if cluster else sympy.Symbol
    number = kind(name, integer=True, positive=True)
    return number(*cluster) if cluster else number


def vector(name: str, *indices: Expression) -> Expression:
    """An unknown vector, such as phi_i."""
    import sympy

    return sympy.Function(name)(*indices, count("r"))


def total(upper: Expression, term: Callable[[Expression], Expression]) -> Expression:
    """term(1) + term(2) + ... + term(upper)."""
    import sympy

    index = sympy.Dummy(integer=True)
    return sympy.Sum(term(index), (index, 1, upper))


def inner(u: Expression, v: Expression) -> Expression:
    """The inner product of two vectors with any finite number of coordinates."""
    import sympy

    return sympy.Sum(u * v, (count("r"), 1, count("features")))


def squared_length(v: Expression) -> Expression:
    return inner(v, v)


class Cluster:
    """`size` unknown feature vectors. The centroid and the scatter are as their definitions say."""

    def __init__(self, size: Expression, *number: Expression) -> None:
        self.size, self.number = size, number
        self.centroid = total(size, self.phi) / size

    def phi(self, i: Expression) -> Expression:
        return vector("phi", *self.number, i)

    def kernel(self, i: Expression, j: Expression) -> Expression:
        return inner(self.phi(i), self.phi(j))

    def kernel_sum(self) -> Expression:
        """The sum of all entries of the kernel matrix."""
        return total(self.size, lambda i: total(self.size, lambda j: self.kernel(i, j)))

    def kernel_trace(self) -> Expression:
        return total(self.size, lambda i: self.kernel(i, i))

    def scatter(self, centre: Expression = None) -> Expression:
        """The sum of squared distances to the centroid, or to another centre."""
        centre = self.centroid if centre is None else centre
        return total(self.size, lambda i: squared_length(self.phi(i) - centre))

    def pairs_with(self, other: "Cluster") -> Expression:
        """The sum of squared distances from each point here to each point there."""
        return total(other.size, lambda j: self.scatter(other.phi(j)))


class Partition:
    """N clusters of sizes n_1, ..., n_N, with N and every size unknown."""

    def __init__(self) -> None:
        self.n = self.sum(lambda cluster: cluster.size)
        self.mean = self.sum(lambda cluster: total(cluster.size, cluster.phi)) / self.n

    def sum(self, term: Callable[[Cluster], Expression]) -> Expression:
        """A sum over the clusters."""
        return total(count("N"), lambda k: term(Cluster(count("n", k), k)))
