"""Expected failures. Each message states the problem, then the next step."""


class OkfError(Exception):
    exit_status = 1

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details

    def as_json(self) -> dict[str, object]:
        return {"status": "error", "error": str(self), **self.details}


class Refusal(OkfError):
    """The request was understood and declined. Nothing changed."""


class CannotRun(OkfError):
    """Something the command needs is missing or unusable."""

    exit_status = 2


class NoBundle(CannotRun):
    """There is no bundle where one was looked for."""

    def __init__(self, message: str) -> None:
        super().__init__(message, no_bundle=True)
