"""The errors that the API answers with."""


class ApiError(Exception):
    status = 400

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

    def as_json(self) -> dict[str, str]:
        return {"error": self.code, "message": self.message}


class Refused(ApiError):
    status = 409


class Busy(Refused):
    def __init__(self, message: str = "A payment for this is under way. Ask again.") -> None:
        super().__init__("busy", message)


class Unauthorized(ApiError):
    status = 401

    def __init__(self, message: str = "Sign in first.") -> None:
        super().__init__("unauthorized", message)


class Forbidden(ApiError):
    status = 403

    def __init__(self, message: str, code: str = "forbidden") -> None:
        super().__init__(code, message)


class NotFound(ApiError):
    status = 404

    def __init__(self, what: str) -> None:
        super().__init__("not_found", f"There is no such {what}.")


class Invalid(ApiError):
    status = 422

    def __init__(self, message: str) -> None:
        super().__init__("invalid", message)


class PaymentFailed(ApiError):
    status = 402

    def __init__(self, message: str = "The payment was refused. Nothing was charged.") -> None:
        super().__init__("payment_failed", message)


class TryAgain(ApiError):
    status = 503

    def __init__(self) -> None:
        super().__init__("try_again", "We did not hear back from our payment provider. Try again.")
