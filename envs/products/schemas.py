"""The empty database that a product's starting code makes, which old records are put into."""

from contextlib import closing

from stripe_gym.envs.products.installation import DATABASE, Installation
from stripe_gym.errors import InfraError
from stripe_gym.sandbox import LIMITS
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack
from stripe_gym.workbench import Workbench

SET_UP = "sh bin/setup"
MIGRATE = "sh bin/migrate"
MAKE_DATABASE = f"mkdir -p var/log && {SET_UP} && {MIGRATE}"

_MOST_KEPT = 256

# No fault changes a migration, so the product and its features decide the schema.
_schemas: dict[tuple[str, frozenset[str]], str] = {}


def starting_schema(installation: Installation) -> str:
    """As SQL, with the record of the migrations that have run."""
    key = installation.product.name, installation.company.built
    if len(_schemas) >= _MOST_KEPT:
        _schemas.clear()
    schema = _schemas[key] = _schemas.get(key) or _dump(installation)
    return schema


def _dump(installation: Installation) -> str:
    account = Account("", installation.company.start, Profile(installation.company.name))
    with closing(Workbench(account, packages=installation.product.packages)) as bench:
        bench.sandbox.unpack(pack(installation.start))
        done = bench.sandbox.shell(MAKE_DATABASE, LIMITS.max_seconds)
        if done.status == 0:
            done = bench.sandbox.run(["sqlite3", DATABASE, ".dump"], output_bytes=1 << 20)
    if done.status != 0:
        raise InfraError(f"The starting code's migrations failed: {done.output.decode()}")
    return done.output.decode()
