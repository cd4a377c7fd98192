"""One printed page of the identities that an interview is most likely to need."""

from kkm_teach.identities import all_identities
from kkm_teach.notation import Shown

CHOSEN = (8, 20, 1, 9, 11, 13, 22, 27, 28, 18, 31, 51, 38)
NOTATION = (
    r"$n$ points $\phi_i$, the rows of $F$; a valid kernel, $K = FF^\top$; $N$ clusters with sizes "
    r"$n_k$, centroids $\mu_k$ and scatters $S_k$; overall mean $\mu$. Squared distances: "
    r"$\Delta_{ij}$ between points, $d_{ik}$ to centroids. $W = \sum_k S_k$ is the objective, $T$ "
    r"the total scatter, and $P$ sums $\Delta_{ij}$ within clusters. $A$ holds the memberships, "
    r"$D = \operatorname{diag}(1/n_k)$ and $Y = AD^{1/2}$. $\lambda_j$ and $\lambda^c_j$ are the "
    r"eigenvalues of $K$ and of the centred $K_c$, largest first."
)


def cheat_sheet() -> Shown:
    """A Markdown table of the chosen statements, just as they are declared and checked."""
    by_number = {found.number: found for found in all_identities()}
    chosen = [by_number[number] for number in CHOSEN]
    rows = [
        f"| {one.title} ({one.lesson:02}) | ${_without_bars(one.statement)}$ |" for one in chosen
    ]
    table = "\n".join(["| Identity (lesson) | Statement |", "|:--|:--|", *rows])
    return Shown(
        f"**Kernel k-means on one page.** {NOTATION}\n\n{table}",
        "\n".join(f"{one.title} (lesson {one.lesson:02})" for one in chosen),
    )


def _without_bars(latex: str) -> str:
    """The same formula on one line, with no | to end a cell of the table."""
    return " ".join(latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").split())
