"""The neural baselines, from PyTorch's own layers. The paper gives none of their details.

Each takes a batch whose first columns are standardised numbers, and whose others are the ranks of
categories.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Tokens(nn.Module):
    """A vector for each feature: [records, features, width]."""

    def __init__(self, numbers: int, categories: list[int], width: int) -> None:
        super().__init__()
        self.direction = nn.Parameter(0.5 * torch.randn(numbers, width))
        self.offset = nn.Parameter(0.5 * torch.randn(numbers, width))
        self.embeddings = nn.ModuleList(nn.Embedding(count, width) for count in categories)

    def forward(self, x: Tensor) -> Tensor:
        numbers = len(self.offset)
        ranks = x[:, numbers:].long()
        embedded = [table(ranks[:, [i]]) for i, table in enumerate(self.embeddings)]
        return torch.cat([x[:, :numbers, None] * self.direction + self.offset, *embedded], 1)


class Transformer(nn.Module):
    def __init__(self, numbers: int, categories: list[int], classes: int) -> None:
        super().__init__()
        self.tokens = Tokens(numbers, categories, 32)
        self.blocks = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(32, 4, 64, 0, "gelu", batch_first=True, norm_first=True)
                for _ in range(2)
            )
        )
        self.head = nn.Sequential(nn.LayerNorm(32), nn.Linear(32, classes))

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.blocks(self.tokens(x)).mean(1))


class CnnBiLstm(nn.Module):
    def __init__(self, numbers: int, categories: list[int], classes: int) -> None:
        super().__init__()
        self.tokens = Tokens(numbers, categories, 16)
        self.convolution = nn.Sequential(
            nn.Conv1d(16, 64, 3, padding=1), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True)
        )
        self.lstm = nn.LSTM(64, 48, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(nn.LayerNorm(96), nn.Linear(96, classes))

    def forward(self, x: Tensor) -> Tensor:
        sequence = self.convolution(self.tokens(x).transpose(1, 2)).transpose(1, 2)
        return self.head(self.lstm(sequence)[0].mean(1))


class Mlp(nn.Module):
    def __init__(self, numbers: int, categories: list[int], classes: int) -> None:
        super().__init__()
        self.numbers, self.categories = numbers, categories
        self.layers = nn.Sequential(
            nn.Linear(numbers + sum(categories), 256),
            nn.ReLU(),
            nn.Linear(256, 128),
            nn.ReLU(),
            nn.Linear(128, classes),
        )

    def forward(self, x: Tensor) -> Tensor:
        ranks = x[:, self.numbers :].long()
        hot = [functional.one_hot(ranks[:, i], count) for i, count in enumerate(self.categories)]
        return self.layers(torch.cat([x[:, : self.numbers], *hot], 1))


ARCHITECTURES: dict[str, type[nn.Module]] = {
    "Transformer-IDS": Transformer,
    "CNN-BiLSTM": CnnBiLstm,
    "MLP": Mlp,
}
