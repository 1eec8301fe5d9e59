"""Who is told, and when. Nothing here raises: what goes wrong comes back as warnings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seamgate.notify.formats import as_markdown
from seamgate.notify.message import Message, of_promotion, of_stop
from seamgate.notify.sending import send
from seamgate.plan.promotion import Promotion


@dataclass(frozen=True)
class Audience:
    summary: Path | None = None
    urls: Sequence[str] = field(default=(), repr=False)
    always: bool = False
    """Whether to notify of a promotion that has nothing wrong."""
    values: bool = True

    def tell_promotion(self, promotion: Promotion, exit_code: int) -> list[str]:
        return self._tell(lambda: of_promotion(promotion, exit_code, values=self.values))

    def tell_stop(self, command: str, where: str, error: Exception) -> list[str]:
        return self._tell(lambda: of_stop(command, where, error, values=self.values))

    def _tell(self, compose: Callable[[], Message]) -> list[str]:
        if not (self.summary or self.urls):
            return []
        try:
            message = compose()
            is_due = self.always or message.level != "success"
            return [*self._summarize(message), *send(self.urls, message if is_due else None)]
        except Exception as error:  # The release is made, and its exit code must still be given.
            return [f"Nobody was notified, over an unexpected {type(error).__name__}."]

    def _summarize(self, message: Message) -> list[str]:
        try:
            if self.summary:
                with self.summary.open("a", encoding="utf-8", errors="replace") as file:
                    file.write(as_markdown(message))
        except OSError as error:
            return [f"The summary was not written to {self.summary}: {error.strerror}."]
        return []
