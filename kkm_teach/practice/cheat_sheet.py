"""One printed page of the identities that an interview is most likely to need."""

from kkm_teach.identities import all_identities
from kkm_teach.notation import Shown

CHOSEN = (8, 20, 1, 9, 13, 22, 27, 28, 31, 51, 38, 47)
COMPACT = {
    r"\|": r"\Vert ",
    "|": r"\vert ",
    r"\begin{gathered}": r"\begin{array}{l}",
    r"\end{gathered}": r"\end{array}",
}
NOTATION = (
    r"A valid kernel $K = FF^\top$ on $n$ points with mean $\mu$ and total scatter $T$. Each of "
    r"$N$ clusters has a size $n_k$, centroid $\mu_k$ and scatter $S_k$, and $W = \sum_k S_k$. "
    r"$\Delta_{ij}$ is a squared distance, and $P$ sums those within clusters. $A$ holds the "
    r"memberships, $D = \operatorname{diag}(1/n_k)$, $Y = AD^{1/2}$ and "
    r"$H = I - \mathbf{1}\mathbf{1}^\top/n$. $k_x$ holds a new point's kernel values, and $J$ the "
    r"landmarks. $\lambda_j$ and $\lambda^c_j$ are the eigenvalues of $K$ and $K_c$, largest first."
)


def cheat_sheet() -> Shown:
    """A Markdown table of the chosen statements, just as they are declared and checked."""
    by_number = {found.number: found for found in all_identities()}
    chosen = [by_number[number] for number in CHOSEN]
    rows = [f"| {one.title} ({one.lesson:02}) | ${_for_a_cell(one.statement)}$ |" for one in chosen]
    table = "\n".join(["| Identity (lesson) | Statement |", "|:--|:--|", *rows])
    return Shown(
        f"**Kernel k-means on one page.** {NOTATION}\n\n{table}",
        "\n".join(f"{one.title} (lesson {one.lesson:02})" for one in chosen),
    )


def _for_a_cell(latex: str) -> str:
    """The same formula, small, on one line of source, and with no | to end the cell."""
    for old, new in COMPACT.items():
        latex = latex.replace(old, new)
    return " ".join([r"\small", *latex.split()])
