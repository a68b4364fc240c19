from dataclasses import asdict

from django.http import HttpRequest

from core.http import Json
from jobs import billing_run


def run(request: HttpRequest) -> Json:
    return asdict(billing_run.run())
