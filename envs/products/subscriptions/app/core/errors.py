class Refusal(Exception):
    """A request that is answered with an error, and changes nothing."""

    status = 409

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Conflict(Refusal):
    status = 409


class PaymentRefused(Refusal):
    status = 402


class Invalid(Refusal):
    status = 400

    def __init__(self, message: str) -> None:
        super().__init__("invalid", message)


class Unauthorized(Refusal):
    status = 401

    def __init__(self) -> None:
        super().__init__("unauthorized", "A valid token is needed.")


class Forbidden(Refusal):
    status = 403

    def __init__(self, message: str = "Your role does not allow this.") -> None:
        super().__init__("forbidden", message)


class NotFound(Refusal):
    status = 404

    def __init__(self, what: str = "record") -> None:
        super().__init__("not_found", f"There is no such {what}.")


class Busy(Conflict):
    def __init__(self) -> None:
        super().__init__("busy", "Another request is working on this account. Try again.")
