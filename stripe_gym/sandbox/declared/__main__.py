"""The Dockerfile runs this. Arguments: PACKAGES_AS_JSON ROOT FOLDER"""

import json
import sys
from pathlib import Path

from stripe_gym.errors import SetupError
from stripe_gym.sandbox.declared import build
from stripe_gym.sandbox.packages import Packages

if __name__ == "__main__":
    try:
        build(Packages(**json.loads(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
    except SetupError as error:
        sys.exit(str(error))
