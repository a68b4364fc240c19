"""Serves the site, or the worker's one route, on the port given."""

import gc
import os
import sys

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress import serve


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    application = get_wsgi_application()
    get_resolver().check()
    gc.freeze()
    serve(
        application,
        host="127.0.0.1",
        port=int(sys.argv[1]),
        threads=6,
        channel_timeout=2_000_000_000,
    )


if __name__ == "__main__":
    main()
