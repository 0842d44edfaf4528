"""What `df.fe` and `Recipe` must provide for the verbs to work."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from pandas_fe.steps.base import Spec

R = TypeVar("R", covariant=True)


class VerbBase(ABC, Generic[R]):
    @abstractmethod
    def _then(self, spec: Spec) -> R:
        """Run `spec` on the frame, or append it to the recipe. Its `target` field may hold values."""
