"""Sudoku on a 4 x 4 board, as masked diffusion with a denoiser that only knows the rules.

It offers each cell the digits that its row, column and box still lack. That is not the true
denoiser, so some runs corner themselves, and `data` shows how many. Try order=confidence with
sampler=unmask, which is how people play; and sampler=remask with networks=true.
"""

from itertools import permutations, product

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from jumpscope.api import hookimpl
from jumpscope.diffusion import MaskedDiffusion

JUMPSCOPE_API = 1
GROUPS = [(cell // 4, cell % 4, (cell // 8, cell % 4 // 2)) for cell in range(16)]
PEERS = [[any(a == b for a, b in zip(i, j, strict=True)) for j in GROUPS] for i in GROUPS]


def solutions() -> list[str]:
    """All 288, a row at a time."""
    boards = [""]
    for _ in range(4):
        longer = (board + "".join(row) for board, row in product(boards, permutations("1234")))
        boards = [
            board
            for board in longer
            if not any(
                PEERS[i][j] and board[i] == board[j] for i in range(len(board)) for j in range(i)
            )
        ]
    return boards


class Sudoku(MaskedDiffusion):
    id, name, title = "example.sudoku", "Sudoku", "Filling a Sudoku, a cell at a time"
    alphabet, length, columns = "1234", 16, 4
    template = "1~~~~~~~~~2~~~~~"
    data = solutions()

    def denoiser(self, tokens: Tensor) -> Tensor:
        peers = torch.tensor(PEERS, dtype=torch.float32, device=tokens.device)
        clashes = peers @ one_hot(tokens, 5)[..., :4].float()  # [B, 16, 4]
        return -8 * clashes


@hookimpl
def jumpscope_experiments() -> list[type[Sudoku]]:
    return [Sudoku]
